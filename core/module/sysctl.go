package module

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

type sysctlArgs struct {
	Name         string `arg:"name"`
	Value        string `arg:"value"`
	State        string `arg:"state"`
	File         string `arg:"sysctl_file"`
	Reload       bool   `arg:"reload"`
	Set          bool   `arg:"sysctl_set"`
	IgnoreErrors bool   `arg:"ignoreerrors"`
}

func runSysctl(t *task, a sysctlArgs) (Result, error) {
	present := a.State == "present"
	switch {
	case a.Name == "":
		return Result{}, failf("name cannot be blank")
	case present && a.Value == "":
		return Result{}, failf("value cannot be blank")
	}
	a.Name = strings.TrimSpace(a.Name)
	if err := refuseOption("setting", a.Name); err != nil {
		return Result{}, err
	}
	if on, isBool := value.ParseBool(value.Str(a.Value)); isBool && a.Value == strings.TrimSpace(a.Value) {
		a.Value = map[bool]string{true: "1", false: "0"}[on]
	}
	if a.Value = strings.TrimSpace(a.Value); strings.Contains(a.Name+a.Value, "\n") {
		return Result{}, failf("The name and the value must each be one line.")
	}
	file, answer, err := t.readText(a.File, system.Query{Programs: []string{"sysctl"}, Commands: []system.Command{plain("sysctl", "-e", "-n", a.Name)}})
	if err != nil {
		return Result{}, err
	}
	if _, err := t.tool("sysctl"); err != nil {
		return Result{}, err
	}
	lines, stored := a.edit(file.text())
	live := answer.Commands[0]
	inForce := live.OK() && slices.Equal(strings.Fields(string(live.Stdout)), strings.Fields(a.Value))
	write := present && orZero(stored) != a.Value || !present && stored != nil
	set := present && a.Set && live.OK() && !inForce
	changed := write || present && (a.Reload || a.Set) && !inForce
	if !changed || t.Check {
		return Result{Changed: changed}, nil
	}
	if set {
		err = a.apply(t, "setting "+a.Name, "-w", a.Name+"="+a.Value)
	}
	if err == nil && write {
		err = t.rewrite(file, unlines(lines), fileAttrs{})
	}
	if err == nil && a.Reload {
		err = a.apply(t, "", "-p", a.File)
	}
	return Result{Changed: true}, err
}

// edit returns the file as it should be, with the task's setting once, and the value that
// the file gave to that. Other settings may repeat, and then the last one counts.
func (a sysctlArgs) edit(text string) (lines []string, stored *string) {
	for _, line := range linesOf(text) {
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
func (a sysctlArgs) apply(t *task, what string, arguments ...string) error {
	argv := words{"sysctl"}
	argv.addIf(a.IgnoreErrors, "-e")
	out, err := t.run(plain(append(argv, arguments...)...))
	switch said := string(out.Stderr); {
	case err != nil || out.OK() && !containsAny(said, `": Invalid argument`, `": Read-only file system`):
		return err
	case what == "":
		return failf("Failed to reload sysctl: %s%s", out.Stdout, said)
	}
	return failf("%s failed: %s%s", what, out.Stdout, out.Stderr)
}
