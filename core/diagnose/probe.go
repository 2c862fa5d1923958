// Package diagnose finds out what is wrong with the hosts of a fleet, and what sets
// those hosts apart from the rest: by probing them, from a recording, or from a run in progress. It
// changes nothing on them.
package diagnose

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"shevek/core/delivery"
	"shevek/core/diagnose/finding"
	"shevek/core/system"
	"shevek/core/transport"
)

// Host is what is known of one host.
type Host struct {
	Name   string
	Groups []string
	// PipeliningVar is the variable that would set pipelining for this host.
	PipeliningVar string
	Pipelining    bool // Ansible would use it
	Terminal      bool // Ansible would ask for one when it does not pipeline

	Down   Cause  // why nothing more is known, or ""
	Detail string // in the words of the host, or of the connection

	Login        system.User
	HomeMissing  bool
	Noisy        bool
	SFTP         Answer
	Distribution string // ID-VERSION_ID of os-release
	Shell        string // what /bin/sh is
	Python       string // its version; "" if there is none
	PythonPath   string
	Folders      []Folder // remote_tmp first
	Become       Become
	Mounts       []Folder // that are read-only or full
	Locks        []string // of package managers, that are held

	Contents // from a recording

	mounts []finding.Mount // all
}

// Answer is yes or no, or "" where the question does not arise.
type Answer string

// The answers.
const (
	Yes Answer = "yes"
	No  Answer = "no"
)

// Folder is a place for temporary files.
type Folder struct {
	Name             string // as the settings have it
	Path             string // of the nearest folder that exists
	Mount            string
	NoExec, ReadOnly bool
	Writable         bool
	Space            *system.Space
}

// Full reports whether a payload would not fit. A file system that counts no blocks has no limit.
func (f Folder) Full() bool { return finding.LacksRoom(f.Space) }

// Free returns the bytes that can still be written.
func (f Folder) Free() int64 { return f.Space.BlocksAvailable * f.Space.FragmentSize }

// NoInodes reports whether a folder and its files could not be made.
func (f Folder) NoInodes() bool {
	return finding.LacksInodes(f.Space)
}

// Become is how becoming another user went.
type Become struct {
	User           string
	Method         string // "" if the host's tasks would not become anyone
	Plain, WithTTY Cause  // why it failed without a terminal and with one, or ""
	NeedsPassword  bool
	Unprivileged   bool     // the user cannot read the login user's files
	LacksSetfacl   bool     // and the user is one who needs it
	Rules          []string // what sudoers allows, if that is a list of commands

	allowsPipelining bool // which takes the terminal away
}

// Probe asks one host.
func Probe(ctx context.Context, pool *delivery.Pool, t delivery.Target, h *Host) {
	h.Pipelining = t.Pipelines()
	h.Terminal = t.Staging.Terminal
	p := prober{pool: pool, login: t.AsLogin(), target: t, Host: h}
	for _, ask := range []func(context.Context) error{p.noise, p.system, p.python, p.sftp, p.become, p.sudoList} {
		if err := pool.Within(ctx, t, 4*t.BecomeTimeout, ask); err != nil { // become is tried three times
			h.Down = causeOfDown(err)
			h.Detail = err.Error()
			return
		}
	}
}

type prober struct {
	*Host
	pool          *delivery.Pool
	login, target delivery.Target
}

func causeOfDown(err error) Cause {
	if errors.Is(err, delivery.ErrStuck) {
		return Stuck
	} else if !transport.IsUnreachable(err) {
		return NoShell
	}
	for _, sign := range []struct {
		words string
		cause Cause
	}{
		{"host key verification", HostKey}, {"password has expired", ExpiredPassword}, {"permission denied", LoginFailed}, {"connection refused", Refused},
		{"timed out", TimedOut}, {"resolve", UnknownName},
	} {
		if strings.Contains(strings.ToLower(err.Error()), sign.words) {
			return sign.cause
		}
	}
	return Unreachable
}

func (p prober) noise(ctx context.Context) error {
	out, err := p.pool.Raw(ctx, p.login, delivery.RawCommand{Line: "true"})
	p.Noisy = out.Stdout != ""
	return err
}

func (p prober) python(ctx context.Context) (err error) {
	p.PythonPath, p.Python, err = p.pool.FindPython(ctx, p.login)
	return err
}

func (p prober) sftp(ctx context.Context) error {
	if !p.login.Place.IsSSH() {
		return nil
	}
	err := p.pool.TrySFTP(ctx, p.login)
	p.SFTP = Yes
	if err != nil && !transport.IsUnreachable(err) {
		p.SFTP = No
		err = nil
	}
	return err
}

func (p prober) system(ctx context.Context) error {
	return p.pool.Inspect(ctx, p.login, func(sys system.System) error {
		if err := p.surroundings(ctx, sys); err != nil {
			return err
		}
		return p.obstacles(ctx, sys)
	})
}

// surroundings looks at the login user, the distribution and the temporary folders.
func (p prober) surroundings(ctx context.Context, sys system.System) error {
	found, err := sys.Read(ctx, system.Query{Host: true, Programs: []string{"setfacl"}, Paths: []system.PathQuery{
		{Path: "/etc/os-release", Content: true}, {Path: finding.MountsFile, Content: true}, {Path: "/bin/sh", Resolve: true},
	}})
	if err != nil {
		return err
	}
	p.Login = found.Host.User
	p.Distribution = finding.Distribution(string(found.Paths[0].Data))
	p.Shell = path.Base(cmp.Or(found.Paths[2].Real, "sh"))
	p.mounts = finding.ParseMounts(string(found.Paths[1].Data))
	user := p.target.Become.User
	staging := p.target.Staging
	p.Become.Unprivileged = user != "" && user != p.Login.Name && !slices.Contains(staging.Admins, user)
	p.Become.LacksSetfacl = found.Programs[0] == "" && p.Become.Unprivileged && p.Login.UID != 0 && !staging.WorldReadable && staging.CommonGroup == ""
	return p.folders(ctx, sys)
}

