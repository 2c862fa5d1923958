package packages

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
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
	argv := module.Argv{d.program}
	setting := func(name string, on bool) { argv.Add("--setopt=" + name + "=" + strs.YesNo(on)) }
	setting("install_weak_deps", d.WeakDeps)
	setting("clean_requirements_on_remove", d.Autoremove)
	setting("localpkg_gpgcheck", !d.NoGPGCheck)
	if d.Best != nil || d.NoBest != nil {
		setting("best", opt.Or(d.Best, !opt.OrZero(d.NoBest)))
	}
	argv.AddIf(d.SkipBroken, "--setopt=strict=no")
	argv.AddIf(!d.VerifyTLS, "--setopt=sslverify=no")
	argv.AddIf(d.DisableExcludes != "", "--setopt=disable_excludes="+d.DisableExcludes)
	argv.AddIf(d.DownloadOnly && d.DownloadDir != "", "--setopt=destdir="+d.DownloadDir)
	argv.AddIf(d.NoGPGCheck, "--nogpgcheck")
	argv.AddIf(d.CacheOnly, "--cacheonly")
	argv.AddIf(d.UpdateCache, "--refresh")
	argv.AddIf(d.Config != "", "--config="+d.Config)
	argv.AddIf(d.Root != "/", "--installroot="+d.Root)
	argv.AddIf(d.Release != "", "--releasever="+d.Release)
	// What is enabled comes last, so that it can be an exception to what is disabled.
	for i, list := range [][]string{d.Exclude, d.DisableRepos, d.EnableRepos, d.DisablePlugins, d.EnablePlugins} {
		for _, item := range commaItems(list) {
			argv.Add("--" + []string{"exclude", "disablerepo", "enablerepo", "disableplugin", "enableplugin"}[i] + "=" + item)
		}
	}
	cmd := module.CLocaleCommand(append(argv, arguments...)...)
	cmd.Finish = true
	cmd.Env = append(cmd.Env, "COLUMNS=1000", "FORCE_COLUMNS=1000")
	return cmd
}

const noRepositories = "There are no enabled repositories"

// transact runs a verb of dnf or, in check mode, has it only show its plan.
func (d *dnfTask) transact(verb string, specs ...string) (out system.Output, err error) {
	argv := module.Argv{verb}
	adds := verb == "install" || verb == "upgrade"
	argv.AddIf(adds && d.AllowErasing, "--allowerasing")
	argv.AddIf(adds && d.DownloadOnly, "--downloadonly")
	argv.AddIf(verb == "upgrade" && d.Security, "--security")
	argv.AddIf(verb == "upgrade" && d.Bugfix, "--bugfix")
	if d.Check {
		out, err = d.Probe(d.command(slices.Concat([]string{"--assumeno"}, argv, specs)...))
	} else {
		out, err = d.Run(d.command(slices.Concat([]string{"-y"}, argv, specs)...))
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
	for _, line := range strs.Lines(string(out.Stdout) + string(out.Stderr)) {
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
	for _, line := range strs.Lines(string(out.Stdout) + string(out.Stderr)) {
		if parts := strings.Fields(line); len(parts) > 1 && parts[0] == "Package" && strings.HasSuffix(line, " is not signed") {
			return module.Failf("Failed to validate GPG signature for %s: %s", strings.TrimSuffix(parts[1], ".rpm"), line)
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
	return module.Failf("%s", said).With("failures", missing, "results", []string{}, "rc", 1)
}

// planned reads the table in which dnf shows a transaction.
func (d *dnfTask) planned(table string) (added, removed []rpmPackage) {
	heading := ""
	isTitle := false
	for _, line := range strs.Lines(strings.ReplaceAll(table, "\n    ", " ")) { // a long name has a line of its own
		parts := strings.Fields(line)
		if !strings.HasPrefix(line, " ") {
			heading = strs.First(strings.Fields(strings.TrimSuffix(line, ":")))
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
