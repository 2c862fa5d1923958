package vfs

import (
	"maps"
	"slices"

	"shevek/core/system"
)

// Mount is a part of the tree with limits of its own. As on tmpfs, a folder takes an
// inode and no block.
type Mount struct {
	Path                   string
	NoExec, ReadOnly       bool
	FreeBlocks, FreeInodes int64
}

// BlockSize is the size of a Mount's blocks.
const BlockSize = 4096

// The size of a mount.
const (
	mountBlocks = 1 << 22
	mountInodes = 1 << 20
)

// NewMount returns a mount that is half empty.
func NewMount(dir string) Mount {
	return Mount{Path: dir, FreeBlocks: mountBlocks / 2, FreeInodes: mountInodes / 2}
}

// Mount makes a folder, with what it holds now, a mount, unless it is one. Then it
// lets change set the limits.
func (fs *FS) Mount(dir string, change func(*Mount)) error {
	return View{FS: fs}.with(dir, true, func(at place) error {
		if at.node.Kind != system.KindDir {
			return system.ENOTDIR
		}
		if at.node != fs.root && at.node.Dev == at.parent.Dev {
			fs.mounts = append(fs.mounts, NewMount(at.real))
			fs.move(at.node, at.node.Dev, uint64(len(fs.mounts)))
		}
		change(fs.mountOf(at.node))
		return nil
	})
}

func (fs *FS) move(n *inode, from, to uint64) {
	if n.Dev != from {
		return
	}
	n.Dev = to
	for _, name := range slices.Collect(maps.Keys(n.entries)) {
		fs.move(fs.child(n, name), from, to)
	}
}

// Mounts returns the mounts, the root first.
func (fs *FS) Mounts() []Mount {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return slices.Clone(fs.mounts)
}

// MountOf returns the mount that holds a path.
func (v View) MountOf(name string) (mount Mount, err error) {
	err = v.look(name, true, func(at place) error {
		mount = *v.FS.mountOf(at.node)
		return nil
	})
	return mount, err
}

// Space returns the mount's size and use.
func (m Mount) Space() system.Space {
	return system.Space{
		BlockSize: BlockSize, FragmentSize: BlockSize, Blocks: max(mountBlocks, m.FreeBlocks), BlocksAvailable: m.FreeBlocks,
		Inodes: max(mountInodes, m.FreeInodes), InodesFree: m.FreeInodes,
	}
}

func (fs *FS) mountOf(n *inode) *Mount { return &fs.mounts[n.Dev-1] }

func (v View) readOnly(n *inode) bool { return v.FS.mountOf(n).ReadOnly && !v.Setup }

// nameCost is what a name and its inode take of the store, beside a link's target.
const nameCost = 768

// takeInode counts a new name for n in dir.
func (v View) takeInode(dir, n *inode) error {
	mount := v.FS.mountOf(dir)
	if mount.FreeInodes <= 0 && !v.Setup {
		return system.ENOSPC
	}
	err := v.FS.store.take(nameCost + int64(len(n.target)))
	if err == nil && !v.Setup {
		mount.FreeInodes--
	}
	return err
}

func (v View) giveInode(n *inode) {
	_ = v.FS.store.take(-nameCost - int64(len(n.target)))
	if !v.Setup {
		v.FS.mountOf(n).FreeInodes++
	}
}
