package host

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed iptables.yml
var iptablesDoc string

// Iptables is the iptables module.
func Iptables() module.Definition { return module.Define(iptablesDoc, runIptables) }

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
	module.Argv
	options *value.Map
	loaded  []string // the matches that the rule has so far
}

func (b *ruleBuilder) has(options ...string) bool {
	return slices.ContainsFunc(options, func(name string) bool { return value.Truth(argspec.Get(b.options, name)) })
}

// flag adds the options that are set. Each is written NAME or NAME=FLAG, and by default
// its flag is its name with dashes.
func (b *ruleBuilder) flag(options ...string) {
	for _, option := range options {
		name, flag, _ := strings.Cut(option, "=")
		if given := value.Texts(argspec.Get(b.options, name)); len(given) > 0 {
			text, negated := strings.CutPrefix(strings.Join(given, ","), "!")
			b.AddIf(negated, "!")
			b.Add(cmp.Or(flag, "--"+strings.ReplaceAll(name, "_", "-")), text)
		}
	}
}

// extension is flag, after the match that the options belong to unless that is loaded.
func (b *ruleBuilder) extension(match string, options ...string) {
	for _, option := range options {
		if name, _, _ := strings.Cut(option, "="); b.has(name) {
			b.AddIf(!slices.Contains(b.loaded, match), "-m", match)
			b.loaded = append(b.loaded, match)
			b.flag(options...)
			return
		}
	}
}

// rule orders the flags as Ansible does, since the result shows them.
func (a iptablesArgs) rule(options *value.Map, version string) module.Argv {
	b := &ruleBuilder{options: options, loaded: slices.Clone(a.Matches)}
	b.flag("protocol=-p", "source=-s", "destination=-d")
	for _, match := range a.Matches {
		b.Add("-m", match)
	}
	if flags, _ := argspec.Get(options, "tcp_flags").(*value.Map); argspec.Get(flags, "flags") != nil && argspec.Get(flags, "flags_set") != nil {
		b.Add("--tcp-flags", strings.Join(value.Texts(argspec.Get(flags, "flags")), ","), strings.Join(value.Texts(argspec.Get(flags, "flags_set")), ","))
	}
	b.AddOption("-j", a.Jump)
	if strings.EqualFold(opt.OrZero(a.Jump), "tee") {
		b.flag("gateway")
	}
	b.flag("log_prefix", "log_level", "to_destination")
	b.extension("multiport", "destination_ports=--dports")
	b.flag("to_source", "goto=-g", "in_interface=-i", "out_interface=-o", "fragment=-f", "set_counters=-c", "source_port", "destination_port", "to_ports")
	b.flag("set_dscp_mark=--set-dscp", "set_dscp_mark_class=--set-dscp-class")
	b.AddIf(b.has("set_dscp_mark", "set_dscp_mark_class") && !strings.EqualFold(opt.OrZero(a.Jump), "dscp"), "-j", "DSCP")
	b.AddIf(a.Syn == "negate", "!")
	b.AddIf(a.Syn != "ignore", "--syn")
	if slices.Contains(a.Matches, "state") && !slices.Contains(a.Matches, "conntrack") {
		b.flag("ctstate=--state")
	} else {
		b.extension("conntrack", "ctstate")
	}
	b.extension("iprange", "src_range", "dst_range")
	b.extension("set", "match_set")
	b.AddIf(b.has("match_set"), argspec.Text(options, "match_set_flags"))
	b.extension("limit", "limit", "limit_burst")
	b.extension("owner", "uid_owner")
	b.extension("owner", "gid_owner")
	b.AddIf(a.Jump == nil && b.has("reject_with"), "-j", "REJECT")
	b.flag("reject_with")
	b.flag(map[string]string{"ipv4": "icmp_type", "ipv6": "icmp_type=--icmpv6-type"}[version])
	b.extension("comment", "comment")
	return b.Argv
}

func runIptables(t *module.Context, a iptablesArgs) (module.Result, error) {
	shown := strings.Join(a.rule(t.Invocation, strings.Replace(a.IPVersion, "both", "ipv4", 1)), " ")
	if argspec.Text(t.Invocation, "log_prefix")+argspec.Text(t.Invocation, "log_level") != "" {
		if a.Jump == nil {
			a.Jump = new("LOG")
		} else if *a.Jump != "LOG" {
			return module.Result{}, module.Failf("Logging options can only be used with the LOG jump target.")
		}
	}
	versions := []string{a.IPVersion}
	if a.IPVersion == "both" {
		versions = []string{"ipv4", "ipv6"}
	}
	res := module.Result{Data: module.Fields("ip_version", a.IPVersion, "table", a.Table, "chain", a.Chain, "flush", a.Flush,
		"rule", shown, "state", a.State, "chain_management", a.ManageChain, "wait", a.Wait)}
	for _, version := range versions {
		program, err := t.FindProgram(map[string]string{"ipv4": "iptables", "ipv6": "ip6tables"}[version])
		if err != nil {
			return module.Result{}, err
		}
		steps, err := a.plan(t, program, a.rule(t.Invocation, version))
		for _, step := range steps {
			res.Changed = true
			if err == nil && !t.Check {
				_, err = t.MustRun(step)
			}
		}
		if err != nil {
			return module.Result{}, err
		}
	}
	return res, nil
}

// plan returns the commands that are needed.
func (a iptablesArgs) plan(t *module.Context, program string, rule module.Argv) ([]system.Command, error) {
	command := func(verb string, rest ...string) []system.Command {
		argv := module.Argv{program, "-t", a.Table}
		argv.AddIf(a.Chain == nil, verb)
		argv.AddOption(verb, a.Chain)
		argv.AddIf(verb == "-I" && a.RuleNumber != "", a.RuleNumber)
		argv.AddOption("-w", a.Wait)
		argv.Add(rest...)
		argv.AddIf(verb == "-L" && a.Numeric, "--numeric")
		return []system.Command{module.CLocaleCommand(argv...)}
	}
	present := a.State == "present"
	switch {
	case a.Flush:
		return command("-F"), nil
	case a.Policy != "":
		listing, err := t.MustProbe(command("-L")[0])
		heading := strs.First(strs.Lines(listing))
		if err == nil && !strings.Contains(heading, "(policy ") {
			err = module.Failf("Can't detect current policy")
		}
		if err != nil || strings.Contains(heading, "(policy "+a.Policy+")") {
			return nil, err
		}
		return command("-P", a.Policy), nil
	case len(rule) == 0:
		out, err := t.Probe(command("-L")[0])
		switch {
		case err != nil || out.OK() == present:
			return nil, err
		case !a.ManageChain: // Ansible reports a change, and makes none
			return []system.Command{module.SbinCommand("true")}, nil
		case present:
			return command("-N"), nil
		}
		return command("-X"), nil
	}
	out, err := t.Probe(command("-C", rule...)[0])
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
