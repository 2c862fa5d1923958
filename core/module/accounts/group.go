package accounts

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed group.yml
var groupDoc string

// Group is the group module.
func Group() module.Definition { return module.Define(groupDoc, runGroup) }

// accountTools is the programs that change a node's accounts.
type accountTools uint8

const (
	shadowTools  accountTools = iota // useradd and its like
	libuserTools                     // luseradd, for the option local
	busyboxTools                     // adduser, on Alpine
)

// readAccounts reads q, and with it which tools the node has.
func readAccounts(t *module.Context, q system.Query, local bool) (system.Answer, accountTools, error) {
	q.Host = true
	q.Globs = []string{"/etc/alpine-release"}
	a, err := t.Prefetch(q)
	switch {
	case err != nil:
		return a, 0, err
	case a.Host.Sysname != "Linux":
		return a, 0, module.Failf("Shevek manages accounts only on Linux, and this node runs %s.", a.Host.Sysname)
	case len(a.Globs[0]) > 0:
		return a, busyboxTools, nil
	case local:
		return a, libuserTools, nil
	}
	return a, shadowTools, nil
}

// program returns the name that one of shadow's programs has among these tools.
func (tools accountTools) program(name string) string {
	switch tools {
	case libuserTools:
		return "l" + name
	case busyboxTools:
		return name[len(name)-3:] + name[:len(name)-3]
	}
	return name
}

// accountEntry returns the fields of a name's line in a file such as /etc/group, or nil.
func accountEntry(database, name string) []string {
	for _, line := range strs.Lines(database) {
		if strings.HasPrefix(line, name+":") {
			return strings.Split(line, ":")
		}
	}
	return nil
}

// addStreams adds to a result what a program printed, if anything.
func addStreams(data *value.Map, out system.Output) {
	if len(out.Stdout) > 0 {
		data.Update(module.Fields("stdout", out.Stdout))
	}
	if len(out.Stderr) > 0 {
		data.Update(module.Fields("stderr", out.Stderr))
	}
}

type groupArgs struct {
	Name      string `arg:"name"`
	State     string `arg:"state"`
	GID       *int   `arg:"gid"`
	Min       *int   `arg:"gid_min"`
	Max       *int   `arg:"gid_max"`
	Force     bool   `arg:"force"`
	System    bool   `arg:"system"`
	Local     bool   `arg:"local"`
	NonUnique bool   `arg:"non_unique"`
}

type groupTask struct {
	*module.Context
	groupArgs
	tools  accountTools
	file   module.TextFile
	group  *system.Group // nil if it does not exist
	holder *system.Group // of the wanted id
}

func runGroup(t *module.Context, a groupArgs) (module.Result, error) {
	g := &groupTask{Context: t, groupArgs: a}
	switch {
	case a.Local && a.Force:
		return module.Result{}, module.Failf("force is not a valid option for local, force=True and local=True are mutually exclusive")
	case a.Local && a.Min != nil:
		return module.Result{}, module.Failf("'gid_min' can not be used with 'local'")
	case a.Local && a.Max != nil:
		return module.Result{}, module.Failf("'gid_max' can not be used with 'local'")
	}
	if err := g.readState(); err != nil {
		return module.Result{}, err
	}
	argv := g.plan()
	if g.tools == libuserTools && argv != nil && a.State == "present" && g.holder != nil && g.holder.Name != a.Name {
		return module.Result{}, module.Failf("GID '%d' already exists with group '%s'", *a.GID, g.holder.Name)
	}
	if argv != nil && t.Check && (g.group == nil || a.State == "absent") {
		return module.Result{Changed: true}, nil
	}
	res := module.Result{Changed: argv != nil, Data: module.Fields("name", a.Name, "state", a.State)}
	if argv != nil && !t.Check {
		out, err := g.apply(argv)
		if err != nil {
			return module.Result{}, err
		}
		addStreams(res.Data, out)
		if err := g.readState(); err != nil {
			return module.Result{}, err
		}
	}
	if g.group != nil {
		res.Data.Update(module.Fields("system", a.System, "gid", g.group.GID))
	}
	return res, nil
}

func (g *groupTask) readState() error {
	name := g.Name
	if err := module.RefuseOption("group", name); err != nil {
		return err
	}
	q := system.Query{Groups: []string{name}, Paths: []system.PathQuery{module.ContentOf("/etc/group")}}
	if g.GID != nil && g.Local {
		q.Groups = append(q.Groups, strconv.Itoa(*g.GID))
	}
	a, tools, err := readAccounts(g.Context, q, g.Local)
	if err != nil {
		return err
	}
	g.tools = tools
	g.file = module.TextFile{Path: "/etc/group", File: &a.Paths[0]}
	g.group = a.Groups[0]
	g.holder = strs.First(a.Groups[1:])
	if g.group != nil && (g.group.Name != name || g.Local && accountEntry(g.file.Text(), name) == nil) {
		g.group = nil
	}
	return nil
}

// plan returns the command that is needed, without the group's name, or nil.
func (g *groupTask) plan() (argv module.Argv) {
	switch {
	case g.State == "absent" && g.group != nil:
		argv.Add(g.tools.program("groupdel"))
		argv.AddIf(g.Force && g.tools == shadowTools, "-f")
	case g.State == "absent":
	case g.group == nil:
		argv.Add(g.tools.program("groupadd"))
		argv.AddOption("-g", opt.Decimal(g.GID))
		argv.AddIf(g.NonUnique && g.tools != busyboxTools, "-o")
		argv.AddIf(g.System && g.tools == busyboxTools, "-S")
		argv.AddIf(g.System && g.tools != busyboxTools, "-r")
		argv.AddRange("GID", g.Min, g.Max)
	case g.GID != nil && *g.GID != g.group.GID:
		argv.Add(g.tools.program("groupmod"), "-g", strconv.Itoa(*g.GID))
		argv.AddIf(g.NonUnique, "-o")
	}
	return argv
}

func (g *groupTask) apply(argv module.Argv) (system.Output, error) {
	name := g.Name
	if g.tools == busyboxTools && g.group != nil && g.State == "present" {
		return system.Output{}, g.renumber()
	}
	out, err := g.RunProgram(module.SbinCommand(append(argv, name)...))
	if err == nil && !out.OK() {
		err = module.Failf("%s", out.Stderr).With("name", name)
	}
	return out, err
}

// renumber edits /etc/group, since BusyBox has no program that changes a group.
func (g *groupTask) renumber() error {
	lines := strs.Lines(g.file.Text())
	id := strconv.Itoa(*g.GID)
	if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, ":"+id+":") }) {
		return module.Failf("gid '%s' in use", id)
	}
	for i, line := range lines {
		if parts := strings.Split(line, ":"); len(parts) > 2 && parts[0] == g.group.Name {
			parts[2] = id
			lines[i] = strings.Join(parts, ":")
		}
	}
	return g.SaveText(g.file, strs.JoinLines(lines), module.FileAttrs{})
}
