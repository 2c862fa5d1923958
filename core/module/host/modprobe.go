package host

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/shlex"
	"shevek/core/system"
)

//go:embed modprobe.yml
var modprobeDoc string

// Modprobe is the modprobe module.
func Modprobe() module.Definition { return module.Define(modprobeDoc, runModprobe) }

type modprobeArgs struct {
	Name       string `arg:"name"`
	State      string `arg:"state"`
	Params     string `arg:"params"`
	Persistent string `arg:"persistent"`
}

const (
	modulesLoadDir = "/etc/modules-load.d/"
	modprobeDir    = "/etc/modprobe.d/"
)

func runModprobe(t *module.Context, a modprobeArgs) (module.Result, error) {
	data := module.Fields("name", a.Name, "params", a.Params, "state", a.State)
	if err := module.RefuseOption("module", a.Name); err != nil {
		return module.Result{}, err
	}
	loaded, err := a.isLoaded(t)
	if err != nil {
		return module.Result{}, err
	}
	changed := loaded != (a.State == "present")
	if changed {
		out, err := a.toggle(t)
		if err != nil {
			return module.Result{}, err
		}
		if !out.OK() {
			return module.Result{}, module.Failf("%s", out.Stderr).With("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr).WithAll(data)
		}
		if !loaded && !t.Check { // a rule in modprobe.d may have done something else instead
			if changed, err = a.isLoaded(t); err != nil {
				return module.Result{}, err
			}
		}
	}
	if a.Persistent == "disabled" {
		return module.Result{Changed: changed, Data: data}, nil
	}
	stored, err := a.persist(t)
	return module.Result{Changed: changed || stored, Data: data}, err
}

func (a modprobeArgs) isLoaded(t *module.Context) (bool, error) {
	list, answer, err := t.ReadText("/proc/modules", system.Query{Host: true, Programs: []string{"modprobe"}})
	if err == nil {
		_, err = t.FindProgram("modprobe")
	}
	if err != nil || strings.Contains("\n"+list.Text(), "\n"+strings.ReplaceAll(a.Name, "-", "_")+" ") {
		return true, err
	}
	builtIn, _, err := t.ReadText("/lib/modules/"+answer.Host.Release+"/modules.builtin", system.Query{})
	if err == nil && (!list.Exists() || !builtIn.Exists()) {
		missing := slices.IndexFunc([]module.TextFile{list, builtIn}, func(f module.TextFile) bool { return !f.Exists() })
		err = module.Failf("[Errno 2] No such file or directory: '%s'", []string{list.Path, builtIn.Path}[missing]).
			With("name", a.Name, "params", a.Params, "state", a.State)
	}
	return err == nil && strings.Contains(builtIn.Text(), "/"+a.Name+".ko\n"), err
}

func (a modprobeArgs) toggle(t *module.Context) (system.Output, error) {
	params, err := shlex.Split(a.Params)
	if err != nil {
		return system.Output{}, module.Crashf("%v", err)
	}
	argv := module.Argv{"modprobe"}
	argv.AddIf(t.Check, "-n")
	argv.AddIf(a.State == "absent", "-r", a.Name)
	argv.AddIf(a.State == "present", append([]string{a.Name}, params...)...)
	if t.Check {
		return t.Probe(module.SbinCommand(argv...))
	}
	return t.Run(module.SbinCommand(argv...))
}

// persist makes the files that are read at boot load the module with its parameters, or not.
func (a modprobeArgs) persist(t *module.Context) (changed bool, err error) {
	answer, err := t.Read(system.Query{Texts: []string{modulesLoadDir + "*", modprobeDir + "*"}})
	if err != nil {
		return false, err
	}
	// mention returns the words of a line after those that it must start with.
	mention := func(line string, lead ...string) ([]string, bool) {
		line, _, _ = strings.Cut(strings.ReplaceAll(line, ";", "#"), "#")
		parts := strings.Fields(line)
		return parts[min(len(lead), len(parts)):], len(parts) >= len(lead) && slices.Equal(parts[:len(lead)], lead)
	}
	for i, lead := range [][]string{{a.Name}, {"options", a.Name}} {
		var wanted, found []string
		if a.Persistent == "present" {
			wanted = [][]string{{""}, strings.Fields(a.Params)}[i]
		}
		edited := map[string]string{}
		for _, file := range answer.Texts[i] {
			lines := strs.Lines(file.Data)
			for n, line := range lines {
				if rest, ok := mention(line, lead...); ok {
					lines[n] = "#" + line
					found = append(found, strings.Join(rest, " "))
					edited[file.Path] = strs.JoinLines(lines)
				}
			}
		}
		if len(strs.Except(wanted, found))+len(strs.Except(found, wanted)) == 0 {
			continue
		}
		changed = true
		if a.Persistent == "present" {
			var lines []string
			for _, rest := range wanted {
				lines = append(lines, strings.TrimSpace(strings.Join(lead, " ")+" "+rest))
			}
			edited[[]string{modulesLoadDir, modprobeDir}[i]+a.Name+".conf"] = strs.JoinLines(lines)
		}
		if err := t.RewriteAll(edited); err != nil {
			return false, err
		}
	}
	return changed, nil
}
