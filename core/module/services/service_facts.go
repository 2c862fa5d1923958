package services

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/facts"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed service_facts.yml
var serviceFactsDoc string

// ServiceFacts is the service_facts module.
func ServiceFacts() module.Definition { return module.Define(serviceFactsDoc, runServiceFacts) }

func runServiceFacts(t *module.Context, _ struct{}) (module.Result, error) {
	units := module.CLocaleCommand("systemctl", "list-units", "--no-pager", "--type", "service", "--all", "--plain")
	files := module.CLocaleCommand("systemctl", "list-unit-files", "--no-pager", "--type", "service", "--all")
	units.If = facts.SystemdMarker
	files.If = facts.SystemdMarker
	a, err := t.Read(system.Query{Programs: []string{"service", "chkconfig", "rc-status", "initctl"}, Commands: []system.Command{units, files}})
	if err != nil {
		return module.Result{}, err
	}
	services := &value.Map{}
	switch has := func(i int) bool { return a.Programs[i] != "" }; {
	case has(1):
		err = listChkconfig(t, services)
	case has(2):
		err = listOpenRC(t, services)
	case has(3):
		t.Warnf("Shevek does not list Upstart's jobs.")
	case has(0):
		err = listInitScripts(t, services)
	}
	if err == nil && a.Commands[0].OK() {
		err = listUnits(t, services, string(a.Commands[0].Stdout), string(a.Commands[1].Stdout))
	}
	if err == nil && services.Len() == 0 {
		return module.Result{Skipped: true, Data: module.Fields("msg", "Failed to find any services. This can be due to privileges or some other configuration issue.")}, nil
	}
	return module.Result{Data: module.Fields("ansible_facts", module.Fields("services", services))}, err
}

func runState(running bool) string {
	if running {
		return "running"
	}
	return "stopped"
}

func listInitScripts(t *module.Context, services *value.Map) error {
	out, err := t.Probe(module.CLocaleCommand("service", "--status-all"))
	for _, line := range strs.Lines(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) > 3 && parts[0] == "[" {
			name := strings.Join(parts[3:], " ")
			services.Set(name, module.Fields("name", name, "state", runState(parts[1] == "+"), "source", "sysv"))
		}
	}
	return err
}

func listChkconfig(t *module.Context, services *value.Map) error {
	out, err := t.Probe(module.CLocaleCommand("chkconfig", "--list"))
	var q system.Query
	var enabled []bool
	for _, line := range strs.Lines(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) == 8 && strings.HasPrefix(parts[4], "3:") {
			q.Commands = append(q.Commands, module.CLocaleCommand("service", parts[0], "status"))
			enabled = append(enabled, parts[4] == "3:on")
		}
	}
	if err != nil || enabled == nil {
		return err
	}
	a, err := t.Read(q)
	for i, status := range a.Commands {
		name := q.Commands[i].Argv[1]
		services.Set(name, module.Fields("name", name, "state", runState(status.OK()), "status", enableVerb(enabled[i])+"d", "source", "sysv"))
	}
	return err
}

func listOpenRC(t *module.Context, services *value.Map) error {
	a, err := t.Read(system.Query{Commands: []system.Command{module.CLocaleCommand("rc-status", "-a", "-s", "-m"), module.CLocaleCommand("rc-update", "show", "-v")}})
	if err != nil {
		return err
	}
	levels := strs.Settings(string(a.Commands[1].Stdout), "|")
	for _, line := range strs.Lines(string(a.Commands[0].Stdout)) {
		if parts := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(line)); len(parts) > 1 && line[0] == ' ' {
			service := module.Fields("name", parts[0], "runlevels", nil, "state", parts[1], "source", "openrc")
			if in := strings.Fields(levels[parts[0]]); len(in) > 0 {
				service.Set("runlevels", value.Strs(in))
			}
			services.Set(parts[0], service)
		}
	}
	return nil
}

// listUnits adds the units that systemd has loaded, and then those that only have a file.
func listUnits(t *module.Context, services *value.Map, units, files string) error {
	isBad := func(word string) bool { return word == "not-found" || word == "masked" || word == "failed" }
	rows := func(text string) (all [][]string) {
		for _, line := range strs.Lines(text) {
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
		services.Set(row[0], module.Fields("name", row[0], "state", runState(row[3] == "running"), "status", status, "source", "systemd"))
	}
	show := module.Argv{"systemctl", "show", "--property=ActiveState", "--"}
	var unloaded []*value.Map
	for _, row := range rows(files) {
		service, loaded := argspec.Get(services, row[0]).(*value.Map)
		if !loaded {
			service = module.Fields("name", row[0], "state", "unknown", "status", row[1], "source", "systemd")
			services.Set(row[0], service)
		}
		if !isBad(argspec.Text(service, "status")) {
			service.Set("status", value.Str(row[1]))
		}
		if !loaded && !strings.HasSuffix(row[0], "@.service") { // a template has no state
			show = append(show, row[0])
			unloaded = append(unloaded, service)
		}
	}
	out, err := t.Probe(module.CLocaleCommand(show...))
	if states := strings.Fields(string(out.Stdout)); len(states) == len(unloaded) {
		for i, service := range unloaded {
			service.Set("state", value.Str(strings.TrimPrefix(states[i], "ActiveState=")))
		}
	}
	return err
}
