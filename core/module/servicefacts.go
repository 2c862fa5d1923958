package module

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

func runServiceFacts(t *task, _ struct{}) (Result, error) {
	units, files := plain("systemctl", "list-units", "--no-pager", "--type", "service", "--all", "--plain"),
		plain("systemctl", "list-unit-files", "--no-pager", "--type", "service", "--all")
	units.If, files.If = systemdMarker, systemdMarker
	a, err := t.read(system.Query{Programs: []string{"service", "chkconfig", "rc-status", "initctl"}, Commands: []system.Command{units, files}})
	if err != nil {
		return Result{}, err
	}
	services := &value.Map{}
	switch has := func(i int) bool { return a.Programs[i] != "" }; {
	case has(1):
		err = t.listChkconfig(services)
	case has(2):
		err = t.listOpenRC(services)
	case has(3):
		t.warnf("Shevek does not list Upstart's jobs.")
	case has(0):
		err = t.listInitScripts(services)
	}
	if err == nil && a.Commands[0].OK() {
		err = t.listUnits(services, string(a.Commands[0].Stdout), string(a.Commands[1].Stdout))
	}
	if err == nil && services.Len() == 0 {
		return Result{Skipped: true, Data: fields("msg", "Failed to find any services. This can be due to privileges or some other configuration issue.")}, nil
	}
	return Result{Data: fields("ansible_facts", fields("services", services))}, err
}

func runState(running bool) string {
	if running {
		return "running"
	}
	return "stopped"
}

func (t *task) listInitScripts(services *value.Map) error {
	out, err := t.probe(plain("service", "--status-all"))
	for _, line := range linesOf(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) > 3 && parts[0] == "[" {
			name := strings.Join(parts[3:], " ")
			services.Set(name, fields("name", name, "state", runState(parts[1] == "+"), "source", "sysv"))
		}
	}
	return err
}

func (t *task) listChkconfig(services *value.Map) error {
	out, err := t.probe(plain("chkconfig", "--list"))
	var q system.Query
	var enabled []bool
	for _, line := range linesOf(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) == 8 && strings.HasPrefix(parts[4], "3:") {
			q.Commands, enabled = append(q.Commands, plain("service", parts[0], "status")), append(enabled, parts[4] == "3:on")
		}
	}
	if err != nil || enabled == nil {
		return err
	}
	a, err := t.read(q)
	for i, status := range a.Commands {
		name := q.Commands[i].Argv[1]
		services.Set(name, fields("name", name, "state", runState(status.OK()), "status", enableVerb(enabled[i])+"d", "source", "sysv"))
	}
	return err
}

func (t *task) listOpenRC(services *value.Map) error {
	a, err := t.read(system.Query{Commands: []system.Command{plain("rc-status", "-a", "-s", "-m"), plain("rc-update", "show", "-v")}})
	if err != nil {
		return err
	}
	levels := settings(string(a.Commands[1].Stdout), "|")
	for _, line := range linesOf(string(a.Commands[0].Stdout)) {
		if parts := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(line)); len(parts) > 1 && line[0] == ' ' {
			service := fields("name", parts[0], "runlevels", nil, "state", parts[1], "source", "openrc")
			if in := strings.Fields(levels[parts[0]]); len(in) > 0 {
				service.Set("runlevels", value.Strs(in))
			}
			services.Set(parts[0], service)
		}
	}
	return nil
}

// listUnits adds the units that systemd has loaded, and then those that only have a file.
func (t *task) listUnits(services *value.Map, units, files string) error {
	isBad := func(word string) bool { return word == "not-found" || word == "masked" || word == "failed" }
	rows := func(text string) (all [][]string) {
		for _, line := range linesOf(text) {
			if parts := strings.Fields(line); len(parts) > 1 && strings.HasSuffix(parts[0], ".service") {
				all = append(all, append(parts, "", ""))
			}
		}
		return all
	}
	for _, row := range rows(units) {
		status := row[2]
		if i := slices.IndexFunc(row[1:4], isBad); i >= 0 {
			status = row[1+i]
		}
		services.Set(row[0], fields("name", row[0], "state", runState(row[3] == "running"), "status", status, "source", "systemd"))
	}
	show := words{"systemctl", "show", "--property=ActiveState", "--"}
	var unloaded []*value.Map
	for _, row := range rows(files) {
		service, loaded := get(services, row[0]).(*value.Map)
		if !loaded {
			service = fields("name", row[0], "state", "unknown", "status", row[1], "source", "systemd")
			services.Set(row[0], service)
		}
		if !isBad(textAt(service, "status")) {
			service.Set("status", value.Str(row[1]))
		}
		if !loaded && !strings.HasSuffix(row[0], "@.service") { // a template has no state
			show, unloaded = append(show, row[0]), append(unloaded, service)
		}
	}
	out, err := t.probe(plain(show...))
	if states := strings.Fields(string(out.Stdout)); len(states) == len(unloaded) {
		for i, service := range unloaded {
			service.Set("state", value.Str(strings.TrimPrefix(states[i], "ActiveState=")))
		}
	}
	return err
}
