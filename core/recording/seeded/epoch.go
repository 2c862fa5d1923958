package seeded

import (
	"fmt"
	"path"

	"shevek/core/system"
	"shevek/core/system/observe"
)

// epoch is what is known of a host between two things whose effects are not known.
type epoch struct {
	number int
	end    cut

	first    map[string]*node // by real path
	volatile map[string]bool  // the paths that changed by themselves, or not as a write should have had them
	room     map[string]observe.Room
	sizes    map[string]int64 // of folders
	logins   map[string]bool  // those that work
	selves   map[string]*observe.Self
	homes    map[string]bool // of the selves, and the folders above them
	access   map[sight]string
	entered  map[sight]bool
	noLabels bool // SELinux is off

	users, groups accounts

	// What was asked and done, in order, each with theirs at that time.
	asked  map[question][]*fact
	writes []recordedWrite
}

// cut is what ended an epoch.
type cut struct {
	what    string
	theirs  view
	command *fact // if that is what it was
	// passive says that the recorded writes are all known, and only their bearing on logins is not.
	passive bool
}

func (c cut) String() string { return c.what }

// sight is a login's view of a path. The attributes are set if they have been written.
type sight struct {
	login, path string
	kind        observe.Kind
	perm        system.Perm
	uid, gid    int
}

func (v view) sight(login, path string) sight {
	s := sight{login: login, path: path}
	n, first := v.changed(path), v.first[path]
	if n != nil && (n.origin != path || first == nil || n.Perm != first.Perm || n.UID != first.UID || n.GID != first.GID) {
		s.kind = n.Kind
		s.perm = n.Perm
		s.uid = n.UID
		s.gid = n.GID
	}
	return s
}

// accounts is users or groups.
type accounts struct {
	entries map[string]*observe.User // by what was looked up; nil for one that does not exist
	names   map[int]string           // "" for an id that has none
}

func (a accounts) note(key string, found *observe.User, id func(*observe.User) int) {
	a.entries[key] = found
	if found == nil {
		return
	}
	a.entries[found.Name] = found
	if _, known := a.names[id(found)]; !known {
		a.names[id(found)] = found.Name
	}
}

// question is a step that is not about one file, less its answer.
type question struct{ login, kind, text string }

type fact struct {
	observe.Step
	call   int
	theirs view
	used   bool // the replay has been given it
}

type recordedWrite struct {
	write
	theirs view // before it
}

// learner builds the epochs of a host.
type learner struct {
	host    *Host
	theirs  view
	freed   int64  // how much room the epoch's writes may have made
	pending []read // those whose place is not known yet
}

type read struct {
	*observe.File
	login  string
	theirs view
	freed  int64
}

func (l *learner) begin() {
	e := &epoch{
		number: len(l.host.epochs),
		first:  map[string]*node{}, volatile: map[string]bool{}, room: map[string]observe.Room{}, sizes: map[string]int64{},
		logins: map[string]bool{}, selves: map[string]*observe.Self{}, homes: map[string]bool{}, access: map[sight]string{}, entered: map[sight]bool{}, asked: map[question][]*fact{},
		users: accounts{map[string]*observe.User{}, map[int]string{}}, groups: accounts{map[string]*observe.User{}, map[int]string{}},
	}
	l.host.epochs = append(l.host.epochs, e)
	l.theirs = view{epoch: e, layer: newLayer()}
	l.freed = 0
	l.pending = nil
	l.noteFolders("/")
}

func (l *learner) cut(c cut) {
	l.retry(0)
	c.theirs = l.theirs
	l.theirs.end = c
	l.begin()
}

