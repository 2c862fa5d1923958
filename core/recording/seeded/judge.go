package seeded

import (
	"path"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/system/observe"
)

// blockSize is at least what a file system rounds a file's size up to.
const blockSize = 64 << 10

// may says whether a login has the right r, w or x to a real path, if that is known.
func (v view) may(login, real string, right byte) (granted, known bool) {
	place := strings.IndexByte("rwx", right)
	if access, ok := v.access[v.sight(login, real)]; ok {
		return access[place] == right, true
	}
	// What has been written is on a file system that takes writes, and is not immutable.
	n, self := v.changed(real), v.selves[login]
	if n == nil || n.absent || n.unsure || self == nil {
		return false, false
	}
	bit := system.Perm(0o4) >> place
	switch {
	case right == 'x' && n.Kind != observe.Folder: // the mount may allow no programs
		return false, n.Perm&0o111 == 0
	case self.UID == 0:
		return true, true
	case self.UID == n.UID:
		return n.Perm&(bit<<6) != 0, true
	}
	granted = n.Perm&bit != 0 && n.Perm&(bit<<3) != 0
	return granted, granted
}

func (v view) surelyMay(login, real string, rights string) bool {
	return !slices.ContainsFunc([]byte(rights), func(right byte) bool {
		granted, _ := v.may(login, real, right)
		return !granted
	})
}

// mayPass reports whether a login is known to get through the folders on the way to a place.
func (v view) mayPass(login string, p place) bool {
	return !slices.ContainsFunc(p.trail, func(folder string) bool {
		return v.node(folder).is(observe.Folder) && !v.entered[v.sight(login, folder)] && !v.surelyMay(login, folder, "x")
	})
}

// size is how many bytes a write adds.
func (w write) size() int64 {
	if source := w.source.node; source != nil {
		return source.Size
	}
	return w.Content.Len()
}

// hasRoom reports whether a folder can take some more, even if all that has been written is on its file system.
func (v view) hasRoom(folder string, need observe.Room) bool {
	for n := v.changed(folder); n != nil && n.isFresh(); n = v.changed(folder) {
		folder = path.Dir(folder)
	}
	for _, n := range v.written {
		if !n.absent && (n.origin == "" || n.touched != "") {
			need.Bytes += n.Size
			need.Inodes++
		}
	}
	room, known := v.room[folder]
	return known && need.Inodes <= room.Inodes && need.Bytes+need.Inodes*blockSize <= room.Bytes
}

func isWantOfRoom(e *observe.Error) bool {
	return e.Errno == system.ENOSPC || e.Errno == system.EDQUOT || e.Errno == system.EFBIG
}

// judge returns the node's refusal of a write, or nil if it succeeds. It fails if neither is known.
func (v view) judge(w write) (*observe.Error, error) {
	if !v.mayPass(w.login, w.target) || !v.mayPass(w.login, w.source) || w.source.errno != 0 {
		return nil, w.unknown()
	}
	old := w.target.node
	switch {
	case w.Op == observe.Remove && (w.target.errno == system.ENOENT || old != nil && old.absent && observe.IsTemporary(w.Path)):
		return nil, nil
	case w.target.errno != 0 && w.Op != observe.Remove:
		return &observe.Error{Errno: w.target.errno}, nil
	case old == nil || w.source.real != "" && w.source.node == nil:
		return nil, notKnown(w.Path)
	case w.self.MaxFile > 0 && w.size() > w.self.MaxFile:
		return nil, w.unknown()
	case w.makes() && w.From != "" && w.Op != observe.MakeLink && !v.surelyMay(w.login, w.source.real, "r"):
		return nil, w.unknown()
	}
	refusedAlike := false
	for _, recorded := range v.writes {
		switch {
		case !v.isLike(w, recorded):
			refusedAlike = refusedAlike || recorded.castsDoubtOn(w)
		case v.goesAlike(w, recorded):
			return recorded.Err, nil
		case recorded.Err != nil:
			refusedAlike = true
		}
	}
	if refusedAlike || !v.allows(w) {
		return nil, w.unknown()
	}
	return nil, nil
}

// castsDoubtOn reports whether a write was refused for a reason that no rights show, and that may
// also hold for another: a quota, an attribute of the file, or a file system that does not obey root.
func (r recordedWrite) castsDoubtOn(w write) bool {
	switch {
	case r.Err == nil || r.Err.Errno == system.EEXIST || r.Err.Errno == system.ENOENT:
		return false
	case r.Err.Errno == system.EDQUOT || r.Err.Errno == system.EFBIG:
		return w.makes() || w.Op == observe.Overwrite
	case r.Err.Errno == system.EROFS && r.theirs.surelyMay(r.login, r.folder(), "w"): // some shells tell root that it may write anywhere
		return r.login == w.login && !observe.IsTemporary(w.target.real) || w.makes()
	case isWantOfRoom(r.Err) || r.self.UID != 0:
		return r.login == w.login && r.Op == observe.Rename && r.target.real == w.target.real
	}
	return r.target.real == w.target.real && !observe.IsTemporary(w.target.real) || r.Op == w.Op && r.folder() == w.folder()
}

