// Package system is what a module may ask of a node, with an implementation
// for the machine that the process runs on (OS) and one that drives a POSIX
// shell elsewhere (Shell). Package systemtest holds their conformance suite.
//
// Shell needs a POSIX sh (it uses neither here-documents nor temporary files, and
// only descriptors 0 to 2 but for its Cleaner and where there is a /proc) and these utilities, as GNU
// coreutils and BusyBox have them:
//
//	stat [-L] -c FORMAT   %f %u %g %s %i %d %h %b %o %t %T %x %y %z %U %G, and %C under SELinux
//	stat -f -c FORMAT     %s %S %b %a %c %d
//	readlink [-f], cat, head -c, dd, sed -n -e '/^X$/,/^$/p', base64 [-d]
//	md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum
//	mkdir [-m], rmdir, ln [-s], mv -f [-T], rm -rf, chmod OCTAL, chown -h UID:GID
//	touch -c -a|-m [-t STAMP], env [-0], id -u|-g, uname -snrm|-v
//	date '+%s %N %z %Z', and getent, grep, logger, setsid, sync, getfacl, setfacl and GNU's cp
//	and env --default-signal if they are there
package system

import (
	"context"
	"time"
)

// System is a node as one module call sees it. Read, Write and Run are each one
// round trip, however much they are asked. Nothing about the node is cached between calls.
//
// Paths are data: nothing in them is expanded. A relative path starts at the
// node's working directory. Any method may return ErrDisconnected, ErrFlood or the
// context's error, after which nothing is known of what was done. Read may also return ErrBlind.
type System interface {
	// Read answers q and changes nothing. A path that cannot be read or a
	// command that cannot start is reported in the answer, not as an error.
	Read(ctx context.Context, q Query) (Answer, error)

	// Write applies the changes in order and stops at the first that fails,
	// returning an *Error. Earlier changes stay. A failure of a Create's
	// Content is returned as it is.
	Write(ctx context.Context, changes ...Change) error

	// Run runs a command that may change the node. That it could not start, or
	// failed, is reported in the output, not as an error.
	Run(ctx context.Context, cmd Command) (Output, error)

	Streams
	Cleaner
}

// Context is what belongs to one module call and never to the process.
type Context struct {
	Env []string // KEY=value, added to the node's own
	Dir string   // the working folder; empty for the node's
	// Likely is set for a call that makes a path if that is missing. It has the Paths, Users and Groups
	// that the call would then ask about, so that a distant node can say more in each round trip.
	Likely *Query
}

// Node gives each module call its System.
type Node interface {
	System(Context) System
	// Log writes to the node's system log, if it has one. It costs no round trip, and never fails.
	Log(LogEntry)
}

// Command is a program to run. No shell reads it, and it has no terminal.
type Command struct {
	// Argv[0] is looked for on the PATH that the command will get, unless it
	// has a slash.
	Argv  []string
	Sbin  bool     // look in SbinDirs too, after the PATH
	Dir   string   // working directory; empty for the node's
	Env   []string // KEY=value, added to the Context's
	Stdin []byte   // followed by end of file

	// Through, if set, is run in place of Argv, with Argv as its last arguments, once
	// the program of Argv has been found.
	Through []string

	// If and Unless are patterns as in Query.Globs, relative to Dir. The command
	// is skipped when If is set and matches nothing, or Unless matches something.
	If, Unless string

	// When the session is lost, a command gets SIGHUP, as it would from a terminal. One
	// with Finish gets nothing, because it would leave its work half done. A context
	// that ends for any cause but ErrDisconnected ends either kind.
	Finish bool

	// Timed asks Run for Output.Start and End.
	Timed bool

	// Watch, if set, may be given the output as it comes, in order within each stream.
	// A System that cannot do that never calls it.
	Watch Watcher
}

// Output is how a Command went.
//
// A command is over when it has exited and closed its output, or has exited and
// Linger has passed: a daemon that keeps the output open does not hold it up.
type Output struct {
	Err     *Error // it did not start: Op is "chdir" or "exec"
	Skipped Guard  // it was not meant to

	// Code is the exit status, or minus the number of the signal that ended the
	// command. For SIGINT and SIGPIPE, and on a node without /proc, a shell gives 128 plus the signal.
	Code           int
	Stdout, Stderr []byte

	// Start and End are the times of a Timed command, by the node's clock and in its zone.
	// They are zero if the node has no clock to ask.
	Start, End time.Time
}

// OK reports whether the command ran and exited with 0.
func (o Output) OK() bool { return o.Err == nil && o.Skipped == NotSkipped && o.Code == 0 }

// Guard says which condition of a Command skipped it. Dir is tried first, then
// Unless, then If, then the search for the program.
type Guard uint8

// The guards.
const (
	NotSkipped Guard = iota
	SkippedUnless
	SkippedIf
)

// Linger is how long output is awaited from a command that has exited.
const Linger = time.Second

// SbinDirs are where administrative programs are found when the PATH lacks
// them, in the form of a PATH.
const SbinDirs = "/sbin:/usr/sbin:/usr/local/sbin"
