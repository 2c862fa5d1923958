package module

import (
	"slices"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/system"
)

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

func runModprobe(t *task, a modprobeArgs) (Result, error) {
	data := fields("name", a.Name, "params", a.Params, "state", a.State)
	if err := refuseOption("module", a.Name); err != nil {
		return Result{}, err
	}
	loaded, err := a.isLoaded(t)
	if err != nil {
		return Result{}, err
	}
	changed := loaded != (a.State == "present")
	if changed {
		out, err := a.toggle(t)
		if err != nil {
			return Result{}, err
		}
		if !out.OK() {
			return Result{}, failf("%s", out.Stderr).with("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr).withAll(data)
		}
		if !loaded && !t.Check { // a rule in modprobe.d may have done something else instead
			if changed, err = a.isLoaded(t); err != nil {
				return Result{}, err
			}
		}
	}
	if a.Persistent == "disabled" {
		return Result{Changed: changed, Data: data}, nil
	}
	stored, err := a.persist(t)
	return Result{Changed: changed || stored, Data: data}, err
}

func (a modprobeArgs) isLoaded(t *task) (bool, error) {
	list, answer, err := t.readText("/proc/modules", system.Query{Host: true, Programs: []string{"modprobe"}})
	if err == nil {
		_, err = t.tool("modprobe")
	}
	if err != nil || strings.Contains("\n"+list.text(), "\n"+strings.ReplaceAll(a.Name, "-", "_")+" ") {
		return true, err
	}
	builtIn, _, err := t.readText("/lib/modules/"+answer.Host.Release+"/modules.builtin", system.Query{})
	if err == nil && (!list.exists() || !builtIn.exists()) {
		missing := slices.IndexFunc([]textFile{list, builtIn}, func(f textFile) bool { return !f.exists() })
		err = failf("[Errno 2] No such file or directory: '%s'", []string{list.path, builtIn.path}[missing]).
			with("name", a.Name, "params", a.Params, "state", a.State)
	}
	return err == nil && strings.Contains(builtIn.text(), "/"+a.Name+".ko\n"), err
}

func (a modprobeArgs) toggle(t *task) (system.Output, error) {
	params, err := shlex.Split(a.Params)
	if err != nil {
		return system.Output{}, crashf("%v", err)
	}
	argv := words{"modprobe"}
	argv.addIf(t.Check, "-n")
	argv.addIf(a.State == "absent", "-r", a.Name)
	argv.addIf(a.State == "present", append([]string{a.Name}, params...)...)
	if t.Check {
		return t.probe(admin(argv...))
	}
	return t.run(admin(argv...))
}

// persist makes the files that are read at boot load the module with its parameters, or not.
func (a modprobeArgs) persist(t *task) (changed bool, err error) {
	answer, err := t.read(system.Query{Texts: []string{modulesLoadDir + "*", modprobeDir + "*"}})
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
			lines := linesOf(file.Data)
			for n, line := range lines {
				if rest, ok := mention(line, lead...); ok {
					lines[n] = "#" + line
					found, edited[file.Path] = append(found, strings.Join(rest, " ")), unlines(lines)
				}
			}
		}
		if len(except(wanted, found))+len(except(found, wanted)) == 0 {
			continue
		}
		if changed = true; a.Persistent == "present" {
			var lines []string
			for _, rest := range wanted {
				lines = append(lines, strings.TrimSpace(strings.Join(lead, " ")+" "+rest))
			}
			edited[[]string{modulesLoadDir, modprobeDir}[i]+a.Name+".conf"] = unlines(lines)
		}
		if err := t.rewriteAll(edited); err != nil {
			return false, err
		}
	}
	return changed, nil
}

// rewriteAll gives each path its text.
func (t *task) rewriteAll(texts map[string]string) error {
	for path, text := range texts {
		f, err := t.lstat(path)
		if err != nil {
			return err
		}
		if err := t.rewrite(textFile{path, f}, text, fileAttrs{}); err != nil {
			return err
		}
	}
	return nil
}
