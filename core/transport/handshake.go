package transport

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// The ways in which a become program says no. The error that is returned names the
// method, and matches one of these under errors.Is.
var (
	ErrMissingPassword = errors.New("Missing sudo password")
	ErrWrongPassword   = errors.New("Incorrect sudo password")
	ErrNeedsTerminal   = errors.New("This become method needs a terminal for its password, and the connection gives none.")
)

type passwordError struct {
	kind   error // ErrMissingPassword or ErrWrongPassword
	method Method
}

func (e passwordError) Error() string {
	return strings.Replace(e.kind.Error(), Sudo.String(), e.method.String(), 1)
}
func (e passwordError) Unwrap() error { return e.kind }

// RefusedError is a command that never started, for a reason other than a password.
// It matches ErrNeedsTerminal if a terminal would help.
type RefusedError struct {
	User           string // "" if it was the login shell that ended
	Status         int
	Stdout, Stderr string

	needsTerminal bool
}

func (e *RefusedError) Error() string {
	said := strings.TrimSpace(e.Stdout + e.Stderr)
	if e.User == "" {
		return fmt.Sprintf("The login shell ended with status %d before running the command: %s", e.Status, said)
	}
	return fmt.Sprintf("Cannot become %s: %s", e.User, said)
}

// Is implements errors.Is.
func (e *RefusedError) Is(target error) bool { return e.needsTerminal && target == ErrNeedsTerminal }

// handshake follows a command's output until its marker line, answering the become
// program's prompt on the way. Its feed does no I/O.
type handshake struct {
	marker       string
	key          string // of showStreams, if the command uses that
	prompt       string // sudo's; the others cannot be told what to print
	become       Become
	timeout      time.Duration
	keepPreamble bool // what came before the marker is part of the command's output

	seen     [2][]byte // of standard output and standard error, less the prompts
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
	if before, after, found := bytes.Cut(h.seen[stdoutStream], []byte(h.marker)); found {
		line, rest, whole := bytes.Cut(after, []byte("\n"))
		if whole {
			h.seen[stdoutStream] = before
			return step{ready: true, greeting: strings.TrimSpace(string(line)), rest: rest}
		} else if len(h.seen[stream]) <= maxPreamble {
			return step{}
		}
	}
	switch asked := h.become.Method.traits().cutPrompt(h, stream); {
	case asked && h.answered:
		return step{err: passwordError{ErrWrongPassword, h.become.Method}}
	case asked && h.become.Password == "":
		return step{err: passwordError{ErrMissingPassword, h.become.Method}}
	case asked:
		h.answered = true
		return step{sendPassword: true}
	case len(h.seen[stream]) > maxPreamble:
		return step{err: errors.New("The login shell printed more than 1 MB before the command started.")}
	}
	return step{}
}

// pamPrompt matches an unfinished last line that asks for a password, in PAM's words in
// the common languages.
var pamPrompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:doas \([^\n]*\) )?(?:password|passwort|mot de passe|contraseña|senha|wachtwoord|hasło|lösenord|пароль|パスワード|密码|密碼|암호)[^\n:：]*[:：] ?$`)
})

// cutPAMPrompt is the cutPrompt of a program that cannot be told what to print.
func cutPAMPrompt(h *handshake, stream int) bool {
	at := pamPrompt().FindIndex(h.seen[stream])
	if at == nil && h.become.Prompts != "" {
		words := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(h.become.Prompts, "")), "\n", "|")
		at = regexp.MustCompile(`(?i)(?:` + words + `)[^\n]*$`).FindIndex(h.seen[stream])
	}
	if at != nil {
		h.seen[stream] = h.seen[stream][:at[0]]
	}
	return at != nil
}

// said is all that the node printed.
func (h *handshake) said() string {
	h.cutStreams()
	return strings.TrimSpace(string(h.seen[stdoutStream]) + string(h.seen[stderrStream]))
}

// terminalWords matches a line in which sudo or su asks for a terminal. SendEnv can
// make them speak the user's language.
var terminalWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^su(?:do|do-rs)? ?[:：].*(?:\btty|termin[aá]l|терм[иі]нал|[终終]端|端末|터미널)`)
})

// refusal explains a command that ended with no marker.
func (h *handshake) refusal(status int) error {
	b := h.become
	said := h.said()
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	refused := &RefusedError{User: b.User, Status: status, Stdout: string(h.seen[stdoutStream]), Stderr: string(h.seen[stderrStream])}
	switch {
	case says("is not recognized as", "The system cannot find the path specified"): // from cmd and PowerShell
		return fmt.Errorf("%w: %s", ErrWindows, said)
	case b.User == "":
	// Ansible does not know these words of doas and sudo-rs, and shows them as they are.
	case h.answered && says("doas: Authentication failed"):
		return fmt.Errorf("%w. %w", passwordError{ErrWrongPassword, b.Method}, refused)
	case says("doas: Authentication required", "interactive authentication is required"), b.Password == "" && says("sudo: Authentication failed"):
		return fmt.Errorf("%w. %w", passwordError{ErrMissingPassword, b.Method}, refused)
	case h.answered && says("Authentication fail", "incorrect password", "Sorry, try again"):
		return passwordError{ErrWrongPassword, b.Method}
	case b.Password == "" && says("terminal is required"):
		return passwordError{ErrMissingPassword, b.Method}
	case !h.answered && terminalWords().MatchString(said):
		refused.needsTerminal = true
	case says("a password is required", "doas: Authorization required"):
		return passwordError{ErrMissingPassword, b.Method}
	}
	return refused
}
