package machine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// firewallPrograms keep rules as they were worded. No packet is ever filtered.
func firewallPrograms() toolbox {
	iptables := tool{dir: sbin, run: func(ctx context.Context, p Process) int {
		return privileged("$0: Could not fetch rule set generation id: Permission denied (you must be root)", runIptables)(ctx, p, options{})
	}}
	return toolbox{
		"iptables": iptables, "ip6tables": iptables,
		"ufw": {dir: sbin, run: withOptions("f force=f dry-run", privileged("ERROR: You need to be root to run this script", runUfw))},
	}
}

// ruleTable is one table of iptables, in the lines that -S prints.
type ruleTable struct {
	Process
	lines []string
}

func runIptables(_ context.Context, p Process, _ options) int {
	args := slices.DeleteFunc(slices.Clone(p.args[1:]), func(arg string) bool { return oneOf(arg, "-n --numeric") })
	take := func(option string) (text string) {
		if i := slices.Index(args, option); i >= 0 {
			n := pick(i+1 < len(args) && !strings.HasPrefix(args[min(i+1, len(args)-1)], "-"), 2, 1)
			text = strings.Join(args[i+1:i+n], "")
			args = slices.Delete(args, i, i+n)
		}
		return text
	}
	name, _ := cmp.Or(take("-t"), "filter"), take("-w")
	chains := map[string]string{
		"filter": "INPUT FORWARD OUTPUT", "nat": "PREROUTING INPUT OUTPUT POSTROUTING", "raw": "PREROUTING OUTPUT", "mangle": "PREROUTING INPUT FORWARD OUTPUT POSTROUTING",
	}[name]
	if chains == "" || len(args) == 0 || !oneOf(args[0], "-A -I -C -D -N -X -P -F -L -S") {
		return p.notModelled()
	}
	file := "/run/" + path.Base(p.args[0]) + "/" + name
	t := ruleTable{p, splitLines(p.machine.text(file))}
	if t.lines == nil {
		t.lines = collect(strings.Fields(chains), func(chain string) string { return "-P " + chain + " ACCEPT" })
	}
	verb := args[0]
	if chain := take(verb); chain != "" && verb != "-N" && t.find("-P", chain) < 0 && t.find("-N", chain) < 0 {
		return p.failf(1, "No chain/target/match by that name.")
	} else if status := t.apply(verb, chain, args); status != 0 || oneOf(verb, "-C -L -S") {
		return status
	}
	slices.SortStableFunc(t.lines, func(a, b string) int { return -cmp.Compare(a[:min(2, len(a))], b[:min(2, len(b))]) }) // -P, -N, -A
	return p.save(file, joinLines(t.lines))
}

func startsWith(words string) func(string) bool {
	return func(line string) bool { return strings.HasPrefix(line+" ", strings.TrimSpace(words)+" ") }
}

func (t *ruleTable) find(verb, chain string) int {
	return slices.IndexFunc(t.lines, startsWith(verb+" "+chain))
}

func (t *ruleTable) apply(verb, chain string, rest []string) int {
	place := 0
	if verb == "-I" && len(rest) > 0 && isID(rest[0]) {
		place, rest = number(rest[0])-1, rest[1:]
	}
	rule := "-A " + chain + " " + strings.Join(rest, " ")
	switch at, policy := slices.Index(t.lines, rule), t.find("-P", chain); {
	case verb == "-A" || verb == "-I":
		at = len(t.lines)
		for i, line := range t.lines {
			if verb == "-I" && startsWith("-A "+chain)(line) {
				at, place = pick(place == 0, i, at), place-1
			}
		}
		t.lines = slices.Insert(t.lines, at, rule)
	case (verb == "-C" || verb == "-D") && at < 0:
		return t.failf(1, "Bad rule (does a matching rule exist in that chain?).")
	case verb == "-D":
		t.lines = slices.Delete(t.lines, at, at+1)
	case verb == "-N" && max(policy, t.find("-N", chain)) >= 0:
		return t.failf(1, "Chain already exists.")
	case verb == "-N":
		t.lines = append(t.lines, "-N "+chain)
	case verb == "-P" && policy < 0:
		return t.failf(1, "Bad built-in chain name.")
	case verb == "-P":
		t.lines[policy] = "-P" + rule[2:]
	case verb == "-X" && t.find("-A", chain) >= 0:
		return t.failf(1, "Directory not empty.")
	case verb == "-F" || verb == "-X":
		t.lines = slices.DeleteFunc(t.lines, startsWith(pick(verb == "-F", "-A ", "-N ")+chain))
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
			line = "Chain " + words[1] + pick(words[0] == "-P", " (policy "+words[2]+")", " (0 references)")
		}
		t.println(line)
	}
}

