package seeded

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/system/observe"
)

// write is a change, with the places that it is about.
type write struct {
	*observe.Change
	login  string
	self   *observe.Self
	target place
	source place // of a rename, a copy or Chmod's Like
}

func (w write) folder() string { return path.Dir(w.target.real) }

func (w write) makes() bool {
	switch w.Op {
	case observe.Create, observe.Mkdir, observe.MakeLink:
		return true
	case observe.Overwrite, observe.Append:
		return w.target.node != nil && w.target.node.absent
	default:
		return false
	}
}

func (w write) unknown() error {
	return fmt.Errorf("it is not known how a %s of %q would go", w.Op, w.Path)
}

// locate fails if it is not known which files a change is about.
func (v view) locate(login string, c *observe.Change) (w write, err error) {
	w = write{Change: c, login: login, self: v.selves[login]}
	if w.self == nil || w.self.Kernel != "Linux" {
		return w, w.unknown()
	}
	follows := slices.Contains([]observe.Op{observe.Chmod, observe.Chtimes, observe.Overwrite, observe.Append}, c.Op)
	if w.target, err = v.resolve(w.self.Dir, c.Path, follows); err != nil {
		return w, err
	}
	if c.From != "" && c.Op != observe.MakeLink {
		w.source, err = v.resolve(w.self.Dir, c.From, c.Op != observe.Rename)
	}
	return w, err
}

// apply makes a write that is known to succeed. It fails if what that leaves cannot be told.
func (v *view) apply(w write, stamp string) error {
	old := w.target.node
	switch {
	case w.Op == observe.Sync || w.Op == observe.Remove && w.target.errno != 0:
		return nil
	case w.target.errno != 0 || w.target.real == "/" || old != nil && old.Linked:
		return w.unknown()
	case w.makes():
		return v.make(w)
	case old == nil:
		return w.unknown()
	case w.Op == observe.Remove || w.Op == observe.Rmdir:
		v.remove(w.target.real)
		return nil
	case w.Op == observe.Rename:
		moved := w.source.node
		if !moved.is(observe.Regular) && !moved.is(observe.Symlink) || moved.Linked {
			return w.unknown()
		}
		v.set(w.source.real, &node{absent: true})
		v.set(w.target.real, moved)
		return nil
	case old.absent || old.unsure || old.onlyKind:
		return w.unknown()
	}
	return v.alter(w, *old, stamp)
}

func (v *view) remove(top string) {
	var inside []string
	for file := range v.written {
		if isUnder(top, file) {
			inside = append(inside, file)
		}
	}
	for _, file := range append(inside, top) {
		v.set(file, &node{absent: true})
	}
}

const setGID system.Perm = 0o2000

func (v *view) make(w write) error {
	folder := v.node(w.folder())
	if !folder.is(observe.Folder) || folder.onlyKind {
		return w.unknown()
	}
	n := &node{Info: observe.Info{UID: w.self.UID, GID: w.self.GID, Perm: 0o777}}
	if w.Private {
		n.Perm = 0o700
	}
	if folder.Perm&setGID != 0 {
		n.GID = folder.GID
	}
	if folder.Context != "" {
		n.Context = unknownContext
	}
	switch w.Op {
	case observe.Mkdir:
		n.Kind = observe.Folder
		n.Perm = n.Perm&^w.self.Umask | folder.Perm&setGID
		n.Size = folder.Size
	case observe.MakeLink:
		n.Kind = observe.Symlink
		n.link = w.From
		n.Size = int64(len(w.From))
	default:
		n.Kind = observe.Regular
		n.Perm &^= w.self.Umask | 0o111
		if err := v.fill(n, w); err != nil {
			return err
		}
	}
	v.set(w.target.real, n)
	return nil
}

// fill gives n the content that w writes.
func (v view) fill(n *node, w write) error {
	if w.From == "" {
		n.content = &w.Content
		n.Size = w.Content.Len()
		return nil
	}
	source := w.source.node
	if !source.is(observe.Regular) {
		return w.unknown()
	}
	n.content = v.contentOf(source)
	n.Size = source.Size
	if n.content == nil {
		n.content = &observe.Content{Withheld: true, Size: n.Size}
	}
	return nil
}

