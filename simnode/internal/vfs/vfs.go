// Package vfs is a Unix file system in memory, with owners, modes, links and mounts.
// Every error is a system.Errno.
package vfs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"shevek/core/system"
)

// FS is one file system. It is safe for concurrent use.
type FS struct {
	mu        sync.Mutex
	root      *inode
	lastInode uint64
	mounts    []Mount // an inode's Dev counts them from 1
	store     *Store
	watch     watch
}

type inode struct {
	system.Info
	content         // of a file
	target   string // of a link
	entries  map[string]*inode
	acl      map[int]system.Perm // by user id; replaced, never changed
	aclText  string
	flags    Flags  // that differ from a new file's
	revision uint32 // counts the changes to its content or its entries
	fs       *FS    // which alone may change it; a fork takes a copy first
}

// New returns a file system with only its root folder, whose inode is 2 as on ext4.
func New(store *Store) *FS {
	fs := &FS{store: store, lastInode: 1, mounts: []Mount{NewMount("/")}}
	fs.root = View{FS: fs}.newInode(system.KindDir, 0o755)
	return fs
}

// View is the file system as one process sees it. The zero user is root.
type View struct {
	FS       *FS
	UID, GID int
	Groups   []int  // further ones
	Dir      string // where relative paths start
	// Setup is for making a node as it was described: a mount's limits do not apply.
	Setup bool
}

// The kinds of access.
const (
	Read    system.Perm = 4
	Write   system.Perm = 2
	Execute system.Perm = 1
)

func (v View) newInode(kind system.Kind, perm system.Perm) *inode {
	v.FS.lastInode++
	now := time.Now()
	n := &inode{fs: v.FS, Info: system.Info{
		Kind: kind, Perm: perm, UID: v.UID, GID: v.GID, Atime: now, Mtime: now, Ctime: now,
		Inode: v.FS.lastInode, Dev: 1, Links: 1, BlockSize: BlockSize,
	}}
	if kind == system.KindDir {
		n.entries = map[string]*inode{}
		n.Links = 2
	}
	return n
}

func (n *inode) info() system.Info {
	info := n.Info
	info.Size = int64(len(n.data) + len(n.target))
	if n.Kind == system.KindDir {
		info.Size = BlockSize
	}
	info.Blocks = (info.Size + BlockSize - 1) / BlockSize * (BlockSize / 512)
	return info
}

func (v View) may(n *inode, want system.Perm) bool {
	switch v.UID {
	case 0:
		return want&Execute == 0 || n.Kind == system.KindDir || n.Perm&0o111 != 0
	case n.UID:
		return n.Perm>>6&want == want
	}
	if granted, listed := n.acl[v.UID]; listed {
		return granted&want == want
	} else if v.inGroup(n.GID) {
		return n.Perm>>3&want == want
	}
	return n.Perm&want == want
}

func (v View) inGroup(gid int) bool { return gid == v.GID || slices.Contains(v.Groups, gid) }

// place is where a path leads. node is nil if only its last name is missing.
type place struct {
	parent, node *inode
	name         string
	real         string // the absolute path with no link in it; "" after a walk that is just for looking
}

const (
	maxLinks = 40
	maxName  = 255
	maxPath  = 4096
)

// purpose is what a path is walked for.
type purpose uint8

const (
	looking   purpose = iota // the place's inodes may be those of the file system that this is a fork of
	resolving                // the same, but the place has its real path
	changing                 // it has that, and its inodes are this file system's own
)

// locate walks a path in order to change it. With follow it goes through a link at the end too.
func (v View) locate(name string, follow bool) (place, error) { return v.walk(name, follow, changing) }

