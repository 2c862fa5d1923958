package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

type serviceArgs struct {
	Use string `arg:"use"`
	initArgs
}

// serviceBackends is the modules that service can hand its work to. generic is
// for a node whose first process is no service manager, as in a container.
type serviceBackends struct {
	systemd, sysvinit, generic *Module
}

// systemdMarker exists on a node that was booted with systemd.
const systemdMarker = "/run/systemd/system"

func (b serviceBackends) run(t *task, a serviceArgs) (Result, error) {
	manager := ShortName(strings.ToLower(a.Use))
	if manager == "auto" {
		answer, err := t.prefetch(serviceSurvey(a))
		if err != nil {
			return Result{}, err
		}
		if manager, err = t.serviceManager(answer.Texts[0]); err != nil {
			return Result{}, err
		}
	}
	args := without(t.Args, "use")
	switch manager {
	case "systemd", "systemd_service":
		for _, name := range []string{"pattern", "runlevel", "sleep", "arguments", "args"} {
			if args.Has(name) {
				args.Delete(name)
				t.warnf(`Ignoring "%s" as it is not used in "systemd"`, name)
			}
		}
		return t.runModule(b.systemd, "ansible.legacy.systemd", args)
	case "sysvinit":
		return t.runModule(b.sysvinit, "ansible.legacy.sysvinit", args)
	case "upstart", "openwrt_init", "runit", "dinit":
		return Result{}, failf("Shevek has no module for the %s service manager.", manager)
	}
	if booted, err := t.recall(system.Query{Globs: []string{systemdMarker}}); err != nil || len(booted.Globs[0]) == 0 {
		return t.runModule(b.generic, "ansible.legacy.service", args)
	}
	// Ansible's generic module drives systemd too, and tells less of it.
	res, err := t.runModule(b.systemd, "ansible.legacy.service", without(args, "pattern", "runlevel", "sleep", "arguments", "args"))
	if err == nil {
		res.Data.Delete("status")
	}
	return res, err
}

// serviceSurvey asks which manager the node has, together with what each would
// go on to ask. Only the commands that suit the node run.
func serviceSurvey(a serviceArgs) system.Query {
	q := initQuery(a.Name)
	q.Texts = []string{firstProcess}
	q.Globs, q.Programs = append(q.Globs, managerQuery().Globs...), append(q.Programs, managerQuery().Programs...)
	unit := systemdArgs{Name: a.Name, Enabled: a.Enabled}
	for _, probe := range unit.probes(nil) {
		probe.If = systemdMarker
		q.Commands = append(q.Commands, probe)
	}
	for _, status := range a.statusProbes() {
		status.Unless = systemdMarker
		q.Commands = append(q.Commands, status)
	}
	return q
}

const firstProcess = "/proc/1/comm"

func managerQuery() system.Query {
	return system.Query{
		Programs: []string{"systemctl", "initctl"},
		Globs:    []string{systemdMarker, "/etc/init/", "/sbin/openrc", "/etc/init.d/", "/etc/dinit.d/"},
	}
}

// serviceManager returns the service_mgr fact, given the text of firstProcess.
func (t *task) serviceManager(comm []system.Text) (string, error) {
	if len(comm) > 0 {
		name := ospath.Base(strings.TrimSpace(comm[0].Data))
		aliases := map[string]string{"procd": "openwrt_init", "runit-init": "runit", "runsvdir": "runit", "openrc-init": "openrc"}
		if name != "" && name != "init" && !strings.HasSuffix(name, "sh") { // those two say nothing
			return cmp.Or(aliases[name], name), nil
		}
	}
	a, err := t.recall(managerQuery())
	if err != nil {
		return "", err
	}
	exists := func(i int) bool { return len(a.Globs[i]) > 0 }
	hasSystemctl := a.Programs[0] != ""
	switch {
	case hasSystemctl && exists(0):
		return "systemd", nil
	case a.Programs[1] != "" && exists(1):
		return "upstart", nil
	case exists(2):
		return "openrc", nil
	case hasSystemctl: // installed as init, but not running
		if init, err := t.lstat("/sbin/init"); err != nil || ospath.Base(init.Link) == "systemd" {
			return "systemd", err
		}
	}
	if i := slices.IndexFunc(a.Globs[3:], func(matches []string) bool { return len(matches) > 0 }); i >= 0 {
		return []string{"sysvinit", "dinit"}[i], nil
	}
	return "service", nil
}

func noSuchService(name, where string) error {
	return failf("Could not find the requested service %s: %s", name, where)
}

// actionFor returns the verb that leads to a state.
func actionFor(state string) string {
	if state == "stopped" {
		return "stop"
	}
	return strings.TrimSuffix(state, "ed")
}
