package packages

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed apt.yml
var aptDoc string

const aptLists = "/var/lib/apt/lists"

// Apt is the apt module.
func Apt() module.Definition { return module.Define(aptDoc, runApt) }

type aptArgs struct {
	Packages         []string `arg:"package"`
	State            string   `arg:"state"`
	Deb              string   `arg:"deb"`
	Upgrade          string   `arg:"upgrade"`
	UpdateCache      bool     `arg:"update_cache"`
	CacheValidTime   int      `arg:"cache_valid_time"`
	Retries          int      `arg:"update_cache_retries"`
	RetryMaxDelay    int      `arg:"update_cache_retry_max_delay"`
	Purge            bool     `arg:"purge"`
	DefaultRelease   string   `arg:"default_release"`
	Recommends       *bool    `arg:"install_recommends"`
	Force            bool     `arg:"force"`
	DpkgOptions      string   `arg:"dpkg_options"`
	Autoremove       bool     `arg:"autoremove"`
	Autoclean        bool     `arg:"autoclean"`
	Clean            bool     `arg:"clean"`
	FailOnAutoremove bool     `arg:"fail_on_autoremove"`
	PolicyRcD        *int     `arg:"policy_rc_d"`
	OnlyUpgrade      bool     `arg:"only_upgrade"`
	ForceAptGet      bool     `arg:"force_apt_get"`
	Unauthenticated  bool     `arg:"allow_unauthenticated"`
	Downgrade        bool     `arg:"allow_downgrade"`
	ChangeHeld       bool     `arg:"allow_change_held_packages"`
	LockTimeout      int      `arg:"lock_timeout"`
}

// aptTask is one run of the apt module. It learns what is installed from dpkg's
// own file, so a task with nothing to do starts no apt program.
type aptTask struct {
	*module.Context
	aptArgs
	specs []packageSpec

	aptGet, aptitude string
	status, marks    packageDB
	now, cacheTime   time.Time
	cacheUpdated     bool
	listsMissing     bool
}

func runApt(t *module.Context, a aptArgs) (module.Result, error) {
	at := &aptTask{Context: t, aptArgs: a}
	if err := at.parseSpecs(); err != nil {
		return module.Result{}, err
	}
	if err := at.readState(); err != nil {
		return module.Result{}, err
	}
	if err := at.restoreLists(); err != nil {
		return module.Result{}, err
	}
	upgrading := a.Upgrade != "no" && a.Upgrade != ""
	idle := len(at.specs) == 0 && !upgrading && a.Deb == ""
	if a.Clean {
		if res, err := at.clean(); err != nil || idle {
			return res, err
		}
	}
	if a.UpdateCache || a.CacheValidTime > 0 {
		if err := at.refresh(); err != nil || idle {
			return module.Result{Changed: at.cacheUpdated, Data: at.cacheFields()}, err
		}
	}
	everything := slices.IndexFunc(at.specs, func(p packageSpec) bool { return p.text == "*" })
	switch {
	case upgrading:
		return at.upgrade(a.Upgrade)
	case a.Deb != "":
		return at.installDebs()
	case everything >= 0 && a.State == "latest" && len(at.specs) > 1:
		return module.Result{}, module.Failf("unable to install additional packages when upgrading all installed packages")
	case everything >= 0 && a.State == "latest":
		return at.upgrade("yes")
	case everything >= 0:
		at.specs = slices.Delete(at.specs, everything, everything+1)
	}
	return at.manage()
}

func (at *aptTask) parseSpecs() error {
	for _, text := range at.Packages {
		text = strings.TrimSpace(text)
		if strings.Count(text, "=") > 1 {
			return module.Failf("invalid package spec: %s", text)
		}
		at.specs = append(at.specs, parsePackageSpec(text))
	}
	return nil
}

func (at *aptTask) manage() (module.Result, error) {
	switch {
	case len(at.specs) == 0 && at.Autoclean:
		return at.cleanUp("autoclean", "Del ")
	case len(at.specs) == 0 && at.Autoremove:
		return at.cleanUp("autoremove", "The following packages will be REMOVED")
	}
	if err := at.expandPatterns(); err != nil {
		return module.Result{}, err
	}
	if at.State == "absent" {
		return at.remove()
	}
	res, err := at.install()
	if err == nil {
		res.Data.Update(at.cacheFields())
	}
	return res, err
}

