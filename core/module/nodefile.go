package module

import (
	"io"

	"shevek/core/system"
)

// PartSize is how much of a large file is read in one round trip.
const PartSize = 4 << 20

// nodeFile reads a file on the node a part at a time. It keeps only the last.
type nodeFile struct {
	call   *Context
	path   string
	offset int64
	part   []byte
}

// Open returns a reader of a regular file on the node, of which f is what is known.
func (t *Context) Open(path string, f *system.File) *io.SectionReader {
	size := f.Followed().Size
	if f.Data != nil { // it may be under /proc, where sizes mean nothing
		size = int64(len(f.Data))
	}
	return io.NewSectionReader(&nodeFile{call: t, path: path, part: f.Data}, 0, size)
}

// WithStart asks for the content of a file, if one round trip should carry it all.
func WithStart(path string) system.PathQuery {
	return system.PathQuery{Path: path, Content: true, MaxContent: PartSize}
}

// ReadAt implements io.ReaderAt. A file that has shrunk is an error.
func (f *nodeFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if at < f.offset || at >= f.offset+int64(len(f.part)) {
			if err := f.load(at); err != nil {
				return n, err
			}
		}
		n += copy(p[n:], f.part[at-f.offset:])
	}
	return n, nil
}

func (f *nodeFile) load(offset int64) error {
	a, err := f.call.Sys.Read(f.call.Ctx, system.Query{Paths: []system.PathQuery{{Path: f.path, Content: true, Offset: offset, Length: PartSize}}})
	if err != nil {
		return f.call.NoteFatal(err)
	}
	switch file := a.Paths[0]; {
	case file.Err != nil:
		return file.Err
	case file.ReadErr != nil:
		return file.ReadErr
	case len(file.Data) == 0:
		return &system.Error{Op: "read", Path: f.path, Detail: "the file shrank while it was being read"}
	default:
		f.offset = offset
		f.part = file.Data
		return nil
	}
}
