package machine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"shevek/core/system"
)

const statusFile = "/var/lib/dpkg/status"

// debian is a package that a machine can install.
type debian struct {
	version  string
	programs map[string]string // the modelled program at each path
	files    map[string]string // kept when the package is removed
	service  bool              // it has an init script of its own name, enabled and not started
}

func catalog() map[string]debian {
	return map[string]debian{
		"apt": {version: "3.0.3"}, "dpkg": {version: "1.22.21"}, "sudo": {version: "1.9.16p2-3"}, "openssh-server": {version: "1:10.0p1-7"},
		"hello": {version: "2.10-5", programs: map[string]string{"/usr/bin/hello": "hello"}},
		"nginx": {
			version: "1.26.3-3", service: true,
			programs: map[string]string{"/usr/sbin/nginx": "nginx", "/etc/init.d/nginx": "init-script"},
			files:    map[string]string{nginxConfig: "user www-data;\n\nevents {\n}\n\nhttp {\n}\n"},
		},
	}
}

func basePackages() []string { return []string{"apt", "dpkg", "openssh-server", "sudo"} }

// Packages returns the names of the packages that a machine can install.
func Packages() []string { return slices.Sorted(maps.Keys(catalog())) }

func stanza(name string) string {
	return fmt.Sprintf("Package: %s\nStatus: install ok installed\nArchitecture: %s\nVersion: %s\n\n", name, runtime.GOARCH, catalog()[name].version)
}

func (m *Machine) status() string {
	data, _ := m.root.ReadFile(statusFile)
	return string(data)
}

func (m *Machine) installed(name string) bool { return strings.Contains(m.status(), stanza(name)) }

func (m *Machine) install(name string) error {
	pkg, known := catalog()[name]
	if !known {
		return fmt.Errorf("the simulator has no package %s", name)
	} else if m.installed(name) {
		return nil
	}
	var errs []error
	for file, program := range pkg.programs {
		errs = append(errs, m.addProgram(file, program))
	}
	for file, content := range pkg.files {
		if _, err := m.root.Stat(file, false); err != nil {
			errs = append(errs, m.WriteFile(file, content, 0o644))
		}
	}
	if pkg.service {
		errs = append(errs, m.setEnabled(name, true))
	}
	return errors.Join(append(errs, m.WriteFile(statusFile, m.status()+stanza(name), 0o644))...)
}

func (m *Machine) remove(name string) error {
	for file := range catalog()[name].programs {
		if err := m.root.RemoveAll(file); err != nil && !errors.Is(err, system.ENOENT) {
			return err
		}
	}
	delete(m.running, name)
	return m.WriteFile(statusFile, strings.Replace(m.status(), stanza(name), "", 1), 0o644)
}

// aptWords returns the operands of an apt command: its verb, then package names.
func aptWords(args []string) (verb string, names []string) {
	for i := 1; i < len(args); i++ {
		if args[i] == "-o" || args[i] == "-t" {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			names = append(names, args[i])
		}
	}
	if len(names) == 0 {
		return "", nil
	}
	return names[0], names[1:]
}

const aptFailure = 100

func runAptGet(_ context.Context, p Process) int {
	m := p.machine
	verb, specs := aptWords(p.args)
	simulate := slices.Contains(p.args, "--simulate") || slices.Contains(p.args, "-s")
	if !slices.Contains([]string{"install", "remove", "update"}, verb) {
		return p.notModelled()
	}
	if p.fs.UID != 0 && !simulate {
		fmt.Fprintln(p.Stderr, "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)")
		return aptFailure
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p.printf("Reading package lists...\n")
	var affected []string
	for _, spec := range specs {
		name, version, pinned := strings.Cut(spec, "=")
		if pkg, known := catalog()[name]; !known || pinned && version != pkg.version {
			fmt.Fprintf(p.Stderr, "E: Unable to locate package %s\n", spec)
			return aptFailure
		}
		if m.installed(name) == (verb == "remove") {
			affected = append(affected, name)
		}
	}
	change, installs, removals := m.install, len(affected), 0
	switch verb {
	case "update":
		return 0
	case "remove":
		change, installs, removals = m.remove, 0, len(affected)
	}
	p.printf("0 upgraded, %d newly installed, %d to remove and 0 not upgraded.\n", installs, removals)
	if simulate {
		return 0
	}
	return aptFailure * p.each(affected, change)
}

func runAptCache(_ context.Context, p Process) int {
	verb, names := aptWords(p.args)
	switch verb {
	case "pkgnames":
		p.printf("%s\n", strings.Join(Packages(), "\n"))
	case "policy":
		for _, name := range names {
			pkg, known := catalog()[name]
			installed, mark := "(none)", "   "
			if p.machine.installed(name) {
				installed, mark = pkg.version, "***"
			}
			if known {
				p.printf("%s:\n  Installed: %s\n  Candidate: %s\n  Version table:\n %s %[3]s 500\n        500 simulated Packages\n", name, installed, pkg.version, mark)
			}
		}
	case "showpkg": // nothing is provided by another package
	default:
		return p.notModelled()
	}
	return 0
}