// obstacles looks for the mounts that cannot be written, and the package locks that are held.
func (p prober) obstacles(ctx context.Context, sys system.System) error {
	var r finding.Round
	for _, m := range p.mounts {
		f := Folder{Path: m.Point, Mount: m.Point, ReadOnly: m.ReadOnly, NoExec: m.NoExec}
		switch {
		case !m.HoldsUsersFiles():
		case m.ReadOnly:
			p.Mounts = append(p.Mounts, f)
		case !m.IsRemote():
			r.Path(system.PathQuery{Path: m.Point, Space: true}, func(file *system.File) {
				f.Space = file.Space
				if (f.Full() || f.NoInodes()) && file.Info.Kind == system.KindDir {
					p.Mounts = append(p.Mounts, f)
				}
			})
		}
	}
	var locks string
	r.Text(finding.LocksFile, func(table string) { locks = table })
	for _, lock := range finding.PackageLocks() {
		r.Path(system.PathQuery{Path: lock}, func(file *system.File) {
			if _, held := finding.LockHolder(locks, file); held {
				p.Locks = append(p.Locks, lock)
			}
		})
	}
	return r.Ask(ctx, sys)
}

// sudoList finds out whether sudo has refused because sudoers has a list of commands, which no task is on.
func (p prober) sudoList(ctx context.Context) error {
	b := &p.Become
	if p.target.Become.Method != transport.Sudo || b.WithTTY != MissingPassword && b.WithTTY != NotInSudoers {
		return nil
	}
	return p.pool.Inspect(ctx, p.login, func(sys system.System) error {
		var r finding.Round
		r.Command(finding.ListSudo(), func(out system.Output) {
			if rules := finding.SudoRules(out); finding.ListsCommands(rules) {
				b.Rules = rules
				b.Plain = SudoersList
				b.WithTTY = SudoersList
				b.NeedsPassword = false
			}
		})
		return r.Ask(ctx, sys)
	})
}

// folders looks at each temporary folder, or where it is missing, at the folder in which it would be made.
func (p prober) folders(ctx context.Context, sys system.System) error {
	names := slices.Concat([]string{p.target.Staging.RemoteTmp}, p.target.Staging.SystemTmps)
	expand := strings.NewReplacer("${HOME}", p.Login.Home, "$HOME", p.Login.Home, "${USER}", p.Login.Name, "$USER", p.Login.Name)
	q := system.Query{Paths: []system.PathQuery{{Path: p.Login.Home}}}
	var owners []string // the name that each further path is for
	for i, name := range names {
		dir := expand.Replace(name)
		if !path.IsAbs(dir) {
			dir = path.Join("/", p.Login.Home, strings.TrimPrefix(dir, "~"))
		}
		for done := slices.Index(names, name) < i; !done; dir = path.Dir(dir) {
			q.Paths = append(q.Paths, system.PathQuery{Path: dir, Access: true, Space: true, Resolve: true})
			owners = append(owners, name)
			done = dir == "/"
		}
	}
	found, err := sys.Read(ctx, q)
	if err != nil {
		return err
	}
	p.HomeMissing = found.Paths[0].Followed() == nil
	for i, file := range found.Paths[1:] {
		if file.Followed() == nil || len(p.Folders) > 0 && p.Folders[len(p.Folders)-1].Name == owners[i] {
			continue
		}
		dir := q.Paths[i+1].Path
		m := finding.MountAt(p.mounts, cmp.Or(file.Real, dir))
		p.Folders = append(p.Folders, Folder{Name: owners[i], Path: dir, Mount: m.Point, NoExec: m.NoExec, ReadOnly: m.ReadOnly, Writable: file.Writable, Space: file.Space})
	}
	return nil
}

// become never gives a wrong password twice, which could lock the account.
func (p prober) become(ctx context.Context) error {
	b := &p.Become
	t := p.target
	if t.Become.User == "" {
		return nil
	}
	b.User = t.Become.User
	b.Method = t.Become.Method.String()
	b.allowsPipelining = t.Become.AllowsPipelining()
	var down error
	try := func(t delivery.Target, terminal bool) Cause {
		err := p.pool.TryBecome(ctx, t, terminal)
		if transport.IsUnreachable(err) {
			down = err
		} else if err != nil && p.Detail == "" && t.Become == p.target.Become {
			p.Detail = err.Error()
		}
		return causeOfRefusal(err)
	}
	b.Plain = try(t, false)
	b.WithTTY = b.Plain
	if b.Plain != WrongPassword {
		b.WithTTY = try(t, true)
	}
	b.NeedsPassword = b.WithTTY == MissingPassword || b.WithTTY == WrongPassword
	if passwordless, ok := t.Become.WithoutPassword(); ok && !b.NeedsPassword {
		t.Become = passwordless
		b.NeedsPassword = try(t, true) == MissingPassword
	}
	return down
}

func causeOfRefusal(err error) Cause {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, transport.ErrNeedsTerminal):
		return RequireTTY
	case errors.Is(err, transport.ErrMissingPassword):
		return MissingPassword
	case errors.Is(err, transport.ErrWrongPassword):
		return WrongPassword
	case strings.Contains(err.Error(), "sudoers"), strings.Contains(err.Error(), "not allowed"), strings.Contains(err.Error(), "may not run"):
		return NotInSudoers
	}
	return BecomeFailed
}
