package simnode

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/vfs"
)

// check returns the first thing that is wrong with a node that no file reader has seen.
func (n Node) check() error {
	problem := cmp.Or(checkDistribution(n.Distribution), checkPython(n.Python), checkSudoers(n.Sudoers))
	if n.Container != nil {
		problem = n.checkContainer()
	}
	for _, fault := range n.Faults {
		problem = cmp.Or(problem, fault.check())
	}
	for _, reply := range n.Replies {
		problem = cmp.Or(problem, reply.check())
	}
	for _, user := range n.Users {
		if !isName(user.Name) {
			problem = cmp.Or(problem, value.Problemf(nil, "'%s' cannot be the name of a user.", user.Name))
		}
	}
	if problem != nil {
		return problem
	}
	return nil
}

// spec returns the machine that n describes. A fault is a change to the description, and
// from there on nothing knows of it by name.
func (n Node) spec() machine.Spec {
	s := machine.Spec{LikeContainer: n.LikeContainer, Systemd: n.Systemd, UnixGroups: n.UnixGroups, Sudoers: n.Sudoers, Packages: n.Packages, Repository: map[string]machine.Package{}}
	s.Distribution, _ = machine.FindDistribution(n.Distribution)
	s.Distribution.Python = cmp.Or(n.Python, s.Distribution.Python)
	for _, u := range n.Users {
		s.Accounts = append(s.Accounts, machine.Account{
			Name: u.Name, Password: u.Password, Sudo: u.Sudo != SudoNever, SudoPassword: u.Sudo == SudoWithPassword, Home: u.Home, Shell: u.Shell,
		})
	}
	if n.AnyUser {
		s.Guest = &machine.Account{Sudo: true}
	}
	paths := map[string]Path{}
	for name, content := range n.Files {
		paths[name] = Path{Content: content}
	}
	maps.Copy(paths, n.Paths)
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		s.Files = append(s.Files, paths[name].file(name))
	}
	for _, mount := range n.Mounts {
		s.Mounts = append(s.Mounts, mount.spec())
	}
	for _, p := range n.Repository {
		s.Repository[p.Name] = machine.Package{Version: cmp.Or(p.Version, "1.0-1"), Files: p.Files, Service: p.Service}
	}
	for _, service := range n.Services {
		s.Services = append(s.Services, machine.Service(service))
	}
	for _, reply := range n.Replies {
		s.Replies = append(s.Replies, machine.Reply(reply))
	}
	for _, fault := range n.Faults {
		fault.spoil(&s)
	}
	return s
}

func (p Path) file(name string) machine.File {
	f := machine.File{Path: name, Content: p.Content, Owner: p.Owner, Group: p.Group, Perm: cmp.Or(system.Perm(p.Mode&0o7777), 0o644)}
	if p.Link != "" {
		f.Kind = system.KindLink
		f.Content = p.Link
	} else if p.Directory {
		f.Kind = system.KindDir
		f.Perm = cmp.Or(system.Perm(p.Mode&0o7777), 0o755)
	}
	return f
}

// spec keeps the limits that the mount has already, unless m sets them.
func (m Mount) spec() machine.Mount {
	return machine.Mount{Path: m.Path, Change: func(mount *vfs.Mount) {
		mount.NoExec = mount.NoExec || m.NoExec
		mount.ReadOnly = mount.ReadOnly || m.ReadOnly
		if m.Free != nil {
			mount.FreeBlocks = *m.Free / vfs.BlockSize
		}
		if m.FreeInodes != nil {
			mount.FreeInodes = *m.FreeInodes
		}
	}}
}

// spoil makes the change that a fault stands for. Those of the connection are in faultsOfLink.
func (f Fault) spoil(s *machine.Spec) {
	eachAccount := func(change func(*machine.Account)) {
		for i := range s.Accounts {
			change(&s.Accounts[i])
		}
		if s.Guest != nil {
			change(s.Guest)
		}
	}
	switch f.kind() {
	case RequireTTY:
		s.Sudoers = "Defaults requiretty\n" + s.Sudoers
	case SudoPassword:
		eachAccount(func(a *machine.Account) {
			a.Password = cmp.Or(f.value(), a.Password)
			a.SudoPassword = true
			a.AnyPassword = a.Password == ""
		})
	case NotInSudoers:
		eachAccount(func(a *machine.Account) {
			a.Sudo = false
			a.AnyPassword = a.Password == ""
		})
	case NoExec:
		f.mount(s, Mount{NoExec: true}, "/tmp", "/var/tmp")
	case FullDisk:
		f.mount(s, Mount{Free: new(int64)})
	case NoInodes:
		f.mount(s, Mount{FreeInodes: new(int64)})
	case ReadOnly:
		f.mount(s, Mount{ReadOnly: true})
	case NoHome:
		eachAccount(func(a *machine.Account) { a.NoHome = true })
	case NoPython:
		s.Distribution.Python = ""
	case NoSetfacl:
		s.Without = append(s.Without, "setfacl")
	case NoSFTP:
		s.NoSFTP = true
	case NoisyLogin:
		eachAccount(func(a *machine.Account) { a.Bashrc += "echo " + shlex.Quote(cmp.Or(f.value(), "Welcome")) + "\n" })
	case MaxSessions:
		s.MaxSessions = max(1, f.count())
	case DpkgLock:
		s.DpkgLock = f.duration(math.MaxInt64)
	case FailingService:
		s.Failing = append(s.Failing, strings.Split(f.value(), ",")...)
	}
}

// mount puts like on the fault's folders, or else on the homes and more.
func (f Fault) mount(s *machine.Spec, like Mount, more ...string) {
	dirs := append([]string{"/home", "/root"}, more...)
	for _, account := range s.Accounts {
		if account.Home != "" && path.Dir(account.Home) != "/home" {
			dirs = append(dirs, account.Home)
		}
	}
	if f.value() != "" {
		dirs = strings.Split(f.value(), ",")
	}
	for _, like.Path = range dirs {
		s.Mounts = append(s.Mounts, like.spec())
	}
}

func (f Fault) count() int {
	n, _ := strconv.Atoi(f.value())
	return n
}

func (f Fault) duration(otherwise time.Duration) time.Duration {
	d, _ := time.ParseDuration(f.value())
	return cmp.Or(d, otherwise)
}

// linkFaults is what is wrong on the way to a machine.
type linkFaults struct {
	refused, hangs, failsLogin, changedKey bool
	latency                                time.Duration
	dropAt                                 int64 // every command whose number this divides; 0 for none
}

func faultsOfLink(faults []Fault) (l linkFaults) {
	for _, f := range faults {
		switch f.kind() {
		case Refused:
			l.refused = true
		case Hang:
			l.hangs = true
		case FailedLogin:
			l.failsLogin = true
		case ChangedHostKey:
			l.changedKey = true
		case Latency:
			l.latency = f.duration(100 * time.Millisecond)
		case DropAfter:
			l.dropAt = int64(f.count()) + 1
		}
	}
	return l
}
