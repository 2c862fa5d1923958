package packages

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

// yumTask is a run of the dnf module on a node that has only yum 3, as CentOS 7 and Amazon
// Linux 2 do. Its results have the form of the yum module of ansible-core 2.14.
type yumTask struct {
	*dnfTask
	changes *value.Map
	updated *value.List
	said    string // on standard error
}

func runYum(d *dnfTask) (module.Result, error) {
	for _, option := range []string{"allowerasing", "best", "nobest"} {
		if given, _ := d.Invocation.Get(option); given == value.Bool(true) {
			return module.Result{}, module.Failf("This node has yum 3, which has nothing like the option %s.", option)
		}
	}
	y := &yumTask{dnfTask: d, changes: &value.Map{}, updated: value.NewList()}
	var err error
	if d.UpdateCache && !d.Check {
		_, err = d.MustRun(y.yum("clean", "expire-cache"))
	}
	switch {
	case err != nil:
	case d.List != "":
		return y.list()
	case d.UpdateCache && len(d.Names) == 0:
		y.said = "Cache updated"
	case d.State == "absent":
		err = y.remove()
	default:
		err = y.install()
	}
	return module.Result{Changed: d.changed, Data: y.data(0)}, err
}

func (y *yumTask) data(status int) *value.Map {
	data := module.Fields("msg", y.said, "rc", status, "results", y.results)
	if y.changes.Len() > 0 {
		data.Set("changes", y.changes)
	}
	return data
}

func (y *yumTask) yum(arguments ...string) system.Command {
	argv := module.Argv{y.program, "--debuglevel=2", "--setopt=autosavets=0"}
	argv.AddIf(y.SkipBroken, "--skip-broken")
	argv.AddIf(y.Security && y.State == "latest", "--security")
	argv.AddIf(y.Bugfix && y.State == "latest", "--bugfix")
	argv.AddIf(y.DisableExcludes != "", "--disableexcludes="+y.DisableExcludes)
	return y.withSharedFlags(argv, arguments)
}

func (y *yumTask) remove() error {
	var specs []string
	for _, spec := range y.Names {
		if spec[0] == '@' || y.has(spec) {
			specs = append(specs, spec)
		} else {
			y.results = append(y.results, spec+" is not installed")
		}
	}
	if specs != nil {
		y.changes.Set("removed", value.Strs(specs))
	}
	if y.Autoremove && (specs != nil || y.Names == nil) {
		return y.transact("autoremove", specs)
	}
	return y.change("remove", specs)
}

func (y *yumTask) install() error {
	latest := y.State == "latest"
	if latest && slices.Equal(y.Names, []string{"*"}) {
		y.noteInstalls(nil)
		return y.transact("update", nil)
	}
	specs := map[string][]string{}
	for _, spec := range y.Names {
		verb, target, err := y.verbFor(spec)
		if err != nil {
			return err
		}
		specs[verb] = append(specs[verb], target)
	}
	y.noteInstalls(slices.Concat(specs["install"], specs["downgrade"]))
	for _, verb := range []string{"downgrade", "install", "update"} {
		if err := y.change(verb, specs[verb]); err != nil {
			return err
		}
	}
	return nil
}

func (y *yumTask) noteInstalls(specs []string) {
	if specs != nil || y.State == "latest" {
		y.changes.Set("installed", value.Strs(specs))
	}
	if y.State == "latest" {
		y.changes.Set("updated", y.updated)
	}
}

// verbFor returns what yum is to do with a spec, or "", and what to give it for the spec.
func (y *yumTask) verbFor(spec string) (verb, target string, err error) {
	latest := y.State == "latest"
	switch {
	case isRpmFile(spec):
		return y.examine(spec)
	case latest && (y.has(spec) || spec[0] == '@' && y.UpdateOnly):
		return "update", spec, nil
	case y.has(spec):
		y.results = append(y.results, append(y.named(spec), y.providers[spec]...)[0].String()+" providing "+spec+" is already installed")
		return "", spec, nil
	case latest && y.UpdateOnly:
		y.noteUpdateOnly(spec)
		return "", spec, nil
	case y.Downgrade && slices.ContainsFunc(y.installed, func(p rpmPackage) bool { return p.supersedes(spec) }):
		return "downgrade", spec, nil
	}
	return "install", spec, nil
}

// change is transact for a verb that must not go without packages.
func (y *yumTask) change(verb string, specs []string) error {
	if specs == nil {
		return nil
	}
	return y.transact(verb, specs)
}

