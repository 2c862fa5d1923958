// Package terminal talks with the person who runs a command: prompts, keys, the pager and Ctrl-C.
package terminal

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// Process is what a command sees of the process that it runs in.
type Process struct {
	Args           []string // the program name first
	Environ        []string // KEY=value
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Standalone says that the process is the program itself, running one command. Only then may
	// another process be started to outlive the command.
	Standalone bool
}

// Getenv returns the value of an environment variable, or "".
func (p Process) Getenv(name string) string {
	for _, entry := range slices.Backward(p.Environ) {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			return text
		}
	}
	return ""
}

// Is reports whether a stream of the process is a terminal.
func Is[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// ErrInterrupted says that Ctrl-C or a like signal has ended the work.
var ErrInterrupted = errors.New("User interrupted execution")

// EndingSignals are those to clean up after. Catching SIGHUP would undo nohup.
func EndingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// Page shows text through the shell command pager. It reports false, and has shown nothing, if
// standard output is no terminal or there is no such command.
func (p Process) Page(pager, text string) bool {
	const notFound = 127
	if pager == "" || !Is(p.Stdout) {
		return false
	}
	cmd := exec.Command("/bin/sh", "-c", pager)
	cmd.Env = append([]string{"LESS=FRSX"}, p.Environ...)
	cmd.Stdin = strings.NewReader(text)
	cmd.Stdout = p.Stdout
	cmd.Stderr = p.Stderr
	_ = cmd.Run() // leaving early is no fault
	return cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != notFound
}