func (l *learner) call(number int, c Call) {
	task := cut{what: fmt.Sprintf("the task %q", c.Task)}
	log := c.Log()
	if c.Late || log == nil && !c.Quiet {
		l.cut(task)
	}
	if log == nil {
		return
	}
	since := len(l.pending)
	start := l.theirs
	for i, step := range log.Steps {
		l.noteSelf(c.Login, log.Self)
		f := &fact{Step: step, call: number, theirs: l.theirs}
		switch {
		case step.File != nil:
			l.noteFolders(step.File.Real)
			l.pending = append(l.pending, read{step.File, c.Login, l.theirs, l.freed})
		case step.Change != nil:
			l.retry(since)
			if !l.write(c.Login, step.Change, fmt.Sprint(number, ".", i)) {
				l.cut(task)
			}
		case step.Dial != "":
			l.cut(task)
		case step.Command != nil && !step.Command.ReadOnly:
			l.note(c, f)
			l.cut(cut{what: task.what, command: f})
		default:
			l.note(c, f)
		}
	}
	l.noteSelf(c.Login, log.Self)
	l.retry(since)
	if l.theirs != start && l.theirs.loginChange() != "" {
		l.cut(cut{what: task.what, passive: true})
	}
}

// noteSelf takes what a session is like.
func (l *learner) noteSelf(login string, self *observe.Self) {
	e := l.theirs.epoch
	e.logins[login] = true
	if self == nil {
		return
	}
	if known := e.selves[login]; known == nil || known.UID != self.UID || known.GID != self.GID || known.Umask != self.Umask {
		e.selves[login] = self
		for _, home := range []string{self.User.Home, self.Dir} { // a session that has become another user starts in the login's
			for ; len(home) > 1; home = path.Dir(home) {
				e.homes[home] = true
			}
		}
	}
}

func (l *learner) note(c Call, f *fact) {
	e := l.theirs.epoch
	var q question
	switch {
	case f.User != nil:
		e.users.note(f.User.Key, f.User.Found, func(u *observe.User) int { return u.UID })
		return
	case f.Group != nil:
		e.groups.note(f.Group.Key, f.Group.Found, func(g *observe.User) int { return g.GID })
		return
	case f.Glob != nil:
		q = question{c.Login, "glob", f.Glob.Pattern}
	case f.Program != nil:
		q = question{c.Login, "program", c.Env + f.Program.Name}
	case f.Command != nil && f.Command.Skipped != "":
		q = guardsQuestion(c.Login, f.Command)
	case f.Command != nil:
		q = commandQuestion(c.Login, c.Env, f.Command)
	default:
		return
	}
	e.asked[q] = append(e.asked[q], f)
}

// noteFolders takes a path with no link in it, so that all above it are folders.
func (l *learner) noteFolders(real string) {
	for path.IsAbs(real) {
		real = path.Dir(real)
		if l.theirs.node(real) == nil {
			l.theirs.first[real] = &node{Info: observe.Info{Kind: observe.Folder}, onlyKind: true, origin: real}
		}
		if real == "/" {
			return
		}
	}
}

// retry learns from the pending reads, from one on, for as long as one's place follows from another.
func (l *learner) retry(from int) {
	const maxPasses = 8
	from = min(from, len(l.pending))
	for range maxPasses {
		left := l.pending[:from]
		for _, r := range l.pending[from:] {
			if !observe.IsKernels(r.Path) && !r.learn() {
				left = append(left, r)
			}
		}
		stuck := len(left) == len(l.pending)
		l.pending = left
		if stuck {
			return
		}
	}
}

// learn reports whether it is known where the path leads.
func (r read) learn() bool {
	v := r.theirs
	self := v.selves[r.login]
	if self == nil {
		return true
	}
	p, err := v.resolve(self.Dir, r.Path, false)
	switch {
	case err != nil:
		return false
	case r.Err != nil && r.Err.Errno != system.ENOENT && r.Err.Errno != system.ENOTDIR:
		return true
	case p.errno != 0 && r.Err == nil:
		v.volatile[p.trail[len(p.trail)-1]] = true
		return true
	}
	for _, folder := range p.trail {
		v.entered[v.sight(r.login, folder)] = true
	}
	switch {
	case p.errno != 0:
	case r.Err == nil:
		return r.learnFile(p.real)
	case r.Err.Errno == system.ENOENT:
		v.see(p.real, &node{absent: true})
	}
	return true
}

