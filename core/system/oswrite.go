package system

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"shevek/core/atomicfile"
)

func (osSystem) Write(ctx context.Context, changes ...Change) error {
	for i, change := range changes {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := apply(change)
		if source, ok := errors.AsType[contentError](err); ok {
			return source.error
		}
		if err != nil {
			failure := localError("write", change.Target(), err)
			failure.Index = i
			return failure
		}
	}
	return nil
}

func apply(change Change) error {
	switch c := change.(type) {
	case Create:
		return create(c)
	case Mkdir:
		if c.Private {
			return unix.Mkdir(c.Path, 0o700)
		}
		return unix.Mkdir(c.Path, 0o777)
	case Sync:
		return syncAll(c.Path)
	case Symlink:
		return unix.Symlink(c.To, c.Path)
	case Link:
		return os.Link(c.To, c.Path)
	case Rename:
		return unix.Rename(c.From, c.Path)
	case Remove:
		return os.RemoveAll(c.Path)
	case Rmdir:
		return unix.Rmdir(c.Path)
	case Chmod:
		if c.Like != "" {
			if err := atomicfile.CopyXattrs(c.Like, c.Path); err != nil {
				return err
			}
		}
		return unix.Chmod(c.Path, uint32(c.Perm))
	case Chown:
		return unix.Lchown(c.Path, c.UID, c.GID)
	case Chtimes:
		return unix.UtimesNanoAt(unix.AT_FDCWD, c.Path, []unix.Timespec{timespec(c.Atime), timespec(c.Mtime)}, 0)
	}
	return fmt.Errorf("unknown change %T", change)
}

func timespec(s Stamp) unix.Timespec {
	switch {
	case s.Now:
		return unix.Timespec{Nsec: utimeNow}
	case s.IsZero():
		return unix.Timespec{Nsec: utimeOmit}
	}
	spec, _ := unix.TimeToTimespec(s.Time)
	spec.Nsec = 0
	return spec
}

func create(c Create) error {
	var content io.Reader
	switch {
	case c.From != "":
		from, err := os.Open(c.From)
		if err != nil {
			return err
		}
		defer from.Close()
		content = from
	case c.Content != nil:
		content = contentReader{c.Content}
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	perm := os.FileMode(0o666)
	if c.InPlace {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	if c.Append {
		flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	}
	if c.Private {
		perm = 0o600
	}
	file, err := os.OpenFile(c.Path, flags, perm)
	if err != nil {
		return err
	}
	if content != nil {
		// The sync keeps a crash from leaving an empty file after a Rename.
		if err = fillFile(file, content); err == nil && !c.Unsynced {
			if err = file.Sync(); errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOTSUP) {
				err = nil // a file system such as /proc has nothing to sync
			}
		}
	}
	return errors.Join(err, file.Close())
}

// fillFile copies content to a file. The disk takes a large one while the rest
// is still coming, which leaves little for the sync to wait for.
func fillFile(file *os.File, content io.Reader) error {
	const small, stride = 32 << 10, 8 << 20
	if n, err := io.Copy(struct{ io.Writer }{file}, io.LimitReader(content, small)); err != nil || n < small {
		return err
	}
	buffer := make([]byte, 256<<10)
	for offset := int64(0); ; offset += stride {
		n, err := io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(content, stride), buffer)
		if err != nil || n < stride {
			return err
		}
		startWriteback(int(file.Fd()), offset, stride)
	}
}

func syncAll(path string) error {
	file, err := os.Open(path)
	if os.IsPermission(err) { // a folder that may be written to, but not listed
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return syncFileSystem(int(file.Fd()))
}

// contentReader marks the failures of a Create's Content, to tell them from
// the node's.
type contentReader struct{ io.Reader }

type contentError struct{ error }

func (r contentReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = contentError{err}
	}
	return n, err
}
