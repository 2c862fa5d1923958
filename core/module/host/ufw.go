package host

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed ufw.yml
var ufwDoc string

// UFW is the ufw module.
func UFW() module.Definition { return module.Define(ufwDoc, runUfw) }

type ufwArgs struct {
	State     string `arg:"state"`
	Default   string `arg:"default"`
	Logging   string `arg:"logging"`
	Direction string `arg:"direction"`
	Rule      string `arg:"rule"`
	Delete    bool   `arg:"delete"`
	Route     bool   `arg:"route"`
	Insert    *int   `arg:"insert"`
	Relative  string `arg:"insert_relative_to"`
	Interface string `arg:"interface"`
	In        string `arg:"interface_in"`
	Out       string `arg:"interface_out"`
	Log       bool   `arg:"log"`
	From      string `arg:"from_ip"`
	FromPort  string `arg:"from_port"`
	To        string `arg:"to_ip"`
	ToPort    string `arg:"to_port"`
	Protocol  string `arg:"proto"`
	App       string `arg:"name"`
	Comment   string `arg:"comment"`
}

// ufwTask is one run of the ufw module. Outside check mode it gives ufw every command,
// and compares the status and the rules before and after.
type ufwTask struct {
	*module.Context
	ufwArgs
	program, grep string
	status, rules string
	commands      []string // as the result shows them
	changed       bool
}

func runUfw(t *module.Context, a ufwArgs) (res module.Result, err error) {
	u := &ufwTask{Context: t, ufwArgs: a}
	if _, err := t.Prefetch(system.Query{Programs: []string{"ufw", "grep"}}); err != nil {
		return module.Result{}, err
	}
	if u.program, err = t.FindProgram("ufw"); err != nil {
		return module.Result{}, err
	}
	if u.grep, err = t.FindProgram("grep"); err != nil {
		return module.Result{}, err
	}
	if u.status, u.rules, err = u.readState(true); err != nil {
		return module.Result{}, err
	}
	for _, step := range []func() error{u.setState, u.setDefault, u.setRule, u.setLogging} {
		if err := step(); err != nil {
			return module.Result{}, err
		}
	}
	if t.Check {
		return module.Result{Changed: u.changed, Data: module.Fields("commands", u.commands)}, nil
	}
	status, rules, err := u.readState(!u.changed)
	return module.Result{
		Changed: u.changed || status != u.status || rules != u.rules,
		Data:    module.Fields("commands", u.commands, "msg", strings.TrimRight(status, " \n")),
	}, err
}

func (u *ufwTask) readState(withRules bool) (status, rules string, err error) {
	q := system.Query{Commands: []system.Command{module.CLocaleCommand(u.program, "status", "verbose")}}
	if withRules {
		argv := module.Argv{u.grep, "-h", "^### tuple"}
		for _, dir := range []string{"/lib/ufw", "/etc/ufw", "/var/lib/ufw"} {
			argv.Add(dir+"/user.rules", dir+"/user6.rules")
		}
		q.Commands = append(q.Commands, module.CLocaleCommand(argv...))
	}
	a, err := u.Read(q)
	if err != nil {
		return "", "", err
	}
	for _, cmd := range q.Commands {
		u.commands = append(u.commands, shlex.Join(cmd.Argv))
	}
	return string(a.Commands[0].Stdout), string(strs.First(a.Commands[1:]).Stdout), u.refusal(a.Commands[0])
}

func (u *ufwTask) refusal(out system.Output) error {
	if out.OK() {
		return nil
	}
	return module.Failf("%s", cmp.Or(string(out.Stderr), string(out.Stdout))).With("commands", u.commands)
}

// execute runs ufw, unless this is check mode.
func (u *ufwTask) execute(arguments ...string) error {
	if u.Check {
		return nil
	}
	_, err := u.call(u.Run, arguments)
	return err
}

func (u *ufwTask) call(run func(system.Command) (system.Output, error), arguments []string) (string, error) {
	argv := append([]string{u.program}, arguments...)
	shown := shlex.Join(argv)
	if u.App != "" {
		shown = strings.Replace(shown, " app "+shlex.Quote(u.App), " app "+strs.SingleQuoted(u.App), 1)
	}
	u.commands = append(u.commands, shown)
	out, err := run(module.CLocaleCommand(argv...))
	return string(out.Stdout), cmp.Or(err, u.refusal(out))
}

