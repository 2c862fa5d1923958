package transport

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"
)

// The methods of logging in, by their names in the protocol.
const (
	gssapiMethod      = "gssapi-with-mic"
	publicKeyMethod   = "publickey"
	interactiveMethod = "keyboard-interactive"
	passwordMethod    = "password"
)

// login is one attempt to authenticate. It remembers what it tried, to say so.
type login struct {
	ctx     context.Context
	client  *Client
	opts    *options
	hostKey *hostKeyCheck
	// untimed runs f with the connection's time limit lifted.
	untimed func(f func())

	allowed      []string // the methods that the server would go on with
	keys         []identity
	keysListed   bool
	tries        map[string]int // of the methods that take answers
	sentPassword bool
	passedGSSAPI bool // its turn came, and whether there is a ticket is yet to be asked
	notes        []string
	needsOpenSSH string // what might succeed that only OpenSSH's client can try
}

var errDenied = errors.New("no way to log in is left")

func (l *login) checkHostKey(key ssh.PublicKey) (err error) {
	l.untimed(func() { err = l.hostKey.verify(key) })
	return err
}

// mayForwardAgent is false for a host whose key has changed.
func (l *login) mayForwardAgent() bool { return l.opts.forwardAgent != "" && !l.hostKey.changed }

func (l *login) next(serverVersion string, allowed []string) (attempt, error) {
	if err := l.opts.checkBanner(serverVersion); err != nil {
		return attempt{}, err
	}
	l.allowed = allowed
	for _, method := range l.opts.methods {
		switch {
		case !slices.Contains(l.allowed, method):
		case method == gssapiMethod:
			// Debian and Red Hat turn this on for everybody, so it counts only with a
			// ticket, and a key that works is enough unless the ticket is to go along.
			l.passedGSSAPI = true
			if l.opts.delegates && l.leftToOpenSSH() != "" {
				return attempt{}, errDenied
			}
		case method == publicKeyMethod:
			if !l.keysListed {
				l.keys = l.identities()
				l.keysListed = true
			}
			if len(l.keys) > 0 {
				key := l.keys[0]
				l.keys = l.keys[1:]
				return attempt{key: key}, nil
			}
		case l.leftToOpenSSH() != "" || l.opts.hasMaster(): // so that no password or code is spent twice
			return attempt{}, errDenied
		case l.mayAnswer(method):
			l.tries[method]++
			if method == interactiveMethod {
				return attempt{answer: l.answer}, nil
			}
			return attempt{password: l.password}, nil
		}
	}
	return attempt{}, errDenied
}

// leftToOpenSSH names what might succeed that only OpenSSH's client can try, or is "".
func (l *login) leftToOpenSSH() string {
	if l.passedGSSAPI && l.needsOpenSSH == "" && l.client.hasTicket() {
		l.needsOpenSSH = "GSSAPI"
	}
	l.passedGSSAPI = false
	return l.needsOpenSSH
}

// hasTicket reports whether the user has a Kerberos ticket, or seems to.
func (c *Client) hasTicket() bool {
	klist := exec.Command("klist", "-s")
	klist.Env = c.Env
	if err := klist.Run(); !errors.Is(err, exec.ErrNotFound) {
		return err == nil
	}
	_, err := os.Stat("/tmp/krb5cc_" + strconv.Itoa(os.Getuid()))
	return err == nil || c.getenv("KRB5CCNAME") != ""
}

func (l *login) mayAnswer(method string) bool {
	if l.hostKey.changed {
		l.note("The host key has changed, so the password was not sent. " + verificationFailed)
		return false
	}
	return l.tries[method] < l.opts.prompts && (l.opts.target.Password != "" || l.asker() != nil)
}

func (l *login) note(text string) {
	if !slices.Contains(l.notes, text) {
		l.notes = append(l.notes, text)
	}
}

// asker returns the way to ask the user for a secret, or nil.
func (l *login) asker() func(prompt string) (string, error) {
	if l.opts.batch || l.client.Ask == nil {
		return nil
	}
	return func(prompt string) (answer string, err error) {
		l.untimed(func() {
			l.client.asking.Lock()
			defer l.client.asking.Unlock()
			if err = l.ctx.Err(); err == nil {
				answer, err = l.client.Ask(prompt)
			}
		})
		return answer, err
	}
}

func (l *login) password() (string, error) {
	if given := l.opts.target.Password; given != "" {
		l.sentPassword = true
		return given, nil
	}
	return l.asker()(l.opts.user + "@" + l.opts.host + "'s password: ")
}

// answer gives the password to the question that asks for it, and leaves any other, such
// as that for a one-time code, to the user.
func (l *login) answer(_, instruction string, questions []string, echoed []bool) ([]string, error) {
	t := l.opts.target
	answers := make([]string, len(questions))
	for i, question := range questions {
		unspent := t.Password != "" && l.tries[question] == 0
		err := errDenied
		if ask := l.asker(); ask != nil && (!unspent || !strings.Contains(question, t.passwordPrompt())) {
			answers[i], err = ask(printable(strings.TrimLeft(instruction+"\n("+l.opts.user+"@"+l.opts.host+") "+question, "\n")))
		}
		// With nobody to ask, the first hidden question is taken to be for the password.
		if err != nil && unspent && (strings.Contains(question, t.passwordPrompt()) || !echoed[i] && !l.sentPassword) {
			l.tries[question]++
			answers[i], err = l.password()
		}
		if err != nil {
			l.note(fmt.Sprintf("The server asked %q, and there is no terminal to answer on.", question))
			l.tries[interactiveMethod] = l.opts.prompts
			return nil, err
		}
	}
	return answers, nil
}

// printable keeps a server's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// denied says that logging in failed, and what could not be used.
func (l *login) denied() string {
	lead := fmt.Sprintf("%s@%s: Permission denied (%s).", l.opts.user, l.opts.host, strings.Join(l.allowed, ","))
	return strings.Join(append([]string{lead}, l.notes...), " ")
}
