package machine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"shevek/core/system"
)

const statusFile = "/var/lib/dpkg/status"

func packagePrograms() toolbox {
	return toolbox{"apt-get": {run: runAptGet, where: onFamily(Debian)}, "apt-cache": {run: runAptCache, where: onFamily(Debian)}}
}

// Package is a package that a machine can install.
type Package struct {
	Version  string
	Files    map[string]string // removed with the package; executable if they start with #!
	Service  bool              // it brings a service of its own name
	programs map[string]string // the modelled program at each path
	config   map[string]string // files that are kept when it is removed
}

func builtInPackages() map[string]Package {
	return map[string]Package{
		"apt": {Version: "3.0.3"}, "dpkg": {Version: "1.22.21"}, "sudo": {Version: "1.9.16p2-3"}, "openssh-server": {Version: "1:10.0p1-7"},
		"hello": {Version: "2.10-5", programs: map[string]string{"/usr/bin/hello": "hello"}},
		"acl":   {Version: "2.3.2-2", programs: map[string]string{"/usr/bin/setfacl": "setfacl"}},
		"nginx": {
			Version: "1.26.3-3", Service: true, programs: map[string]string{"/usr/sbin/nginx": "nginx"},
			config: map[string]string{nginxConfig: "user www-data;\n\nevents {\n}\n\nhttp {\n}\n"},
		},
	}
}

// Packages returns the names of the packages that every machine can install.
func Packages() []string { return slices.Sorted(maps.Keys(builtInPackages())) }

// catalog returns the packages that this machine can install.
func (m *Machine) catalog() map[string]Package {
	all := builtInPackages()
	maps.Copy(all, m.spec.Repository)
	return all
}

// addSoftware installs the packages that the machine starts with, and sets up its services.
func (m *Machine) addSoftware() error {
	errs := []error{m.mkdirAll("/var/lib/apt/lists"), m.WriteFile(statusFile, "", 0o644)}
	for _, name := range append([]string{"apt", "dpkg", "openssh-server", "sudo"}, m.spec.Packages...) {
		errs = append(errs, m.install(name))
	}
	return errors.Join(append(errs, m.addServices())...)
}

func (m *Machine) stanza(name string) string {
	return fmt.Sprintf("Package: %s\nStatus: install ok installed\nArchitecture: %s\nVersion: %s\n\n", name, runtime.GOARCH, m.catalog()[name].Version)
}

func (m *Machine) status() string {
	data, _ := m.root.ReadFile(statusFile)
	return string(data)
}

func (m *Machine) installed(name string) bool { return strings.Contains(m.status(), m.stanza(name)) }

func (m *Machine) install(name string) error {
	pkg, known := m.catalog()[name]
	if !known {
		return fmt.Errorf("the simulator has no package %s", name)
	} else if m.installed(name) {
		return nil
	}
	var errs []error
	for file, program := range pkg.programs {
		errs = append(errs, m.addProgram(file, program))
	}
	for file, content := range pkg.config {
		if _, err := m.root.Stat(file, false); err != nil {
			errs = append(errs, m.WriteFile(file, content, 0o644))
		}
	}
	for file, content := range pkg.Files {
		if errs = append(errs, m.WriteFile(file, content, 0o644)); strings.HasPrefix(content, "#!") {
			errs = append(errs, m.root.Chmod(file, 0o755))
		}
	}
	if pkg.Service {
		errs = append(errs, m.addService(name))
	}
	return errors.Join(append(errs, m.WriteFile(statusFile, m.status()+m.stanza(name), 0o644))...)
}

func (m *Machine) remove(name string) error {
	pkg := m.catalog()[name]
	files := slices.AppendSeq(slices.Collect(maps.Keys(pkg.programs)), maps.Keys(pkg.Files))
	if pkg.Service {
		files = append(files, "/etc/init.d/"+name)
	}
	for _, file := range files {
		if err := m.root.RemoveAll(file); err != nil && !errors.Is(err, system.ENOENT) {
			return err
		}
	}
	delete(m.running, name)
	return m.WriteFile(statusFile, strings.Replace(m.status(), m.stanza(name), "", 1), 0o644)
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

// awaitDpkgLock waits, for as long as apt's option allows, for the process that holds the lock.
func (p Process) awaitDpkgLock(ctx context.Context) bool {
	held, patience := p.machine.spec.DpkgLock-time.Since(p.machine.booted), time.Duration(0)
	if held <= 0 {
		return true
	}
	for _, arg := range p.args {
		if seconds, ok := strings.CutPrefix(arg, "DPkg::Lock::Timeout="); ok && number(seconds) < 0 {
			patience = held
		} else if ok {
			patience = time.Duration(number(seconds)) * time.Second
		}
	}
	const holder = "Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 612 (unattended-upgr)"
	if patience > 0 {
		p.printf("Waiting for cache lock: %s...\n", holder)
	} else {
		fmt.Fprintln(p.Stderr, "E:", holder)
	}
	select {
	case <-time.After(min(held, patience)):
	case <-ctx.Done():
	}
	if held > patience {
		fmt.Fprintln(p.Stderr, "E: Unable to acquire the dpkg frontend lock (/var/lib/dpkg/lock-frontend), is another process using it?")
	}
	return held <= patience && ctx.Err() == nil
}

func runAptGet(ctx context.Context, p Process) int {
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
	if verb != "update" && !simulate && !p.awaitDpkgLock(ctx) {
		return aptFailure
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p.printf("Reading package lists...\n")
	var affected []string
	for _, spec := range specs {
		name, version, pinned := strings.Cut(spec, "=")
		if pkg, known := m.catalog()[name]; !known || pinned && version != pkg.Version {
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
		p.printf("%s\n", strings.Join(slices.Sorted(maps.Keys(p.machine.catalog())), "\n"))
	case "policy":
		for _, name := range names {
			pkg, known := p.machine.catalog()[name]
			installed, mark := "(none)", "   "
			if p.machine.installed(name) {
				installed, mark = pkg.Version, "***"
			}
			if known {
				p.printf("%s:\n  Installed: %s\n  Candidate: %s\n  Version table:\n %s %[3]s 500\n        500 simulated Packages\n", name, installed, pkg.Version, mark)
			}
		}
	case "showpkg": // nothing is provided by another package
	default:
		return p.notModelled()
	}
	return 0
}
