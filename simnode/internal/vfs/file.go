package vfs

import (
	"os"
	"slices"

	"shevek/core/system"
)

// MaxFileSize is the size of the largest file.
const MaxFileSize = 256 << 20

// Writer is a file that is open for writing.
type Writer struct {
	view View
	file *inode
}

// OpenWriter opens a file. Of the flags of os.OpenFile it reads O_EXCL and O_TRUNC. A
// missing file is made with perm.
func (v View) OpenWriter(name string, flag int, perm system.Perm) (Writer, error) {
	v.FS.mu.Lock()
	defer v.FS.mu.Unlock()
	at, err := v.locate(name, flag&os.O_EXCL == 0)
	switch {
	case err != nil:
	case at.node == nil:
		at.node = v.newChild(at.parent, system.KindFile, perm)
		err = v.attach(at, at.node)
	case flag&os.O_EXCL != 0:
		err = system.EEXIST
	case at.node.Kind == system.KindDir:
		err = system.EISDIR
	case at.node.Kind != system.KindChar && v.readOnly(at.node):
		err = system.EROFS
	case at.node.has(Immutable), at.node.has(AppendOnly) && flag&os.O_TRUNC != 0:
		err = system.EPERM
	case !v.may(at.node, Write):
		err = system.EACCES
	case flag&os.O_TRUNC != 0 && at.node.Kind != system.KindChar:
		err = v.resize(at.node, 0)
	}
	return Writer{v, at.node}, err
}

// WriteFile replaces a file's content, or makes the file with perm.
func (v View) WriteFile(name string, data []byte, perm system.Perm) error {
	w, err := v.OpenWriter(name, os.O_TRUNC, perm)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// ShareFile is WriteFile for data that nobody will change. It takes neither a copy nor any room.
func (v View) ShareFile(name string, data []byte, perm system.Perm) error {
	w, err := v.OpenWriter(name, os.O_TRUNC, perm)
	if err == nil {
		v.FS.mu.Lock()
		defer v.FS.mu.Unlock()
		w.file.content = content{data: slices.Clip(data), lent: true}
	}
	return err
}

// Write adds to the end of the file.
func (w Writer) Write(p []byte) (int, error) {
	w.view.FS.mu.Lock()
	defer w.view.FS.mu.Unlock()
	return w.writeAt(p, int64(len(w.file.data)))
}

// WriteAt implements io.WriterAt.
func (w Writer) WriteAt(p []byte, offset int64) (int, error) {
	w.view.FS.mu.Lock()
	defer w.view.FS.mu.Unlock()
	return w.writeAt(p, offset)
}

func (w Writer) writeAt(p []byte, offset int64) (int, error) {
	n := w.file
	if n.Kind == system.KindChar || n.Links == 0 || len(p) == 0 { // nobody will read it
		return len(p), nil
	} else if offset < 0 || offset > MaxFileSize {
		return 0, system.EFBIG
	} else if n.has(Immutable) || n.has(AppendOnly) && offset != int64(len(n.data)) {
		return 0, system.EPERM
	}
	if offset < int64(len(n.data)) && n.lent {
		if err := w.view.FS.store.own(&n.content, int64(len(n.data))); err != nil {
			return 0, err
		}
		n.data = slices.Clone(n.data)
		n.lent = false
	}
	if err := w.view.resize(n, max(int64(len(n.data)), offset+int64(len(p)))); err != nil {
		return 0, err
	}
	return copy(n.data[offset:], p), nil
}

// Truncate cuts the file, or fills it with zeros, to a size.
func (w Writer) Truncate(size int64) error {
	w.view.FS.mu.Lock()
	defer w.view.FS.mu.Unlock()
	if size < 0 || w.file.Kind == system.KindChar || w.file.Links == 0 {
		return system.EINVAL
	} else if w.file.has(Immutable | AppendOnly) {
		return system.EPERM
	}
	return w.view.resize(w.file, size)
}

// resize changes a file's size, if its mount and the store have the room.
func (v View) resize(n *inode, size int64) error {
	blocks := func(size int64) int64 { return (size + BlockSize - 1) / BlockSize }
	old := int64(len(n.data))
	mount := v.FS.mountOf(n)
	more := blocks(size) - blocks(old)
	if size > MaxFileSize {
		return system.EFBIG
	} else if more > mount.FreeBlocks && !v.Setup {
		return system.ENOSPC
	}
	if err := v.FS.store.own(&n.content, size); err != nil {
		return err
	}
	if !v.Setup {
		mount.FreeBlocks -= more
	}
	if size < old {
		n.data = append([]byte(nil), n.data[:size]...)
		n.lent = false
	} else {
		n.data = append(n.data, make([]byte, size-old)...)
	}
	n.touch()
	return nil
}
