package simnode

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"shevek/core/value"
	"shevek/simnode/internal/machine"
)

// nodes reads one entry of a fleet file's nodes.
func (r *fleetReader) nodes(m *value.Map) []Node {
	hosts := list(m, "hosts")
	if len(hosts) == 0 {
		r.fail(nil, "Each entry of nodes needs hosts.")
	}
	node := Node{
		Groups: r.texts(m, "groups"), Distribution: r.textAt(m, "distribution"), Python: r.textAt(m, "python"),
		Systemd: r.flag(m, "systemd"), AnyUser: r.flag(m, "any_user"), Sudoers: r.textAt(m, "sudoers"),
	}
	r.note(m.KeyPos("distribution"), checkDistribution(node.Distribution))
	r.note(m.KeyPos("python"), checkPython(node.Python))
	r.note(m.KeyPos("sudoers"), checkSudoers(node.Sudoers))
	r.accounts(m, &node)
	r.files(m, &node)
	r.software(m, &node)
	for _, written := range list(m, "faults") {
		fault := Fault(r.text(written))
		node.Faults = append(node.Faults, fault)
		r.note(value.PosOf(written), fault.check())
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
	for _, entry := range r.mapping(field(m, "users")).Entries() {
		node.Users = append(node.Users, r.user(r.name(entry.Key), r.fields(entry.Value, "user")))
	}
	groups := r.mapping(field(m, "unix_groups"))
	for _, entry := range groups.Entries() {
		if node.UnixGroups == nil {
			node.UnixGroups = map[string][]string{}
		}
		node.UnixGroups[r.name(entry.Key)] = r.texts(groups, value.Text(entry.Key))
	}
}

func (r *fleetReader) user(name string, m *value.Map) User {
	user := User{
		Name: name, Password: r.textAt(m, "password"), Sudo: Sudo(r.textAt(m, "sudo")),
		Home: r.absolute(field(m, "home")), Shell: r.absolute(field(m, "shell")),
	}
	switch {
	case user.Sudo == SudoWithPassword && user.Password == "":
		r.fail(m.KeyPos("sudo"), "The user %s needs a password to give to sudo.", name).WithRemedy("To have sudo take any password, use the fault sudo-password.")
	case user.Sudo != SudoNever && user.Sudo != SudoNoPassword && user.Sudo != SudoWithPassword:
		r.fail(value.PosOf(field(m, "sudo")), "sudo must be '%s' or '%s', or be left out.", SudoNoPassword, SudoWithPassword)
	}
	return user
}

func (r *fleetReader) files(m *value.Map, node *Node) {
	for _, entry := range r.mapping(field(m, "mounts")).Entries() {
		options := r.fields(entry.Value, "mount")
		node.Mounts = append(node.Mounts, Mount{
			Path: r.absolute(entry.Key), NoExec: r.flag(options, "noexec"), ReadOnly: r.flag(options, "read_only"),
			Free: r.amount(options, "free"), FreeInodes: r.amount(options, "free_inodes"),
		})
	}
	node.Files = map[string]string{}
	for _, entry := range r.mapping(field(m, "files")).Entries() {
		name := r.absolute(entry.Key)
		if _, detailed := entry.Value.(*value.Map); !detailed {
			r.at = value.PosOf(entry.Key)
			node.Files[name] = r.text(entry.Value)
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
	if value.IsNull(field(m, key)) {
		return nil
	}
	text := value.Text(field(m, key))
	digits := strings.TrimRight(text, "KMGT")
	shift := 0
	if unit := text[len(digits):]; len(unit) == 1 {
		shift = 10 * (1 + strings.Index("KMGT", unit))
	}
	n, err := strconv.ParseUint(digits, 10, 60-shift)
	if err != nil || len(text) > len(digits)+1 {
		r.fail(m.KeyPos(key), "%s must be a whole number, which may end in K, M, G or T.", key)
	}
	return new(int64(n) << shift)
}

func (r *fleetReader) path(m *value.Map) Path {
	p := Path{
		Content: r.textAt(m, "content"), Directory: r.flag(m, "directory"), Link: r.textAt(m, "link"),
		Owner: r.textAt(m, "owner"), Group: r.textAt(m, "group"),
	}
	if p.Directory && p.Link != "" || p.Content != "" && (p.Directory || p.Link != "") {
		r.fail(m.Pos, "Give only one of content, directory and link.")
	}
	if mode := r.textAt(m, "mode"); mode != "" {
		bits, err := strconv.ParseUint(mode, 8, 12)
		p.Mode = fs.FileMode(bits)
		if err != nil || bits == 0 {
			r.fail(m.KeyPos("mode"), "mode must be octal digits, from '0001' to '7777'.")
		}
	}
	return p
}

func (r *fleetReader) software(m *value.Map, node *Node) {
	known := machine.Packages()
	for _, entry := range r.mapping(field(m, "repository")).Entries() {
		settings := r.fields(entry.Value, "package")
		pkg := Package{Name: r.name(entry.Key), Version: r.textAt(settings, "version"), Service: r.flag(settings, "service")}
		for _, file := range r.mapping(field(settings, "files")).Entries() {
			if pkg.Files == nil {
				pkg.Files = map[string]string{}
			}
			pkg.Files[r.absolute(file.Key)] = r.text(file.Value)
		}
		node.Repository = append(node.Repository, pkg)
		known = append(known, pkg.Name)
	}
	for _, name := range list(m, "packages") {
		node.Packages = append(node.Packages, r.text(name))
		if !slices.Contains(known, value.Text(name)) {
			r.fail(value.PosOf(name), "The simulator has no package %s.", value.Repr(name)).
				WithRemedy(nearest(value.Text(name), known, "packages") + " Describe others under repository.")
		}
	}
	for _, entry := range r.mapping(field(m, "services")).Entries() {
		state := r.fields(entry.Value, "service")
		node.Services = append(node.Services, Service{Name: r.name(entry.Key), Running: r.flag(state, "running"), Enabled: r.flag(state, "enabled")})
	}
	for _, entry := range list(m, "replies") {
		answer := r.fields(entry, "reply")
		reply := Reply{Command: r.textAt(answer, "command"), Stdout: r.textAt(answer, "stdout"), Stderr: r.textAt(answer, "stderr"), Status: int(r.number(answer, "rc", 255))}
		node.Replies = append(node.Replies, reply)
		r.note(answer.KeyPos("command"), reply.check())
	}
}

func (r Reply) check() *value.Problem {
	program, _, _ := strings.Cut(r.Command, " ")
	if program == "" || strings.Contains(program, "*") || strings.Contains(program, "/") && program[0] != '/' {
		return value.Problemf(nil, "A reply needs a command that starts with a program's name or absolute path.")
	}
	return nil
}
