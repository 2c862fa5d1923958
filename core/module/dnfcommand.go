package module

import (
	"slices"
	"strings"

	"shevek/core/system"
)

// dnfSettings is the options that go to dnf as they are.
type dnfSettings struct {
	AllowErasing    bool     `arg:"allowerasing"`
	Security        bool     `arg:"security"`
	Bugfix          bool     `arg:"bugfix"`
	Best            *bool    `arg:"best"`
	NoBest          *bool    `arg:"nobest"`
	SkipBroken      bool     `arg:"skip_broken"`
	WeakDeps        bool     `arg:"install_weak_deps"`
	Exclude         []string `arg:"exclude"`
	DisableExcludes string   `arg:"disable_excludes"`
	EnableRepos     []string `arg:"enablerepo"`
	DisableRepos    []string `arg:"disablerepo"`
	EnablePlugins   []string `arg:"enable_plugin"`
	DisablePlugins  []string `arg:"disable_plugin"`
	CacheOnly       bool     `arg:"cacheonly"`
	DownloadOnly    bool     `arg:"download_only"`
	DownloadDir     string   `arg:"download_dir"`
	NoGPGCheck      bool     `arg:"disable_gpg_check"`
	VerifyTLS       bool     `arg:"sslverify"`
	Config          string   `arg:"conf_file"`
	Root            string   `arg:"installroot"`
	Release         string   `arg:"releasever"`
}

// command has only flags that both dnf and dnf5 take.
func (d *dnfTask) command(arguments ...string) system.Command {
	argv := words{d.program}
	setting := func(name string, on bool) { argv.add("--setopt=" + name + "=" + yesOrNo(on)) }
	setting("install_weak_deps", d.WeakDeps)
	setting("clean_requirements_on_remove", d.Autoremove)
	setting("localpkg_gpgcheck", !d.NoGPGCheck)
	if d.Best != nil || d.NoBest != nil {
		setting("best", orElse(d.Best, !orZero(d.NoBest)))
	}
	argv.addIf(d.SkipBroken, "--setopt=strict=no")
	argv.addIf(!d.VerifyTLS, "--setopt=sslverify=no")
	argv.addIf(d.DisableExcludes != "", "--setopt=disable_excludes="+d.DisableExcludes)
	argv.addIf(d.DownloadOnly && d.DownloadDir != "", "--setopt=destdir="+d.DownloadDir)
	argv.addIf(d.NoGPGCheck, "--nogpgcheck")
	argv.addIf(d.CacheOnly, "--cacheonly")
	argv.addIf(d.UpdateCache, "--refresh")
	argv.addIf(d.Config != "", "--config="+d.Config)
	argv.addIf(d.Root != "/", "--installroot="+d.Root)
	argv.addIf(d.Release != "", "--releasever="+d.Release)
	// What is enabled comes last, so that it can be an exception to what is disabled.
	for i, list := range [][]string{d.Exclude, d.DisableRepos, d.EnableRepos, d.DisablePlugins, d.EnablePlugins} {
		for _, item := range commaItems(list) {
			argv.add("--" + []string{"exclude", "disablerepo", "enablerepo", "disableplugin", "enableplugin"}[i] + "=" + item)
		}
	}
	cmd := plain(append(argv, arguments...)...)
	cmd.Finish = true
	cmd.Env = append(cmd.Env, "COLUMNS=1000", "FORCE_COLUMNS=1000")
	return cmd
}

const noRepositories = "There are no enabled repositories"

// transact runs a verb of dnf or, in check mode, has it only show its plan.
func (d *dnfTask) transact(verb string, specs ...string) (out system.Output, err error) {
	argv, adds := words{verb}, verb == "install" || verb == "upgrade"
	argv.addIf(adds && d.AllowErasing, "--allowerasing")
	argv.addIf(adds && d.DownloadOnly, "--downloadonly")
	argv.addIf(verb == "upgrade" && d.Security, "--security")
	argv.addIf(verb == "upgrade" && d.Bugfix, "--bugfix")
	if d.Check {
		out, err = d.probe(d.command(slices.Concat([]string{"--assumeno"}, argv, specs)...))
	} else {
		out, err = d.run(d.command(slices.Concat([]string{"-y"}, argv, specs)...))
	}
	if err != nil || out.OK() || d.Check && strings.Contains(string(out.Stderr), "Operation aborted") {
		return out, err
	}
	if strings.Contains(string(out.Stderr), noRepositories) { // to Ansible, only a lack of packages
		if verb != "install" {
			return out, nil
		}
		for _, spec := range specs {
			out.Stdout = append(out.Stdout, "\nNo match for argument: "+spec+"\n"...)
		}
	}
	return out, dnfFailure(out)
}

// unavailable returns a complaint for each spec that dnf found nothing for.
func unavailable(out system.Output) (missing []string) {
	for _, line := range linesOf(string(out.Stdout) + string(out.Stderr)) {
		if spec, ok := strings.CutPrefix(line, "No match for argument: "); ok {
			missing = append(missing, "No package "+spec+" available.")
		} else if _, spec, ok := strings.Cut(line, " filtering for argument: "); ok {
			missing = append(missing, spec+" "+line)
		}
	}
	return missing
}

// dnfFailure words dnf's complaint as Ansible does.
func dnfFailure(out system.Output) error {
	for _, line := range linesOf(string(out.Stdout) + string(out.Stderr)) {
		if parts := strings.Fields(line); len(parts) > 1 && parts[0] == "Package" && strings.HasSuffix(line, " is not signed") {
			return failf("Failed to validate GPG signature for %s: %s", strings.TrimSuffix(parts[1], ".rpm"), line)
		}
	}
	missing := unavailable(out)
	said := strings.TrimSpace(string(out.Stderr))
	if _, rest, ok := strings.Cut(said, "Error: "); ok {
		said = rest
	}
	switch {
	case missing != nil:
		said = "Failed to install some of the specified packages"
	case strings.Contains(said, "Problem"):
		said = "Depsolve Error occurred: " + said
	}
	return failf("%s", said).with("failures", missing, "results", []string{}, "rc", 1)
}

// planned reads the table in which dnf shows a transaction.
func (d *dnfTask) planned(table string) (added, removed []rpmPackage) {
	heading, isTitle := "", false
	for _, line := range linesOf(strings.ReplaceAll(table, "\n    ", " ")) { // a long name has a line of its own
		parts := strings.Fields(line)
		if !strings.HasPrefix(line, " ") {
			heading = firstOf(strings.Fields(strings.TrimSuffix(line, ":")))
			isTitle = strings.HasSuffix(line, "Groups:")
			continue
		}
		if len(parts) < 5 || parts[0] == "replacing" || isTitle {
			continue
		}
		p := rpmPackage{name: parts[0], arch: parts[1]}.withVersion(parts[2])
		switch heading {
		case "Removing":
			removed = append(removed, p)
		case "Upgrading", "Downgrading":
			removed = append(removed, slices.DeleteFunc(slices.Clone(d.installed), func(old rpmPackage) bool { return old.name != p.name || old.arch != p.arch })...)
			fallthrough
		case "Installing":
			added = append(added, p)
		}
	}
	return added, removed
}
