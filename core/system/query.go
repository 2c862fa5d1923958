package system

import "time"

// Query is a batch of questions. Each slice of the Answer is parallel to the
// slice of the same name here.
type Query struct {
	Paths []PathQuery

	// Globs are shell patterns: *, ? and [...] within one name, where a leading
	// dot must be matched by a dot and a backslash is an ordinary character. A
	// pattern without those matches its own path, if lstat finds it.
	Globs []string

	// Texts are patterns, as in Globs, of small text files such as those under
	// /sys. It is the cheap way to read many: no attributes, no reasons for
	// failure, and NUL bytes are dropped. It does not suit /proc/sys, whose
	// numbers cannot be read a byte at a time.
	Texts []string

	Users    []string // names, or ids in decimal
	Groups   []string // names, or ids in decimal
	Programs []string // names to find on the call's PATH, then in SbinDirs

	// Commands are probes, which the caller promises change nothing, leave
	// nothing running and print no NUL byte. They may run in any order.
	Commands []Command

	Process bool // fill Answer.Process
	Host    bool // fill Answer.Host
	Network bool // fill Answer.Network, if that takes no program
}

// Answer is the reply to a Query.
type Answer struct {
	Paths    []File
	Globs    [][]string // matches, sorted by bytes
	Texts    [][]Text   // regular files that matched and could be opened, sorted by path
	Users    []*User    // nil for an unknown one
	Groups   []*Group   // nil for an unknown one
	Programs []string   // path of an executable regular file, or ""
	Commands []Output
	Process  Process
	Host     Host
	Network  *Network // nil if the System cannot ask the kernel itself
}

// PathQuery asks for the attributes of a path, and optionally for more.
// Everything optional follows symbolic links.
type PathQuery struct {
	Path string

	Content bool // Data, for a regular file
	// MaxContent, when above 0, leaves Data nil if the file's size is larger.
	MaxContent int64
	// Stanzas narrows Data to the runs of lines that start at a line equal to
	// one of these and end with the next empty line, which is included.
	Stanzas []string
	// Length, when above 0, narrows Data to at most that many bytes from Offset.
	// It does not suit the files under /proc.
	Offset, Length int64

	Sum     string // Sum, for a regular file: md5, sha1, sha224, sha256, sha384 or sha512
	MaxSum  int64  // when above 0, a System may leave Sum empty if the file's size is larger
	List    bool   // Names, for a folder
	Access  bool   // Readable, Writable and Executable
	Resolve bool   // Real, even when the path is not a symbolic link
	Space   bool   // Space
}

// File is what is known of one path.
type File struct {
	Err  *Error // lstat failed, and nothing else is set
	Info Info   // of the path itself

	Link   string // what a symbolic link holds
	Target *Info  // of what a symbolic link leads to; nil if it is broken, or no link
	// Real is the absolute path with no link in it. It is set for a symbolic
	// link, and on request. It is empty if a part before the last is missing, or
	// links form a loop.
	Real string

	Data    []byte
	Sum     string   // lower-case hex
	Names   []string // sorted by bytes, without . and ..
	ReadErr *Error   // why Data, Sum or Names is missing for a path of the right kind

	Readable, Writable, Executable bool // by the user of the call
	Space                          *Space
}

// Followed returns the attributes that stat would give, or nil when the path is
// missing or a broken link.
func (f *File) Followed() *Info {
	switch {
	case f.Err != nil:
		return nil
	case f.Info.Kind == KindLink:
		return f.Target
	}
	return &f.Info
}

// Kind is the type of a file.
type Kind uint8

// The kinds.
const (
	KindFile Kind = iota
	KindDir
	KindLink
	KindFIFO
	KindSocket
	KindChar
	KindBlock
)

// Perm is permission bits as chmod takes them, up to 0o7777.
type Perm uint32

// Info is the attributes of a file.
type Info struct {
	Kind         Kind
	Perm         Perm
	UID, GID     int
	Owner, Group string // empty when the id has no name
	Size         int64
	// Context is the SELinux context: empty unless SELinux is enabled, and "?" if it
	// cannot be read.
	Context string

	Atime, Mtime, Ctime time.Time

	Inode, Dev, Rdev, Links uint64
	Blocks, BlockSize       int64 // 512-byte blocks in use; preferred size of a write
}

// SELinuxMarkers returns the paths that all exist where SELinux is enabled.
func SELinuxMarkers() []string { return []string{"/sys/fs/selinux/enforce", "/etc/selinux/config"} }

// Space is the size and use of the file system that holds a path.
type Space struct {
	BlockSize, FragmentSize int64 // blocks are counted in FragmentSize
	Blocks, BlocksAvailable int64
	Inodes, InodesFree      int64
}

// Text is one file matched by Query.Texts.
type Text struct {
	Path, Data string
}

// User is an entry of the user database, which includes directory services.
type User struct {
	Name               string
	UID, GID           int
	Gecos, Home, Shell string
}

// Group is an entry of the group database.
type Group struct {
	Name string
	GID  int
}

// Process is what a command would inherit.
type Process struct {
	Env   []string // KEY=value, with the Context's, each key once
	Dir   string
	Umask Perm
}

// Host is the node's kernel and clock, and who the call runs as.
type Host struct {
	Sysname, Nodename, Release, Version, Machine string // as uname gives them

	Now  time.Time // in the node's zone, with its abbreviation
	User User      // only UID and GID are set if the database lacks the user
	GID  int       // of the process, which may differ from the user's
}