// readState reads all that a converged task needs.
func (at *aptTask) readState() error {
	wanted := []string{"Package: dpkg"}
	for _, p := range at.specs {
		name, _, _ := strings.Cut(p.name, ":")
		wanted = append(wanted, "Package: "+name)
	}
	if at.Deb != "" {
		wanted = nil
	}
	q := system.Query{
		Paths: []system.PathQuery{
			{Path: dpkgStatus, Content: true, Stanzas: wanted}, {Path: extendedStates, Content: true, Stanzas: wanted},
			{Path: "/var/lib/apt/periodic/update-success-stamp"}, {Path: aptLists},
		},
		Globs: []string{dpkgJournal}, Programs: []string{"apt-get", "aptitude"}, Host: at.CacheValidTime > 0,
	}
	if at.State == "latest" && !at.UpdateCache && len(at.specs) > 0 && !slices.ContainsFunc(at.specs, packageSpec.isPattern) {
		q.Commands = []system.Command{at.policyCommand()}
	}
	a, err := at.Prefetch(q)
	if err != nil {
		return err
	}
	at.aptGet = a.Programs[0]
	at.aptitude = a.Programs[1]
	at.now = a.Host.Now
	// Other distributions can install apt too, but not so that dpkg knows itself.
	at.status = newPackageDB(a.Paths[0].Data)
	if at.aptGet == "" || at.status.arch == "" {
		return &noAptError{}
	}
	at.marks = packageDB{parseStanzas(a.Paths[1].Data), at.status.arch}
	at.listsMissing = a.Paths[3].Followed() == nil
	at.cacheTime = time.Unix(0, 0)
	for _, stamp := range []*system.Info{a.Paths[3].Followed(), a.Paths[2].Followed()} {
		if stamp != nil {
			at.cacheTime = stamp.Mtime
		}
	}
	if len(a.Globs[0]) > 0 { // dpkg is at work, or was cut short: its file is behind
		out, err := at.Probe(system.Command{Argv: []string{"dpkg-query", "-W", "-f",
			`Package: ${Package}\nStatus: ${Status}\nArchitecture: ${Architecture}\nVersion: ${Version}\nMulti-Arch: ${Multi-Arch}\nProvides: ${Provides}\n\n`}})
		at.status = newPackageDB(out.Stdout)
		return err
	}
	return nil
}

func (at *aptTask) cacheFields() *value.Map {
	return module.Fields("cache_updated", at.cacheUpdated, "cache_update_time", at.cacheTime.Unix())
}

// aptCommand runs without questions, and in words that can be parsed.
func aptCommand(argv ...string) system.Command {
	return system.Command{Argv: argv, Sbin: true, Finish: true, Env: []string{
		"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical",
		"LANG=C.UTF-8", "LANGUAGE=C.UTF-8", "LC_ALL=C.UTF-8", "LC_CTYPE=C.UTF-8", "LC_MESSAGES=C.UTF-8",
	}}
}

// restoreLists fetches the package lists if their very folder has been removed, as it is from some
// images. A failure is left to show where a package is needed, since the task may need none.
func (at *aptTask) restoreLists() error {
	if !at.listsMissing || at.Check || at.UpdateCache && at.CacheValidTime == 0 {
		return nil
	}
	folder, err := at.Probe(aptCommand("apt-config", "shell", "LISTS", "Dir::State::lists/d"))
	if err != nil || !strings.Contains(string(folder.Stdout), "'"+aptLists+"/'") {
		return err
	}
	if _, err := at.Run(aptCommand(at.aptGet, "update")); err != nil {
		return err
	}
	return at.readState()
}

// refresh updates the package lists, unless they are recent enough.
func (at *aptTask) refresh() error {
	if at.CacheValidTime > 0 && at.cacheTime.Add(time.Duration(at.CacheValidTime)*time.Second).After(at.now) {
		return nil
	}
	if at.Check {
		at.cacheUpdated = true
		return nil
	}
	before := at.cacheTime.Unix()
	if err := at.updateLists(); err != nil {
		return err
	}
	err := at.readState()
	at.cacheUpdated = at.cacheTime.Unix() != before
	return err
}

