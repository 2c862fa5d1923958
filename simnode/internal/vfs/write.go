package vfs

import (
	"cmp"
	"io"
	"os"
	"strings"
	"time"

	"shevek/core/system"
)

const (
	sticky = 0o1000
	setgid = 0o2000
	setuid = 0o4000

	// maxFileSize keeps a runaway command from taking the machine's memory.
	maxFileSize = 256 << 20
)

func (n *inode) touch() { n.Mtime, n.Ctime = time.Now(), time.Now() }

// attach gives n the name at, which is free.
func (v View) attach(at place, n *inode) error {
	if !v.may(at.parent, Write) {
		return system.EACCES
	}
	at.parent.entries[at.name] = n
	at.parent.touch()
	return nil
}

// mayDetach says whether the user may take away the name at.
func (v View) mayDetach(at place) error {
	switch {
	case at.node == v.FS.root:
		return system.EBUSY
	case !v.may(at.parent, Write):
		return system.EACCES
	case at.parent.Perm&sticky != 0 && v.UID != 0 && v.UID != at.node.UID && v.UID != at.parent.UID:
		return system.EPERM
	}
	return nil
}

func detach(at place) {
	delete(at.parent.entries, at.name)
	at.parent.touch()
}

// make adds the inode that build returns, at a path that must be free.
func (v View) make(name string, build func(parent *inode) (*inode, error)) error {
	v.FS.mu.Lock()
	defer v.FS.mu.Unlock()
	at, err := v.locate(name, false)
	if err != nil {
		return err
	} else if at.node != nil {
		return system.EEXIST
	}
	n, err := build(at.parent)
	if err != nil {
		return err
	}
	return v.attach(at, n)
}

func (v View) newChild(parent *inode, kind system.Kind, perm system.Perm) *inode {
	n := v.newInode(kind, perm)
	if parent.Perm&setgid != 0 {
		if n.GID = parent.GID; kind == system.KindDir {
			n.Perm |= setgid
		}
	}
	return n
}

// Make adds an empty folder, file or null device.
func (v View) Make(name string, kind system.Kind, perm system.Perm) error {
	return v.make(name, func(parent *inode) (*inode, error) { return v.newChild(parent, kind, perm), nil })
}

// Symlink adds a link that holds target.
func (v View) Symlink(target, name string) error {
	return v.make(name, func(parent *inode) (*inode, error) {
		n := v.newChild(parent, system.KindLink, 0o777)
		n.target = target
		return n, nil
	})
}

// Link gives a file another name.
func (v View) Link(existing, name string) error {
	return v.make(name, func(parent *inode) (*inode, error) {
		at, err := v.locate(existing, false)
		switch {
		case err != nil:
			return nil, err
		case at.node == nil:
			return nil, system.ENOENT
		case at.node.Kind == system.KindDir:
			return nil, system.EPERM
		case v.may(parent, Write):
			at.node.Links++
		}
		return at.node, nil
	})
}

// OpenWriter opens a file to add to its end. Of the flags of os.OpenFile it reads
// O_EXCL and O_TRUNC. A missing file is made with perm.
func (v View) OpenWriter(name string, flag int, perm system.Perm) (io.Writer, error) {
	v.FS.mu.Lock()
	defer v.FS.mu.Unlock()
	at, err := v.locate(name, flag&os.O_EXCL == 0)
	switch {
	case err != nil:
		return nil, err
	case at.node == nil:
		n := v.newChild(at.parent, system.KindFile, perm)
		return writer{v.FS, n}, v.attach(at, n)
	case flag&os.O_EXCL != 0:
		return nil, system.EEXIST
	case at.node.Kind == system.KindDir:
		return nil, system.EISDIR
	case !v.may(at.node, Write):
		return nil, system.EACCES
	case at.node.Kind == system.KindChar:
		return io.Discard, nil
	case flag&os.O_TRUNC != 0:
		at.node.data = nil
		at.node.touch()
	}
	return writer{v.FS, at.node}, nil
}

type writer struct {
	fs   *FS
	file *inode
}

func (w writer) Write(p []byte) (int, error) {
	w.fs.mu.Lock()
	defer w.fs.mu.Unlock()
	if len(w.file.data)+len(p) > maxFileSize {
		return 0, system.EFBIG
	}
	w.file.data = append(w.file.data, p...)
	w.file.touch()
	return len(p), nil
}

// Rename moves a path, replacing what is at the new one unless that is a folder.
func (v View) Rename(from, to string) error {
	return v.with(from, false, func(source place) error {
		target, err := v.locate(to, false)
		switch {
		case err != nil || target.node == source.node:
			return err
		case target.node != nil && target.node.Kind == system.KindDir:
			return system.EISDIR
		case strings.HasPrefix(target.real, source.real+"/"):
			return system.EINVAL
		case target.node != nil:
			err = v.mayDetach(target)
		}
		if err = cmp.Or(err, v.mayDetach(source)); err == nil {
			err = v.attach(target, source.node)
		}
		if err != nil {
			return err
		}
		if detach(source); target.node != nil {
			target.node.Links--
		}
		return nil
	})
}

// RemoveAll removes a path and all that is in it.
func (v View) RemoveAll(name string) error { return v.with(name, false, v.remove) }

func (v View) remove(at place) error {
	if err := v.mayDetach(at); err != nil {
		return err
	}
	for name, child := range at.node.entries {
		if err := v.remove(place{parent: at.node, node: child, name: name}); err != nil {
			return err
		}
	}
	at.node.Links--
	detach(at)
	return nil
}

// asOwner runs change on a path that the user must own.
func (v View) asOwner(name string, follow bool, change func(*inode) error) error {
	return v.with(name, follow, func(at place) error {
		if v.UID != 0 && v.UID != at.node.UID {
			return system.EPERM
		}
		at.node.Ctime = time.Now()
		return change(at.node)
	})
}

// Chmod sets a path's permission bits.
func (v View) Chmod(name string, perm system.Perm) error {
	return v.asOwner(name, true, func(n *inode) error {
		n.Perm = perm
		return nil
	})
}

// Chown sets the owner and group of a path, or of a link itself. -1 keeps one.
func (v View) Chown(name string, uid, gid int) error {
	return v.asOwner(name, false, func(n *inode) error {
		if v.UID != 0 && (uid >= 0 && uid != n.UID || gid >= 0 && gid != n.GID && gid != v.GID) {
			return system.EPERM
		}
		if uid >= 0 {
			n.UID = uid
		}
		if gid >= 0 {
			n.GID = gid
		}
		if n.Kind == system.KindFile {
			n.Perm &^= setuid | setgid
		}
		return nil
	})
}

// Chtimes sets a path's times.
func (v View) Chtimes(name string, atime, mtime system.Stamp) error {
	if atime.Now && mtime.Now && v.Access(name, Write) == nil {
		v.UID = 0 // anyone who may write may do this much
	}
	return v.asOwner(name, true, func(n *inode) error {
		for field, stamp := range map[*time.Time]system.Stamp{&n.Atime: atime, &n.Mtime: mtime} {
			if stamp.Now {
				*field = time.Now()
			} else if !stamp.IsZero() {
				*field = stamp.Time
			}
		}
		return nil
	})
}