// alter changes n, which is a copy of what is there.
func (v *view) alter(w write, n node, stamp string) error {
	const setUID, groupRuns system.Perm = 0o4000, 0o10
	switch w.Op {
	case observe.Chmod:
		n.Perm = w.Perm & 0o7777
		if like := w.source.node; like != nil && !like.absent {
			n.Context = like.Context
		}
	case observe.Chown:
		if w.UID >= 0 {
			n.UID = w.UID
		}
		if w.GID >= 0 {
			n.GID = w.GID
		}
		if n.Kind != observe.Folder {
			n.Perm &^= setUID
			if n.Perm&groupRuns != 0 {
				n.Perm &^= setGID
			}
		}
	case observe.Chtimes:
		n.content = v.contentOf(&n)
		n.touched = stamp
	case observe.Overwrite:
		if n.Kind != observe.Regular || n.Perm&(setUID|setGID) != 0 {
			return w.unknown()
		}
		if err := v.fill(&n, w); err != nil {
			return err
		}
		n.touched = "by a write"
	default:
		return w.unknown()
	}
	v.set(w.target.real, &n)
	return nil
}

// refuse leaves what a write that failed may have. It reports whether that can be told.
func (v *view) refuse(w write, errno system.Errno) bool {
	atOnce := slices.Contains([]system.Errno{system.EACCES, system.EPERM, system.EROFS, system.EEXIST, system.ENOENT, system.ENOTDIR, system.EISDIR}, errno)
	switch w.Op {
	case observe.Create, observe.Overwrite, observe.Append:
		if !atOnce && w.target.errno == 0 {
			v.set(w.target.real, &node{unsure: true})
		}
	case observe.Remove: // some of what a folder holds may be gone
		return w.target.node != nil && !w.target.node.is(observe.Folder)
	default:
	}
	return true
}

// shapesLogins reports whether a file may bear on who gets in, on what a session inherits, on
// the accounts or on the programs that Shevek itself needs.
func shapesLogins(file string) bool {
	name := path.Base(file)
	startsWith := func(text string, starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
	}
	switch {
	case observe.IsTemporary(file):
		return false
	case strings.HasSuffix(path.Dir(file), "bin"):
		return slices.Contains([]string{"sh", "bash", "dash", "sudo", "su", "doas", "env", "stat", "getent"}, name) || startsWith(name, "python")
	}
	return strings.Contains(file+"/", "/.ssh/") || strings.Contains(file+"/", "/.ansible/") ||
		slices.Contains([]string{"/", "/etc", "/etc/ssh", "/home", "/root", "/tmp", "/usr", "/var", "/var/tmp", "/usr/bin", "/usr/lib"}, file) ||
		startsWith(name, ".bash", ".profile", ".zsh", ".pam_environment", "authorized_keys", "libc.so", "libpam", "libnss") ||
		startsWith(file, "/etc/passwd", "/etc/shadow", "/etc/group", "/etc/gshadow", "/etc/sudo", "/etc/doas", "/etc/pam.", "/etc/security/",
			"/etc/login.", "/etc/profile", "/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/nsswitch.", "/etc/ld.so", "/etc/nologin",
			"/run/nologin", "/etc/bash", "/etc/zsh", "/etc/shells", "/etc/hosts.allow", "/etc/hosts.deny", "/etc/ssh/sshrc", "/etc/selinux/")
}

// loginChange returns a path that has been written and shapes logins, or "".
func (v view) loginChange() (found string) {
	for file := range v.written {
		mayBeHome := v.homes[file] || (path.Dir(file) == "/home" || path.Dir(file) == "/Users") && v.first[file].is(observe.Folder)
		if (shapesLogins(file) || mayBeHome) && !same(v.node(file), v.first[file]) && (found == "" || file < found) {
			found = file
		}
	}
	return found
}
