package module

import (
	"cmp"
	"io"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

// ChecksumOf asks for all that copy needs to know of a destination.
func ChecksumOf(path string) system.PathQuery { return system.PathQuery{Path: path, Sum: "sha1"} }

// IsNullDevice is true of the one special file that may be read as an empty one.
func IsNullDevice(path string, file *system.File) bool { return cmp.Or(file.Real, path) == "/dev/null" }

// RewriteAll gives each path its text.
func (t *Context) RewriteAll(texts map[string]string) error {
	for path, text := range texts {
		f, err := t.Lstat(path)
		if err != nil {
			return err
		}
		if err := t.RewriteText(TextFile{path, f}, text, FileAttrs{}); err != nil {
			return err
		}
	}
	return nil
}

// CheckReadable fails as Ansible's slurp does for a file whose content could not be read.
func CheckReadable(path string, file *system.File) error {
	refusal := cmp.Or(file.Err, file.ReadErr)
	switch {
	case refusal != nil && refusal.Errno == system.EACCES:
		return Failf("File is not readable: %s", path).Because(refusal)
	case refusal != nil && refusal.Errno != system.ENOENT:
		return Failf("Unable to slurp file: {source}").Because(refusal) // Ansible's words, braces and all
	case file.Followed() == nil:
		return Failf("File not found: %s", path)
	case IsDir(file):
		return Failf("Source is a directory and must be a file: %s", path)
	case file.Followed().Kind != system.KindFile && !IsNullDevice(path, file):
		return Failf("Source is not a regular file: %s", path)
	}
	return nil
}

// TextFile is a small file that a module edits as a whole.
type TextFile struct {
	Path string
	*system.File
}

// ContentOf asks for a file's content.
func ContentOf(path string) system.PathQuery { return system.PathQuery{Path: path, Content: true} }

// MaxTextFile is the size of the longest file that is edited or searched whole, which takes several times as much memory.
const MaxTextFile = 2 << 30

// TextOf asks for a file's content, unless it is longer than MaxTextFile.
func TextOf(path string) system.PathQuery {
	return system.PathQuery{Path: path, Content: true, MaxContent: MaxTextFile}
}

// CheckText refuses a special file, and one whose content the answer to TextOf lacks for its length.
func CheckText(path string, f *system.File) error {
	switch info := f.Followed(); {
	case info == nil:
	case info.Kind != system.KindFile && !IsNullDevice(path, f):
		return Failf("Path %s is not a regular file", path)
	case info.Size > MaxTextFile:
		return Failf("Path %s is longer than %d GiB, which is the limit for a file that is read whole", path, MaxTextFile>>30)
	}
	return nil
}

// AsText takes the answer to TextOf. A file that is missing reads as empty, but
// one that cannot be read is an error, lest it be overwritten.
func AsText(path string, f *system.File) (TextFile, error) {
	problem := f.ReadErr
	if f.Err != nil && f.Err.Errno != system.ENOENT {
		problem = f.Err
	} else if IsDir(f) {
		problem = &system.Error{Path: path, Errno: system.EISDIR}
	}
	if problem != nil {
		return TextFile{}, Failf("Cannot read %s: %s", path, problem.Reason())
	}
	return TextFile{path, f}, CheckText(path, f)
}

// ReadText reads a file, and in the same round trip prefetches more.
func (t *Context) ReadText(path string, more system.Query) (TextFile, system.Answer, error) {
	more.Paths = append(more.Paths, TextOf(path))
	a, err := t.Prefetch(more)
	if err != nil {
		return TextFile{}, a, err
	}
	f, err := AsText(path, &a.Paths[len(a.Paths)-1])
	return f, a, err
}

// Exists reports whether the path leads to anything.
func (f TextFile) Exists() bool { return f.Followed() != nil }

// Text returns the content, which is empty for a missing file.
func (f TextFile) Text() string { return string(f.Data) }

// Resolved is the same file under the name that a link leads to.
func (f TextFile) Resolved() TextFile {
	if IsLink(f.File) && f.Real != "" {
		f.Path = f.Real
	}
	return f
}

// SaveText replaces the file's content atomically. In check mode it does nothing.
func (t *Context) SaveText(f TextFile, text string, attrs FileAttrs) error {
	if t.Check {
		return nil
	}
	return t.ReplaceFile(&Replacement{Dest: f.Path, Old: f.Followed(), Attrs: attrs, Open: TextOpener(text)})
}

// TextOpener is Opener for a string.
func TextOpener(text string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
}

// RewriteText is save for a file that Ansible writes in place: a link to it stays a link,
// and it may be a mount point.
func (t *Context) RewriteText(f TextFile, text string, attrs FileAttrs) error {
	f = f.Resolved()
	if !f.Exists() && !t.Check {
		if dir, err := t.Lstat(ospath.Join(ospath.Dir(f.Path), ".")); err != nil || dir.Err != nil {
			return cmp.Or(err, error(Crashf("%s", OSErrorText(&system.Error{Path: f.Path, Errno: system.ENOENT}))))
		}
	}
	attrs.UnsafeWrites = true
	return t.SaveText(f, text, attrs)
}

// EnsureText gives a file its text and attributes, and reports whether it lacked either.
func (t *Context) EnsureText(f TextFile, text string, attrs FileAttrs) (changed bool, err error) {
	if !f.Exists() || f.Text() != text {
		return true, t.SaveText(f, text, attrs)
	}
	return t.SetAttrs(f.Resolved().Path, attrs, nil)
}
