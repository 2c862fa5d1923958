package packages

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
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
	out, err := at.Probe(aptCommand("apt-cache", "pkgnames"))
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
				specs = append(specs, parsePackageSpec(name+strs.If(hasArch, ":"+arch)))
			}
		}
		if len(specs) == before {
			return module.Failf("No package(s) matching '%s' available", spec.name)
		}
	}
	at.specs = specs
	return at.readState()
}

func (at *aptTask) remove() (module.Result, error) {
	var names []string
	for _, spec := range at.specs {
		if s := at.status.find(spec.name); s.installed() && spec.accepts(s["Version"]) || at.Purge && s.hasFiles() {
			names = append(names, strs.SingleQuoted(spec.text))
		}
	}
	if names == nil {
		return module.Result{}, nil
	}
	out, err := at.execute(commandLine(at.aptGet, "-q -y", at.options(), strs.If(at.Purge, "--purge"), strs.If(at.Force, "--force-yes"),
		strs.If(at.Autoremove, "--auto-remove"), strs.If(at.Check, "--simulate"), strs.If(at.ChangeHeld, "--allow-change-held-packages"),
		"remove", commandLine(names...)))
	if err == nil && !out.OK() {
		err = commandFailed("apt-get remove "+commandLine(names...), out)
	}
	return module.Result{Changed: true, Data: at.output(out)}, err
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
	out, err := at.Probe(at.policyCommand())
	if err != nil {
		return nil, err
	}
	if !out.OK() {
		return nil, module.Crashf("%s", strings.Replace(strings.TrimSpace(string(out.Stderr)), "E: ", "E:", 1))
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, ":all"), ":"+at.status.arch)
	return parsePolicies(string(out.Stdout))[name], nil
}

// providers returns the packages that provide a virtual one.
func (at *aptTask) providers(name string) (names []string, err error) {
	out, err := at.Probe(aptCommand("apt-cache", "showpkg", name))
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
	if satisfied && at.State != "latest" && !spec.hasVersionPattern() {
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
		return "", module.Failf("no available installation candidate for %s", spec.text).WithAll(at.cacheFields())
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
		return "", module.Failf("No package matching '%s' is available", spec.name)
	}
	if len(providers) == 1 {
		f, err := at.Inspect(system.PathQuery{Path: dpkgStatus, Content: true, Stanzas: []string{"Package: dpkg", "Package: " + providers[0]}})
		if err != nil || newPackageDB(f.Data).find(providers[0]).installed() {
			return "", err
		}
	}
	return strs.If(!at.OnlyUpgrade, spec.name), nil
}

func (at *aptTask) install() (module.Result, error) {
	var names []string
	for _, spec := range at.specs {
		choice := spec.text
		if at.State != "build-dep" {
			var err error
			if choice, err = at.choose(spec); err != nil {
				return module.Result{}, err
			}
		}
		if choice != "" {
			names = append(names, strs.SingleQuoted(choice))
		}
	}
	res := module.Result{Data: &value.Map{}}
	if names != nil {
		line := at.installLine(names)
		out, err := at.execute(line)
		if err != nil {
			return module.Result{}, err
		}
		if !out.OK() {
			return module.Result{}, commandFailed(line, out).WithAll(at.cacheFields())
		}
		res = module.Result{Changed: at.State != "build-dep" || !didNothing(out), Data: at.output(out)}
	}
	return res, at.markManual()
}

func (at *aptTask) installLine(names []string) string {
	parts := []string{
		at.aptGet, "-y", at.options(), strs.If(at.OnlyUpgrade, "--only-upgrade"), strs.If(at.State == "fixed", "--fix-broken"),
		strs.If(at.Force, "--force-yes"),
	}
	operation := "build-dep"
	if at.State != operation {
		parts = append(parts, strs.If(at.Autoremove, "--auto-remove"))
		operation = "install"
	}
	line := commandLine(append(parts, strs.If(at.FailOnAutoremove, "--no-remove"), strs.If(at.Check, "--simulate"), operation, commandLine(names...))...)
	line += strs.If(at.DefaultRelease != "", " -t "+strs.SingleQuoted(at.DefaultRelease))
	if at.Recommends != nil {
		line += " -o APT::Install-Recommends=" + strs.YesNo(*at.Recommends)
	}
	line += strs.If(at.Deb != "", " -o APT::Get::Mark-Auto=true") // they are only the file's dependencies
	return line + strs.If(at.Unauthenticated, " --allow-unauthenticated") + strs.If(at.Downgrade, " --allow-downgrades") +
		strs.If(at.ChangeHeld, " --allow-change-held-packages")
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
	if names == nil || at.Check || at.State == "build-dep" || at.Deb != "" {
		return nil
	}
	out, err := at.Run(aptCommand(append([]string{"apt-mark", "manual"}, names...)...))
	if err == nil && !out.OK() {
		return commandFailed("apt-mark manual "+commandLine(names...), out)
	}
	return err
}
