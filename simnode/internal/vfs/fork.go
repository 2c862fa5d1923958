package vfs

import (
	"bytes"
	"maps"
	"slices"

	"shevek/core/system"
)

// Fork returns a file system that starts as fs, and shares with it all that it does not
// change. Nothing but Fork may be called on fs from then on.
func (fs *FS) Fork() *FS {
	fork := &FS{lastInode: fs.lastInode, mounts: slices.Clone(fs.mounts), store: fs.store}
	fork.root = fork.adopt(fs.root)
	return fork
}

// adopt returns fs's own copy of another's inode.
func (fs *FS) adopt(n *inode) *inode {
	own := *n
	own.fs = fs
	own.entries = maps.Clone(n.entries)
	own.content = content{data: slices.Clip(n.data), lent: true}
	return &own
}

// child returns an entry of a folder as fs may change it, or nil.
func (fs *FS) child(dir *inode, name string) *inode {
	n := dir.entries[name]
	if n != nil && n.fs != fs {
		own := fs.adopt(n)
		fs.watch.replace(n, own)
		dir.entries[name] = own
		return own
	}
	return n
}

// Snapshot returns a copy of fs as it is now, to compare it with later.
func (fs *FS) Snapshot() *FS {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	snapshot := &FS{lastInode: fs.lastInode, mounts: slices.Clone(fs.mounts), store: fs.store}
	var clone func(n *inode) *inode
	clone = func(n *inode) *inode {
		n.lent = true
		kept := snapshot.adopt(n)
		for name, entry := range n.entries {
			if entry.fs == fs {
				kept.entries[name] = clone(entry)
			}
		}
		return kept
	}
	snapshot.root = clone(fs.root)
	return snapshot
}

// Entry is what is at a path.
type Entry struct {
	system.Info
	Data   []byte // at most MaxEntryData
	Target string
}

// Difference is a path that has changed. Before or After is nil if it was made or removed.
type Difference struct {
	Path          string
	Before, After *Entry
}

// Since returns, in the order of their paths, what differs from a snapshot in kind,
// mode, owners or content.
func (fs *FS) Since(snapshot *FS) []Difference {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	snapshot.mu.Lock()
	defer snapshot.mu.Unlock()
	return compare(nil, "", snapshot.root, fs.root)
}

func compare(found []Difference, name string, before, after *inode) []Difference {
	if before == after || len(name) > maxPath {
		return found
	}
	if before == nil || after == nil || !before.equals(after) {
		found = append(found, Difference{Path: max(name, "/"), Before: before.entry(), After: after.entry()})
	}
	old := before.names()
	now := after.names()
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(names)
	for _, entry := range slices.Compact(names) {
		found = compare(found, name+"/"+entry, old[entry], now[entry])
	}
	return found
}

func (n *inode) equals(o *inode) bool {
	return n.Kind == o.Kind && n.Perm == o.Perm && n.UID == o.UID && n.GID == o.GID && n.target == o.target && bytes.Equal(n.data, o.data)
}

func (n *inode) names() map[string]*inode {
	if n == nil {
		return nil
	}
	return n.entries
}

func (n *inode) entry() *Entry {
	if n == nil {
		return nil
	}
	return &Entry{Info: n.info(), Data: bytes.Clone(n.data[:min(len(n.data), MaxEntryData)]), Target: n.target}
}

// MaxEntryData is how much of a file's content an Entry holds.
const MaxEntryData = 256 << 10
