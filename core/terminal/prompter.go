package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"shevek/core/engine/task"
	"shevek/core/secret"
)

// Prompter talks with whoever is at standard input during a run.
type Prompter struct {
	Process Process
	Safe    func(string) string // makes a question fit to be shown
	Secrets *secret.Set         // gets what is typed unseen
}

// foreground returns standard input if it is a terminal that this process may read.
func (p Prompter) foreground() (fd int, ok bool) {
	file, isFile := p.Process.Stdin.(*os.File)
	if !isFile {
		return 0, false
	}
	group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return int(file.Fd()), err == nil && group == unix.Getpgrp()
}

// Present reports whether someone can answer.
func (p Prompter) Present() bool {
	_, ok := p.foreground()
	return ok
}

// Ask shows a question and reads a line.
func (p Prompter) Ask(ctx context.Context, question string, echo bool) (line string, err error) {
	defer func() { p.keepSecret(line, echo) }()
	if !p.Present() {
		fmt.Fprint(p.Process.Stdout, p.Safe(question))
		return ReadLine(p.Process.Stdin)
	}
	err = p.withKeys(ctx, question, func(k *keyboard) error {
		line, err = k.line(echo)
		return err
	})
	if errors.Is(err, errCtrlC) {
		return "", task.ErrQuit
	}
	return line, err
}

// Pause waits for d, or without one for a line. After Ctrl-C it asks whether to go on.
func (p Prompter) Pause(ctx context.Context, prompt string, d time.Duration, echo bool) (line string, err error) {
	defer func() { p.keepSecret(line, echo) }()
	waiting := ctx
	if d > 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, d)
		defer cancel()
	}
	if !p.Present() {
		<-waiting.Done()
		return "", ctx.Err()
	}
	err = p.withKeys(waiting, prompt+"\n", func(k *keyboard) error {
		for line, err = k.line(echo); d > 0 && err == nil; { // Enter does not end a timed pause
			_, err = k.line(echo)
		}
		if errors.Is(err, errCtrlC) {
			k.ctx = ctx
			return k.goOnOrAbort()
		}
		return err
	})
	if d > 0 && errors.Is(err, context.DeadlineExceeded) {
		return "", ctx.Err()
	}
	return line, err
}

func (p Prompter) keepSecret(line string, echoed bool) {
	if !echoed {
		p.Secrets.Add(line)
	}
}

var errCtrlC = errors.New("interrupted")

// keyboard is a terminal in raw mode.
type keyboard struct {
	ctx context.Context
	fd  int
	out io.Writer
}

// withKeys shows text once the terminal is raw, so that no key typed in answer is echoed.
func (p Prompter) withKeys(ctx context.Context, text string, use func(*keyboard) error) error {
	fd, _ := p.foreground()
	state, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(fd, state) }() // nothing more can be done for the terminal
	fmt.Fprint(p.Process.Stdout, strings.ReplaceAll(p.Safe(text), "\n", "\r\n"))
	return use(&keyboard{ctx, fd, p.Process.Stdout})
}

// key waits for a byte without blocking in a read, which nothing could cancel.
func (k *keyboard) key() (byte, error) {
	for k.ctx.Err() == nil {
		var ready unix.FdSet
		ready.Set(k.fd)
		if n, _ := unix.Select(k.fd+1, &ready, nil, nil, &unix.Timeval{Usec: 20_000}); n <= 0 {
			continue
		}
		var b [1]byte
		if n, err := unix.Read(k.fd, b[:]); n <= 0 {
			return 0, cmp.Or(err, io.EOF)
		}
		return b[0], nil
	}
	return 0, k.ctx.Err()
}

func (k *keyboard) line(echo bool) (string, error) {
	const ctrlC, ctrlD, backspace, del = 3, 4, 8, 127
	var line []byte
	show := func(text string) {
		if echo {
			fmt.Fprint(k.out, text)
		}
	}
	for {
		switch b, err := k.key(); {
		case err != nil:
			return "", err
		case b == ctrlC:
			return "", errCtrlC
		case b == ctrlD && len(line) == 0:
			return "", io.EOF
		case b == '\r' || b == '\n':
			fmt.Fprint(k.out, "\r\n")
			return string(line), nil
		case b == backspace || b == del:
			if _, size := utf8.DecodeLastRune(line); size > 0 {
				line = line[:len(line)-size]
				show("\b \b")
			}
		default:
			line = append(line, b)
			show(string([]byte{b}))
		}
	}
}

func (k *keyboard) goOnOrAbort() error {
	fmt.Fprint(k.out, "Press 'C' to continue the play or 'A' to abort \r\n")
	for {
		switch b, err := k.key(); {
		case err != nil || unicode.ToLower(rune(b)) == 'c':
			return err
		case unicode.ToLower(rune(b)) == 'a':
			return errors.New("user requested abort!")
		}
	}
}
