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
	"shevek/simnode/internal/simutil"
)

// AptLists is the folder of apt's indexes.
const AptLists = "/var/lib/apt/lists"

// APKWorld lists the packages that were asked of apk.
const APKWorld = "/etc/apk/world"

// NginxConfig is nginx's main file.
const NginxConfig = "/etc/nginx/nginx.conf"

// nginxDefaults has the directives of Debian's file that an included one could clash with.
const nginxDefaults = `user www-data;

events {
}

http {
	sendfile on;
	tcp_nopush on;
	types_hash_max_size 2048;
	server_tokens off;
	default_type application/octet-stream;
	ssl_prefer_server_ciphers off;
	gzip on;
	include /etc/nginx/conf.d/*.conf;
	include /etc/nginx/sites-enabled/*;
}
`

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

// Catalog returns the packages that this machine can install.
func (m *Machine) Catalog() map[string]Package {
	all := builtInPackages()
	if m.Spec.Distribution.Family == Debian {
		for name := range strings.FieldsSeq(debianTools + simutil.Pick(m.Spec.Distribution.Python == "", "", " python3 python3-apt python3-debian")) {
			all[name] = Package{Version: plainVersion}
		}
	}
	maps.Copy(all, m.Spec.Repository)
	return all
}

// basePackages are installed from the start, and the others can be. Their programs are on
// every machine either way.
const (
	basePackages  = "bash coreutils openssh-server sudo tar tzdata"
	otherPackages = "ca-certificates cron debconf-utils gnupg gzip iptables libc6 locales openssl python3-pip python3-venv ufw unzip virtualenv"
	plainVersion  = "1.0-1"
)

// debianTools bring no service and no account. They install as empty packages, and what a task
// then asks of their programs and files is doubted.
const debianTools = `apt-transport-https bzip2 curl findutils gcc git gnupg2 gpg grep htop iproute2 jq less lsb-release make nano openssh-client passwd
	procps sed tmux tree wget xz-utils zip`

// IsSurelyAbsent is true of a package that no newly installed host has, and the machine has not installed.
func (m *Machine) IsSurelyAbsent(name string) bool {
	_, described := m.Spec.Repository[name]
	return (described || simutil.OneOf(name, "hello nginx")) && !m.Installed(name)
}

// DoubtPackage doubts a package that is assumed, or is modelled as Debian has it.
func (m *Machine) DoubtPackage(name string) {
	const debianOnly = "apt cron debconf-utils dpkg hello libc6 locales python3-venv ufw virtualenv"
	_, described := m.Spec.Repository[name]
	if pkg, _ := m.Available(name); pkg.assumed {
		m.Assume("package", name)
	} else if !described && m.Spec.Distribution.Family != Debian && simutil.OneOf(name, debianOnly) {
		m.Doubt("the package " + name + " is assumed to exist on " + m.Spec.Distribution.ID)
	}
}

func builtInPackages() map[string]Package {
	all := map[string]Package{
		"apt": {Version: "3.0.3"}, "dpkg": {Version: "1.22.21"}, "sudo": {Version: "1.9.16p2-3"}, "openssh-server": {Version: "1:10.0p1-7"},
		"hello": {Version: "2.10-5", programs: map[string]string{"/usr/bin/hello": "hello"}},
		"acl":   {Version: "2.3.2-2", programs: map[string]string{"/usr/bin/setfacl": "setfacl"}},
		"nginx": {
			Version: "1.26.3-3", Service: true, programs: map[string]string{"/usr/sbin/nginx": "nginx"},
			config: map[string]string{NginxConfig: nginxDefaults, "/etc/nginx/mime.types": "types {\n\ttext/html html;\n}\n"},
			dirs:   "/etc/nginx/conf.d /etc/nginx/sites-available /etc/nginx/sites-enabled /var/log/nginx /var/www/html",
		},
	}
	for name := range strings.FieldsSeq(basePackages + " " + otherPackages) {
		if all[name].Version == "" {
			all[name] = Package{Version: plainVersion, Service: name == "cron"}
		}
	}
	return all
}

// Available returns a package that the machine can install. One that it assumes has only
// a service of its name.
func (m *Machine) Available(name string) (Package, bool) {
	pkg, known := m.Catalog()[name]
	if !known && m.assumes(name) && !strings.ContainsAny(name, "/=") && name != "." {
		return Package{Version: plainVersion, Service: true, assumed: true}, true
	}
	return pkg, known
}

// addSoftware installs the packages that the machine starts with, and sets up its services.
func (m *Machine) addSoftware() error {
	errs := []error{m.addConfiguration(), m.addStockFolders(), m.WriteFile(m.database(), "", 0o644)}
	base := basePackages
	switch m.Spec.Distribution.Family {
	case Debian:
		errs = append(errs, m.mkdirAll(AptLists))
		base = "apt dpkg libc6 " + base
	case Alpine:
		errs = append(errs, m.WriteFile(APKWorld, simutil.JoinLines(m.Spec.Packages), 0o644))
	}
	for _, name := range append(strings.Fields(base), m.Spec.Packages...) {
		errs = append(errs, m.Install(name))
	}
	return errors.Join(append(errs, m.addServices(), m.checkSpec())...)
}

