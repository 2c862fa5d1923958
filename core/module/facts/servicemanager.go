package facts

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

// SystemdMarker exists on a node that was booted with systemd.
const SystemdMarker = "/run/systemd/system"

// FirstProcess is the file with the name of process 1.
const FirstProcess = "/proc/1/comm"

// ManagerQuery is what ServiceManager goes on to ask, for a caller to fetch ahead.
func ManagerQuery() system.Query {
	return system.Query{
		Programs: []string{"systemctl", "initctl"},
		Globs:    []string{SystemdMarker, "/etc/init/", "/sbin/openrc", "/etc/init.d/", "/etc/dinit.d/"},
	}
}

// ServiceManager returns the service_mgr fact, given the text of FirstProcess.
func ServiceManager(t *module.Context, comm []system.Text) (string, error) {
	if len(comm) > 0 {
		name := ospath.Base(strings.TrimSpace(comm[0].Data))
		aliases := map[string]string{"procd": "openwrt_init", "runit-init": "runit", "runsvdir": "runit", "openrc-init": "openrc"}
		if name != "" && name != "init" && !strings.HasSuffix(name, "sh") { // those two say nothing
			return cmp.Or(aliases[name], name), nil
		}
	}
	a, err := t.ReadCached(ManagerQuery())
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
		if init, err := t.Lstat("/sbin/init"); err != nil || ospath.Base(init.Link) == "systemd" {
			return "systemd", err
		}
	}
	if i := slices.IndexFunc(a.Globs[3:], func(matches []string) bool { return len(matches) > 0 }); i >= 0 {
		return []string{"sysvinit", "dinit"}[i], nil
	}
	return "service", nil
}
