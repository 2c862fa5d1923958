// Package atomicfile replaces files on the controller, so that a reader or a crash finds
// each either old or new. A file keeps its owner, mode, ACL and extended attributes, a
// link to it stays a link, and a device or a pipe is only written to.
package atomicfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Options say how a file is written. With the zero value, a new one has mode 0666 less the umask.
type Options struct {
	// Deny is the permissions that the file must not have, even if it had them.
	Deny fs.FileMode
	// NewMode is the mode, before the umask, if the file does not exist yet.
	NewMode fs.FileMode
	// AllNames gives the new content to the file's other hard links too. Such a file is
	// overwritten, once the new content is safe beside it.
	AllNames bool
	// Unsynced is for a cache, which need not outlast a power cut.
	Unsynced bool
}

// Private is the Deny of a file that holds a secret.
const Private fs.FileMode = 0o077

// File is the new content of a file. It takes effect at Commit, and must be closed.
type File struct {
	path    string // with its links followed
	options Options
	old     fs.FileInfo // nil for a new file
	temp    *os.File    // beside path, or path itself if that is a stream
	stream  bool
	inPlace bool
	renamed bool
}

// Write replaces the file at path with data.
func Write(path string, data []byte, o Options) error {
	f, err := Create(path, o)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return Commit(f)
}

// Create starts to write the file at path. A stream takes what is written at once.
func Create(path string, o Options) (*File, error) {
	if isStream(path) {
		stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, err
		}
		return &File{path: path, temp: stream, stream: true}, nil
	}
	path, err := FollowLinks(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, options: o}
	mode := cmp.Or(o.NewMode, 0o666) &^ o.Deny
	f.old, _ = os.Stat(path) // any fault but absence shows when writing
	if f.old != nil {
		mode = 0o600
		f.inPlace = o.AllNames && f.old.Sys().(*syscall.Stat_t).Nlink > 1
	}
	f.temp, err = createBeside(path, mode)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// isStream reports whether path is a device, a pipe or an open descriptor. A file
// that a descriptor leads to, such as a job's log, is not ours to replace.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/"))
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) { return f.temp.Write(p) }

// Close drops the new content, unless it has been committed.
func (f *File) Close() {
	if !f.stream && !f.renamed {
		_ = os.Remove(f.temp.Name()) // if it stays, the next writer removes it
	}
	f.temp.Close()
}

// Commit puts all the files in place, or none. Its error is a *fs.PathError with the
// name of the file that failed, joined by one for each that could not be put back.
func Commit(files ...*File) error {
	var undo []func() error
	for i, f := range files {
		if err := f.prepare(); err != nil {
			return f.failed(err)
		}
		if i < len(files)-1 {
			undo = append(undo, f.undoer())
		}
	}
	folders := map[string]bool{}
	for i, f := range files {
		if err := f.commit(); err != nil {
			failures := []error{f.failed(err)}
			for _, putBack := range undo[:i] {
				failures = append(failures, putBack())
			}
			return errors.Join(failures...)
		}
		if !f.stream && !f.options.Unsynced {
			folders[filepath.Dir(f.path)] = true
		}
	}
	for folder := range folders {
		if dir, err := os.Open(folder); err == nil {
			_ = dir.Sync() // not every file system can sync a folder, and the change is made
			dir.Close()
		}
	}
	return nil
}

func (f *File) failed(err error) error {
	return &fs.PathError{Op: "write", Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
}

// prepare does all that may fail before any file is changed.
func (f *File) prepare() error {
	if f.stream {
		return nil
	}
	if f.old != nil && !f.inPlace {
		if err := f.keepAttributes(); err != nil {
			return err
		}
	}
	if f.options.Unsynced {
		return nil
	}
	return f.temp.Sync()
}

func (f *File) keepAttributes() error {
	now, err := f.temp.Stat()
	if err != nil {
		return err
	}
	has := now.Sys().(*syscall.Stat_t)
	had := f.old.Sys().(*syscall.Stat_t)
	if (has.Uid != had.Uid || has.Gid != had.Gid) && f.temp.Chown(int(had.Uid), int(had.Gid)) != nil {
		if !f.options.AllNames {
			return errors.New("its owner and group could not be kept")
		}
		f.inPlace = true
		return nil
	}
	if err := CopyXattrs(f.path, f.temp.Name()); err != nil {
		return err
	}
	return f.temp.Chmod(f.old.Mode() &^ f.options.Deny)
}

// undoer returns what puts the file back as it is now.
func (f *File) undoer() func() error {
	switch {
	case f.stream:
		return func() error { return nil }
	case f.old == nil:
		return func() error { return os.Remove(f.path) }
	}
	data, err := os.ReadFile(f.path)
	return func() error {
		if err == nil {
			err = Write(f.path, data, f.options)
		}
		if err != nil {
			return &fs.PathError{Op: "put back", Path: f.path, Err: err}
		}
		return nil
	}
}

func (f *File) commit() error {
	switch {
	case f.stream:
		return nil
	case f.inPlace:
		return f.overwrite()
	}
	return f.rename(f.path)
}

func (f *File) rename(to string) error {
	err := os.Rename(f.temp.Name(), to)
	f.renamed = err == nil
	return err
}

// overwrite copies the new content into the old file. It grows the file first, so that a
// full disk leaves the old content. A crash after that leaves the new in NAME.shevek-new.
func (f *File) overwrite() error {
	target, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	if f.old.Mode()&f.options.Deny != 0 {
		if err := target.Chmod(f.old.Mode() &^ f.options.Deny); err != nil {
			return err
		}
	}
	size, err := f.temp.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	spare := f.path + ".shevek-new"
	if err := f.rename(spare); err != nil {
		return err
	}
	shared := min(size, f.old.Size())
	if err := f.copyRange(target, shared, size); err != nil {
		return cmp.Or(target.Truncate(f.old.Size()), os.Remove(spare), err)
	}
	if err := cmp.Or(f.copyRange(target, 0, shared), target.Truncate(size), target.Sync()); err != nil {
		return errors.New(err.Error() + "; its new content is in " + spare)
	}
	return os.Remove(spare)
}

func (f *File) copyRange(target *os.File, from, to int64) error {
	_, err := io.Copy(io.NewOffsetWriter(target, from), io.NewSectionReader(f.temp, from, to-from))
	return err
}
