package packages

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed pacman.yml
var pacmanDoc string

// Pacman is the pacman module.
func Pacman() module.Definition { return module.Define(pacmanDoc, runPacman) }

type pacmanArgs struct {
	Names       []string `arg:"name"`
	State       string   `arg:"state"`
	UpdateCache bool     `arg:"update_cache"`
	Upgrade     bool     `arg:"upgrade"`
	Force       bool     `arg:"force"`
	NoSave      bool     `arg:"remove_nosave"`
	Reason      string   `arg:"reason"`
	ReasonFor   string   `arg:"reason_for"`
	Program     string   `arg:"executable"`
	Config      string   `arg:"config"`
	Root        string   `arg:"root"`
	CacheDir    string   `arg:"cachedir"`
}

// pacmanTask is one run of the pacman module.
type pacmanTask struct {
	*module.Context
	pacmanArgs
	pacmanState
	extra map[string][]string // the words of each option that holds arguments
	res   module.Result
}

func runPacman(t *module.Context, a pacmanArgs) (module.Result, error) {
	p := &pacmanTask{Context: t, pacmanArgs: a, extra: map[string][]string{}, res: module.Result{Data: &value.Map{}}}
	err := p.prepare()
	if err == nil && a.UpdateCache {
		err = p.refresh()
	}
	if err != nil || a.UpdateCache && len(a.Names) == 0 && !a.Upgrade {
		return p.res, err
	}
	if err := p.readState(); err != nil {
		return p.res, err
	}
	switch {
	case a.Upgrade:
		err = p.upgrade()
	case len(a.Names) == 0:
		p.addText("msg", "Nothing to do")
	case a.State == "absent" || a.State == "removed":
		err = p.remove()
	default:
		err = p.install()
	}
	return p.res, err
}

func (p *pacmanTask) prepare() (err error) {
	if err := module.RefuseOption("package", p.Names...); err != nil {
		return err
	}
	for _, option := range []string{"extra_args", "update_cache_extra_args", "upgrade_extra_args"} {
		if p.extra[option], err = shlex.Split(argspec.Text(p.Invocation, option)); err != nil {
			return module.Failf("Cannot read %s: %v", option, err)
		}
	}
	if !strings.Contains(p.Program, "/") {
		p.Program, err = p.FindProgram(p.Program)
	}
	return err
}

func (p *pacmanTask) command(arguments ...string) system.Command {
	argv := module.Argv{p.Program}
	argv.AddIf(p.Config != "", "--config", p.Config)
	argv.AddIf(p.Root != "", "--root", p.Root)
	argv.AddIf(p.Root != "" && p.CacheDir != "", "--cachedir", p.CacheDir)
	cmd := module.CLocaleCommand(append(argv, arguments...)...)
	cmd.Finish = true
	return cmd
}

// ask returns the lines that a query prints. Its failure is the task's.
func (p *pacmanTask) ask(complaint string, arguments ...string) ([]string, error) {
	cmd := p.command(arguments...)
	out, err := p.Probe(cmd)
	if err == nil && !out.OK() {
		err = p.failure(complaint, cmd, out)
	}
	return strs.Except(strs.Lines(string(out.Stdout)), []string{"loading packages..."}), err
}

// change runs a command, except in check mode, and adds its output to the result.
func (p *pacmanTask) change(complaint string, arguments ...string) error {
	if p.Check {
		return nil
	}
	cmd := p.command(arguments...)
	out, err := p.Run(cmd)
	if err != nil {
		return err
	}
	if !out.OK() {
		return p.failure(complaint, cmd, out)
	}
	p.addText("stdout", string(out.Stdout))
	p.addText("stderr", string(out.Stderr))
	return nil
}

func (p *pacmanTask) failure(complaint string, cmd system.Command, out system.Output) *module.Failure {
	failure := module.Failf("%s", complaint).With("cmd", cmd.Argv, "stdout", out.Stdout, "stderr", out.Stderr)
	failure.Changed = p.res.Changed
	return failure
}

// addText adds a line to a key of the result.
func (p *pacmanTask) addText(key, text string) {
	if before := argspec.Text(p.res.Data, key); text != "" {
		p.res.Data.Set(key, value.Str(strs.If(before != "", before+"\n")+text))
	}
}

func (p *pacmanTask) report(msg string, packages []string) {
	p.addText("msg", msg)
	p.res.Data.Set("packages", value.Strs(packages))
}

// reportChange takes the message for check mode, and the one for a real run.
func (p *pacmanTask) reportChange(foreseen, done string, packages, before, after []string) {
	p.res.Changed = true
	p.report(cmp.Or(strs.If(p.Check, foreseen), done), packages)
	p.res.Data.Set("diff", module.Fields("before", strs.JoinLines(before), "after", strs.JoinLines(after)))
}

