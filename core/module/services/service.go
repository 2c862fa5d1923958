package services

import (
	_ "embed"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/facts"
	"shevek/core/system"
)

//go:embed service.yml
var serviceDoc string

// genericServiceDoc is for a node whose first process is no service manager, as in a container.
//
//go:embed service_generic.yml
var genericServiceDoc string

// Service is the service module.
func Service() module.Definition {
	generic := module.Define(genericServiceDoc, runGenericService)
	return module.Define(serviceDoc, func(t *module.Context, a serviceArgs) (module.Result, error) { return runService(t, a, generic) })
}

type serviceArgs struct {
	Use string `arg:"use"`
	initArgs
}

// runService hands the work to the module of the node's service manager, or else to generic.
func runService(t *module.Context, a serviceArgs, generic module.Definition) (module.Result, error) {
	systemd, _ := t.Modules.Lookup("systemd_service")
	sysvinit, _ := t.Modules.Lookup("sysvinit")
	manager := t.Modules.ShortName(strings.ToLower(a.Use))
	if manager == "auto" {
		answer, err := t.Prefetch(serviceQuery(a))
		if err != nil {
			return module.Result{}, err
		}
		if manager, err = facts.ServiceManager(t, answer.Texts[0]); err != nil {
			return module.Result{}, err
		}
	}
	args := argspec.Without(t.Args, "use")
	switch manager {
	case "systemd", "systemd_service":
		for _, name := range []string{"pattern", "runlevel", "sleep", "arguments", "args"} {
			if args.Has(name) {
				args.Delete(name)
				t.Warnf(`Ignoring "%s" as it is not used in "systemd"`, name)
			}
		}
		return t.RunModule(systemd.Definition, "ansible.legacy.systemd", args)
	case "sysvinit":
		return t.RunModule(sysvinit.Definition, "ansible.legacy.sysvinit", args)
	case "upstart", "openwrt_init", "runit", "dinit":
		return module.Result{}, module.Failf("Shevek has no module for the %s service manager.", manager)
	}
	if booted, err := t.ReadCached(system.Query{Globs: []string{facts.SystemdMarker}}); err != nil || len(booted.Globs[0]) == 0 {
		return t.RunModule(generic, "ansible.legacy.service", args)
	}
	// Ansible's generic module drives systemd too, and tells less of it.
	res, err := t.RunModule(systemd.Definition, "ansible.legacy.service", argspec.Without(args, "pattern", "runlevel", "sleep", "arguments", "args"))
	if err == nil {
		res.Data.Delete("status")
	}
	return res, err
}

// serviceQuery asks which manager the node has, together with what each would
// go on to ask. Only the commands that suit the node run.
func serviceQuery(a serviceArgs) system.Query {
	q := initQuery(a.Name)
	q.Texts = []string{facts.FirstProcess}
	q.Globs = append(q.Globs, facts.ManagerQuery().Globs...)
	q.Programs = append(q.Programs, facts.ManagerQuery().Programs...)
	unit := systemdArgs{Name: a.Name, Enabled: a.Enabled}
	for _, probe := range unit.probes(nil) {
		probe.If = facts.SystemdMarker
		q.Commands = append(q.Commands, probe)
	}
	for _, status := range a.statusProbes() {
		status.Unless = facts.SystemdMarker
		q.Commands = append(q.Commands, status)
	}
	return q
}

func noSuchService(name, where string) error {
	return module.Failf("Could not find the requested service %s: %s", name, where)
}

// actionFor returns the verb that leads to a state.
func actionFor(state string) string {
	if state == "stopped" {
		return "stop"
	}
	return strings.TrimSuffix(state, "ed")
}
