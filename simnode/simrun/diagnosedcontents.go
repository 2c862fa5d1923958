package simrun

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/diagnose"
	"shevek/core/system/observe"
	"shevek/simnode"
	"shevek/simnode/internal/machine"
)

// What a host has said of itself is not trusted to be a name.
var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w.+-]*$`) })

func isPlainPath(file string) bool {
	return path.IsAbs(file) && path.Clean(file) == file && !strings.ContainsAny(file, "\n\x00:")
}

// addObstacles gives a node the host's mounts, locks and list of sudo commands.
func addObstacles(node *simnode.Node, h *diagnose.Host) (lost []string) {
	for _, f := range h.Mounts {
		mount := simnode.Mount{Path: f.Path, NoExec: f.NoExec, ReadOnly: f.ReadOnly}
		if f.Full() {
			mount.Free = new(int64(0))
		}
		if f.NoInodes() {
			mount.FreeInodes = new(int64(0))
		}
		switch {
		case slices.ContainsFunc(node.Mounts, func(m simnode.Mount) bool { return m.Path == f.Path }):
		case !isPlainPath(f.Path) || h.Files[f.Path].Kind == observe.Regular || isOwnFile(f.Path):
			lost = append(lost, "the mount "+f.Path)
		default:
			node.Mounts = append(node.Mounts, mount)
		}
	}
	if slices.ContainsFunc(h.Locks, func(lock string) bool { return strings.Contains(lock, "/dpkg/") }) {
		node.Faults = append(node.Faults, simnode.DpkgLock)
	} else if h.Locks != nil {
		lost = append(lost, "the lock "+h.Locks[0])
	}
	for _, rule := range h.Become.Rules {
		line := h.Login.Name + " ALL=" + rule + "\n"
		if strings.Count(line, "\n") > 1 || machine.CheckSudoers(line) != nil {
			lost = append(lost, "a rule of sudoers")
		} else {
			node.Sudoers += line
		}
	}
	return lost
}

// isOwnFile is true for the files in which a node keeps its own state.
func isOwnFile(file string) bool {
	dir, name := path.Split(file)
	return dir == "/etc/" && slices.Contains([]string{
		"passwd", "group", "shadow", "gshadow", "sudoers", "os-release", "hostname", "hosts", "resolv.conf", "mtab", "debian_version", "login.defs",
	}, strings.TrimSuffix(name, "-"))
}

// isModelled is true for the paths that a node must have in its own way.
func isModelled(file string) bool {
	return file == "/" || isOwnFile(file) || strings.Contains(file, "/.ansible") || isWithin(file,
		"/bin", "/sbin", "/lib", "/usr/bin", "/usr/sbin", "/usr/lib", "/var/run", "/var/lock", "/proc", "/sys", "/dev", "/etc/init.d", "/etc/alternatives",
		"/etc/apt", "/var/lib/apt", "/var/cache/apt", "/var/lib/dpkg", "/var/lib/rpm",
	)
}

func isWithin(file string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return file == dir || strings.HasPrefix(file, dir+"/") })
}

// addContents gives a node the accounts, files and packages that a recording has seen.
func addContents(node *simnode.Node, h *diagnose.Host) (lost []string) {
	addAccounts(node, h)
	lost = addFiles(node, h, isModelled)
	addPackages(node, h)
	return slices.Concat(lost, unknowns(h), h.Reactions)
}

func addAccounts(node *simnode.Node, h *diagnose.Host) {
	for _, u := range h.Users {
		if isPlainPath(u.Home) && isPlainPath(u.Shell) && !isModelled(u.Home) {
			addUser(node, simnode.User{Name: u.Name, Home: u.Home, Shell: u.Shell})
		}
	}
	for _, name := range h.BecomeUsers {
		addUser(node, simnode.User{Name: name})
	}
	for _, group := range h.Contents.Groups {
		addGroup(node, group)
	}
}

// addFiles leaves out the paths that the node has in its own way.
func addFiles(node *simnode.Node, h *diagnose.Host, isOwn func(string) bool) (lost []string) {
	var unknown []string
	for _, file := range h.Paths() {
		f := h.Files[file]
		above, known := h.Files[path.Dir(file)]
		if !isPlainPath(file) || isOwn(file) || known && above.Kind != observe.Folder {
			continue
		}
		if f.Kind == observe.Regular && f.Content == nil {
			unknown = append(unknown, file)
		}
		if _, known := h.Files[h.Target(file)]; f.Kind == observe.Symlink && !f.Broken && !known && !isOwn(h.Target(file)) {
			lost = append(lost, "what the link "+file+" leads to")
		}
		addFile(node, file, f)
	}
	for _, file := range h.Blamed {
		if isOwn(file) {
			lost = append(lost, file+", which a node has in its own way")
		}
	}
	if unknown != nil {
		lost = append(lost, "the content of "+strings.Join(unknown, ", "))
	}
	return lost
}

func addPackages(node *simnode.Node, h *diagnose.Host) {
	names := slices.Concat(h.Available, slices.Collect(maps.Keys(h.Installed)))
	slices.Sort(names)
	for _, name := range slices.Compact(slices.Clone(names)) {
		if plainName().MatchString(name) && name != "nginx" && name != "hello" { // a node has those two, with their programs
			node.Repository = append(node.Repository, simnode.Package{Name: name, Version: h.Installed[name]})
		}
		if plainName().MatchString(name) && h.Installed[name] != "" {
			node.Packages = append(node.Packages, name)
		}
	}
	if slices.Contains(h.Programs, "nginx") && !slices.Contains(names, "nginx") { // no task installs it, so it was there before
		node.Packages = append(node.Packages, "nginx")
	}
}

// unknowns returns what no kind of node can have of a host.
func unknowns(h *diagnose.Host) (lost []string) {
	if h.Withheld != nil {
		lost = append(lost, "what the recording leaves out of ["+strings.Join(h.Withheld, "], [")+"]")
	}
	return append(lost, h.Lost...)
}

func addUser(node *simnode.Node, user simnode.User) {
	known := slices.ContainsFunc(node.Users, func(u simnode.User) bool { return u.Name == user.Name })
	if !known && plainName().MatchString(user.Name) && !slices.Contains([]string{"root", "www-data", "nobody"}, user.Name) {
		node.Users = append(node.Users, user)
	}
}

func addGroup(node *simnode.Node, name string) {
	if name == "root" || !plainName().MatchString(name) {
		return
	}
	if node.UnixGroups == nil {
		node.UnixGroups = map[string][]string{}
	}
	node.UnixGroups[name] = []string{}
}

func addFile(node *simnode.Node, file string, f diagnose.File) {
	p := simnode.Path{Directory: f.Kind == observe.Folder, Link: f.Link, Mode: f.Mode}
	if f.Content != nil && f.Kind == observe.Regular {
		p.Content = *f.Content
	}
	if f.Owner != "root" && plainName().MatchString(f.Owner) {
		p.Owner = f.Owner
		addUser(node, simnode.User{Name: f.Owner})
	}
	if f.Group != f.Owner && plainName().MatchString(f.Group) {
		p.Group = f.Group
		addGroup(node, f.Group)
	}
	if p == (simnode.Path{Directory: true, Mode: 0o755}) && path.Dir(file) == "/" && slices.Contains([]string{"etc", "home", "opt", "run", "srv", "usr", "var"}, file[1:]) {
		return
	}
	if node.Paths == nil {
		node.Paths = map[string]simnode.Path{}
	}
	node.Paths[file] = p
}
