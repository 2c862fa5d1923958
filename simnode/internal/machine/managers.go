package machine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"shevek/core/python/shlex"
)

// managerPrograms are the package managers other than Debian's.
func managerPrograms() toolbox {
	dnf := tool{where: onFamily(RedHat), run: gnu("yq assumeyes=y quiet=q assumeno setopt: nogpgcheck cacheonly refresh allowerasing security bugfix "+
		"enablerepo: disablerepo: enableplugin: disableplugin:", exclusive(runDnf))}
	pip := tool{run: gnu("yUqr: yes=y upgrade=U quiet=q requirement=r format: force-reinstall break-system-packages no-cache-dir version", exclusive(runPip))}
	return toolbox{
		"dnf": dnf, "yum": dnf, "dnf5": {run: dnf.run, where: func(s *Spec) bool { return s.Distribution.ID == "fedora" }},
		"rpm": {where: onFamily(RedHat), run: gnu("qae query=q all=a erase=e root: qf: queryformat: whatprovides import allmatches", exclusive(runRpm))},
		"apk": {where: onFamily(Alpine), run: gnu("veu installed=e upgrade=u description simulate purge no-cache available", exclusive(runApk))},
		"pip": pip, "pip3": pip, "virtualenv": {run: gnu("p: python=p system-site-packages help", runVirtualenv)},
	}
}

// parts returns a version's epoch, upstream version and release.
func (r record) parts() (epoch, version, release string) {
	version = r.version
	if before, after, ok := strings.Cut(version, ":"); ok {
		epoch, version = before, after
	}
	version, release, _ = strings.Cut(version, "-")
	return epoch, version, cmp.Or(release, "1")
}

func (r record) rpmFormat(format string) string {
	epoch, version, release := r.parts()
	pairs := []string{`\n`, "\n", `\t`, "\t"}
	for tag, text := range map[string]string{
		"NAME": r.name, "EPOCHNUM": cmp.Or(epoch, "0"), "EPOCH": cmp.Or(epoch, "(none)"), "VERSION": version, "RELEASE": release, "ARCH": architecture(),
	} {
		pairs = append(pairs, "%{"+tag+"}", text, "%{"+strings.ToLower(tag)+"}", text)
	}
	return strings.NewReplacer(pairs...).Replace(format)
}

const rpmKeys = "/var/lib/rpm/Pubkeys"

func runRpm(_ context.Context, p Process, o options) int {
	first, _ := o.verb()
	keys := splitLines(p.machine.text(rpmKeys))
	switch id, isKey := strings.CutPrefix(first, "gpg-pubkey-"); {
	case o.flag("import"):
		text, _ := p.input(first)
		prints := fingerprints(text)
		if prints == nil {
			return p.complain(1, "error: %s: key 1 not an armored public key.", first)
		}
		id = strings.ToLower(prints[0][32:])
		return p.save(rpmKeys, joinLines(append(without(keys, id), id)))
	case o.has('e') && isKey:
		return p.save(rpmKeys, joinLines(without(keys, id)))
	case !o.has('q') || cmp.Or(o.setting("root"), "/") != "/":
		return p.notModelled()
	}
	status := 0
	for _, name := range pick(len(o.operands) == 0, []string{"*"}, o.operands) {
		found := p.machine.matching([]string{name})
		if name == "gpg-pubkey" {
			found = collect(keys, func(id string) record { return record{name: name, version: id} })
		}
		for _, r := range found {
			p.print(r.rpmFormat(cmp.Or(o.setting("qf"), o.setting("queryformat"), `%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\n`)))
		}
		if len(found) == 0 && !o.has('a') {
			p.printf(pick(o.flag("whatprovides"), "no package provides %s\n", "package %s is not installed\n"), name)
			status++
		}
	}
	return status
}

func runDnf(_ context.Context, p Process, o options) int {
	verb, names := o.verb()
	switch {
	case !oneOf(verb, "install remove upgrade update autoremove makecache clean check-update") || strings.ContainsAny(strings.Join(names, ""), "@/*<>="):
		return p.notModelled()
	case p.fs.UID != 0 && verb != "check-update":
		return p.complain(1, "Error: This command has to be run with superuser privileges (under the root user on most systems).")
	case verb != "install" && verb != "remove":
		names = nil // all that is installed is the latest
	}
	affected, unknown := p.machine.plan(names, verb == "remove")
	if unknown != "" && verb == "install" {
		p.println("No match for argument: " + unknown)
		return p.complain(1, "Error: Unable to find a match: %s", unknown)
	} else if len(affected) == 0 {
		return p.println("Dependencies resolved.\nNothing to do.\nComplete!")
	}
	p.println("Dependencies resolved.\n" + pick(verb == "install", "Installing:", "Removing:"))
	for _, r := range affected {
		epoch, _, _ := r.parts()
		p.println(r.rpmFormat(" %{NAME} %{ARCH} " + pick(epoch == "", "", epoch+":") + "%{VERSION}-%{RELEASE} simulated 1 k"))
	}
	if !o.has('y') {
		return p.complain(1, "Operation aborted.")
	}
	return cmp.Or(p.carryOut(affected, verb == "remove", false), p.println("\nComplete!"))
}

