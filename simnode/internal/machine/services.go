package machine

import (
	"errors"
	"fmt"
	"slices"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
)

// UnitSuffixes end the names of systemd's units.
const UnitSuffixes = ".service .socket .timer .target .mount .path .slice"

// ChangedSinceBoot reports whether a file has been written or put in place since then.
func (m *Machine) ChangedSinceBoot(info system.Info) bool { return info.Ctime.After(m.Booted) }

// addService gives the machine a service, which is enabled and not started.
func (m *Machine) addService(name string) error {
	return errors.Join(m.addProgram("/etc/init.d/"+name, "init-script"), m.SetEnabled(name, true))
}

// addServices sets the state of the described services, and makes those that no package brings.
func (m *Machine) addServices() error {
	var errs []error
	has := func(name string) bool { return m.Root.Access("/etc/init.d/"+name, 0) == nil }
	for _, name := range m.Spec.Failing {
		if !has(name) && !m.Catalog()[name].Service {
			errs = append(errs, m.addService(name))
		}
	}
	for _, service := range append([]Service{{m.sshService(), true, true}}, m.Spec.Services...) {
		if !has(service.Name) {
			errs = append(errs, m.addService(service.Name))
		}
		errs = append(errs, m.SetEnabled(service.Name, service.Enabled))
		m.running[service.Name] = service.Running && !slices.Contains(m.Spec.Failing, service.Name)
	}
	return errors.Join(errs...)
}

// SetEnabled makes the links that say whether a service starts at boot.
func (m *Machine) SetEnabled(service string, enabled bool) error {
	var errs []error
	for level := range 7 {
		dir := fmt.Sprintf("/etc/rc%d.d", level)
		kind := "K"
		if enabled && level >= 2 && level <= 5 {
			kind = "S"
		}
		for _, old := range []string{"S", "K"} {
			if err := m.Root.RemoveAll(dir + "/" + old + "01" + service); !errors.Is(err, system.ENOENT) {
				errs = append(errs, err)
			}
		}
		errs = append(errs, m.mkdirAll(dir), m.Root.Symlink("../init.d/"+service, dir+"/"+kind+"01"+service))
	}
	return errors.Join(errs...)
}

// Running reports whether a service has been started.
func (m *Machine) Running(service string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.running[service]
}

// SetRunning starts or stops a service.
func (m *Machine) SetRunning(service string, running bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running[service] = running
}

// RunningLocked is Running for a caller that holds the Lock.
func (m *Machine) RunningLocked(service string) bool { return m.running[service] }

// SetRunningLocked starts or stops a service, for a caller that holds the Lock.
func (m *Machine) SetRunningLocked(service string, running bool) { m.running[service] = running }

// runsDaemons reports whether a service runs that may listen on a port other than sshd's.
func (m *Machine) runsDaemons() bool {
	for name, running := range m.RunningNow() {
		if running && name != m.sshService() && name != "cron" {
			return true
		}
	}
	return false
}

func (m *Machine) StartsAtBoot(service string) bool { return m.Exists("/etc/rc3.d/S01" + service) }

func (m *Machine) sshService() string {
	return simutil.Pick(m.Spec.Distribution.Family == Debian, "ssh", "sshd")
}
