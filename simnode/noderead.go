package simnode

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"shevek/core/form"
	"shevek/core/value"
	"shevek/simnode/internal/machine"
)

// nodes reads one entry of a fleet file's nodes.
func (r *fleetReader) nodes(m *value.Map) []Node {
	hosts := form.List(m, "hosts")
	if len(hosts) == 0 {
		r.Fail(nil, "Each entry of nodes needs hosts.")
	}
	node := Node{
		Groups: r.Texts(m, "groups"), Distribution: r.TextAt(m, "distribution"), Python: r.TextAt(m, "python"),
		Systemd: r.Flag(m, "systemd"), AnyUser: r.Flag(m, "any_user"), Sudoers: r.TextAt(m, "sudoers"), Mocks: r.mocks(m),
		Container: r.container(m),
	}
	if node.Container == nil {
		r.Note(m.KeyPos("distribution"), checkDistribution(node.Distribution))
		r.Note(m.KeyPos("python"), checkPython(node.Python))
		r.Note(m.KeyPos("sudoers"), checkSudoers(node.Sudoers))
	}
	r.accounts(m, &node)
	r.files(m, &node)
	r.software(m, &node)
	for _, written := range form.List(m, "faults") {
		fault := Fault(r.Text(written))
		node.Faults = append(node.Faults, fault)
		problem := fault.check()
		if problem == nil && node.Container != nil {
			problem = fault.checkInContainer()
		}
		r.Note(value.PosOf(written), problem)
	}
	var nodes []Node
	for _, pattern := range hosts {
		for _, node.Name = range r.hostNames(pattern) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func checkDistribution(name string) *value.Problem {
	if _, known := machine.FindDistribution(name); known {
		return nil
	}
	id, _, _ := strings.Cut(name, "-")
	remedy := value.DidYouMean(id, machine.DistributionIDs())
	return value.Problemf(nil, "The simulator has no distribution '%s'.", name).
		WithRemedy(strings.TrimSpace(remedy + " Write ID-VERSION, such as debian-12, where ID is one of " + strings.Join(machine.DistributionIDs(), ", ") + "."))
}

func checkPython(version string) *value.Problem {
	minor, ok := strings.CutPrefix(version, "3.")
	if _, err := strconv.ParseUint(minor, 10, 8); version == "" || ok && err == nil {
		return nil
	}
	return value.Problemf(nil, "python must be a version of Python 3, such as '3.11'.").WithRemedy("For a host with none, use the fault no-python.")
}

func checkSudoers(text string) *value.Problem {
	if err := machine.CheckSudoers(text); err != nil {
		return value.Problemf(nil, "In sudoers, %v.", err)
	}
	return nil
}

func (r *fleetReader) accounts(m *value.Map, node *Node) {
	for _, entry := range r.Mapping(form.Field(m, "users")).Entries() {
		node.Users = append(node.Users, r.user(r.name(entry.Key), r.fields(entry.Value, "user")))
	}
	groups := r.Mapping(form.Field(m, "unix_groups"))
	for _, entry := range groups.Entries() {
		if node.UnixGroups == nil {
			node.UnixGroups = map[string][]string{}
		}
		node.UnixGroups[r.name(entry.Key)] = r.Texts(groups, value.Text(entry.Key))
	}
}

func (r *fleetReader) user(name string, m *value.Map) User {
	user := User{
		Name: name, Password: r.TextAt(m, "password"), Sudo: Sudo(r.TextAt(m, "sudo")),
		Home: r.absolute(form.Field(m, "home")), Shell: r.absolute(form.Field(m, "shell")),
	}
	switch {
	case user.Sudo == SudoWithPassword && user.Password == "":
		r.Fail(m.KeyPos("sudo"), "The user %s needs a password to give to sudo.", name).WithRemedy("To have sudo take any password, use the fault sudo-password.")
	case user.Sudo != SudoNever && user.Sudo != SudoNoPassword && user.Sudo != SudoWithPassword:
		r.Fail(value.PosOf(form.Field(m, "sudo")), "sudo must be '%s' or '%s', or be left out.", SudoNoPassword, SudoWithPassword)
	}
	return user
}

func (r *fleetReader) files(m *value.Map, node *Node) {
	for _, entry := range r.Mapping(form.Field(m, "mounts")).Entries() {
		options := r.fields(entry.Value, "mount")
		node.Mounts = append(node.Mounts, Mount{
			Path: r.absolute(entry.Key), NoExec: r.Flag(options, "noexec"), ReadOnly: r.Flag(options, "read_only"),
			Free: r.amount(options, "free"), FreeInodes: r.amount(options, "free_inodes"),
		})
		if node.Container != nil {
			r.Note(value.PosOf(entry.Key), node.Mounts[len(node.Mounts)-1].CheckInContainer())
		}
	}
	node.Files = map[string]string{}
	for _, entry := range r.Mapping(form.Field(m, "files")).Entries() {
		name := r.absolute(entry.Key)
		if _, detailed := entry.Value.(*value.Map); !detailed {
			r.At = value.PosOf(entry.Key)
			node.Files[name] = r.Text(entry.Value)
			continue
		}
		if node.Paths == nil {
			node.Paths = map[string]Path{}
		}
		node.Paths[name] = r.path(r.fields(entry.Value, "path"))
	}
}

// amount reads a number that may end in K, M, G or T, for powers of 1024.
func (r *fleetReader) amount(m *value.Map, key string) *int64 {
	if value.IsNull(form.Field(m, key)) {
		return nil
	}
	text := value.Text(form.Field(m, key))
	digits := strings.TrimRight(text, "KMGT")
	shift := 0
	if unit := text[len(digits):]; len(unit) == 1 {
		shift = 10 * (1 + strings.Index("KMGT", unit))
	}
	n, err := strconv.ParseUint(digits, 10, 60-shift)
	if err != nil || len(text) > len(digits)+1 {
		r.Fail(m.KeyPos(key), "%s must be a whole number, which may end in K, M, G or T.", key)
	}
	return new(int64(n) << shift)
}

func (r *fleetReader) path(m *value.Map) Path {
	p := Path{
		Content: r.TextAt(m, "content"), Directory: r.Flag(m, "directory"), Link: r.TextAt(m, "link"),
		Owner: r.TextAt(m, "owner"), Group: r.TextAt(m, "group"),
	}
	if p.Directory && p.Link != "" || p.Content != "" && (p.Directory || p.Link != "") {
		r.Fail(m.Pos, "Give only one of content, directory and link.")
	}
	if mode := r.TextAt(m, "mode"); mode != "" {
		bits, err := strconv.ParseUint(mode, 8, 12)
		p.Mode = fs.FileMode(bits)
		if err != nil || bits == 0 {
			r.Fail(m.KeyPos("mode"), "mode must be octal digits, from '0001' to '7777'.")
		}
	}
	return p
}

func (r *fleetReader) software(m *value.Map, node *Node) {
	known := machine.Packages()
	for _, entry := range r.Mapping(form.Field(m, "repository")).Entries() {
		settings := r.fields(entry.Value, "package")
		pkg := Package{Name: r.name(entry.Key), Version: r.TextAt(settings, "version"), Service: r.Flag(settings, "service")}
		for _, file := range r.Mapping(form.Field(settings, "files")).Entries() {
			if pkg.Files == nil {
				pkg.Files = map[string]string{}
			}
			pkg.Files[r.absolute(file.Key)] = r.Text(file.Value)
		}
		node.Repository = append(node.Repository, pkg)
		known = append(known, pkg.Name)
	}
	for _, name := range form.List(m, "packages") {
		node.Packages = append(node.Packages, r.Text(name))
		if node.Container == nil && !slices.Contains(known, value.Text(name)) {
			r.Fail(value.PosOf(name), "The simulator has no package %s.", value.Repr(name)).
				WithRemedy(form.Nearest(value.Text(name), known, "packages") + " Describe others under repository.")
		}
	}
	for _, entry := range r.Mapping(form.Field(m, "services")).Entries() {
		state := r.fields(entry.Value, "service")
		node.Services = append(node.Services, Service{Name: r.name(entry.Key), Running: r.Flag(state, "running"), Enabled: r.Flag(state, "enabled")})
	}
	for _, entry := range form.List(m, "replies") {
		answer := r.fields(entry, "reply")
		reply := Reply{Command: r.TextAt(answer, "command"), Stdout: r.TextAt(answer, "stdout"), Stderr: r.TextAt(answer, "stderr"), Status: int(r.Number(answer, "rc", 255))}
		node.Replies = append(node.Replies, reply)
		r.Note(answer.KeyPos("command"), reply.check())
	}
}

func (r Reply) check() *value.Problem {
	program, _, _ := strings.Cut(r.Command, " ")
	if program == "" || strings.Contains(program, "*") || strings.Contains(program, "/") && program[0] != '/' {
		return value.Problemf(nil, "A reply needs a command that starts with a program's name or absolute path.")
	}
	return nil
}
