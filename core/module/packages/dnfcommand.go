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

// command is the program with the task's settings.
func (d *dnfTask) command(arguments ...string) system.Command {
	argv := module.Argv{d.program}
	setting := func(name string, on bool) { argv.Add("--setopt=" + name + "=" + strs.YesNo(on)) }
	setting("install_weak_deps", d.WeakDeps)
	setting("clean_requirements_on_remove", d.Autoremove)
	setting("localpkg_gpgcheck", !d.NoGPGCheck)
	if d.Best != nil || d.NoBest != nil {
		setting("best", opt.Or(d.Best, !opt.OrZero(d.NoBest)))
	}
	argv.AddIf(d.SkipBroken && d.kind == dnf4, "--setopt=strict=no")
	argv.AddIf(d.SkipBroken && d.kind == dnf5, "--setopt=skip_broken=yes")
	if d.DisableExcludes == "all" && d.kind == dnf5 {
		argv.Add("--setopt=disable_excludes=*")
	} else if d.DisableExcludes != "" {
		argv.Add("--setopt=disable_excludes=" + d.DisableExcludes)
	}
	argv.AddIf(d.DownloadOnly && d.DownloadDir != "", "--setopt=destdir="+d.DownloadDir)
	argv.AddIf(d.UpdateCache, "--refresh")
	return d.withSharedFlags(argv, arguments)
}

// withSharedFlags ends a command line with the flags that dnf, dnf5 and yum all take, and with arguments.
func (d *dnfTask) withSharedFlags(argv module.Argv, arguments []string) system.Command {
	argv.AddIf(!d.VerifyTLS, "--setopt=sslverify=no")
	argv.AddIf(d.NoGPGCheck, "--nogpgcheck")
	argv.AddIf(d.CacheOnly, "--cacheonly")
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

// call gives the program's command line to Run or Probe.
func (d *dnfTask) call(run func(system.Command) (system.Output, error), arguments ...string) (system.Output, error) {
	out, err := run(d.command(arguments...))
	if err == nil && d.dropUnknownRepos(out) {
		return run(d.command(arguments...))
	}
	return out, err
}

// mustAsk returns the output of a query, whose failure is the task's.
func (d *dnfTask) mustAsk(arguments ...string) (string, error) {
	out, err := d.call(d.Probe, arguments...)
	if err == nil && !out.OK() {
		err = module.ExitFailure(d.command(arguments...).Argv, out)
	}
	return string(out.Stdout), err
}

const (
	noRepositories  = "There are no enabled repositories"
	someUnavailable = "Failed to install some of the specified packages"
)

// transact runs a verb of dnf or, in check mode, has it only show its plan.
func (d *dnfTask) transact(verb string, specs ...string) (out system.Output, err error) {
	argv := module.Argv{verb}
	adds := verb == "install" || verb == "upgrade"
	argv.AddIf(adds && d.AllowErasing, "--allowerasing")
	argv.AddIf(adds && d.DownloadOnly, "--downloadonly")
	byAdvisory := (d.Security || d.Bugfix) && (verb == "upgrade" || verb == "install" && d.kind == dnf5 && d.State == "latest")
	argv.AddIf(byAdvisory && d.Security, "--security")
	argv.AddIf(byAdvisory && d.Bugfix, "--bugfix")
	argv.AddIf(byAdvisory && d.kind == dnf5, "--skip-unavailable") // or it fails for a package that has no advisory
	if d.Check {
		out, err = d.call(d.Probe, slices.Concat([]string{"--assumeno"}, argv, specs)...)
	} else {
		out, err = d.call(d.Run, slices.Concat([]string{"-y"}, argv, specs)...)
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
	return out, d.failure(out)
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

// failure words dnf's complaint as Ansible does.
func (d *dnfTask) failure(out system.Output) error {
	if d.kind == dnf5 {
		return dnf5Failure(out)
	}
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
		said = someUnavailable
	case strings.Contains(said, "Problem"):
		said = "Depsolve Error occurred: " + said
	}
	return module.Failf("%s", said).With("failures", missing, "results", []string{}, "rc", 1)
}

// planRow is a package in the table in which dnf or yum shows a transaction.
type planRow struct {
	rpmPackage
	heading string // its first word
	repo    string
}

func planRows(table string) (rows []planRow) {
	heading := ""
	for _, line := range strs.Lines(strings.ReplaceAll(table, "\n    ", " ")) { // a long name has a line of its own
		parts := strings.Fields(line)
		switch {
		case strings.HasSuffix(strings.ToLower(line), "groups:"):
			heading = ""
		case !strings.HasPrefix(line, " "):
			heading = strs.First(strings.Fields(strings.TrimSuffix(line, ":")))
		case len(parts) < 5 || parts[0] == "replacing":
		case slices.Contains([]string{"Installing", "Upgrading", "Updating", "Downgrading", "Removing"}, heading):
			rows = append(rows, planRow{rpmPackage{name: parts[0], arch: parts[1]}.withVersion(parts[2]), heading, parts[3]})
		}
	}
	return rows
}

// planned returns what comes and goes by dnf's table.
func (d *dnfTask) planned(table string) (added, removed []rpmPackage) {
	for _, row := range planRows(table) {
		p := row.rpmPackage
		switch row.heading {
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