const ufwRules, ufwSettings = "/etc/ufw/user.rules", "/etc/ufw/ufw.conf"

func runUfw(_ context.Context, p Process, o options) int {
	settings := map[string]string{"ENABLED": "no", "LOGLEVEL": "low", "incoming": "deny", "outgoing": "allow", "routed": "disabled"}
	for _, row := range p.machine.rows(ufwSettings, "=", 2) {
		settings[row[0]] = row[1]
	}
	switch verb, rest := o.verb(); {
	case verb == "status":
		return p.ufwStatus(settings, slices.Contains(rest, "numbered"))
	case oneOf(verb, "allow deny reject limit delete insert route"):
		return p.ufwRule(o)
	case o.flag("dry-run"):
		return p.notModelled()
	case verb == "reload":
		return 0
	case verb == "reset":
		return p.save(ufwRules, "") | p.save(ufwSettings, "")
	case verb == "enable" || verb == "disable":
		settings["ENABLED"] = pick(verb == "enable", "yes", "no")
	case verb == "logging" && len(rest) == 1:
		settings["LOGLEVEL"] = pick(rest[0] == "on", strings.Replace(settings["LOGLEVEL"], "off", "low", 1), rest[0])
	case verb == "default" && len(rest) > 0:
		settings[append(rest, "incoming")[1]] = rest[0]
	default:
		return p.notModelled()
	}
	return p.save(ufwSettings, joinLines(collect(slices.Sorted(maps.Keys(settings)), func(key string) string { return key + "=" + settings[key] })))
}

const ufwMark = "### tuple ### "

func (p Process) ufwStatus(settings map[string]string, numbered bool) int {
	if settings["ENABLED"] != "yes" {
		return p.println("Status: inactive")
	}
	p.printf("Status: active\nLogging: %s\nDefault: %s (incoming), %s (outgoing), %s (routed)\nNew profiles: skip\n\n",
		pick(settings["LOGLEVEL"] == "off", "off", "on ("+settings["LOGLEVEL"]+")"), settings["incoming"], settings["outgoing"], settings["routed"])
	for i, rule := range splitLines(p.machine.text(ufwRules)) {
		p.println(pick(numbered, fmt.Sprintf("[%2d] ", i+1), "") + strings.TrimPrefix(rule, ufwMark))
	}
	return 0
}

// ufwRule adds or deletes a rule. One that differs only in its action or comment is replaced.
func (p Process) ufwRule(o options) int {
	rules, words := splitLines(p.machine.text(ufwRules)), without(o.operands, "delete")
	place := len(rules)
	if len(words) < 2 || o.operands[0] == "delete" && isID(words[0]) {
		return p.notModelled()
	}
	if i := slices.Index(words, "insert"); i >= 0 && i+1 < len(words) {
		if place = number(words[i+1]) - 1; place < 0 || place >= len(rules) {
			return p.complain(1, "ERROR: Invalid position '%s'", words[i+1])
		}
		words = slices.Delete(words, i, i+2)
	}
	for i, word := range words[1:] {
		if words[i] == "port" && strings.Trim(word, "0123456789,:") != "" && !oneOf(word, "ssh http https smtp domain ntp ftp imaps mysql postgresql") {
			return p.complain(1, "ERROR: Bad port '%s'", word)
		}
	}
	traffic := func(rule string) string {
		rule, _, _ = strings.Cut(rule, " comment ")
		return strings.Join(slices.DeleteFunc(strings.Fields(rule), func(word string) bool { return oneOf(word, "allow deny reject limit log in") }), " ")
	}
	rule := ufwMark + strings.Join(words, " ")
	switch at, deleting := slices.IndexFunc(rules, func(old string) bool { return traffic(old) == traffic(rule) }), slices.Contains(o.operands, "delete"); {
	case deleting && at >= 0:
		rules = slices.Delete(rules, at, at+1)
	case deleting:
	case at < 0:
		rules = slices.Insert(rules, place, rule)
	default:
		rules[at] = rule
	}
	if o.flag("dry-run") {
		return p.println(joinLines(rules) + "Rules updated")
	}
	return p.save(ufwRules, joinLines(rules)) | p.println("Rules updated")
}
