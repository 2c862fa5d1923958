package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"shevek/core/system"
)

func servicePrograms() toolbox {
	return toolbox{
		"service": {run: runService}, "update-rc.d": {run: gnu("f", runUpdateRcD)},
		"init-script": {run: runInitScript, dir: packaged}, "nginx": {run: withOptions("tqc:", runNginx), dir: packaged},
	}
}

// addService gives the machine a service, which is enabled and not started.
func (m *Machine) addService(name string) error {
	return errors.Join(m.addProgram("/etc/init.d/"+name, "init-script"), m.setEnabled(name, true))
}

// addServices sets the state of the described services, and makes those that no package brings.
func (m *Machine) addServices() error {
	var errs []error
	has := func(name string) bool { return m.root.Access("/etc/init.d/"+name, 0) == nil }
	for _, name := range m.spec.Failing {
		if !has(name) && !m.catalog()[name].Service {
			errs = append(errs, m.addService(name))
		}
	}
	for _, service := range append([]Service{{m.sshService(), true, true}}, m.spec.Services...) {
		if !has(service.Name) {
			errs = append(errs, m.addService(service.Name))
		}
		errs = append(errs, m.setEnabled(service.Name, service.Enabled))
		m.running[service.Name] = service.Running && !slices.Contains(m.spec.Failing, service.Name)
	}
	return errors.Join(errs...)
}

// daemonStarts reports whether a service's daemon would stay up. It says why not.
func (p Process) daemonStarts(ctx context.Context, service string) bool {
	if slices.Contains(p.machine.spec.Failing, service) {
		p.printf("Starting %s: %[1]s failed!\n", service)
		return false
	}
	_, err := p.find("/usr/sbin/nginx", "")
	return service != "nginx" || err != nil || p.exec(ctx, "/usr/sbin/nginx", "-q", "-t") == 0
}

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

// runInitScript controls the service of its own name. The daemon starts only if it
// accepts its configuration.
func runInitScript(ctx context.Context, p Process) int {
	const statusStopped = 3
	m, service := p.machine, path.Base(p.args[0])
	if len(p.args) != 2 || !slices.Contains([]string{"start", "stop", "restart", "reload", "status"}, p.args[1]) {
		return p.notModelled()
	}
	m.Lock()
	defer m.Unlock()
	switch verb := p.args[1]; {
	case verb == "status" && m.RunningLocked(service):
		p.printf("%s is running.\n", service)
	case verb == "status":
		p.printf("%s is not running ... failed!\n", service)
		return statusStopped
	case p.fs.UID != 0:
		return p.failf(1, "Permission denied")
	case verb == "stop":
		m.SetRunningLocked(service, false)
	case !p.daemonStarts(ctx, service):
		return 1
	case verb != "reload":
		m.SetRunningLocked(service, true)
	}
	return 0
}

// Running reports whether a service has been started.
func (m *Machine) Running(service string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.running[service]
}

func (m *Machine) setRunning(service string, running bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running[service] = running
}

// RunningLocked is Running for a caller that holds the Lock.
func (m *Machine) RunningLocked(service string) bool { return m.running[service] }

// SetRunningLocked starts or stops a service, for a caller that holds the Lock.
func (m *Machine) SetRunningLocked(service string, running bool) { m.running[service] = running }

func (m *Machine) startsAtBoot(service string) bool { return m.exists("/etc/rc3.d/S01" + service) }

func runUpdateRcD(_ context.Context, p Process, o options) int {
	service, rest := o.verb()
	if len(rest) != 1 || !oneOf(rest[0], "defaults enable disable") {
		return p.notModelled()
	} else if p.fs.UID != 0 {
		return p.failf(1, "error: Permission denied")
	}
	return p.each([]string{service}, func(service string) error {
		if _, err := p.fs.Stat("/etc/init.d/"+service, true); err != nil {
			return err
		} else if rest[0] == "defaults" && p.machine.exists("/etc/rc0.d/K01"+service) {
			return nil // links that exist are the administrator's choice
		}
		return p.machine.setEnabled(service, rest[0] != "disable")
	})
}

func runService(ctx context.Context, p Process) int {
	if len(p.args) == 2 && p.args[1] == "--status-all" {
		quiet := p
		quiet.Stdout, quiet.Stderr = io.Discard, io.Discard
		for _, script := range p.glob("/etc/init.d/*") {
			p.printf(" [ %s ]  %s\n", pick(quiet.exec(ctx, script, "status") == 0, "+", "-"), path.Base(script))
		}
		return 0
	} else if len(p.args) < 3 {
		return p.notModelled()
	} else if p.machine.spec.Systemd {
		return p.exec(ctx, "/usr/bin/systemctl", p.args[2], p.args[1])
	}
	script := "/etc/init.d/" + p.args[1]
	if _, err := p.find(script, ""); err != nil {
		return p.complain(1, "%s: unrecognized service", p.args[1])
	}
	return p.exec(ctx, append([]string{script}, p.args[2:]...)...)
}

func (m *Machine) sshService() string {
	return pick(m.spec.Distribution.Family == Debian, "ssh", "sshd")
}