// isLike reports whether a recorded write was of the same kind, by the same login, and met the same rights.
func (v view) isLike(w write, r recordedWrite) bool {
	was, is := r.target.node, w.target.node
	switch {
	case r.login != w.login || r.target.errno != 0 || r.folder() != w.folder() || r.theirs.sight(w.login, r.folder()) != v.sight(w.login, w.folder()):
		return false
	case w.makes():
		return r.makes() && is.absent && (was == nil || was.absent)
	case r.Op != w.Op || was == nil || was.absent != is.absent || was.unsure != is.unsure || was.Kind != is.Kind || was.UID != is.UID || was.origin != is.origin:
		return false
	case w.Op == observe.Chown:
		return r.UID == w.UID && r.GID == w.GID && was.GID == is.GID
	case w.Op == observe.Chmod:
		return r.Perm&setGID == w.Perm&setGID
	case w.Op == observe.Rename:
		return w.source.node.isFresh() && r.source.node != nil && r.source.node.UID == w.source.node.UID && (r.Err == nil || r.target.real == w.target.real)
	}
	return was.Perm == is.Perm && (w.Op == observe.Chtimes || r.target.real == w.target.real || observe.IsTemporary(w.target.real))
}

// goesAlike reports whether a write that is like a recorded one is sure to end as that did.
func (v view) goesAlike(w write, r recordedWrite) bool {
	const sector = 512
	c := v.against(r.theirs, w.login)
	switch {
	case w.target.node.is(observe.Folder) && (w.Op == observe.Remove || w.Op == observe.Rmdir):
		return c.find(func(file string) bool { return isUnder(w.target.real, file) }) == ""
	case w.Op == observe.Chmod && w.Perm&setGID != 0 && w.self.UID != 0:
		return false // the bit may be dropped in silence
	case !w.makes() && w.Op != observe.Overwrite:
		return r.Err == nil || !isWantOfRoom(r.Err)
	case r.Err != nil && !isWantOfRoom(r.Err):
		return r.Err.Errno == system.EROFS || r.Err.Errno == system.EACCES || r.Err.Errno == system.EPERM
	case r.Op != w.Op || c.onRoom() != "":
		return false
	case r.Err == nil:
		return w.size() <= r.size()
	}
	isFull := v.room[w.folder()].Bytes <= 0
	return w.size() >= r.size() && r.size() > 0 || w.size() == 0 && r.size() == 0 || isFull && w.size() > 0 && r.size() > 0 && r.size() <= sector
}

// allows reports whether the rights and the room that are known let a write succeed.
func (v view) allows(w write) bool {
	old := w.target.node
	inFolder := v.surelyMay(w.login, w.folder(), "wx")
	if w.makes() {
		return old.absent && inFolder && v.hasRoom(w.folder(), observe.Room{Bytes: w.size(), Inodes: 1})
	}
	isRoot := w.self.UID == 0
	owns := isRoot || old.UID == w.self.UID
	mutable := v.isMutable(w.login, w.target.real, old)
	switch w.Op {
	case observe.Remove, observe.Rmdir:
		return inFolder && (old.absent && w.Op == observe.Remove || old.unsure || v.mayUnlink(w, w.target.real, old))
	case observe.Rename:
		return inFolder && path.Dir(w.source.real) == w.folder() && v.mayUnlink(w, w.source.real, w.source.node) &&
			(old.absent || !old.is(observe.Folder) && v.mayUnlink(w, w.target.real, old))
	case observe.Chmod:
		return owns && mutable && (isRoot || w.Perm&setGID == 0 || old.GID == w.self.GID)
	case observe.Chtimes:
		return owns && mutable
	case observe.Chown:
		knownUser := w.UID < 0 || w.UID == old.UID || isRoot && v.users.names[w.UID] != ""
		knownGroup := w.GID < 0 || w.GID == old.GID || w.GID == w.self.GID || isRoot && v.groups.names[w.GID] != ""
		return owns && mutable && knownUser && knownGroup
	case observe.Overwrite:
		return v.surelyMay(w.login, w.target.real, "w") && !old.mounted && v.hasRoom(w.folder(), observe.Room{Bytes: w.size(), Inodes: 1})
	default:
		return false
	}
}

// isMutable reports whether a file is known to be neither immutable nor on a file system that is read-only.
func (v view) isMutable(login, real string, n *node) bool {
	switch {
	case n.absent || n.unsure || n.onlyKind:
		return false
	case n.Kind == observe.Symlink:
		return v.surelyMay(login, path.Dir(real), "w")
	}
	return v.changed(real) != nil || v.surelyMay(login, real, "w")
}

// mayUnlink reports whether a name can be taken from a folder that may be written to.
func (v view) mayUnlink(w write, real string, n *node) bool {
	const sticky = 0o1000
	folder := v.node(path.Dir(real))
	isRoot := w.self.UID == 0
	switch {
	case !v.isMutable(w.login, real, n) || n.mounted || !folder.is(observe.Folder):
		return false
	case folder.Perm&sticky != 0 && !isRoot && n.UID != w.self.UID:
		return false
	case n.Kind != observe.Folder:
		return true
	}
	for file, inside := range v.written {
		if isUnder(real, file) && !inside.absent && (!isRoot || w.Op == observe.Rmdir) {
			return false
		}
	}
	return n.isFresh()
}
