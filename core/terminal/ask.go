package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"shevek/core/system"
)

// AskSecret reads a line from the controlling terminal without showing it. With
// no terminal it prompts on standard error and reads standard input.
func (p Process) AskSecret(prompt string) (string, error) {
	if _, isFile := p.Stdin.(*os.File); isFile {
		if tty, err := Open(); err == nil {
			defer tty.Close()
			return ReadSecret(tty, prompt)
		}
	}
	fmt.Fprint(p.Stderr, prompt)
	defer fmt.Fprintln(p.Stderr)
	return ReadLine(p.Stdin)
}

// ReadSecret reads a line from tty without showing it. It turns echo back on even when Ctrl-C ends the prompt.
func ReadSecret(tty *os.File, prompt string) (string, error) {
	fd := int(tty.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt)
	defer signal.Stop(interrupt)
	// A program that answers, such as sshpass, types the moment that it sees the prompt.
	if err := system.TurnEchoOff(fd); err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // nothing more can be done for the terminal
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
		return "", ErrInterrupted
	}
}

// ReadLine reads a byte at a time, to leave the rest for the next reader.
func ReadLine(r io.Reader) (string, error) {
	const limit = 1 << 20
	var line []byte
	for b := make([]byte, 1); ; {
		_, err := io.ReadFull(r, b)
		switch {
		case len(line) > limit:
			return "", errors.New("the line is endless or longer than 1 MiB, which is the limit")
		case err == nil && b[0] != '\n':
			line = append(line, b[0])
		case err == nil || len(line) > 0:
			return strings.TrimSuffix(string(line), "\r"), nil
		default:
			return "", fmt.Errorf("nothing was typed: %w", err)
		}
	}
}

// Open opens the controlling terminal.
func Open() (*os.File, error) { return os.OpenFile("/dev/tty", os.O_RDWR, 0) }

// Confirm asks a question on tty, and reports whether the answer is yes.
func Confirm(tty *os.File, question string) bool {
	fmt.Fprint(tty, question)
	answer, _ := ReadLine(tty)
	return strings.EqualFold(strings.TrimSpace(answer), "yes")
}
