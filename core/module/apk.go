package module

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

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
	*task
	apkArgs
}

func runApk(t *task, a apkArgs) (Result, error) {
	at := apkTask{t, a}
	if len(a.Names) > 0 && strings.TrimSpace(strings.Join(a.Names, "")) == "" {
		return Result{}, failf("Package name(s) cannot be empty or whitespace-only")
	}
	if err := refuseOption("package", a.Names...); err != nil {
		return Result{}, err
	}
	if a.UpdateCache {
		var out system.Output
		var err error
		if !t.Check {
			out, err = t.runTool(at.command("update"))
		}
		streams := fields("stdout", out.Stdout, "stderr", out.Stderr)
		if err == nil && !out.OK() {
			err = failf("could not update package db").withAll(streams)
		}
		if err != nil || len(a.Names) == 0 && !a.Upgrade {
			return Result{Changed: true, Data: streams.Set("msg", value.Str("updated repository indexes"))}, err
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
	argv := words{"apk"}
	argv.addIf(at.NoCache, "--no-cache")
	for _, repository := range at.Repositories {
		argv.add("--repository", repository, "--repositories-file", "/dev/null")
	}
	cmd := plain(append(argv, arguments...)...)
	cmd.Finish = true
	return cmd
}

// change runs apk, or has it simulate, and returns what the result tells of that.
func (at apkTask) change(verb words, rest ...string) (out system.Output, data *value.Map, err error) {
	if verb.addIf(at.Check, "--simulate"); at.Check {
		out, err = at.probe(at.command(append(verb, rest...)...))
	} else {
		out, err = at.runTool(at.command(append(verb, rest...)...))
	}
	var packages []string
	for _, line := range linesOf(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) > 2 && line[0] == '(' {
			packages = append(packages, parts[2])
		}
	}
	return out, fields("stdout", out.Stdout, "stderr", out.Stderr, "packages", packages), err
}

func (at apkTask) upgrade() (Result, error) {
	var flags words
	flags.addIf(at.Available, "--available")
	out, data, err := at.change(words{"upgrade"}, flags...)
	switch {
	case err != nil:
		return Result{}, err
	case !out.OK():
		return Result{}, failf("failed to upgrade packages").withAll(data)
	case len(value.Items(get(data, "packages"))) == 0:
		return Result{Data: data.Set("msg", value.Str("packages already upgraded"))}, nil
	}
	return Result{Changed: true, Data: data.Set("msg", value.Str("upgraded packages"))}, nil
}

// installed returns those of the names that are.
func (at apkTask) installed(names []string) (found []string, err error) {
	var q system.Query
	for _, name := range names {
		q.Commands = append(q.Commands, at.command("-v", "info", "--installed", name))
	}
	a, err := at.read(q)
	for i, out := range a.Commands {
		if out.Err != nil {
			_, err := at.tool("apk")
			return nil, err
		}
		if out.OK() {
			found = append(found, names[i])
		}
	}
	return found, err
}

func (at apkTask) remove() (Result, error) {
	names, err := at.installed(at.Names)
	if err != nil || names == nil {
		return Result{Data: fields("msg", "package(s) already removed")}, err
	}
	out, data, err := at.change(words{"del", "--purge"}, names...)
	if err != nil {
		return Result{}, err
	}
	// apk succeeds even if it keeps a package that another needs.
	var kept []string
	if !at.Check {
		kept, err = at.installed(names)
	}
	if !out.OK() || kept != nil {
		return Result{}, failf("failed to remove %s package(s)", value.Repr(value.Strs(names))).withAll(data)
	}
	return Result{Changed: true, Data: data.Set("msg", value.Str("removed "+value.Repr(value.Strs(names))+" package(s)"))}, err
}

func (at apkTask) install() (Result, error) {
	var q system.Query
	for _, name := range at.Names {
		q.Commands = append(q.Commands, at.command("-v", "info", "--description", name))
	}
	world, a, err := at.readText(at.World, q)
	if err != nil {
		return Result{}, err
	}
	if !world.exists() {
		return Result{}, crashf("[Errno 2] No such file or directory: '%s'", at.World)
	}
	var missing, present []string
	for i, name := range at.Names {
		switch {
		case strings.Contains(string(a.Commands[i].Stdout), name+": virtual meta package"):
			out, err := at.probe(at.command("-v", "info", "--depends", name))
			if err != nil {
				return Result{}, err
			}
			_, parts, _ := strings.Cut(string(out.Stdout), ":")
			present = append(present, strings.Fields(parts)...)
		case slices.ContainsFunc(strings.Fields(world.text()), func(entry string) bool {
			return entry == name || entry[:max(strings.IndexAny(entry, "@=<>~"), 0)] == name
		}):
			present = append(present, name)
		default:
			missing = append(missing, name)
		}
	}
	outdated, err := at.outdated(present)
	if err != nil || missing == nil && outdated == nil {
		return Result{Data: fields("msg", "package(s) already installed")}, err
	}
	names, verb := append(missing, outdated...), words{"add"}
	verb.addIf(outdated != nil, "--upgrade")
	out, data, err := at.change(verb, names...)
	if err == nil && !out.OK() {
		err = failf("failed to install %s", value.Repr(value.Strs(names))).withAll(data)
	}
	return Result{Changed: true, Data: data.Set("msg", value.Str("installed "+value.Repr(value.Strs(names))+" package(s)"))}, err
}

func (at apkTask) outdated(names []string) (found []string, err error) {
	if at.State != "latest" {
		return nil, nil
	}
	var q system.Query
	for _, name := range names {
		q.Commands = append(q.Commands, at.command("version", name))
	}
	a, err := at.read(q)
	for i, out := range a.Commands {
		if slices.Contains(strings.Fields(string(out.Stdout)), "<") {
			found = append(found, names[i])
		}
	}
	return found, err
}