const apkWorld = "/etc/apk/world"

func runApk(_ context.Context, p Process, o options) int {
	m := p.machine
	full := func(r record) string { return r.rpmFormat("%{NAME}-%{VERSION}-r%{RELEASE}") }
	verb, names := o.verb()
	switch {
	case verb == "info" || verb == "version":
		found := m.matching(names)
		for _, r := range found {
			p.println(pick(o.has('v') || verb == "version", full(r), r.name) + pick(verb == "version", " = "+r.version, ""))
		}
		return statusOf(len(found) > 0 || !o.has('e'))
	case !oneOf(verb, "add del update upgrade"):
		return p.notModelled()
	case p.fs.UID != 0 && !o.flag("simulate"):
		return p.complain(99, "ERROR: Unable to lock database: Permission denied")
	}
	affected, unknown := m.plan(names, verb == "del")
	if unknown != "" {
		return p.complain(1, "ERROR: unable to select packages:\n  %s (no such package):\n    required by: world[%[1]s]", unknown)
	}
	for i, r := range affected {
		p.printf("(%d/%d) %s %s (%s)\n", i+1, len(affected), pick(verb == "del", "Purging", "Installing"), r.name, r.version)
	}
	if o.flag("simulate") {
		return 0
	}
	world := splitLines(m.text(apkWorld))
	for _, name := range names {
		world = append(without(world, name), pick(verb == "add", []string{name}, nil)...)
	}
	return p.carryOut(affected, verb == "del", o.flag("purge")) | p.save(apkWorld, joinLines(world))
}

// runPip keeps a list of names and versions beside itself. With no index to ask, it
// installs only on a machine that assumes packages.
func runPip(_ context.Context, p Process, o options) int {
	self, _ := p.find(p.args[0], p.getenv("PATH")+":/usr/bin")
	prefix := path.Dir(path.Dir(p.real(self)))
	file := pick(prefix == "/usr", "/usr/local", prefix) + "/lib/python3/installed.txt"
	installed := p.machine.rows(file, "==", 2)
	verb, specs := o.verb()
	switch {
	case o.flag("version"):
		return p.println("pip 25.1.1 from " + prefix)
	case verb == "freeze" || verb == "list":
		return p.print(joinRows(installed, pick(verb == "list" && o.setting("format") != "freeze", " ", "==")))
	case verb != "install" && verb != "uninstall":
		return p.notModelled()
	case o.has('r') && p.eachText(o.set['r'], func(_ string, content []byte) { specs = append(specs, splitLines(string(content))...) }) != 0:
		return 1
	}
	var done []string
	for _, spec := range specs {
		if spec, _, _ = strings.Cut(strings.ReplaceAll(spec, " ", ""), "#"); spec == "" {
			continue
		}
		name := spec[:strings.IndexAny(spec+"=", "=<>~![;")]
		_, version, _ := strings.Cut(spec, "=")
		version, _, _ = strings.Cut(strings.TrimPrefix(version, "="), ",")
		switch at := rowWith(installed, 0, name); {
		case verb == "uninstall" && at < 0:
			p.complain(0, "WARNING: Skipping %s as it is not installed.", name)
		case verb == "uninstall":
			done, installed = append(done, name+"-"+installed[at][1]), slices.Delete(installed, at, at+1)
		case at >= 0 && !o.flag("force-reinstall") && (!strings.Contains(spec, "==") || version == installed[at][1]):
			p.println("Requirement already satisfied: " + spec)
		case strings.Contains(name, "/") || !p.machine.assume("Python package", name):
			return p.notModelled()
		default:
			row := []string{name, cmp.Or(version, "1.0")}
			done, installed = append(done, name+"-"+row[1]), append(slices.DeleteFunc(installed, named(name)), row)
		}
	}
	if len(done) == 0 {
		return 0
	} else if p.save(file, joinRows(installed, "==")) != 0 {
		return 1
	}
	return p.println("Successfully " + verb + "ed " + strings.Join(done, " "))
}

func runVirtualenv(_ context.Context, p Process, o options) int {
	if o.flag("help") {
		return p.println("usage: virtualenv [-p PYTHON] [--system-site-packages] DEST")
	}
	return p.each(o.operands, func(dir string) error {
		return cmp.Or(p.fs.MakeAll(dir+"/bin", 0o777&^p.umask), p.fs.WriteFile(dir+"/bin/pip", []byte(programMark+"pip"), 0o755), p.relink("/usr/bin/python3", dir+"/bin/python"),
			p.fs.WriteFile(dir+"/bin/activate", []byte("export PATH="+shlex.Quote(p.real(dir)+"/bin")+":$PATH\n"), 0o644))
	})
}

// ownPip returns the pip of the Python that p is, which may be in a virtual environment.
func (p Process) ownPip() string {
	self, _ := p.find(p.args[0], p.getenv("PATH"))
	if pip, err := p.find(path.Dir(self)+"/pip", ""); err == nil {
		return pip
	}
	return "/usr/bin/pip"
}
