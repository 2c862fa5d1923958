package vfs

import (
	"slices"
	"strings"
	"sync"

	"shevek/core/system"
)

// watch holds all that lookups have rested on while it was open, whoever made them.
type watch struct {
	open    int
	version int64
	steps   []step
	inodes  []sighting
}

// step is a name that was looked for in a folder. found is nil if it was not there.
type step struct {
	dir, found *inode
	revision   uint32 // of dir, when that was last seen to hold
	name       string
}

// sighting is as much of an inode as has been seen, as it was then.
type sighting struct {
	node *inode
	seen exposure
	was  inodeState
}

// exposure is how much of an inode a lookup shows.
type exposure uint8

const (
	passed  exposure = iota // a path went through it
	reached                 // a path ended at it
	listed                  // its entries were read
)

// inodeState is all that can change of an inode, but for its times and the room on its mount.
type inodeState struct {
	perm             system.Perm
	uid, gid         int
	dev, links       uint64
	acl              string
	flags            Flags
	noExec, readOnly bool
	revision         uint32
}

func (fs *FS) stateOf(n *inode, seen exposure) inodeState {
	state := inodeState{perm: n.Perm, uid: n.UID, gid: n.GID, acl: n.aclText}
	if seen == passed {
		return state
	}
	mount := fs.mountOf(n)
	state.noExec = mount.NoExec
	state.readOnly = mount.ReadOnly
	state.flags = n.flags
	state.dev = n.Dev
	state.links = n.Links
	if seen == listed || n.Kind != system.KindDir {
		state.revision = n.revision
	}
	return state
}

// Watch makes Version depend on all that is looked at from now until stop is first called.
func (fs *FS) Watch() (stop func()) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.watch.open++
	return sync.OnceFunc(func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		fs.watch.open--
	})
}

// Version returns a number that stays the same only while all that has been watched since it was
// first given does, and no watch is open. Times and the room on a mount do not count.
func (fs *FS) Version() int64 {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.watch.open > 0 || !fs.isAsWatched() {
		fs.watch.forget()
	}
	return fs.watch.version
}

// SpoilWatches changes Version if a watch is open. It is for work that rests on more than it covers.
func (fs *FS) SpoilWatches() {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.watch.open > 0 {
		fs.watch.forget()
	}
}

func (fs *FS) isAsWatched() bool {
	for i := range fs.watch.steps {
		s := &fs.watch.steps[i]
		if s.revision != s.dir.revision && s.dir.entries[s.name] != s.found {
			return false
		}
		s.revision = s.dir.revision
	}
	for i := range fs.watch.inodes {
		if s := &fs.watch.inodes[i]; fs.stateOf(s.node, s.seen) != s.was {
			return false
		}
	}
	return true
}

// forget starts the next version, which rests on nothing yet.
func (w *watch) forget() {
	w.version++
	w.steps = nil
	w.inodes = nil
}

// replace has the watch follow an inode to the copy that takes its place.
func (w *watch) replace(old, copied *inode) {
	follow := func(n **inode) {
		if *n == old {
			*n = copied
		}
	}
	for i := range w.steps {
		follow(&w.steps[i].dir)
		follow(&w.steps[i].found)
	}
	for i := range w.inodes {
		follow(&w.inodes[i].node)
	}
}

// mostWatched bounds each list of a watch. Past it the version changes.
const mostWatched = 256

// watchStep notes that a name in dir has led to found.
func (fs *FS) watchStep(dir *inode, name string, found *inode) {
	w := &fs.watch
	if w.open == 0 {
		return
	}
	fs.watchInode(dir, passed)
	known := slices.IndexFunc(w.steps, func(s step) bool { return s.dir == dir && s.name == name })
	switch {
	case known >= 0 && w.steps[known].found == found:
	case known >= 0 || len(w.steps) == mostWatched:
		w.forget()
	default:
		w.steps = append(w.steps, step{dir: dir, found: found, revision: dir.revision, name: strings.Clone(name)})
	}
}

// watchInode notes what has been seen of n.
func (fs *FS) watchInode(n *inode, seen exposure) {
	w := &fs.watch
	if w.open == 0 {
		return
	}
	for i := range w.inodes {
		s := &w.inodes[i]
		if s.node != n {
			continue
		}
		if fs.stateOf(n, s.seen) != s.was {
			w.forget()
		} else if seen > s.seen {
			*s = sighting{node: n, seen: seen, was: fs.stateOf(n, seen)}
		}
		return
	}
	if len(w.inodes) == mostWatched {
		w.forget()
		return
	}
	w.inodes = append(w.inodes, sighting{node: n, seen: seen, was: fs.stateOf(n, seen)})
}
