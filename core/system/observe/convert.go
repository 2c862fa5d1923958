package observe

import (
	"slices"
	"strings"

	"shevek/core/system"
)

func errorOf(e *system.Error) *Error {
	if e == nil {
		return nil
	}
	return &Error{Op: e.Op, Path: e.Path, Errno: e.Errno, Detail: e.Detail}
}

func infoOf(i system.Info) Info {
	info := Info{Kind: Special, Perm: i.Perm, UID: i.UID, GID: i.GID, Owner: i.Owner, Group: i.Group, Size: i.Size, Context: i.Context}
	switch i.Kind {
	case system.KindFile:
		info.Kind = Regular
	case system.KindDir:
		info.Kind = Folder
	case system.KindLink:
		info.Kind = Symlink
	default:
	}
	info.Linked = info.Kind != Folder && i.Links > 1
	return info
}

func accessOf(f *system.File) string {
	letters := []byte("rwx")
	for i, granted := range []bool{f.Readable, f.Writable, f.Executable} {
		if !granted {
			letters[i] = '-'
		}
	}
	return string(letters)
}

func roomOf(s *system.Space) *Room {
	const maxBytes, maxInodes = 1 << 28, 1 << 12
	if s == nil {
		return nil
	}
	room := &Room{Bytes: roundDown(s.BlocksAvailable*s.FragmentSize, maxBytes), Inodes: roundDown(s.InodesFree, maxInodes)}
	if s.Inodes == 0 { // the file system does not count them
		room.Inodes = maxInodes
	}
	return room
}

func roundDown(n, limit int64) int64 {
	for limit > max(n, 0) {
		limit /= 4
	}
	return limit
}

// selfOf takes the variables that the call has added, which are not the session's.
func selfOf(a system.Answer, added []string) *Self {
	self := &Self{UID: a.Host.User.UID, GID: a.Host.GID, User: User(a.Host.User), Kernel: a.Host.Sysname, Umask: a.Process.Umask, Dir: a.Process.Dir}
	for _, pair := range a.Process.Env {
		name, _, _ := strings.Cut(pair, "=")
		if slices.Contains(added, pair) || !slices.Contains([]string{"HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER"}, name) {
			pair = name
		}
		self.Env = append(self.Env, pair)
	}
	slices.Sort(self.Env)
	return self
}

// CommandOf describes a command that has not run yet.
func CommandOf(c system.Command) *Command {
	return &Command{Argv: slices.Clone(c.Argv), Sbin: c.Sbin, Dir: c.Dir, Env: slices.Clone(c.Env), Stdin: ContentOf(c.Stdin), If: c.If, Unless: c.Unless}
}

// Output returns how the command went, less what is withheld.
func (c *Command) Output() system.Output {
	out := system.Output{Err: c.Err.System(), Code: c.Code, Stdout: c.Stdout.Bytes(), Stderr: c.Stderr.Bytes()}
	switch c.Skipped {
	case "if":
		out.Skipped = system.SkippedIf
	case "unless":
		out.Skipped = system.SkippedUnless
	}
	return out
}

func skippedBy(guard system.Guard) string {
	return [...]string{system.SkippedIf: "if", system.SkippedUnless: "unless"}[guard]
}

// ChangeOf describes a change, but for its content.
func ChangeOf(change system.Change) *Change {
	c := &Change{Path: change.Target()}
	switch given := change.(type) {
	case system.Create:
		c.Op = Create
		if given.InPlace {
			c.Op = Overwrite
		}
		if given.Append {
			c.Op = Append
		}
		c.From = given.From
		c.Private = given.Private
	case system.Sync:
		c.Op = Sync
	case system.Mkdir:
		c.Op = Mkdir
		c.Private = given.Private
	case system.Symlink:
		c.Op = MakeLink
		c.From = given.To
	case system.Link:
		c.Op = HardLink
		c.From = given.To
	case system.Rename:
		c.Op = Rename
		c.From = given.From
	case system.Remove:
		c.Op = Remove
	case system.Rmdir:
		c.Op = Rmdir
	case system.Chmod:
		c.Op = Chmod
		c.Perm = given.Perm
		c.From = given.Like
	case system.Chown:
		c.Op = Chown
		c.UID = given.UID
		c.GID = given.GID
	case system.Chtimes:
		c.Op = Chtimes
	}
	return c
}