func (at *aptTask) updateLists() error {
	lockDeadline := time.Now().Add(time.Duration(at.LockTimeout) * time.Second)
	for failures := 0; ; {
		out, err := at.Run(aptCommand(at.aptGet, "update"))
		complaint := strings.TrimSpace(string(out.Stderr))
		// apt-get only warns of a source that it could not reach; Ansible fails.
		if err != nil || out.OK() && !strings.Contains(complaint, "Some index files failed to download") {
			return err
		}
		delay := time.Second
		if strings.Contains(complaint, "Could not get lock") && time.Now().Before(lockDeadline) {
			if err := at.Wait(delay); err != nil {
				return err
			}
			continue
		}
		if strings.Contains(complaint, " lock") {
			return module.Failf("Failed to lock apt for exclusive operation: %s", complaint)
		}
		failures++
		if failures >= at.Retries {
			return module.Failf("Failed to update apt cache after %d retries: %s", at.Retries, complaint)
		}
		at.Warnf("Failed to update cache after %d retries due to %s, retrying", failures, complaint)
		delay = min(delay<<min(failures-1, 20), time.Duration(at.RetryMaxDelay)*time.Second)
		if err := at.Wait(delay + rand.N(time.Second)); err != nil {
			return err
		}
	}
}

// commandLine joins the parts of a command as Ansible's messages show it: a flag
// that is off leaves its space behind.
func commandLine(parts ...string) string { return strings.Join(parts, " ") }

func (at *aptTask) options() string {
	var options string
	for option := range strings.SplitSeq(at.DpkgOptions, ",") {
		options += fmt.Sprintf(`-o "Dpkg::Options::=--%s" `, option)
	}
	return fmt.Sprintf("%s-o DPkg::Lock::Timeout=%d", options, at.LockTimeout)
}

// execute runs a command line that changes packages, or in check mode, where the
// line has --simulate, only tells what it would change.
func (at *aptTask) execute(line string) (out system.Output, err error) {
	argv, err := shlex.Split(line)
	if err != nil {
		return out, module.Crashf("%v", err)
	}
	if at.Check {
		return at.Probe(aptCommand(argv...))
	}
	if at.PolicyRcD != nil {
		restore, err := at.setServicePolicy(*at.PolicyRcD)
		if err != nil {
			return out, err
		}
		defer restore()
	}
	return at.Run(aptCommand(argv...))
}

// setServicePolicy installs a policy-rc.d that exits with a status, until
// restore is called.
func (at *aptTask) setServicePolicy(status int) (restore func(), err error) {
	const path = "/usr/sbin/policy-rc.d"
	old, err := at.Lstat(path)
	if err != nil {
		return nil, err
	}
	temp := at.TempName(path)
	saved := module.HiddenName(path, "")
	changes := []system.Change{
		system.Create{Path: temp, Content: strings.NewReader(fmt.Sprintf("#!/bin/sh\nexit %d\n", status))},
		system.Chmod{Path: temp, Perm: 0o755},
	}
	undo := system.Change(system.Remove{Path: path})
	undoScript := "rm -f " + path
	if old.Err == nil {
		changes = append(changes, system.Rename{From: path, Path: saved})
		undo = system.Rename{From: saved, Path: path}
		undoScript = "mv -f " + shlex.Quote(saved) + " " + path
	}
	undone := at.OnDisconnect(undoScript)
	if err := at.Write(append(changes, system.Rename{From: temp, Path: path})...); err != nil {
		return nil, module.Failf("Failed to create or chmod %s", path).Because(err)
	}
	return func() {
		if err := at.Write(undo); err != nil {
			at.Warnf("Could not restore %s: %v", path, err)
		} else {
			undone.Cancel()
		}
	}, nil
}

// output returns the keys that tell what an apt program printed.
func (at *aptTask) output(out system.Output) *value.Map {
	diff := &value.Map{}
	if at.Diff {
		diff.Set("prepared", value.Str(aptSummary(string(out.Stdout))))
	}
	return module.Fields("stdout", out.Stdout, "stderr", out.Stderr, "diff", diff)
}

