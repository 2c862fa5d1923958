package machine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
)

// Package is a package that a machine can install.
type Package struct {
	Version  string
	Files    map[string]string // removed with the package; executable if they start with #!
	Service  bool              // it brings a service of its own name
	programs map[string]string // the modelled program at each path
	config   map[string]string // files that are kept when it is removed
	dirs     string
	assumed  bool
}

// Packages returns the names of the packages that every machine can install.
func Packages() []string { return slices.Sorted(maps.Keys(builtInPackages())) }

// catalog returns the packages that this machine can install.
func (m *Machine) catalog() map[string]Package {
	all := builtInPackages()
	maps.Copy(all, m.spec.Repository)
	return all
}

// basePackages are installed from the start, and the others can be. Their programs are on
// every machine either way.
const (
	basePackages  = "bash coreutils openssh-server sudo tar tzdata"
	otherPackages = "ca-certificates cron debconf-utils gnupg gzip iptables libc6 locales openssl python3-pip python3-venv ufw unzip virtualenv"
	plainVersion  = "1.0-1"
)

func builtInPackages() map[string]Package {
	all := map[string]Package{
		"apt": {Version: "3.0.3"}, "dpkg": {Version: "1.22.21"}, "sudo": {Version: "1.9.16p2-3"}, "openssh-server": {Version: "1:10.0p1-7"},
		"hello": {Version: "2.10-5", programs: map[string]string{"/usr/bin/hello": "hello"}},
		"acl":   {Version: "2.3.2-2", programs: map[string]string{"/usr/bin/setfacl": "setfacl"}},
		"nginx": {
			Version: "1.26.3-3", Service: true, programs: map[string]string{"/usr/sbin/nginx": "nginx"},
			config: map[string]string{nginxConfig: "user www-data;\n\nevents {\n}\n\nhttp {\n}\n"},
			dirs:   "/etc/nginx/conf.d /etc/nginx/sites-available /etc/nginx/sites-enabled /var/www/html",
		},
	}
	for name := range strings.FieldsSeq(basePackages + " " + otherPackages) {
		if all[name].Version == "" {
			all[name] = Package{Version: plainVersion, Service: name == "cron"}
		}
	}
	return all
}

// available returns a package that the machine can install. One that it assumes has only
// a service of its name.
func (m *Machine) available(name string) (Package, bool) {
	pkg, known := m.catalog()[name]
	if !known && m.assumes(name) && !strings.ContainsAny(name, "/=") && name != "." {
		return Package{Version: plainVersion, Service: true, assumed: true}, true
	}
	return pkg, known
}

// addSoftware installs the packages that the machine starts with, and sets up its services.
func (m *Machine) addSoftware() error {
	errs, base := []error{m.addConfiguration(), m.WriteFile(m.database(), "", 0o644)}, basePackages
	switch m.spec.Distribution.Family {
	case Debian:
		errs, base = append(errs, m.mkdirAll(aptLists)), "apt dpkg libc6 "+base
	case Alpine:
		errs = append(errs, m.WriteFile(apkWorld, joinLines(m.spec.Packages), 0o644))
	}
	for _, name := range append(strings.Fields(base), m.spec.Packages...) {
		errs = append(errs, m.install(name))
	}
	return errors.Join(append(errs, m.addServices())...)
}

// database is the file that lists what is installed. It has dpkg's form in every family.
func (m *Machine) database() string {
	return map[Family]string{Debian: "/var/lib/dpkg/status", RedHat: "/var/lib/rpm/Packages", Alpine: "/usr/lib/apk/db/installed"}[m.spec.Distribution.Family]
}

// record is a package's entry in the database. One with no version is not installed.
type record struct{ name, selection, version string }

func (m *Machine) installedPackages() (all []record) {
	for stanza := range strings.SplitSeq(m.text(m.database()), "\n\n") {
		field := func(key string) string {
			_, rest, _ := strings.Cut("\n"+stanza, "\n"+key+": ")
			return append(strings.Fields(rest), "")[0]
		}
		if r := (record{field("Package"), field("Status"), field("Version")}); r.name != "" {
			all = append(all, r)
		}
	}
	return all
}

func (m *Machine) record(name string) record {
	for _, r := range m.installedPackages() {
		if r.name == name {
			return r
		}
	}
	return record{name: name}
}

func (r record) stanza() string {
	return fmt.Sprintf("Package: %s\nStatus: %s ok installed\nArchitecture: %s\nVersion: %s\n\n", r.name, r.selection, runtime.GOARCH, r.version)
}

func (m *Machine) putRecord(r record) error {
	text := ""
	for _, old := range m.installedPackages() {
		text += pick(old.name == r.name, "", old.stanza())
	}
	return m.WriteFile(m.database(), text+pick(r.version == "", "", r.stanza()), 0o644)
}

func (m *Machine) installed(name string) bool { return m.record(name).version != "" }

func (m *Machine) install(name string) error {
	pkg, known := m.available(name)
	if !known {
		return fmt.Errorf("the simulator has no package %s", name)
	} else if m.installed(name) {
		return nil
	} else if pkg.assumed {
		m.assume("package", name)
	}
	var errs []error
	for dir := range strings.FieldsSeq(pkg.dirs) {
		errs = append(errs, m.mkdirAll(dir))
	}
	for file, program := range pkg.programs {
		errs = append(errs, m.addProgram(file, program))
	}
	for file, content := range pkg.config {
		if !m.exists(file) {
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
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return m.putRecord(record{name, "install", pkg.Version})
}

func (m *Machine) remove(name string, purge bool) error {
	pkg, _ := m.available(name)
	files := slices.AppendSeq(slices.Collect(maps.Keys(pkg.programs)), maps.Keys(pkg.Files))
	if pkg.Service {
		files = append(files, "/etc/init.d/"+name)
	}
	if purge {
		files = slices.AppendSeq(files, maps.Keys(pkg.config))
	}
	for _, file := range files {
		if err := m.root.RemoveAll(file); err != nil && !errors.Is(err, system.ENOENT) {
			return err
		}
	}
	delete(m.running, name)
	return m.putRecord(record{name: name})
}

// plan returns the packages that installing or removing names would affect, and the
// first name that is unknown.
func (m *Machine) plan(names []string, removing bool) (affected []record, unknown string) {
	for _, name := range names {
		pkg, known := m.available(name)
		if !known && !m.installed(name) {
			return nil, name
		} else if r := (record{name, "install", cmp.Or(m.record(name).version, pkg.Version)}); m.installed(name) == removing && !slices.Contains(affected, r) {
			affected = append(affected, r)
		}
	}
	return affected, ""
}

// carryOut installs or removes what plan returned.
func (p Process) carryOut(affected []record, removing, purge bool) int {
	return p.each(collect(affected, func(r record) string { return r.name }), func(name string) error {
		if removing {
			return p.machine.remove(name, purge)
		}
		return p.machine.install(name)
	})
}

// matching returns the installed packages whose names fit any of the patterns, or all.
func (m *Machine) matching(patterns []string) []record {
	all := slices.DeleteFunc(m.installedPackages(), func(r record) bool { return len(patterns) > 0 && !matchesAny(patterns, r.name) })
	slices.SortFunc(all, func(a, b record) int { return cmp.Compare(a.name, b.name) })
	return all
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return fnmatch.Match(pattern, name) })
}