func (v View) walk(name string, follow bool, why purpose) (place, error) {
	if name == "" {
		return place{}, system.ENOENT
	} else if len(name) >= maxPath {
		return place{}, system.ENAMETOOLONG
	}
	if !path.IsAbs(name) {
		name = v.Dir + "/" + name
	}
	const usualDepth = 12 // so much fits on the stack
	trail := append(make([]*inode, 0, usualDepth), v.FS.root)
	names := make([]string, 1, usualDepth)
	for links, rest, more := 0, name, true; more; {
		var part string
		part, rest, more = strings.Cut(rest, "/")
		dir := trail[len(trail)-1]
		var next *inode
		if part != "" {
			next = dir.entries[part]
			v.FS.watchStep(dir, part, next)
		}
		if why == changing {
			next = v.FS.child(dir, part)
		}
		switch {
		case dir.Kind != system.KindDir:
			return place{}, system.ENOTDIR
		case part == "":
		case !v.may(dir, Execute):
			return place{}, system.EACCES
		case len(part) > maxName:
			return place{}, system.ENAMETOOLONG
		case part == "." || part == ".." && len(trail) == 1:
		case part == "..":
			trail = trail[:len(trail)-1]
			names = names[:len(names)-1]
		case next == nil && strings.Trim(rest, "/") == "":
			return place{parent: dir, name: part, real: why.path(append(names, part))}, nil
		case next == nil:
			return place{}, system.ENOENT
		case next.Kind == system.KindLink && (follow || more):
			links++
			if links > maxLinks {
				return place{}, system.ELOOP
			}
			if more {
				rest = "/" + rest
			}
			rest = next.target + rest
			more = true
			if path.IsAbs(next.target) {
				trail = trail[:1]
				names = names[:1]
			}
		default:
			trail = append(trail, next)
			names = append(names, part)
		}
	}
	last := len(trail) - 1
	v.FS.watchInode(trail[last], reached)
	return place{parent: trail[max(last-1, 0)], node: trail[last], name: names[last], real: why.path(names)}, nil
}

func (why purpose) path(names []string) string {
	if why == looking {
		return ""
	}
	return cmp.Or(strings.Join(names, "/"), "/")
}

// with runs use, under the lock, on the place of a path that exists.
func (v View) with(name string, follow bool, use func(place) error) error {
	return v.visit(name, follow, changing, use)
}

// look is with for a use that changes nothing.
func (v View) look(name string, follow bool, use func(place) error) error {
	return v.visit(name, follow, looking, use)
}

func (v View) visit(name string, follow bool, why purpose, use func(place) error) error {
	v.FS.mu.Lock()
	defer v.FS.mu.Unlock()
	at, err := v.walk(name, follow, why)
	if err != nil {
		return err
	} else if at.node == nil {
		return system.ENOENT
	}
	return use(at)
}

// Stat returns the attributes of a path, without the names of its owners.
func (v View) Stat(name string, follow bool) (info system.Info, err error) {
	err = v.look(name, follow, func(at place) error {
		info = at.node.info()
		return nil
	})
	return info, err
}

// Readlink returns what a link holds.
func (v View) Readlink(name string) (target string, err error) {
	err = v.look(name, false, func(at place) error {
		target = at.node.target
		if at.node.Kind != system.KindLink {
			return system.EINVAL
		}
		return nil
	})
	return target, err
}

// Real returns the absolute path with no link in it. Its last name may be missing.
func (v View) Real(name string) (string, error) {
	v.FS.mu.Lock()
	defer v.FS.mu.Unlock()
	at, err := v.walk(name, true, resolving)
	return at.real, err
}

// Access returns nil if the user has all the wanted access to a path.
func (v View) Access(name string, want system.Perm) error {
	return v.look(name, true, func(at place) error {
		switch {
		case want&Write != 0 && at.node.Kind != system.KindChar && v.readOnly(at.node):
			return system.EROFS
		case want&Write != 0 && at.node.has(Immutable):
			return system.EPERM
		case !v.may(at.node, want), want&Execute != 0 && at.node.Kind == system.KindFile && v.FS.mountOf(at.node).NoExec:
			return system.EACCES
		}
		return nil
	})
}

// ReadFile returns a file's content, which the caller must not change.
func (v View) ReadFile(name string) (data []byte, err error) {
	err = v.look(name, true, func(at place) error {
		switch {
		case !v.may(at.node, Read):
			return system.EACCES
		case at.node.Kind == system.KindDir:
			return system.EISDIR
		}
		data = slices.Clip(at.node.data)
		if at.node.fs == v.FS { // another's never changes
			at.node.lent = true
		}
		return nil
	})
	return data, err
}

// List returns the names in a folder, sorted.
func (v View) List(name string) (names []string, err error) {
	err = v.look(name, true, func(at place) error {
		switch {
		case at.node.Kind != system.KindDir:
			return system.ENOTDIR
		case !v.may(at.node, Read):
			return system.EACCES
		}
		v.FS.watchInode(at.node, listed)
		names = slices.AppendSeq(slices.Grow(names, len(at.node.entries)), maps.Keys(at.node.entries))
		slices.Sort(names)
		return nil
	})
	return names, err
}