func (r read) learnFile(real string) bool {
	v := r.theirs
	v.see(real, &node{Info: r.Info, link: r.Link, mounted: r.Mounted, origin: real})
	if r.Info.Kind == observe.Symlink {
		if r.Target == nil || !path.IsAbs(r.Real) || observe.IsKernels(r.Real) {
			return true
		}
		real = path.Clean(r.Real)
		// Its folder has not been looked at, so it may be a mount.
		v.see(real, &node{Info: *r.Target, mounted: r.Target.Kind == observe.Folder, origin: real})
		for folder := real; folder != "/"; {
			folder = path.Dir(folder)
			v.entered[v.sight(r.login, folder)] = true
		}
	}
	if len(r.Access) == len("rwx") {
		v.access[v.sight(r.login, real)] = r.Access
	}
	if r.Room != nil {
		room := observe.Room{Bytes: r.Room.Bytes - r.freed, Inodes: r.Room.Inodes - r.freed/blockSize}
		if known, ok := v.room[real]; !ok || room.Bytes < known.Bytes || room.Inodes < known.Inodes {
			v.room[real] = room
		}
	}
	if r.Content != nil {
		v.seeContent(real, r.Content)
	}
	return true
}

// see takes what a read found at a real path.
func (v view) see(real string, found *node) {
	if !found.absent {
		v.users.names[found.UID] = found.Owner
		v.groups.names[found.GID] = found.Group
		v.noLabels = found.Context == ""
	}
	if _, known := v.sizes[real]; !known && found.is(observe.Folder) {
		v.sizes[real] = found.Size
	}
	switch n := v.node(real); {
	case n == nil || n.onlyKind && found.is(n.Kind):
		v.first[real] = found
	case n.unsure:
	case n.absent != found.absent || n.Kind != found.Kind || n.Perm != found.Perm || n.UID != found.UID || n.GID != found.GID ||
		n.link != found.link || n.Kind == observe.Regular && n.Size != found.Size:
		v.volatile[real] = true
	case n == v.first[real]:
		n.mounted = n.mounted || found.mounted
	}
}

func (v view) seeContent(real string, found *observe.Content) {
	n := v.node(real)
	if !n.is(observe.Regular) {
		return
	}
	known := v.contentOf(n)
	switch first := v.first[n.origin]; {
	case known != nil && known.SHA1() != "" && found.SHA1() != "" && known.SHA1() != found.SHA1():
		v.volatile[real] = true
	case first != nil && n.content == nil && (known == nil || !found.Withheld || known.SHA1() == ""):
		first.content = found
	}
}

// write applies a recorded change, and reports whether what it left can be told.
func (l *learner) write(login string, c *observe.Change, number string) bool {
	if c.Op == observe.Sync {
		return true
	}
	w, err := l.theirs.locate(login, c)
	if err != nil {
		return false
	}
	if w.makes() && c.Err == nil && w.target.errno == 0 && w.target.node == nil {
		l.theirs.first[w.target.real] = &node{absent: true}
	}
	l.theirs.writes = append(l.theirs.writes, recordedWrite{w, l.theirs})
	if c.Err != nil {
		return l.theirs.refuse(w, c.Err.Errno)
	}
	if old := w.target.node; old != nil && !old.absent && !observe.IsTemporary(w.target.real) {
		l.freed += freedBy(w.Op, old)
	}
	return l.theirs.apply(w, "at step "+number) == nil
}

func freedBy(op observe.Op, old *node) int64 {
	const anything = 1 << 40
	switch {
	case op != observe.Remove && op != observe.Rmdir && op != observe.Rename && op != observe.Overwrite:
		return 0
	case old.Kind == observe.Folder && old.origin != "":
		return anything
	}
	return min(old.Size, anything) + blockSize
}
