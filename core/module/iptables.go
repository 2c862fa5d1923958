package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// iptablesArgs has the options that are not simply a flag of the rule.
type iptablesArgs struct {
	Table       string   `arg:"table"`
	Chain       *string  `arg:"chain"`
	State       string   `arg:"state"`
	Action      string   `arg:"action"`
	RuleNumber  string   `arg:"rule_num"`
	IPVersion   string   `arg:"ip_version"`
	Flush       bool     `arg:"flush"`
	Policy      string   `arg:"policy"`
	ManageChain bool     `arg:"chain_management"`
	Numeric     bool     `arg:"numeric"`
	Wait        *string  `arg:"wait"`
	Matches     []string `arg:"match"`
	Jump        *string  `arg:"jump"`
	Syn         string   `arg:"syn"`
}

// ruleBuilder turns a task's options into the words of a rule.
type ruleBuilder struct {
	words
	options *value.Map
}

func (b *ruleBuilder) has(options ...string) bool {
	return slices.ContainsFunc(options, func(name string) bool { return value.Truth(get(b.options, name)) })
}

// flag adds the options that are set. Each is written NAME or NAME=FLAG, and by default
// its flag is its name with dashes.
func (b *ruleBuilder) flag(options ...string) {
	for _, option := range options {
		name, flag, _ := strings.Cut(option, "=")
		if given := value.Texts(get(b.options, name)); len(given) > 0 {
			text, negated := strings.CutPrefix(strings.Join(given, ","), "!")
			b.addIf(negated, "!")
			b.add(cmp.Or(flag, "--"+strings.ReplaceAll(name, "_", "-")), text)
		}
	}
}

// extension is flag, after the match that the options belong to unless that is loaded.
func (b *ruleBuilder) extension(match string, loaded []string, options ...string) {
	for _, option := range options {
		if name, _, _ := strings.Cut(option, "="); b.has(name) {
			b.addIf(!slices.Contains(loaded, match), "-m", match)
			b.flag(options...)
			return
		}
	}
}

// rule orders the flags as Ansible does, since the result shows them.
func (a iptablesArgs) rule(options *value.Map, version string) words {
	b := &ruleBuilder{options: options}
	b.flag("protocol=-p", "source=-s", "destination=-d")
	for _, match := range a.Matches {
		b.add("-m", match)
	}
	if flags, _ := get(options, "tcp_flags").(*value.Map); get(flags, "flags") != nil && get(flags, "flags_set") != nil {
		b.add("--tcp-flags", strings.Join(value.Texts(get(flags, "flags")), ","), strings.Join(value.Texts(get(flags, "flags_set")), ","))
	}
	b.option("-j", a.Jump)
	if strings.EqualFold(orZero(a.Jump), "tee") {
		b.flag("gateway")
	}
	b.flag("log_prefix", "log_level", "to_destination")
	b.extension("multiport", nil, "destination_ports=--dports")
	b.flag("to_source", "goto=-g", "in_interface=-i", "out_interface=-o", "fragment=-f", "set_counters=-c", "source_port", "destination_port", "to_ports")
	b.flag("set_dscp_mark=--set-dscp", "set_dscp_mark_class=--set-dscp-class")
	b.addIf(b.has("set_dscp_mark", "set_dscp_mark_class") && !strings.EqualFold(orZero(a.Jump), "dscp"), "-j", "DSCP")
	b.addIf(a.Syn == "negate", "!")
	b.addIf(a.Syn != "ignore", "--syn")
	if slices.Contains(a.Matches, "state") && !slices.Contains(a.Matches, "conntrack") {
		b.flag("ctstate=--state")
	} else {
		b.extension("conntrack", a.Matches, "ctstate")
	}
	b.extension("iprange", a.Matches, "src_range", "dst_range")
	b.extension("set", a.Matches, "match_set")
	b.addIf(b.has("match_set"), textAt(options, "match_set_flags"))
	b.extension("limit", nil, "limit", "limit_burst")
	b.extension("owner", nil, "uid_owner")
	b.extension("owner", nil, "gid_owner")
	b.addIf(a.Jump == nil && b.has("reject_with"), "-j", "REJECT")
	b.flag("reject_with")
	b.flag(map[string]string{"ipv4": "icmp_type", "ipv6": "icmp_type=--icmpv6-type"}[version])
	b.extension("comment", nil, "comment")
	return b.words
}

func runIptables(t *task, a iptablesArgs) (Result, error) {
	shown := strings.Join(a.rule(t.invocation, strings.Replace(a.IPVersion, "both", "ipv4", 1)), " ")
	if textAt(t.invocation, "log_prefix")+textAt(t.invocation, "log_level") != "" {
		if a.Jump == nil {
			a.Jump = new("LOG")
		} else if *a.Jump != "LOG" {
			return Result{}, failf("Logging options can only be used with the LOG jump target.")
		}
	}
	versions := []string{a.IPVersion}
	if a.IPVersion == "both" {
		versions = []string{"ipv4", "ipv6"}
	}
	res := Result{Data: fields("ip_version", a.IPVersion, "table", a.Table, "chain", a.Chain, "flush", a.Flush,
		"rule", shown, "state", a.State, "chain_management", a.ManageChain, "wait", a.Wait)}
	for _, version := range versions {
		program, err := t.tool(map[string]string{"ipv4": "iptables", "ipv6": "ip6tables"}[version])
		if err != nil {
			return Result{}, err
		}
		steps, err := a.plan(t, program, a.rule(t.invocation, version))
		for _, step := range steps {
			if res.Changed = true; err == nil && !t.Check {
				_, err = t.mustRun(step)
			}
		}
		if err != nil {
			return Result{}, err
		}
	}
	return res, nil
}

// plan returns the commands that are needed.
func (a iptablesArgs) plan(t *task, program string, rule words) ([]system.Command, error) {
	command := func(verb string, rest ...string) []system.Command {
		argv := words{program, "-t", a.Table}
		argv.addIf(a.Chain == nil, verb)
		argv.option(verb, a.Chain)
		argv.addIf(verb == "-I" && a.RuleNumber != "", a.RuleNumber)
		argv.option("-w", a.Wait)
		argv.add(rest...)
		argv.addIf(verb == "-L" && a.Numeric, "--numeric")
		return []system.Command{plain(argv...)}
	}
	present := a.State == "present"
	switch {
	case a.Flush:
		return command("-F"), nil
	case a.Policy != "":
		listing, err := t.mustProbe(command("-L")[0])
		heading := firstOf(linesOf(listing))
		if err == nil && !strings.Contains(heading, "(policy ") {
			err = failf("Can't detect current policy")
		}
		if err != nil || strings.Contains(heading, "(policy "+a.Policy+")") {
			return nil, err
		}
		return command("-P", a.Policy), nil
	case len(rule) == 0:
		out, err := t.probe(command("-L")[0])
		switch {
		case err != nil || out.OK() == present:
			return nil, err
		case !a.ManageChain: // Ansible reports a change, and makes none
			return []system.Command{admin("true")}, nil
		case present:
			return command("-N"), nil
		}
		return command("-X"), nil
	}
	out, err := t.probe(command("-C", rule...)[0])
	switch {
	case err != nil || out.OK() == present:
		return nil, err
	case !present:
		return command("-D", rule...), nil
	case a.Action == "insert":
		return command("-I", rule...), nil
	}
	return command("-A", rule...), nil
}