// transact has yum show its plan before it runs, since yum goes on without a name that it does not know.
func (y *yumTask) transact(verb string, specs []string) error {
	out, err := y.Probe(y.yum(slices.Concat([]string{"--assumeno", verb}, specs)...))
	if err != nil {
		return err
	}
	said := string(out.Stdout) + string(out.Stderr)
	if err := yumMissing(verb, specs, said); err != nil {
		return err
	}
	rows := planRows(string(out.Stdout))
	if rows == nil && (out.OK() || strings.Contains(said, "Nothing to do")) {
		y.noteNothingToDo(verb, specs, out)
		return nil
	}
	if !strings.Contains(strings.ToLower(said), "exiting on user command") {
		return y.note(out)
	}
	for _, row := range rows {
		if row.heading == "Updating" {
			y.updated.Items = append(y.updated.Items, value.Strs([]string{row.name, strings.TrimPrefix(row.String(), row.name+"-") + " from " + row.repo}))
		}
	}
	y.changed = true
	if y.Check {
		return nil
	}
	argv := module.Argv{"-y"}
	argv.AddIf(y.DownloadOnly, "--downloadonly")
	argv.AddIf(y.DownloadOnly && y.DownloadDir != "", "--downloaddir="+y.DownloadDir)
	if out, err = y.Run(y.yum(slices.Concat(argv, []string{verb}, specs)...)); err != nil {
		return err
	}
	return y.note(out)
}

func (y *yumTask) noteNothingToDo(verb string, specs []string, out system.Output) {
	if verb != "update" || specs == nil {
		y.results = append(y.results, string(out.Stdout))
		return
	}
	for _, spec := range specs {
		y.results = append(y.results, "All packages providing "+spec+" are up to date")
	}
}

// note adds a command's output to the result, and fails if the command did. yum can exit with
// 0 when a package's script kept it from being installed.
func (y *yumTask) note(out system.Output) error {
	y.results = append(y.results, string(out.Stdout))
	y.said += string(out.Stderr)
	if out.OK() && !strings.Contains(string(out.Stdout), "\nFailed:\n") {
		return nil
	}
	return module.Failf("%s", y.said).WithAll(y.data(max(out.Code, 1)))
}

// yumMissing fails for the first of the specs that yum has said it does not know.
func yumMissing(verb string, specs []string, said string) error {
	if verb != "install" && verb != "downgrade" {
		return nil
	}
	for _, spec := range specs {
		group := strings.TrimLeft(spec, "@^")
		if strs.ContainsAny(said, "No package "+spec+" available.", "roup "+group+" does not exist", "nvironment "+group+" does not exist") {
			msg := "No package matching '" + spec + "' found available, installed or updated"
			return module.Failf("%s", msg).With("rc", 126, "results", []string{msg})
		}
	}
	return nil
}

func (y *yumTask) list() (module.Result, error) {
	found := value.NewList()
	if y.List == "repos" {
		out, err := y.MustProbe(y.yum("--verbose", "repolist"))
		for _, line := range strs.Lines(out) {
			if id := strs.Settings(line, ":")["Repo-id"]; id != "" {
				found.Items = append(found.Items, module.Fields("repoid", strings.Split(id, "/")[0], "state", "enabled"))
			}
		}
		return module.Result{Data: module.Fields("results", found)}, err
	}
	if err := module.RefuseOption("package", y.List); err != nil {
		return module.Result{}, err
	}
	cmd := y.yum("--showduplicates", "list", y.List)
	out, err := y.Probe(cmd)
	if err == nil && !out.OK() && !strings.Contains(string(out.Stderr), "No matching Packages") {
		err = module.ExitFailure(cmd.Argv, out)
	}
	state := ""
	for _, line := range strs.Lines(strings.ReplaceAll(string(out.Stdout), "\n    ", " ")) { // a long name has a line of its own
		words := strings.Fields(line)
		if len(words) == 2 && words[1] == "Packages" {
			state = cmp.Or(strs.If(words[0] == "Installed", "installed"), "available")
		}
		dot := strings.LastIndex(strs.First(words), ".")
		if state == "" || len(words) != 3 || dot < 0 {
			continue
		}
		p := rpmPackage{name: words[0][:dot], arch: words[0][dot+1:]}.withVersion(words[1])
		p.epoch = cmp.Or(p.epoch, "0")
		found.Items = append(found.Items, module.Fields("name", p.name, "arch", p.arch, "epoch", p.epoch, "release", p.release, "version", p.version,
			"repo", cmp.Or(strs.If(state == "installed", state), words[2]), "envra", p.envra(), "yumstate", state))
	}
	return module.Result{Data: module.Fields("results", found)}, err
}
