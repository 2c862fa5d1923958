package cmdutil

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"

	"shevek/core/engine"
	"shevek/core/engine/keyword"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Ansible's exit statuses. The engine supplies those for failed (2) and
// unreachable (4) hosts.
const (
	ExitFailure      = 1  // any error with no status of its own
	ExitUsage        = 2  // the command line does not parse
	ExitSyntax       = 4  // a playbook or data file does not parse
	ExitOptions      = 5  // the options or settings make no sense
	ExitChanged      = 6  // ours: --expect-no-changes was not met
	ExitUnsupported  = 7  // ours: check found something that Shevek cannot run
	ExitInconclusive = 8  // ours: a replay or the simulator cannot tell what a real host would do
	ExitInterrupted  = 99 // Ctrl-C

	ExitClosedOutput = 128 + int(syscall.SIGPIPE) // as a shell reports a program whose reader has gone
)

// ExitError gives an error its exit status.
type ExitError struct {
	Status int
	Err    error // nil when all has been said
	Usage  bool  // the command line does not parse
}

// Exit ends the command with status, printing err unless it is nil.
func Exit(status int, err error) error { return &ExitError{Status: status, Err: err} }

// UsageErrorf reports a command line that does not parse.
func UsageErrorf(format string, args ...any) error {
	return &ExitError{Status: ExitUsage, Err: fmt.Errorf(format, args...), Usage: true}
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return e.Err.Error()
}

// Unwrap returns Err.
func (e *ExitError) Unwrap() error { return e.Err }

// OptionsErrorf reports options or settings that make no sense.
func OptionsErrorf(format string, args ...any) error {
	return Exit(ExitOptions, value.Problemf(nil, format, args...))
}

// PassStatus makes the exit status of a child, which has had its say, our own.
func PassStatus(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return Exit(exit.ExitCode(), nil)
	}
	return err
}

func runOutcome(status engine.Status, err error) error {
	switch {
	case errors.Is(err, task.ErrQuit):
		return Exit(ExitInterrupted, err)
	case status == engine.Inconclusive:
		return Exit(ExitInconclusive, err)
	case errors.Is(err, engine.ErrChanged):
		return Exit(ExitChanged, err)
	case err != nil:
		return RunError(err)
	case status != engine.OK:
		return Exit(int(status), nil)
	}
	return nil
}

// RunError gives an error that ended a run its exit status.
func RunError(err error) error {
	if errors.Is(err, inventory.ErrVarsFile) || errors.Is(err, keyword.ErrInvalid) || errors.Is(err, engine.ErrInclude) {
		return Exit(ExitSyntax, err)
	}
	return err
}

// LoadError gives an error in a playbook its exit status.
func LoadError(err error) error {
	if errors.Is(err, playbook.ErrMissing) || errors.Is(err, playbook.ErrMeaning) || errors.Is(err, value.ErrDecrypt) {
		return Exit(ExitFailure, err)
	}
	return Exit(ExitSyntax, err)
}
