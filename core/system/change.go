package system

import (
	"io"
	"time"
)

// Change is one step of System.Write: one of the types in this file. Each is
// like the system call of its name, and fails with that call's Errno.
type Change interface {
	// Target is the path that the change makes or alters.
	Target() string
}

// Create writes a new regular file, and fails with EEXIST if anything is at
// Path. On any other failure the partial file is left for the caller to remove.
type Create struct {
	Path    string
	Content io.Reader // read once, as it is sent; nil for an empty file
	From    string    // a file on the node to take the content from instead
	Private bool      // mode 0600, rather than 0666 less the umask
	// InPlace truncates and rewrites a file that exists, through any link, and
	// keeps its attributes.
	InPlace bool
	// Append adds to the end of a file that may exist, through any link.
	Append bool
	// Unsynced leaves it to a later Sync to bring the content to the disk.
	Unsynced bool
}

// Sync brings to the disk what has been written to the file system that holds
// Path, as far as the node can.
type Sync struct{ Path string }

// Mkdir makes one folder.
type Mkdir struct {
	Path    string
	Private bool // mode 0700, rather than 0777 less the umask
}

// Symlink makes a symbolic link at Path that holds To.
type Symlink struct{ Path, To string }

// Link makes Path another name of the file To.
type Link struct{ Path, To string }

// Rename moves From to Path, in the same folder, and atomically replaces what
// is there unless that is a folder (EISDIR). A link at Path is not followed.
type Rename struct{ From, Path string }

// Remove removes a path, and all that is in it if it is a folder. It follows no
// link. A missing path is no error.
type Remove struct{ Path string }

// Rmdir removes a folder that is empty, and fails with ENOTEMPTY for any other.
type Rmdir struct{ Path string }

// Chmod sets all twelve permission bits. It follows links.
type Chmod struct {
	Path string
	Perm Perm
	// Like is a file whose ACL Path gets first, in place of one that it inherited from
	// its folder. It gets the other extended attributes, such as the SELinux context,
	// as far as the node allows it.
	Like string
}

// Chown sets the owner and group of a path, or of a link itself. An id of -1 is
// left as it is.
type Chown struct {
	Path     string
	UID, GID int
}

// Chtimes sets the times of access and modification. It follows links. A zero
// time is left as it is, and Now means the node's clock.
type Chtimes struct {
	Path         string
	Atime, Mtime Stamp
}

// Stamp is a time to give to a file.
type Stamp struct {
	Now  bool
	Time time.Time // whole seconds
}

// IsZero reports whether the stamp leaves the time as it is.
func (s Stamp) IsZero() bool { return !s.Now && s.Time.IsZero() }

// Target implements Change.
func (c Create) Target() string { return c.Path }

// Target implements Change.
func (c Mkdir) Target() string { return c.Path }

// Target implements Change.
func (c Symlink) Target() string { return c.Path }

// Target implements Change.
func (c Link) Target() string { return c.Path }

// Target implements Change.
func (c Rename) Target() string { return c.Path }

// Target implements Change.
func (c Remove) Target() string { return c.Path }

// Target implements Change.
func (c Rmdir) Target() string { return c.Path }

// Target implements Change.
func (c Chmod) Target() string { return c.Path }

// Target implements Change.
func (c Chown) Target() string { return c.Path }

// Target implements Change.
func (c Chtimes) Target() string { return c.Path }

// Target implements Change.
func (c Sync) Target() string { return c.Path }
