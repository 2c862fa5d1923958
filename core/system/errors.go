package system

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
)

// ErrDisconnected is the cause when the stream to a node has broken.
var ErrDisconnected = errors.New("the connection to the node was lost")

// ErrCheckMode is the cause when a change is asked of a System in check mode.
var ErrCheckMode = errors.New("a module tried to change the node in check mode")

// Errno is a reason for failure. The numbers are Linux's on every platform.
type Errno int

// The reasons that modules tell apart or report by name.
const (
	EPERM        Errno = 1
	ENOENT       Errno = 2
	EIO          Errno = 5
	E2BIG        Errno = 7
	ENOEXEC      Errno = 8
	EACCES       Errno = 13
	EBUSY        Errno = 16
	EEXIST       Errno = 17
	EXDEV        Errno = 18
	ENOTDIR      Errno = 20
	EISDIR       Errno = 21
	EINVAL       Errno = 22
	ETXTBSY      Errno = 26
	EFBIG        Errno = 27
	ENOSPC       Errno = 28
	EROFS        Errno = 30
	ENAMETOOLONG Errno = 36
	ENOTEMPTY    Errno = 39
	ELOOP        Errno = 40
	ENOTSUP      Errno = 95
	EDQUOT       Errno = 122
)

// errnoTable has the text of each reason, and how other C libraries and shells
// word it.
var errnoTable = [...]struct {
	errno       Errno
	local       syscall.Errno
	text, other string
}{
	{EPERM, syscall.EPERM, "Operation not permitted", ""},
	{ENOENT, syscall.ENOENT, "No such file or directory", "nonexistent|No such file|no such file"},
	{EIO, syscall.EIO, "Input/output error", "I/O error"},
	{E2BIG, syscall.E2BIG, "Argument list too long", ""},
	{ENOEXEC, syscall.ENOEXEC, "Exec format error", ""},
	{EACCES, syscall.EACCES, "Permission denied", ""},
	{EBUSY, syscall.EBUSY, "Device or resource busy", "Resource busy"},
	{EEXIST, syscall.EEXIST, "File exists", "cannot overwrite existing file"},
	{EXDEV, syscall.EXDEV, "Invalid cross-device link", "Cross-device link"},
	{ENOTDIR, syscall.ENOTDIR, "Not a directory", ""},
	{EISDIR, syscall.EISDIR, "Is a directory", ""},
	{EINVAL, syscall.EINVAL, "Invalid argument", ""},
	{ETXTBSY, syscall.ETXTBSY, "Text file busy", ""},
	{EFBIG, syscall.EFBIG, "File too large", ""},
	{ENOSPC, syscall.ENOSPC, "No space left on device", ""},
	{EROFS, syscall.EROFS, "Read-only file system", ""},
	{ENAMETOOLONG, syscall.ENAMETOOLONG, "File name too long", "Filename too long"},
	{ENOTEMPTY, syscall.ENOTEMPTY, "Directory not empty", ""},
	{ELOOP, syscall.ELOOP, "Too many levels of symbolic links", "Symbolic link loop"},
	{ENOTSUP, syscall.ENOTSUP, "Operation not supported", "Not supported"},
	{EDQUOT, syscall.EDQUOT, "Disk quota exceeded", "Quota exceeded"},
}

// Error returns the text of strerror.
func (e Errno) Error() string {
	for _, row := range errnoTable {
		if row.errno == e {
			return row.text
		}
	}
	return "Unknown error"
}

// Is lets errors.Is match the sentinels of io/fs.
func (e Errno) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return e == ENOENT
	case fs.ErrExist:
		return e == EEXIST
	case fs.ErrPermission:
		return e == EACCES || e == EPERM
	}
	return false
}

// Error is a node's refusal of one operation.
type Error struct {
	Op     string // such as "stat", "read", "exec" or "write"
	Path   string
	Errno  Errno  // 0 when the reason is none of the known ones
	Detail string // the node's own words, when Errno is 0 or says too little
	Index  int    // of the Change that failed
}

// Reason is the cause in words.
func (e *Error) Reason() string {
	if e.Errno == 0 || e.Detail != "" {
		return e.Detail
	}
	return e.Errno.Error()
}

func (e *Error) Error() string { return e.Op + " " + e.Path + ": " + e.Reason() }

// Unwrap returns the Errno.
func (e *Error) Unwrap() error { return e.Errno }

// localError describes a failed system call of this process.
func localError(op, path string, err error) *Error {
	var local syscall.Errno
	if errors.As(err, &local) {
		for _, row := range errnoTable {
			if row.local == local {
				return &Error{Op: op, Path: path, Errno: row.errno}
			}
		}
		err = local
	}
	return &Error{Op: op, Path: path, Detail: err.Error()}
}

// SpokenError describes a failure from a utility's message, whose last words
// are the reason.
func SpokenError(op, path, message string) *Error {
	message = strings.TrimSpace(message)
	reason := message[strings.LastIndex(message, ": ")+1:]
	for _, row := range errnoTable {
		for text := range strings.SplitSeq(row.text+"|"+row.other, "|") {
			if text != "" && strings.Contains(reason, text) {
				return &Error{Op: op, Path: path, Errno: row.errno}
			}
		}
	}
	return &Error{Op: op, Path: path, Detail: message}
}
