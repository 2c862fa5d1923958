package packages

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed apk.yml
var apkDoc string

// Apk is the apk module.
func Apk() module.Definition { return module.Define(apkDoc, runApk) }

type apkArgs struct {
	Names        []string `arg:"name"`
	State        string   `arg:"state"`
	UpdateCache  bool     `arg:"update_cache"`
	Upgrade      bool     `arg:"upgrade"`
	Available    bool     `arg:"available"`
	Repositories []string `arg:"repository"`
	NoCache      bool     `arg:"no_cache"`
	World        string   `arg:"world"`
}

// apkTask is one run of the apk module.
type apkTask struct {
	*module.Context
	apkArgs
}

func runApk(t *module.Context, a apkArgs) (module.Result, error) {
	at := apkTask{t, a}
	if len(a.Names) > 0 && strings.TrimSpace(strings.Join(a.Names, "")) == "" {
		return module.Result{}, module.Failf("Package name(s) cannot be empty or whitespace-only")
	}
	if err := module.RefuseOption("package", a.Names...); err != nil {
		return module.Result{}, err
	}
	if a.UpdateCache {
		var out system.Output
		var err error
		if !t.Check {
			out, err = t.RunProgram(at.command("update"))
		}
		streams := module.Fields("stdout", out.Stdout, "stderr", out.Stderr)
		if err == nil && !out.OK() {
			err = module.Failf("could not update package db").WithAll(streams)
		}
		if err != nil || len(a.Names) == 0 && !a.Upgrade {
			return module.Result{Changed: true, Data: streams.Set("msg", value.Str("updated repository indexes"))}, err
		}
	}
	switch {
	case a.Upgrade:
		return at.upgrade()
	case a.State == "absent" || a.State == "removed":
		return at.remove()
	}
	return at.install()
}

func (at apkTask) command(arguments ...string) system.Command {
	argv := module.Argv{"apk"}
	argv.AddIf(at.NoCache, "--no-cache")
	for _, repository := range at.Repositories {
		argv.Add("--repository", repository, "--repositories-file", "/dev/null")
	}
	cmd := module.CLocaleCommand(append(argv, arguments...)...)
	cmd.Finish = true
	return cmd
}

// change runs apk, or has it simulate, and returns what the result tells of that.
func (at apkTask) change(verb module.Argv, rest ...string) (out system.Output, data *value.Map, err error) {
	verb.AddIf(at.Check, "--simulate")
	if at.Check {
		out, err = at.Probe(at.command(append(verb, rest...)...))
	} else {
		out, err = at.RunProgram(at.command(append(verb, rest...)...))
	}
	var packages []string
	for _, line := range strs.Lines(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) > 2 && line[0] == '(' {
			packages = append(packages, parts[2])
		}
	}
	return out, module.Fields("stdout", out.Stdout, "stderr", out.Stderr, "packages", packages), err
}

func (at apkTask) upgrade() (module.Result, error) {
	var flags module.Argv
	flags.AddIf(at.Available, "--available")
	out, data, err := at.change(module.Argv{"upgrade"}, flags...)
	switch {
	case err != nil:
		return module.Result{}, err
	case !out.OK():
		return module.Result{}, module.Failf("failed to upgrade packages").WithAll(data)
	case len(value.Items(argspec.Get(data, "packages"))) == 0:
		return module.Result{Data: data.Set("msg", value.Str("packages already upgraded"))}, nil
	}
	return module.Result{Changed: true, Data: data.Set("msg", value.Str("upgraded packages"))}, nil
}

// installed returns those of the names that are.
func (at apkTask) installed(names []string) (found []string, err error) {
	var q system.Query
	for _, name := range names {
		q.Commands = append(q.Commands, at.command("-v", "info", "--installed", name))
	}
	a, err := at.Read(q)
	for i, out := range a.Commands {
		if out.Err != nil {
			_, err := at.FindProgram("apk")
			return nil, err
		}
		if out.OK() {
			found = append(found, names[i])
		}
	}
	return found, err
}

func (at apkTask) remove() (module.Result, error) {
	names, err := at.installed(at.Names)
	if err != nil || names == nil {
		return module.Result{Data: module.Fields("msg", "package(s) already removed")}, err
	}
	out, data, err := at.change(module.Argv{"del", "--purge"}, names...)
	if err != nil {
		return module.Result{}, err
	}
	// apk succeeds even if it keeps a package that another needs.
	var kept []string
	if !at.Check {
		kept, err = at.installed(names)
	}
	if !out.OK() || kept != nil {
		return module.Result{}, module.Failf("failed to remove %s package(s)", value.Repr(value.Strs(names))).WithAll(data)
	}
	return module.Result{Changed: true, Data: data.Set("msg", value.Str("removed "+value.Repr(value.Strs(names))+" package(s)"))}, err
}

func (at apkTask) install() (module.Result, error) {
	var q system.Query
	for _, name := range at.Names {
		q.Commands = append(q.Commands, at.command("-v", "info", "--description", name))
	}
	world, a, err := at.ReadText(at.World, q)
	if err != nil {
		return module.Result{}, err
	}
	if !world.Exists() {
		return module.Result{}, module.Crashf("[Errno 2] No such file or directory: '%s'", at.World)
	}
	var missing, present []string
	for i, name := range at.Names {
		switch {
		case strings.Contains(string(a.Commands[i].Stdout), name+": virtual meta package"):
			out, err := at.Probe(at.command("-v", "info", "--depends", name))
			if err != nil {
				return module.Result{}, err
			}
			_, parts, _ := strings.Cut(string(out.Stdout), ":")
			present = append(present, strings.Fields(parts)...)
		case slices.ContainsFunc(strings.Fields(world.Text()), func(entry string) bool {
			return entry == name || entry[:max(strings.IndexAny(entry, "@=<>~"), 0)] == name
		}):
			present = append(present, name)
		default:
			missing = append(missing, name)
		}
	}
	outdated, err := at.outdated(present)
	if err != nil || missing == nil && outdated == nil {
		return module.Result{Data: module.Fields("msg", "package(s) already installed")}, err
	}
	names := append(missing, outdated...)
	verb := module.Argv{"add"}
	verb.AddIf(outdated != nil, "--upgrade")
	out, data, err := at.change(verb, names...)
	if err == nil && !out.OK() {
		err = module.Failf("failed to install %s", value.Repr(value.Strs(names))).WithAll(data)
	}
	return module.Result{Changed: true, Data: data.Set("msg", value.Str("installed "+value.Repr(value.Strs(names))+" package(s)"))}, err
}

func (at apkTask) outdated(names []string) (found []string, err error) {
	if at.State != "latest" {
		return nil, nil
	}
	var q system.Query
	for _, name := range names {
		q.Commands = append(q.Commands, at.command("version", name))
	}
	a, err := at.Read(q)
	for i, out := range a.Commands {
		if slices.Contains(strings.Fields(string(out.Stdout)), "<") {
			found = append(found, names[i])
		}
	}
	return found, err
}
