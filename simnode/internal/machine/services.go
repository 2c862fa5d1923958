package machine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"shevek/core/system"
)

// setEnabled makes the links that say whether a service starts at boot.
func (m *Machine) setEnabled(service string, enabled bool) error {
	var errs []error
	for level := range 7 {
		dir, kind := fmt.Sprintf("/etc/rc%d.d", level), "K"
		if enabled && level >= 2 && level <= 5 {
			kind = "S"
		}
		for _, old := range []string{"S", "K"} {
			if err := m.root.RemoveAll(dir + "/" + old + "01" + service); !errors.Is(err, system.ENOENT) {
				errs = append(errs, err)
			}
		}
		errs = append(errs, m.mkdirAll(dir), m.root.Symlink("../init.d/"+service, dir+"/"+kind+"01"+service))
	}
	return errors.Join(errs...)
}

func runUpdateRcD(_ context.Context, p Process) int {
	if len(p.args) != 3 || !slices.Contains([]string{"defaults", "enable", "disable"}, p.args[2]) {
		return p.notModelled()
	}
	if p.fs.UID != 0 {
		return p.failf(1, "error: Permission denied")
	}
	return p.each(p.args[1:2], func(service string) error {
		if _, err := p.fs.Stat("/etc/init.d/"+service, true); err != nil {
			return err
		}
		if _, err := p.fs.Stat("/etc/rc0.d/K01"+service, false); err == nil && p.args[2] == "defaults" {
			return nil // links that exist are the administrator's choice
		}
		return p.machine.setEnabled(service, p.args[2] != "disable")
	})
}

func runService(ctx context.Context, p Process) int {
	if len(p.args) < 3 {
		return p.notModelled()
	}
	script := "/etc/init.d/" + p.args[1]
	if _, err := p.find(script, ""); err != nil {
		fmt.Fprintf(p.Stderr, "%s: unrecognized service\n", p.args[1])
		return 1
	}
	return p.exec(ctx, append([]string{script}, p.args[2:]...)...)
}

// runInitScript controls the service of its own name. The daemon starts only if it
// accepts its configuration.
func runInitScript(ctx context.Context, p Process) int {
	const statusStopped = 3
	m, service := p.machine, path.Base(p.args[0])
	if len(p.args) != 2 || !slices.Contains([]string{"start", "stop", "restart", "reload", "status"}, p.args[1]) {
		return p.notModelled()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch verb := p.args[1]; {
	case verb == "status" && m.running[service]:
		p.printf("%s is running.\n", service)
	case verb == "status":
		p.printf("%s is not running ... failed!\n", service)
		return statusStopped
	case p.fs.UID != 0:
		return p.failf(1, "Permission denied")
	case verb == "stop":
		m.running[service] = false
	case p.exec(ctx, "/usr/sbin/"+service, "-q", "-t") != 0:
		return 1
	case verb != "reload":
		m.running[service] = true
	}
	return 0
}

// Running reports whether a service has been started.
func (m *Machine) Running(service string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.running[service]
}
