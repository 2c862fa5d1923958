package module

import (
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value"
)

// expandPatterns replaces each name that has a wildcard with the packages that
// it matches.
func (at *aptTask) expandPatterns() error {
	if !slices.ContainsFunc(at.specs, packageSpec.isPattern) {
		return nil
	}
	out, err := at.probe(aptCommand("apt-cache", "pkgnames"))
	if err != nil {
		return err
	}
	names := slices.Sorted(strings.FieldsSeq(string(out.Stdout)))
	var specs []packageSpec
	for _, spec := range at.specs {
		if !spec.isPattern() {
			specs = append(specs, spec)
			continue
		}
		before := len(specs)
		pattern, arch, hasArch := strings.Cut(spec.name, ":")
		for _, name := range names {
			if fnmatch.Match(pattern, name) {
				specs = append(specs, parsePackageSpec(name+flagIf(hasArch, ":"+arch)))
			}
		}
		if len(specs) == before {
			return failf("No package(s) matching '%s' available", spec.name)
		}
	}
	at.specs = specs
	return at.survey()
}

func (at *aptTask) remove() (Result, error) {
	var names []string
	for _, spec := range at.specs {
		if s := at.status.find(spec.name); s.installed() && spec.accepts(s["Version"]) || at.Purge && s.hasFiles() {
			names = append(names, singleQuoted(spec.text))
		}
	}
	if names == nil {
		return Result{}, nil
	}
	out, err := at.execute(commandLine(at.aptGet, "-q -y", at.options(), flagIf(at.Purge, "--purge"), flagIf(at.Force, "--force-yes"),
		flagIf(at.Autoremove, "--auto-remove"), flagIf(at.Check, "--simulate"), flagIf(at.ChangeHeld, "--allow-change-held-packages"),
		"remove", commandLine(names...)))
	if err == nil && !out.OK() {
		err = commandFailed("apt-get remove "+commandLine(names...), out)
	}
	return Result{Changed: true, Data: at.output(out)}, err
}

func (at *aptTask) policyCommand() system.Command {
	argv := []string{"apt-cache", "policy"}
	if at.DefaultRelease != "" {
		argv = append(argv, "-o", "APT::Default-Release="+at.DefaultRelease)
	}
	for _, spec := range at.specs {
		if !strings.HasPrefix(spec.name, "-") { // no package's name does, and it would be an option
			argv = append(argv, spec.name)
		}
	}
	return aptCommand(argv...)
}

// policyOf asks apt about all the task's packages at once, and returns what it
// says of one, or nil.
func (at *aptTask) policyOf(name string) (*policy, error) {
	out, err := at.probe(at.policyCommand())
	if err != nil {
		return nil, err
	}
	if !out.OK() {
		return nil, crashf("%s", strings.Replace(strings.TrimSpace(string(out.Stderr)), "E: ", "E:", 1))
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, ":all"), ":"+at.status.arch)
	return parsePolicies(string(out.Stdout))[name], nil
}

// providers returns the packages that provide a virtual one.
func (at *aptTask) providers(name string) (names []string, err error) {
	out, err := at.probe(aptCommand("apt-cache", "showpkg", name))
	_, list, _ := strings.Cut(string(out.Stdout), "Reverse Provides:")
	for line := range strings.Lines(list) {
		if words := strings.Fields(line); len(words) > 0 && !slices.Contains(names, words[0]) {
			names = append(names, words[0])
		}
	}
	return names, err
}

// choose returns what to ask apt-get to install for a spec, or "" for nothing.
func (at *aptTask) choose(spec packageSpec) (string, error) {
	s := at.status.find(spec.name)
	satisfied := s.installed() && spec.accepts(s["Version"])
	if satisfied && at.State != "latest" {
		return "", nil
	}
	p, err := at.policyOf(spec.name)
	if err != nil {
		return "", err
	}
	if p == nil || len(p.versions) == 0 {
		return at.chooseVirtual(spec, p != nil)
	}
	best := p.best(spec)
	switch {
	case !s.installed() && at.OnlyUpgrade, satisfied && (best == "" || best == s["Version"]):
		return "", nil
	case best == "":
		return "", failf("no available installation candidate for %s", spec.text).withAll(at.cacheFields())
	}
	return spec.name + "=" + best, nil
}

func (at *aptTask) chooseVirtual(spec packageSpec, known bool) (choice string, err error) {
	var providers []string
	if known {
		if providers, err = at.providers(spec.name); err != nil {
			return "", err
		}
	}
	if len(providers) == 0 {
		return "", failf("No package matching '%s' is available", spec.name)
	}
	if len(providers) == 1 {
		f, err := at.inspect(system.PathQuery{Path: dpkgStatus, Content: true, Stanzas: []string{"Package: dpkg", "Package: " + providers[0]}})
		if err != nil || newPackageDB(f.Data).find(providers[0]).installed() {
			return "", err
		}
	}
	return flagIf(!at.OnlyUpgrade, spec.name), nil
}

func (at *aptTask) install() (Result, error) {
	var names []string
	for _, spec := range at.specs {
		choice := spec.text
		if at.State != "build-dep" {
			var err error
			if choice, err = at.choose(spec); err != nil {
				return Result{}, err
			}
		}
		if choice != "" {
			names = append(names, singleQuoted(choice))
		}
	}
	res := Result{Data: &value.Map{}}
	if names != nil {
		line := at.installLine(names)
		out, err := at.execute(line)
		if err != nil {
			return Result{}, err
		}
		if !out.OK() {
			return Result{}, commandFailed(line, out).withAll(at.cacheFields())
		}
		res = Result{Changed: at.State != "build-dep" || !didNothing(out), Data: at.output(out)}
	}
	return res, at.markManual()
}

func (at *aptTask) installLine(names []string) string {
	parts := []string{
		at.aptGet, "-y", at.options(), flagIf(at.OnlyUpgrade, "--only-upgrade"), flagIf(at.State == "fixed", "--fix-broken"),
		flagIf(at.Force, "--force-yes"),
	}
	operation := "build-dep"
	if at.State != operation {
		parts, operation = append(parts, flagIf(at.Autoremove, "--auto-remove")), "install"
	}
	line := commandLine(append(parts, flagIf(at.FailOnAutoremove, "--no-remove"), flagIf(at.Check, "--simulate"), operation, commandLine(names...))...)
	line += flagIf(at.DefaultRelease != "", " -t "+singleQuoted(at.DefaultRelease))
	if at.Recommends != nil {
		line += " -o APT::Install-Recommends=" + yesOrNo(*at.Recommends)
	}
	return line + flagIf(at.Unauthenticated, " --allow-unauthenticated") + flagIf(at.Downgrade, " --allow-downgrades") +
		flagIf(at.ChangeHeld, " --allow-change-held-packages")
}

// markManual keeps autoremove from taking a package that a task asks for, but
// that came in as a dependency. As in Ansible, that does not count as a change.
func (at *aptTask) markManual() error {
	var names []string
	for _, spec := range at.specs {
		if at.marks.find(spec.name)["Auto-Installed"] == "1" {
			names = append(names, spec.name)
		}
	}
	if names == nil || at.Check || at.State == "build-dep" {
		return nil
	}
	out, err := at.run(aptCommand(append([]string{"apt-mark", "manual"}, names...)...))
	if err == nil && !out.OK() {
		return commandFailed("apt-mark manual "+commandLine(names...), out)
	}
	return err
}