func (u *ufwTask) setState() error {
	verb := strings.TrimSuffix(u.State, "d")
	active := strings.Contains(u.status, " active")
	switch u.State {
	case "":
		return nil
	case "reloaded", "reset":
		verb = strings.TrimSuffix(u.State, "ed")
		u.changed = true
	default:
		u.changed = u.Check && active != (u.State == "enabled")
	}
	return u.execute("-f", verb)
}

func (u *ufwTask) setDefault() error {
	switch {
	case u.Default == "":
		return nil
	case u.Direction == "in" || u.Direction == "out":
		return module.Failf(`For default, direction must be one of "outgoing", "incoming" and "routed", or direction must not be specified.`)
	case u.Check:
		direction := " (" + cmp.Or(u.Direction, "incoming") + ")"
		u.changed = u.changed || !strs.ContainsAny(u.status, u.Default+direction, "disabled"+direction)
	}
	return u.execute(strings.Fields("default " + u.Default + " " + u.Direction)...)
}

func (u *ufwTask) setLogging() error {
	if u.Logging == "" {
		return nil
	}
	now := strs.Settings(u.status, ":")["Logging"]
	if now != u.Logging && now != "on ("+u.Logging+")" && (u.Logging != "on" || !strings.HasPrefix(now, "on")) {
		u.changed = true
	}
	return u.execute("logging", u.Logging)
}

func (u *ufwTask) setRule() error {
	switch {
	case u.Rule == "":
		return nil
	case u.Direction != "" && u.Direction != "in" && u.Direction != "out":
		return module.Failf(`For rules, direction must be one of "in" and "out", or direction must not be specified.`)
	case !u.Route && u.In != "" && u.Out != "":
		return module.Failf("Only route rules can combine interface_in and interface_out")
	}
	var argv module.Argv
	argv.AddIf(u.Check, "--dry-run")
	argv.AddIf(u.Route, "route")
	argv.AddIf(u.Delete, "delete")
	if u.Insert != nil && !u.Delete {
		place, err := u.place()
		if err != nil {
			return err
		}
		argv.AddOption("insert", opt.Decimal(place))
	}
	argv.Add(u.Rule)
	argv.AddIf(u.Direction != "", u.Direction)
	argv.AddIf(u.Interface != "", "on", u.Interface)
	argv.AddIf(u.In != "", "in", "on", u.In)
	argv.AddIf(u.Out != "", "out", "on", u.Out)
	argv.AddIf(u.Log, "log")
	for _, part := range [][2]string{{"from", u.From}, {"port", u.FromPort}, {"to", u.To}, {"port", u.ToPort}, {"proto", u.Protocol}, {"app", u.App}, {"comment", u.Comment}} {
		argv.AddIf(part[1] != "", part[:]...)
	}
	if !u.Check {
		return u.execute(argv...)
	}
	preview, err := u.call(u.Probe, argv)
	skipped := !slices.ContainsFunc(value.SplitLines(preview), func(line string) bool { return !strings.Contains(line, "Skipping") })
	u.changed = u.changed || !skipped && !slices.Equal(u.tuples(preview), u.tuples(u.rules))
	return err
}

// tuples returns the lines that sum up rules, of the IP version that the task's rule is for.
func (u *ufwTask) tuples(text string) []string {
	addresses := strings.ReplaceAll(u.From+u.To, "any", "")
	return slices.DeleteFunc(strs.Lines(text), func(line string) bool {
		parts := strings.Fields(line)
		return !strings.HasPrefix(line, "### tuple") || addresses != "" && len(parts) > 6 && strings.Contains(parts[6], ":") != strings.Contains(addresses, ":")
	})
}

// place returns the number that a rule is inserted as, or nil if it goes last.
func (u *ufwTask) place() (*int, error) {
	if u.Relative == "zero" {
		return u.Insert, nil
	}
	out, err := u.Probe(module.CLocaleCommand(u.program, "status", "numbered"))
	last4 := 0
	last := 0
	for _, line := range strs.Lines(string(out.Stdout)) {
		label, _, _ := strings.Cut(line, "]")
		if n, err := strconv.Atoi(strings.Trim(label, "[ ")); err == nil {
			last = n
			if !strings.Contains(line, "(v6)") {
				last4 = n
			}
		}
	}
	place := *u.Insert + map[string]int{"first-ipv4": 1, "last-ipv4": max(last4, 1), "first-ipv6": last4 + 1, "last-ipv6": max(last, last4+1)}[u.Relative]
	if place > last {
		return nil, err
	}
	return &place, err
}
