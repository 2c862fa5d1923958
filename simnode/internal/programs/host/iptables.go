package host

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// ruleTable is one table of iptables, in the lines that -S prints.
type ruleTable struct {
	machine.Process
	lines []string
}

func runIptables(_ context.Context, p machine.Process, _ progutil.Options) int {
	args := slices.DeleteFunc(slices.Clone(p.Args[1:]), func(arg string) bool { return simutil.OneOf(arg, "-n --numeric") })
	take := func(option string) (text string) {
		if i := slices.Index(args, option); i >= 0 {
			n := simutil.Pick(i+1 < len(args) && !strings.HasPrefix(args[min(i+1, len(args)-1)], "-"), 2, 1)
			text = strings.Join(args[i+1:i+n], "")
			args = slices.Delete(args, i, i+n)
		}
		return text
	}
	name := cmp.Or(take("-t"), "filter")
	_ = take("-w")
	chains := map[string]string{
		"filter": "INPUT FORWARD OUTPUT", "security": "INPUT FORWARD OUTPUT",
		"nat": "PREROUTING INPUT OUTPUT POSTROUTING", "raw": "PREROUTING OUTPUT", "mangle": "PREROUTING INPUT FORWARD OUTPUT POSTROUTING",
	}[name]
	if chains == "" || len(args) == 0 || !simutil.OneOf(args[0], "-A -I -C -D -N -X -P -F -L -S") {
		return p.NotModelled()
	}
	file := "/run/" + path.Base(p.Args[0]) + "/" + name
	t := ruleTable{p, simutil.SplitLines(p.Machine.FileText(file))}
	if t.lines == nil {
		t.lines = simutil.Collect(strings.Fields(chains), func(chain string) string { return "-P " + chain + " ACCEPT" })
	}
	verb := args[0]
	if chain := take(verb); chain != "" && verb != "-N" && t.find("-P", chain) < 0 && t.find("-N", chain) < 0 {
		return p.Failf(1, "No chain/target/match by that name.")
	} else if status := t.apply(verb, chain, args); status != 0 || simutil.OneOf(verb, "-C -L -S") {
		return status
	}
	slices.SortStableFunc(t.lines, func(a, b string) int { return -cmp.Compare(a[:min(2, len(a))], b[:min(2, len(b))]) }) // -P, -N, -A
	return p.Save(file, simutil.JoinLines(t.lines))
}

func startsWith(words string) func(string) bool {
	return func(line string) bool { return strings.HasPrefix(line+" ", strings.TrimSpace(words)+" ") }
}

func (t *ruleTable) find(verb, chain string) int {
	return slices.IndexFunc(t.lines, startsWith(verb+" "+chain))
}

func (t *ruleTable) apply(verb, chain string, rest []string) int {
	place := 0
	if verb == "-I" && len(rest) > 0 && simutil.IsID(rest[0]) {
		place = simutil.Number(rest[0]) - 1
		rest = rest[1:]
	}
	rule := "-A " + chain + " " + strings.Join(rest, " ")
	at := slices.Index(t.lines, rule)
	policy := t.find("-P", chain)
	switch {
	case verb == "-A" || verb == "-I":
		at = len(t.lines)
		for i, line := range t.lines {
			if verb == "-I" && startsWith("-A "+chain)(line) {
				at = simutil.Pick(place == 0, i, at)
				place--
			}
		}
		t.lines = slices.Insert(t.lines, at, rule)
	case (verb == "-C" || verb == "-D") && at < 0:
		return t.Failf(1, "Bad rule (does a matching rule exist in that chain?).")
	case verb == "-D":
		t.lines = slices.Delete(t.lines, at, at+1)
	case verb == "-N" && max(policy, t.find("-N", chain)) >= 0:
		return t.Failf(1, "Chain already exists.")
	case verb == "-N":
		t.lines = append(t.lines, "-N "+chain)
	case verb == "-P" && policy < 0:
		return t.Failf(1, "Bad built-in chain name.")
	case verb == "-P" && !simutil.OneOf(strings.Join(rest, ""), "ACCEPT DROP"):
		return t.Failf(1, "Bad policy name. Run `dmesg' for more information.")
	case verb == "-P":
		t.lines[policy] = "-P" + rule[2:]
	case verb == "-X" && t.find("-A", chain) >= 0:
		return t.Failf(1, "Directory not empty.")
	case verb == "-F" || verb == "-X":
		t.lines = slices.DeleteFunc(t.lines, startsWith(simutil.Pick(verb == "-F", "-A ", "-N ")+chain))
	case verb == "-L" || verb == "-S":
		t.list(chain, verb == "-S")
	}
	return 0
}

func (t *ruleTable) list(chain string, plain bool) {
	for _, line := range t.lines {
		if words := append(strings.Fields(line), "", "", ""); chain != "" && words[1] != chain {
			continue
		} else if !plain && words[0] != "-A" {
			line = "Chain " + words[1] + simutil.Pick(words[0] == "-P", " (policy "+words[2]+")", " (0 references)")
		}
		t.Println(line)
	}
}

// runIptablesAsRoot leaves the arguments as they were worded, since a rule is kept so. No packet is ever filtered.
func runIptablesAsRoot(ctx context.Context, p machine.Process) int {
	const denied = "$0: Could not fetch rule set generation id: Permission denied (you must be root)"
	return progutil.Privileged(denied, runIptables)(ctx, p, progutil.Options{})
}
