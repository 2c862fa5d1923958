package host

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed sysctl.yml
var sysctlDoc string

// Sysctl is the sysctl module.
func Sysctl() module.Definition { return module.Define(sysctlDoc, runSysctl) }

type sysctlArgs struct {
	Name         string `arg:"name"`
	Value        string `arg:"value"`
	State        string `arg:"state"`
	File         string `arg:"sysctl_file"`
	Reload       bool   `arg:"reload"`
	Set          bool   `arg:"sysctl_set"`
	IgnoreErrors bool   `arg:"ignoreerrors"`
}

func runSysctl(t *module.Context, a sysctlArgs) (module.Result, error) {
	present := a.State == "present"
	switch {
	case a.Name == "":
		return module.Result{}, module.Failf("name cannot be blank")
	case present && a.Value == "":
		return module.Result{}, module.Failf("value cannot be blank")
	}
	a.Name = strings.TrimSpace(a.Name)
	if err := module.RefuseOption("setting", a.Name); err != nil {
		return module.Result{}, err
	}
	if on, isBool := value.ParseBool(value.Str(a.Value)); isBool && a.Value == strings.TrimSpace(a.Value) {
		a.Value = map[bool]string{true: "1", false: "0"}[on]
	}
	a.Value = strings.TrimSpace(a.Value)
	if strings.Contains(a.Name+a.Value, "\n") {
		return module.Result{}, module.Failf("The name and the value must each be one line.")
	}
	file, answer, err := t.ReadText(a.File, system.Query{Programs: []string{"sysctl"}, Commands: []system.Command{module.CLocaleCommand("sysctl", "-e", "-n", a.Name)}})
	if err != nil {
		return module.Result{}, err
	}
	if _, err := t.FindProgram("sysctl"); err != nil {
		return module.Result{}, err
	}
	lines, stored := a.edit(file.Text())
	live := answer.Commands[0]
	inForce := live.OK() && slices.Equal(strings.Fields(string(live.Stdout)), strings.Fields(a.Value))
	write := present && opt.OrZero(stored) != a.Value || !present && stored != nil
	set := present && a.Set && live.OK() && !inForce
	changed := write || present && (a.Reload || a.Set) && !inForce
	if !changed || t.Check {
		return module.Result{Changed: changed}, nil
	}
	if set {
		err = a.apply(t, "setting "+a.Name, "-w", a.Name+"="+a.Value)
	}
	if err == nil && write {
		err = t.RewriteText(file, strs.JoinLines(lines), module.FileAttrs{})
	}
	if err == nil && a.Reload {
		err = a.apply(t, "", "-p", a.File)
	}
	return module.Result{Changed: true}, err
}

// edit returns the file as it should be, with the task's setting once, and the value that
// the file gave to that. Other settings may repeat, and then the last one counts.
func (a sysctlArgs) edit(text string) (lines []string, stored *string) {
	for _, line := range strs.Lines(text) {
		line = strings.TrimSpace(line)
		name, setting, ok := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		setting = strings.TrimSpace(setting)
		switch {
		case !ok || line[0] == '#' || line[0] == ';':
			lines = append(lines, line)
		case name != a.Name:
			lines = append(lines, name+"="+setting)
		default:
			if stored == nil && a.State == "present" {
				lines = append(lines, a.Name+"="+a.Value)
			}
			stored = &setting
		}
	}
	if stored == nil && a.State == "present" {
		lines = append(lines, a.Name+"="+a.Value)
	}
	return lines, stored
}

// apply runs sysctl, some versions of which exit with 0 after a refusal.
func (a sysctlArgs) apply(t *module.Context, what string, arguments ...string) error {
	argv := module.Argv{"sysctl"}
	argv.AddIf(a.IgnoreErrors, "-e")
	out, err := t.Run(module.CLocaleCommand(append(argv, arguments...)...))
	switch said := string(out.Stderr); {
	case err != nil || out.OK() && !strs.ContainsAny(said, `": Invalid argument`, `": Read-only file system`):
		return err
	case what == "":
		return module.Failf("Failed to reload sysctl: %s%s", out.Stdout, said)
	}
	return module.Failf("%s failed: %s%s", what, out.Stdout, out.Stderr)
}