// database is the file that lists what is installed. It has dpkg's form in every family.
func (m *Machine) database() string {
	return map[Family]string{Debian: "/var/lib/dpkg/status", RedHat: "/var/lib/rpm/Packages", Alpine: "/usr/lib/apk/db/installed"}[m.Spec.Distribution.Family]
}

// Record is a package's entry in the database. One with no version is not installed.
type Record struct{ Name, Selection, Version string }

func (m *Machine) installedPackages() (all []Record) {
	for stanza := range strings.SplitSeq(m.FileText(m.database()), "\n\n") {
		field := func(key string) string {
			_, rest, _ := strings.Cut("\n"+stanza, "\n"+key+": ")
			return append(strings.Fields(rest), "")[0]
		}
		if r := (Record{field("Package"), field("Status"), field("Version")}); r.Name != "" {
			all = append(all, r)
		}
	}
	return all
}

// Record returns a package's entry in the database.
func (m *Machine) Record(name string) Record {
	for _, r := range m.installedPackages() {
		if r.Name == name {
			return r
		}
	}
	return Record{Name: name}
}

// Stanza is the entry as dpkg's status file has it.
func (r Record) Stanza() string {
	return fmt.Sprintf("Package: %s\nStatus: %s ok installed\nArchitecture: %s\nVersion: %s\n\n", r.Name, r.Selection, runtime.GOARCH, r.Version)
}

// PutRecord replaces a package's entry in the database.
func (m *Machine) PutRecord(r Record) error {
	text := ""
	for _, old := range m.installedPackages() {
		text += simutil.Pick(old.Name == r.Name, "", old.Stanza())
	}
	return m.WriteFile(m.database(), text+simutil.Pick(r.Version == "", "", r.Stanza()), 0o644)
}

// Installed reports whether a package is.
func (m *Machine) Installed(name string) bool { return m.Record(name).Version != "" }

// Install puts a package on the machine. The caller holds the Lock.
func (m *Machine) Install(name string) error {
	pkg, known := m.Available(name)
	if !known {
		return fmt.Errorf("the simulator has no package %s", name)
	} else if m.Installed(name) {
		return nil
	}
	m.DoubtPackage(name)
	var errs []error
	for dir := range strings.FieldsSeq(pkg.dirs) {
		errs = append(errs, m.mkdirAll(dir))
	}
	for file, program := range pkg.programs {
		errs = append(errs, m.addProgram(file, program))
	}
	for file, content := range pkg.config {
		if !m.Exists(file) {
			errs = append(errs, m.WriteFile(file, content, 0o644))
		}
	}
	for file, content := range pkg.Files {
		errs = append(errs, m.WriteFile(file, content, 0o644))
		if strings.HasPrefix(content, "#!") {
			errs = append(errs, m.Root.Chmod(file, 0o755))
		}
	}
	if pkg.Service {
		errs = append(errs, m.addService(name))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return m.PutRecord(Record{name, "install", pkg.Version})
}

// Remove takes a package off the machine. The caller holds the Lock.
func (m *Machine) Remove(name string, purge bool) error {
	pkg, _ := m.Available(name)
	if simutil.OneOf(name, basePackages+" apt dpkg libc6") {
		m.Doubt("the removal of " + name + ", which a host needs, is not modelled")
	}
	files := slices.AppendSeq(slices.Collect(maps.Keys(pkg.programs)), maps.Keys(pkg.Files))
	if pkg.Service {
		files = append(files, "/etc/init.d/"+name)
	}
	if purge {
		files = slices.AppendSeq(files, maps.Keys(pkg.config))
	}
	for _, file := range files {
		if err := m.Root.RemoveAll(file); err != nil && !errors.Is(err, system.ENOENT) {
			return err
		}
	}
	delete(m.running, name)
	return m.PutRecord(Record{Name: name})
}

// Plan returns the packages that installing or removing names would affect, and the
// first name that is unknown.
func (m *Machine) Plan(names []string, removing bool) (affected []Record, unknown string) {
	for _, name := range names {
		pkg, known := m.Available(name)
		if !known && !m.Installed(name) {
			return nil, name
		} else if r := (Record{name, "install", cmp.Or(m.Record(name).Version, pkg.Version)}); m.Installed(name) == removing && !slices.Contains(affected, r) {
			affected = append(affected, r)
		}
	}
	return affected, ""
}

// Matching returns the installed packages whose names fit any of the patterns, or all.
func (m *Machine) Matching(patterns []string) []Record {
	all := slices.DeleteFunc(m.installedPackages(), func(r Record) bool { return len(patterns) > 0 && !matchesAny(patterns, r.Name) })
	slices.SortFunc(all, func(a, b Record) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return fnmatch.Match(pattern, name) })
}
