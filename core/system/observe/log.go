// Package observe logs what a module call reads, writes and runs on its node.
//
// A log is stored in recordings, so its JSON keeps its meaning. It leaves out what differs among
// alike hosts for no reason: times, inode numbers, exact free space and the random part of
// temporary names.
package observe

import (
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"shevek/core/system"
)

// MaxContent is the size of the largest file, or output, that a log has more than a sum of.
const MaxContent = 64 << 10

// Log is what one call did.
type Log struct {
	// Private says that the call met content that not everybody may read. It comes first, for IsPrivate.
	Private bool `json:"private,omitzero"`

	Self  *Self  `json:"self,omitzero"` // nil if the call asked about no path
	Steps []Step `json:"steps,omitzero"`
}

// IsPrivate reports whether the text of a log has Private set.
func IsPrivate(text string) bool { return strings.HasPrefix(text, `{"private":true`) }

// Self is the session that a call ran in.
type Self struct {
	UID     int         `json:"uid,omitzero"`
	GID     int         `json:"gid,omitzero"`
	User    User        `json:"user,omitzero"`
	Kernel  string      `json:"kernel,omitzero"`
	Umask   system.Perm `json:"umask,omitzero"`
	Dir     string      `json:"dir,omitzero"`
	MaxFile int64       `json:"max_file,omitzero"` // the largest file that it may write; 0 for any
	// Env is KEY=value for the few variables that are known to hold no secret, and KEY for the rest.
	Env []string `json:"env,omitzero"`
}

// Step is one question with its answer, or one change. One of its fields is set.
type Step struct {
	File    *File    `json:"file,omitzero"`
	Glob    *Glob    `json:"glob,omitzero"`
	Texts   string   `json:"texts,omitzero"` // the pattern of files that were read, and are not kept
	User    *Account `json:"user,omitzero"`
	Group   *Account `json:"group,omitzero"`
	Program *Program `json:"program,omitzero"`
	Command *Command `json:"command,omitzero"`
	Change  *Change  `json:"change,omitzero"`
	Dial    string   `json:"dial,omitzero"` // a network, a space and an address
}

// File is what was found at a path. The fields are those of system.File.
type File struct {
	Path string `json:"path"`
	// Extra says that the module did not ask: the path is a folder above one that it did ask about.
	Extra bool `json:"extra,omitzero"`

	Err    *Error `json:"err,omitzero"`
	Info   Info   `json:"info,omitzero"`
	Link   string `json:"link,omitzero"`
	Target *Info  `json:"target,omitzero"`
	Real   string `json:"real,omitzero"`

	Content *Content  `json:"content,omitzero"` // of the whole file
	Names   *[]string `json:"names,omitzero"`
	ReadErr *Error    `json:"read_err,omitzero"`

	Access string `json:"access,omitzero"` // as in r-x, for the call's user; "" if that is not known
	Room   *Room  `json:"room,omitzero"`
	// Mounted says that something is mounted on the path.
	Mounted bool `json:"mounted,omitzero"`
}

// Info is the attributes of a file.
type Info struct {
	Kind    Kind        `json:"kind,omitzero"`
	Perm    system.Perm `json:"perm,omitzero"`
	UID     int         `json:"uid,omitzero"`
	GID     int         `json:"gid,omitzero"`
	Owner   string      `json:"owner,omitzero"`
	Group   string      `json:"group,omitzero"`
	Size    int64       `json:"size,omitzero"`
	Context string      `json:"context,omitzero"`
	Linked  bool        `json:"linked,omitzero"` // it is no folder, and has another name
}

// Kind is the type of a file.
type Kind string

// The kinds.
const (
	Regular Kind = "file"
	Folder  Kind = "folder"
	Symlink Kind = "link"
	Special Kind = "special" // a device, a pipe or a socket
)

// Room is the least that is free on a file system. Each number is 0 or a power of 4, and has a limit.
type Room struct {
	Bytes  int64 `json:"bytes"`
	Inodes int64 `json:"inodes"`
}

// Content is some bytes, or else only sums of them.
type Content struct {
	Text     string `json:"text,omitzero"`
	Binary   []byte `json:"base64,omitzero"` // in place of Text, for what is not UTF-8
	Withheld bool   `json:"withheld,omitzero"`

	// These are for content that is withheld. Sums is by the names in system.PathQuery.
	Size int64             `json:"size,omitzero"`
	Sums map[string]string `json:"sums,omitzero"`
}

// ContentOf returns data in full.
func ContentOf(data []byte) Content {
	if utf8.Valid(data) {
		return Content{Text: string(data)}
	}
	return Content{Binary: data}
}

// Bytes returns nothing for content that is withheld.
func (c Content) Bytes() []byte {
	if c.Binary != nil {
		return c.Binary
	}
	return []byte(c.Text)
}

// Len returns the size in bytes.
func (c Content) Len() int64 { return c.Size + int64(len(c.Text)+len(c.Binary)) }

// SHA1 returns "" if that is not known.
func (c Content) SHA1() string {
	if c.Withheld {
		return c.Sums["sha1"]
	}
	sum := sha1.Sum(c.Bytes())
	return hex.EncodeToString(sum[:])
}