func (p *pacmanTask) refresh() error {
	list := func() (string, error) {
		if p.Check || p.Force {
			return "", nil
		}
		out, err := p.Probe(p.command("--sync", "--list"))
		return string(out.Stdout), err
	}
	before, err := list()
	if err != nil {
		return err
	}
	argv := append(module.Argv{"--sync", "--refresh"}, p.extra["update_cache_extra_args"]...)
	argv.AddIf(p.Force, "--refresh")
	if err := p.change("could not update package db", argv...); err != nil {
		return err
	}
	after, err := list()
	p.res.Changed = p.Check || p.Force || before != after
	p.res.Data.Set("cache_updated", value.Bool(p.res.Changed))
	p.addText("msg", cmp.Or(strs.If(p.Check, "Would have updated the package db"), "Updated package db"))
	return err
}

func (p *pacmanTask) upgrade() error {
	names := p.outdated.names
	if len(names) == 0 {
		p.addText("msg", "Nothing to upgrade")
		return nil
	}
	var before, after []string
	for _, name := range names {
		before = append(before, name+"-"+p.installed[name])
		after = append(after, name+"-"+p.outdated.to[name])
	}
	if err := p.change("Could not upgrade", append([]string{"--sync", "--sysupgrade", "--quiet", "--noconfirm"}, p.extra["upgrade_extra_args"]...)...); err != nil {
		return err
	}
	p.reportChange(fmt.Sprintf("%d packages would have been upgraded", len(names)), "System upgraded", names, before, after)
	return nil
}

func (p *pacmanTask) remove() error {
	targets, err := p.resolve(true)
	if err != nil {
		return err
	}
	var names []string
	for _, target := range targets {
		if p.installed[target.name] != "" {
			names = append(names, target.name)
		}
	}
	if names == nil {
		p.report("package(s) already absent", nil)
		return nil
	}
	argv := append(module.Argv{"--remove", "--noconfirm", "--noprogressbar"}, p.extra["extra_args"]...)
	argv.AddIf(p.Force, "--nodeps", "--nodeps")
	removed, err := p.ask("failed to list package(s) to remove", slices.Concat(argv, []string{"--print-format", "%n-%v"}, names)...)
	if err != nil {
		return err
	}
	argv.AddIf(p.NoSave, "--nosave") // which cannot go with --print-format
	if err := p.change("failed to remove package(s)", append(argv, names...)...); err != nil {
		return err
	}
	p.reportChange(fmt.Sprintf("Would have removed %d packages", len(removed)), fmt.Sprintf("Removed %d package(s)", len(removed)), removed, removed, nil)
	return nil
}

// pacmanPlan is what a task installs.
type pacmanPlan struct {
	sources map[string][]string // by the operation that takes them
	remark  []string            // the packages whose reason is to be set
}

func (p *pacmanTask) plan(targets []pacmanTarget) pacmanPlan {
	plan := pacmanPlan{sources: map[string][]string{}}
	for _, target := range targets {
		version := p.installed[target.name]
		stale := target.file == "" && p.outdated.to[target.name] != "" || target.file != "" && target.version != version
		if version == "" || stale && p.State == "latest" {
			operation := cmp.Or(strs.If(target.file != "", "--upgrade"), "--sync")
			plan.sources[operation] = append(plan.sources[operation], cmp.Or(target.file, target.spec))
		}
		if p.Reason != "" && (version == "" || p.ReasonFor == "all" && p.reasonOf(target.name) != p.Reason) {
			plan.remark = append(plan.remark, target.name)
		}
	}
	return plan
}

func (p *pacmanTask) install() error {
	targets, err := p.resolve(false)
	if err != nil {
		return err
	}
	plan := p.plan(targets)
	if len(plan.sources)+len(plan.remark) == 0 {
		p.report("package(s) already installed", nil)
		return nil
	}
	flags := append([]string{"--noconfirm", "--noprogressbar", "--needed"}, p.extra["extra_args"]...)
	var names, before, after []string
	var commands [][]string
	for _, operation := range []string{"--sync", "--upgrade"} {
		sources := plan.sources[operation]
		if sources == nil {
			continue
		}
		lines, err := p.ask("Failed to list package(s) to install", slices.Concat(flags, []string{operation, "--print-format", "%n %v"}, sources)...)
		if err != nil {
			return err
		}
		for _, line := range lines {
			name, version, _ := strings.Cut(line, " ")
			reason := strs.If(slices.Contains(plan.remark, name), p.Reason)
			if old := p.installed[name]; old != "" {
				before = append(before, name+"-"+old+"-"+p.reasonOf(name))
				reason = cmp.Or(reason, p.reasonOf(name))
			}
			names = append(names, name)
			after = append(after, name+"-"+version+strs.If(reason != "", "-"+reason))
		}
		commands = append(commands, slices.Concat(flags, []string{operation}, sources))
	}
	if plan.remark != nil {
		commands = append(commands, append([]string{"--database", cmp.Or(strs.If(p.Reason == "explicit", "--asexplicit"), "--asdeps")}, plan.remark...))
	}
	for _, arguments := range commands {
		if err := p.change("Failed to install package(s)", arguments...); err != nil {
			return err
		}
	}
	names = append(names, strs.Except(plan.remark, names)...)
	slices.Sort(names)
	slices.Sort(before)
	slices.Sort(after)
	p.reportChange(fmt.Sprintf("Would have installed %d packages", len(names)), fmt.Sprintf("Installed %d package(s)", len(names)), names, before, after)
	return nil
}
