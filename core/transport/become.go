package transport

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"shevek/core/system"
)

// Become says how to run a command as another user, through sudo or su. The zero value
// stays the login user.
type Become struct {
	Su       bool
	User     string
	Password string
	Exe      string // the program, as shell words
	Flags    string // as shell words
	Dir      string // for sudo's --chdir
}

// The ways in which sudo says no.
var (
	ErrMissingPassword = errors.New("Missing sudo password")
	ErrWrongPassword   = errors.New("Incorrect sudo password")
	ErrNeedsTerminal   = errors.New("sudo: sorry, you must have a tty to run sudo")
)

// prompt is what sudo is told to print when it wants the password.
func prompt(key string) string { return "[sudo via shevek, key=" + key + "] password:" }

// wrap returns the command line that runs script, a POSIX shell script, as b.User.
// The password is never part of it.
func (b Become) wrap(script, key string) (string, error) {
	command := "/bin/sh -c " + system.Quote(script)
	if b.User == "" {
		return command, nil
	}
	flags, err := shellquote.Split(b.Flags)
	if err != nil {
		return "", fmt.Errorf("Cannot read become_flags: %w", err)
	}
	if b.Su {
		return b.suCommand(flags, command), nil
	}
	if b.Password != "" {
		flags = append(allowPrompt(flags), "-p", prompt(key))
	}
	if b.Dir != "" {
		flags = append(flags, "--chdir="+b.Dir)
	}
	if slices.ContainsFunc(flags, startsShell) {
		// sudo -i and -s pass the command through one more shell, with $ unescaped.
		command = "/bin/sh -c " + system.Quote(`eval "`+"`"+`printf '`+octal(script, "$`\\\"'%\n")+`'`+"`"+`"`)
	}
	words := []string{"exec", b.Exe}
	for _, flag := range append(flags, "-u", b.User) {
		words = append(words, system.Quote(flag))
	}
	return "/bin/sh -c " + system.Quote(strings.Join(append(words, command), " ")), nil
}

func isShortFlags(flag string) bool {
	return len(flag) > 1 && flag[0] == '-' && strings.Trim(flag[1:], "AbEHiknPSs") == ""
}

func startsShell(flag string) bool {
	return flag == "--login" || flag == "--shell" || isShortFlags(flag) && strings.ContainsAny(flag, "is")
}

// octal writes the given characters of text as printf escapes, within back quotes.
func octal(text, special string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// allowPrompt removes the flag that forbids sudo to ask for a password.
func allowPrompt(flags []string) []string {
	var kept []string
	for _, flag := range flags {
		if isShortFlags(flag) {
			flag = strings.ReplaceAll(flag, "n", "")
		}
		if flag != "-" && flag != "--non-interactive" {
			kept = append(kept, flag)
		}
	}
	return kept
}

// handshake follows a command's output until its marker line, answering sudo's
// prompt on the way. It does no I/O.
type handshake struct {
	key      string
	become   Become
	seen     [2][]byte // of standard output and standard error
	answered bool
}

const (
	stdoutStream = iota
	stderrStream
)

// step is what to do after some output.
type step struct {
	sendPassword bool
	ready        bool
	greeting     string // the rest of the marker line
	rest         []byte // output after the marker line
	err          error
}

const maxPreamble = 1 << 20

func (h *handshake) feed(stream int, chunk []byte) step {
	h.seen[stream] = append(h.seen[stream], chunk...)
	if before, after, found := bytes.Cut(h.seen[stdoutStream], []byte(marker(h.key))); found {
		if line, rest, whole := bytes.Cut(after, []byte("\n")); whole {
			h.seen[stdoutStream] = before
			return step{ready: true, greeting: strings.TrimSpace(string(line)), rest: rest}
		}
	}
	if before, after, found := bytes.Cut(h.seen[stream], []byte(prompt(h.key))); found {
		h.seen[stream] = append(before, after...)
		if h.answered {
			return step{err: ErrWrongPassword}
		}
		h.answered = true
		return step{sendPassword: true}
	}
	if len(h.seen[stream]) > maxPreamble {
		return step{err: errors.New("The login shell printed more than 1 MB before the command started.")}
	}
	if h.become.Su {
		return h.feedSu(stream)
	}
	return step{}
}

// said is all that the node printed.
func (h *handshake) said() string {
	return strings.TrimSpace(string(h.seen[stdoutStream]) + string(h.seen[stderrStream]))
}

// refusal explains a command that ended with no marker.
func (h *handshake) refusal(b Become, status int) error {
	said := h.said()
	switch {
	case b.User == "":
		return fmt.Errorf("The login shell ended with status %d before running the command: %s", status, said)
	case b.Su && h.answered && strings.Contains(said, "Authentication failure"):
		return ErrWrongSuPassword
	case strings.Contains(said, "must be run from a terminal"), strings.Contains(said, "must have a tty"), strings.Contains(said, "terminal is required") && b.Password != "":
		return ErrNeedsTerminal
	case strings.Contains(said, "a password is required"), strings.Contains(said, "terminal is required"):
		return ErrMissingPassword
	case strings.Contains(said, "incorrect password"):
		return ErrWrongPassword
	}
	return fmt.Errorf("Cannot become %s: %s", b.User, said)
}