// aptSummary cuts the list of changes out of what apt printed.
func aptSummary(stdout string) string {
	lines := value.SplitLines(stdout)
	start := slices.Index(lines, "Resolving dependencies...")
	if start < 0 {
		start = slices.Index(lines, "Reading state information...")
	}
	lines = lines[start+1:]
	if end := slices.IndexFunc(lines, func(line string) bool {
		rest := strings.TrimLeft(line, "0123456789")
		return rest != line && (strings.HasPrefix(rest, " upgraded") || strings.HasPrefix(rest, " packages upgraded"))
	}); end >= 0 {
		lines = lines[:end+1]
	}
	return strings.Join(lines, "\n")
}

func didNothing(out system.Output) bool {
	text := strings.Replace(string(out.Stdout), " packages upgraded", " upgraded", 1)
	return strings.Contains(text, "\n0 upgraded, 0 newly installed, 0 to remove")
}

func commandFailed(what string, out system.Output) *module.Failure {
	return module.Failf("'%s' failed: %s", what, out.Stderr).With("stdout", out.Stdout, "stderr", out.Stderr, "rc", out.Code)
}

func (at *aptTask) clean() (module.Result, error) {
	var out system.Output
	if !at.Check {
		var err error
		if out, err = at.Run(aptCommand(at.aptGet, "clean")); err != nil {
			return module.Result{}, err
		}
	}
	if !out.OK() || len(out.Stderr) > 0 {
		return module.Result{}, commandFailed("apt-get clean", out)
	}
	return module.Result{Changed: true, Data: module.Fields("msg", out.Stdout).Update(at.output(out))}, nil
}

// cleanUp runs autoremove or autoclean, whose output has sign if it did anything.
func (at *aptTask) cleanUp(operation, sign string) (module.Result, error) {
	out, err := at.execute(commandLine(at.aptGet, "-y", at.options(), strs.If(at.Purge, "--purge"), strs.If(at.Force, "--force-yes"),
		operation, strs.If(at.Check, "--simulate")))
	if err == nil && !out.OK() {
		err = commandFailed("apt-get "+operation, out)
	}
	return module.Result{Changed: strings.Contains(string(out.Stdout), sign), Data: at.output(out)}, err
}

func (at *aptTask) upgrade(mode string) (module.Result, error) {
	program := at.aptGet
	operation := "upgrade --with-new-pkgs"
	flags := commandLine(strs.If(at.Force, "--force-yes"), strs.If(at.FailOnAutoremove, "--no-remove"), strs.If(at.Downgrade, "--allow-downgrades"))
	switch aptitude := at.aptitude != "" && !at.ForceAptGet; {
	case mode == "dist" || mode == "full" && !aptitude:
		operation = "dist-upgrade"
		fallthrough
	case !aptitude:
		operation = commandLine(operation, strs.If(at.Autoremove, "--auto-remove"))
	default:
		program = at.aptitude
		operation = strings.Replace(mode, "yes", "safe", 1) + "-upgrade"
		flags = strs.If(at.Force, "--assume-yes --allow-untrusted")
		if at.FailOnAutoremove || at.Downgrade {
			at.Warnf("aptitude supports neither fail_on_autoremove nor allow_downgrade; set force_apt_get to have them.")
		}
	}
	out, err := at.execute(commandLine(program, "-y", at.options(), flags, strs.If(at.Unauthenticated, "--allow-unauthenticated"),
		strs.If(at.Check, "--simulate"), operation, strs.If(at.DefaultRelease != "", "-t "+strs.SingleQuoted(at.DefaultRelease))))
	if err == nil && !out.OK() {
		err = module.Failf("'%s %s' failed: %s", program, operation, out.Stderr).With("stdout", out.Stdout, "rc", out.Code)
	}
	res := module.Result{Changed: !didNothing(out), Data: module.Fields("msg", out.Stdout).Update(at.output(out))}
	if !res.Changed {
		res.Data.Delete("diff")
	}
	return res, err
}
