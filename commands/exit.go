package commands

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"shevek/core/value"
)

// Ansible's exit statuses. The engine supplies those for failed (2) and
// unreachable (4) hosts.
const (
	exitFailure     = 1  // any error with no status of its own
	exitUsage       = 2  // the command line does not parse
	exitSyntax      = 4  // a playbook or data file does not parse
	exitOptions     = 5  // the options or settings make no sense
	exitChanged     = 6  // ours: --expect-no-changes was not met
	exitUnsupported = 7  // ours: check found something that Shevek cannot run
	exitInterrupted = 99 // Ctrl-C

	exitClosedOutput = 128 + int(syscall.SIGPIPE) // as a shell reports a program whose reader has gone
)

// exitError gives an error its exit status.
type exitError struct {
	status int
	err    error // nil when all has been said
	usage  bool
}

// exitWith ends the command with status, printing err unless it is nil.
func exitWith(status int, err error) error { return &exitError{status: status, err: err} }

// usageErrorf reports a command line that does not parse.
func usageErrorf(format string, args ...any) error {
	return &exitError{status: exitUsage, err: fmt.Errorf(format, args...), usage: true}
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// optionsErrorf reports options or settings that make no sense.
func optionsErrorf(format string, args ...any) error {
	return exitWith(exitOptions, value.Problemf(nil, format, args...))
}

// isClosedOutput reports whether err says that the reader of standard output has gone.
func isClosedOutput(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed.Err, syscall.EPIPE)
}
