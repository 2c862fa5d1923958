package commands

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"shevek/core/report"
)

// newConsole returns a console that has colour and the terminal's width when
// standard output is a terminal.
func newConsole(proc Process) *report.Console {
	console := &report.Console{Out: proc.Stdout, Err: proc.Stderr}
	if file, ok := proc.Stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		console.Terminal = proc.Getenv("TERM") != "dumb"
		console.Colour = console.Terminal && proc.Getenv("NO_COLOR") == ""
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			console.Width = width - 1
		}
	}
	return console
}

// askSecret reads a line from the controlling terminal without showing it. With
// no terminal it prompts on standard error and reads standard input.
func (inv *invocation) askSecret(prompt string) (string, error) {
	if _, isFile := inv.proc.Stdin.(*os.File); isFile {
		if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
			defer tty.Close()
			return askTerminal(tty, prompt)
		}
	}
	fmt.Fprint(inv.proc.Stderr, prompt)
	defer fmt.Fprintln(inv.proc.Stderr)
	return readLine(inv.proc.Stdin)
}

// askTerminal turns echo back on even when Ctrl-C ends the prompt.
func askTerminal(tty *os.File, prompt string) (string, error) {
	fd := int(tty.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt)
	defer signal.Stop(interrupt)
	fmt.Fprint(tty, prompt)
	defer fmt.Fprintln(tty)

	var secret []byte
	done := make(chan error, 1)
	go func() {
		var err error
		secret, err = term.ReadPassword(fd)
		done <- err
	}()
	select {
	case err := <-done:
		return string(secret), err
	case <-interrupt:
		_ = term.Restore(fd, state) // nothing more can be done for the terminal
		return "", exitWith(exitInterrupted, errInterrupted)
	}
}

var errInterrupted = errors.New("User interrupted execution")

// endingSignals are those to clean up after. Catching SIGHUP would undo nohup.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// readLine reads a byte at a time, to leave the rest for the next reader.
func readLine(r io.Reader) (string, error) {
	var line []byte
	for b := make([]byte, 1); ; {
		_, err := io.ReadFull(r, b)
		switch {
		case err == nil && b[0] != '\n':
			line = append(line, b[0])
		case err == nil || len(line) > 0:
			return strings.TrimSuffix(string(line), "\r"), nil
		default:
			return "", fmt.Errorf("nothing was typed: %w", err)
		}
	}
}

// confirm asks a question on the controlling terminal. With none, the answer is no.
func (inv *invocation) confirm(question string) bool {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer tty.Close()
	inv.console.Suspend()
	defer inv.console.Resume()
	fmt.Fprint(tty, question)
	answer, _ := readLine(tty)
	return strings.EqualFold(strings.TrimSpace(answer), "yes")
}
