package module

import (
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// accountTools is the programs that change a node's accounts.
type accountTools uint8

const (
	shadowTools  accountTools = iota // useradd and its like
	libuserTools                     // luseradd, for the option local
	busyboxTools                     // adduser, on Alpine
)

// surveyAccounts reads q, and with it which tools the node has.
func (t *task) surveyAccounts(q system.Query, local bool) (system.Answer, accountTools, error) {
	q.Host, q.Globs = true, []string{"/etc/alpine-release"}
	a, err := t.prefetch(q)
	switch {
	case err != nil:
		return a, 0, err
	case a.Host.Sysname != "Linux":
		return a, 0, failf("Shevek manages accounts only on Linux, and this node runs %s.", a.Host.Sysname)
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
	for _, line := range linesOf(database) {
		if strings.HasPrefix(line, name+":") {
			return strings.Split(line, ":")
		}
	}
	return nil
}

// addRange adds the limits of a new id, as settings of login.defs.
func (w *words) addRange(kind string, low, high *int) {
	w.addIf(low != nil, "-K", kind+"_MIN="+orZero(decimal(low)))
	w.addIf(high != nil, "-K", kind+"_MAX="+orZero(decimal(high)))
}

// addStreams adds to a result what a program printed, if anything.
func addStreams(data *value.Map, out system.Output) {
	if len(out.Stdout) > 0 {
		data.Update(fields("stdout", out.Stdout))
	}
	if len(out.Stderr) > 0 {
		data.Update(fields("stderr", out.Stderr))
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
	*task
	groupArgs
	tools  accountTools
	file   textFile
	group  *system.Group // nil if it does not exist
	holder *system.Group // of the wanted id
}

func runGroup(t *task, a groupArgs) (Result, error) {
	g := &groupTask{task: t, groupArgs: a}
	switch {
	case a.Local && a.Force:
		return Result{}, failf("force is not a valid option for local, force=True and local=True are mutually exclusive")
	case a.Local && a.Min != nil:
		return Result{}, failf("'gid_min' can not be used with 'local'")
	case a.Local && a.Max != nil:
		return Result{}, failf("'gid_max' can not be used with 'local'")
	}
	if err := g.survey(); err != nil {
		return Result{}, err
	}
	argv := g.plan()
	if g.tools == libuserTools && argv != nil && a.State == "present" && g.holder != nil && g.holder.Name != a.Name {
		return Result{}, failf("GID '%d' already exists with group '%s'", *a.GID, g.holder.Name)
	}
	if argv != nil && t.Check && (g.group == nil || a.State == "absent") {
		return Result{Changed: true}, nil
	}
	res := Result{Changed: argv != nil, Data: fields("name", a.Name, "state", a.State)}
	if argv != nil && !t.Check {
		out, err := g.apply(argv)
		if err != nil {
			return Result{}, err
		}
		addStreams(res.Data, out)
		if err := g.survey(); err != nil {
			return Result{}, err
		}
	}
	if g.group != nil {
		res.Data.Update(fields("system", a.System, "gid", g.group.GID))
	}
	return res, nil
}

func (g *groupTask) survey() error {
	name := g.Name
	if err := refuseOption("group", name); err != nil {
		return err
	}
	q := system.Query{Groups: []string{name}, Paths: []system.PathQuery{contentOf("/etc/group")}}
	if g.GID != nil && g.Local {
		q.Groups = append(q.Groups, strconv.Itoa(*g.GID))
	}
	a, tools, err := g.surveyAccounts(q, g.Local)
	if err != nil {
		return err
	}
	g.tools, g.file, g.group, g.holder = tools, textFile{"/etc/group", &a.Paths[0]}, a.Groups[0], firstOf(a.Groups[1:])
	if g.group != nil && (g.group.Name != name || g.Local && accountEntry(g.file.text(), name) == nil) {
		g.group = nil
	}
	return nil
}

// plan returns the command that is needed, without the group's name, or nil.
func (g *groupTask) plan() (argv words) {
	switch {
	case g.State == "absent" && g.group != nil:
		argv.add(g.tools.program("groupdel"))
		argv.addIf(g.Force && g.tools == shadowTools, "-f")
	case g.State == "absent":
	case g.group == nil:
		argv.add(g.tools.program("groupadd"))
		argv.option("-g", decimal(g.GID))
		argv.addIf(g.NonUnique && g.tools != busyboxTools, "-o")
		argv.addIf(g.System && g.tools == busyboxTools, "-S")
		argv.addIf(g.System && g.tools != busyboxTools, "-r")
		argv.addRange("GID", g.Min, g.Max)
	case g.GID != nil && *g.GID != g.group.GID:
		argv.add(g.tools.program("groupmod"), "-g", strconv.Itoa(*g.GID))
		argv.addIf(g.NonUnique, "-o")
	}
	return argv
}

func (g *groupTask) apply(argv words) (system.Output, error) {
	name := g.Name
	if g.tools == busyboxTools && g.group != nil && g.State == "present" {
		return system.Output{}, g.renumber()
	}
	out, err := g.runTool(admin(append(argv, name)...))
	if err == nil && !out.OK() {
		err = failf("%s", out.Stderr).with("name", name)
	}
	return out, err
}

// renumber edits /etc/group, since BusyBox has no program that changes a group.
func (g *groupTask) renumber() error {
	lines, id := linesOf(g.file.text()), strconv.Itoa(*g.GID)
	if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, ":"+id+":") }) {
		return failf("gid '%s' in use", id)
	}
	for i, line := range lines {
		if parts := strings.Split(line, ":"); len(parts) > 2 && parts[0] == g.group.Name {
			parts[2] = id
			lines[i] = strings.Join(parts, ":")
		}
	}
	return g.save(g.file, unlines(lines), fileAttrs{})
}
