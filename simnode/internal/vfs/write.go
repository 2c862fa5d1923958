package vfs

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"time"

	"shevek/core/system"
)

const (
	sticky = 0o1000
	setgid = 0o2000
	setuid = 0o4000
)

func (n *inode) touch() {
	n.Mtime = time.Now()
	n.Ctime = n.Mtime
	n.revision++
}

// mayChange says whether the user may add a name to a folder, or take one away.
func (v View) mayChange(dir *inode) error {
	if v.readOnly(dir) {
		return system.EROFS
	} else if dir.has(Immutable) {
		return system.EPERM
	} else if !v.may(dir, Write) {
		return system.EACCES
	}
	return nil
}

// attach gives n a new name at, which is free.
func (v View) attach(at place, n *inode) error {
	if err := v.mayChange(at.parent); err != nil {
		return err
	}
	if err := v.takeInode(at.parent, n); err != nil {
		return err
	}
	at.parent.entries[strings.Clone(at.name)] = n
	at.parent.touch()
	return nil
}

// mayDetach says whether the user may take away the name at.
func (v View) mayDetach(at place) error {
	switch err := v.mayChange(at.parent); {
	case at.node == v.FS.root:
		return system.EBUSY
	case err != nil:
		return err
	case at.parent.has(AppendOnly), at.node.has(Immutable | AppendOnly):
		return system.EPERM
	case at.parent.Perm&sticky != 0 && v.UID != 0 && v.UID != at.node.UID && v.UID != at.parent.UID:
		return system.EPERM
	case at.node.Dev != at.parent.Dev:
		return system.EBUSY
	}
	return nil
}

// unlink takes a name away, and with a file's last name its content.
func (v View) unlink(at place) {
	delete(at.parent.entries, at.name)
	at.parent.touch()
	v.giveInode(at.node)
	at.node.Links--
	if at.node.Links == 0 {
		_ = v.resize(at.node, 0) // shrinking cannot fail
	}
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
	n.Dev = parent.Dev
	if parent.Perm&setgid != 0 {
		n.GID = parent.GID
		if kind == system.KindDir {
			n.Perm |= setgid
		}
	}
	return n
}

// Make adds an empty folder, file or null device.
func (v View) Make(name string, kind system.Kind, perm system.Perm) error {
	return v.make(name, func(parent *inode) (*inode, error) { return v.newChild(parent, kind, perm), nil })
}

// MakeAll makes a folder and those above it, as far as they are missing.
func (v View) MakeAll(dir string, perm system.Perm) error {
	if info, err := v.Stat(dir, true); err == nil && info.Kind == system.KindDir {
		return nil
	} else if errors.Is(err, system.ENOENT) && path.Dir(path.Clean(dir)) != dir {
		if err := v.MakeAll(path.Dir(path.Clean(dir)), perm); err != nil {
			return err
		}
	}
	err := v.Make(dir, system.KindDir, perm)
	if info, missing := v.Stat(dir, true); missing == nil && info.Kind == system.KindDir { // perhaps made by another
		return nil
	}
	return err
}

// Symlink adds a link that holds target.
func (v View) Symlink(target, name string) error {
	if len(target) >= maxPath {
		return system.ENAMETOOLONG
	}
	return v.make(name, func(parent *inode) (*inode, error) {
		n := v.newChild(parent, system.KindLink, 0o777)
		n.target = strings.Clone(target)
		return n, nil
	})
}

// Link gives a file another name.
func (v View) Link(existing, name string) error {
	return v.with(existing, false, func(source place) error {
		at, err := v.locate(name, false)
		switch {
		case err != nil:
			return err
		case at.node != nil:
			return system.EEXIST
		case source.node.Dev != at.parent.Dev:
			return system.EXDEV
		case source.node.Kind == system.KindDir, source.node.has(Immutable | AppendOnly):
			return system.EPERM
		}
		if err = v.attach(at, source.node); err == nil {
			source.node.Links++
		}
		return err
	})
}

// Rename moves a path within a mount, replacing what is at the new one unless that is a folder.
func (v View) Rename(from, to string) error {
	return v.with(from, false, func(source place) error {
		target, err := v.locate(to, false)
		switch {
		case err != nil || target.node == source.node:
			return err
		case source.parent.Dev != target.parent.Dev:
			return system.EXDEV
		case target.node != nil && target.node.Kind == system.KindDir:
			return system.EISDIR
		case strings.HasPrefix(target.real, source.real+"/"):
			return system.EINVAL
		case target.node != nil:
			err = v.mayDetach(target)
		}
		if err = cmp.Or(err, v.mayDetach(source), v.mayChange(target.parent)); err != nil {
			return err
		}
		if target.node != nil {
			v.unlink(target)
		}
		delete(source.parent.entries, source.name)
		target.parent.entries[strings.Clone(target.name)] = source.node
		source.parent.touch()
		target.parent.touch()
		v.FS.store.share(&source.node.content) // a file is renamed when it is finished
		return nil
	})
}

// Remove removes a file, a link or an empty folder.
func (v View) Remove(name string) error {
	return v.with(name, false, func(at place) error {
		if len(at.node.entries) > 0 {
			return cmp.Or(v.mayDetach(at), error(system.ENOTEMPTY))
		}
		return v.remove(at)
	})
}

// RemoveAll removes a path and all that is in it.
func (v View) RemoveAll(name string) error { return v.with(name, false, v.remove) }

func (v View) remove(at place) error {
	if err := v.mayDetach(at); err != nil {
		return err
	}
	for name := range at.node.entries {
		if err := v.remove(place{parent: at.node, node: v.FS.child(at.node, name), name: name}); err != nil {
			return err
		}
	}
	v.unlink(at)
	return nil
}

// asOwner runs change on a path that the user must own, and that no flag protects.
func (v View) asOwner(name string, follow bool, change func(*inode) error) error {
	return v.asOwnerUnless(Immutable|AppendOnly, name, follow, change)
}

func (v View) asOwnerUnless(protected Flags, name string, follow bool, change func(*inode) error) error {
	return v.with(name, follow, func(at place) error {
		if v.readOnly(at.node) {
			return system.EROFS
		} else if v.UID != 0 && v.UID != at.node.UID || at.node.has(protected) {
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
		if v.UID != 0 && (uid >= 0 && uid != n.UID || gid >= 0 && gid != n.GID && !v.inGroup(gid)) {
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
	protected := Immutable | AppendOnly
	if atime.Now && mtime.Now && v.Access(name, Write) == nil {
		v.UID = 0 // anyone who may write may do this much
		protected = Immutable
	}
	return v.asOwnerUnless(protected, name, true, func(n *inode) error {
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

// SetACL replaces a path's ACL: its text, and the access that it gives to users.
func (v View) SetACL(name, text string, grants map[int]system.Perm) error {
	const maxText = 1024
	return v.asOwner(name, true, func(n *inode) error {
		if len(text) > maxText {
			return system.ENOSPC
		}
		n.acl = grants
		n.aclText = text
		return nil
	})
}

// ACL returns the text that SetACL stored, or "".
func (v View) ACL(name string) (text string) {
	_ = v.look(name, true, func(at place) error {
		text = at.node.aclText
		return nil
	})
	return text
}