// Glob is a pattern and its matches.
type Glob struct {
	Pattern string   `json:"pattern"`
	Matches []string `json:"matches,omitzero"`
}

// Account is the search for a user or a group.
type Account struct {
	Key   string `json:"key"`
	Found *User  `json:"found,omitzero"` // a group has only Name and GID
}

// User is an entry of the user database.
type User struct {
	Name  string `json:"name,omitzero"`
	UID   int    `json:"uid,omitzero"`
	GID   int    `json:"gid,omitzero"`
	Gecos string `json:"gecos,omitzero"`
	Home  string `json:"home,omitzero"`
	Shell string `json:"shell,omitzero"`
}

// Program is the search for a program.
type Program struct {
	Name string `json:"name"`
	Path string `json:"path,omitzero"`
}

// Command is a command and how it went. The fields are those of system.Command and system.Output.
type Command struct {
	Argv   []string `json:"argv"`
	Sbin   bool     `json:"sbin,omitzero"`
	Dir    string   `json:"dir,omitzero"`
	Env    []string `json:"env,omitzero"`
	Stdin  Content  `json:"stdin,omitzero"`
	If     string   `json:"if,omitzero"`
	Unless string   `json:"unless,omitzero"`

	Probe    bool `json:"probe,omitzero"`     // it was part of a Read
	ReadOnly bool `json:"read_only,omitzero"` // it is sure to have changed nothing
	Terminal bool `json:"terminal,omitzero"`  // it had one, and the rest is not known

	Err     *Error  `json:"err,omitzero"`
	Skipped string  `json:"skipped,omitzero"` // by "if" or "unless"
	Code    int     `json:"code,omitzero"`
	Stdout  Content `json:"stdout,omitzero"`
	Stderr  Content `json:"stderr,omitzero"`
}

// Op is the name of a system.Change, in lower case.
type Op string

// The operations.
const (
	Create    Op = "create"
	Sync      Op = "sync"
	Mkdir     Op = "mkdir"
	MakeLink  Op = "symlink"
	HardLink  Op = "link"
	Rename    Op = "rename"
	Remove    Op = "remove"
	Rmdir     Op = "rmdir"
	Chmod     Op = "chmod"
	Chown     Op = "chown"
	Chtimes   Op = "chtimes"
	Overwrite Op = "overwrite" // a Create with InPlace
	Append    Op = "append"    // a Create with Append
)

// Change is a write that was tried.
type Change struct {
	Op   Op     `json:"op"`
	Path string `json:"path"`
	// From is the other path: the source of a rename or a copy, what a link leads to, or Chmod's Like.
	From    string      `json:"from,omitzero"`
	Content Content     `json:"content,omitzero"` // as far as it was read
	Private bool        `json:"private,omitzero"`
	Perm    system.Perm `json:"perm,omitzero"`
	UID     int         `json:"uid,omitzero"`
	GID     int         `json:"gid,omitzero"`
	Err     *Error      `json:"err,omitzero"`
}

// Error is a node's refusal.
type Error struct {
	Op     string       `json:"op,omitzero"`
	Path   string       `json:"path,omitzero"`
	Errno  system.Errno `json:"errno,omitzero"`
	Detail string       `json:"detail,omitzero"`
}

// System returns the error as the node gave it. It is nil for a nil one.
func (e *Error) System() *system.Error {
	if e == nil {
		return nil
	}
	return &system.Error{Op: e.Op, Path: e.Path, Errno: e.Errno, Detail: e.Detail}
}

// Parse reads a log.
func Parse(text string) (*Log, error) {
	var log Log
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		return nil, fmt.Errorf("a call's observations cannot be read: %w", err)
	}
	for _, step := range log.Steps {
		if step.Command != nil && len(step.Command.Argv) == 0 {
			return nil, errors.New("a call's observations have a command with no program")
		}
	}
	return &log, nil
}

// format returns "" for a log with a name that JSON cannot hold.
func (log *Log) format() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // or a secret with such a character would not be found
	if encoder.Encode(log) != nil || strings.Contains(text.String(), `\ufffd`) {
		return ""
	}
	return (&Names{}).Canonical(strings.TrimSuffix(text.String(), "\n"))
}

const tempStem = "shevek-temp"

var randomName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`shevek-[A-Z2-7]{12}(?:[A-Z2-7]{8})?`) })

// Names numbers the temporary files and folders of one call, in the order in which it meets them.
type Names struct{ numbers map[string]int }

// Canonical returns text with a number in place of the random part of each temporary name.
func (n *Names) Canonical(text string) string {
	if !strings.Contains(text, "shevek-") {
		return text
	}
	if n.numbers == nil {
		n.numbers = map[string]int{}
	}
	return randomName().ReplaceAllStringFunc(text, func(name string) string {
		if n.numbers[name] == 0 {
			n.numbers[name] = len(n.numbers) + 1
		}
		return tempStem + strconv.Itoa(n.numbers[name])
	})
}

// IsTemporary reports whether a canonical path is of a temporary file, or in a scratch folder.
func IsTemporary(path string) bool { return strings.Contains(path, tempStem) }
