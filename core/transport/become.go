package transport

import (
	"fmt"
	"strings"

	"shevek/core/python/shlex"
)

// Become says how to run a command as another user. The zero value stays the login user.
type Become struct {
	Method   Method
	User     string
	Password string
	Exe      string // the program, as shell words
	Flags    string // as shell words
	Dir      string // where sudo is started
	Prompts  string // further words for "password" in the prompt of su or doas, one on each line
}

// Method is a program that runs commands as another user.
type Method uint8

// The become methods. Sudo covers sudo-rs.
const (
	Sudo Method = iota
	Su
	Doas
)

// method is all that differs between the become methods.
type method struct {
	name string
	// wrap returns the command line that runs a POSIX shell script as b.User.
	wrap func(b Become, flags []string, script, key string) string
	// ansibleWords puts the program before command as Ansible does, with b.Flags as written.
	ansibleWords func(b Become, flags []string, command, prompt string) []string
	// cutPrompt removes a request for the password from a stream, and reports whether there was one.
	cutPrompt func(h *handshake, stream int) bool

	noPromptFlag          string // makes it fail where it would ask; "" if that must not be tried
	pipelines             bool   // Ansible may send a module on its standard input
	mayLogStreams         bool   // so wrap uses showStreams, and a relay can go around it
	passwordNeedsTerminal bool
}

func (m Method) traits() method {
	return [...]func() method{
		Sudo: sudoMethod,
		Su:   suMethod,
		Doas: doasMethod,
	}[m]()
}

func (m Method) String() string { return m.traits().name }

// NeedsTerminal reports whether b cannot work without a terminal, whatever the node's settings.
func (b Become) NeedsTerminal() bool {
	return b.Password != "" && b.Method.traits().passwordNeedsTerminal
}

// AllowsPipelining reports whether Ansible would pipeline a module under b, if told to.
func (b Become) AllowsPipelining() bool { return b.Method.traits().pipelines }

// WithoutPassword returns a Become that fails where b would be asked for its password. It
// reports false if b has none, or its method cannot be tried so.
func (b Become) WithoutPassword() (Become, bool) {
	flag := b.Method.traits().noPromptFlag
	if b.Password == "" || flag == "" {
		return b, false
	}
	b.Password = ""
	b.Flags += " " + flag
	return b, true
}

func (b Become) mayLogStreams() bool { return b.User != "" && b.Method.traits().mayLogStreams }

func (b Become) flags() ([]string, error) {
	flags, err := shlex.Split(b.Flags)
	if err != nil {
		return nil, fmt.Errorf("Cannot read become_flags: %w", err)
	}
	return flags, nil
}

// wrap returns the command line that runs script, a POSIX shell script, as b.User.
// The password is never part of it.
func (b Become) wrap(script, key string) (string, error) {
	if b.User == "" {
		return shellCommand(script), nil
	}
	flags, err := b.flags()
	if err != nil {
		return "", err
	}
	return b.Method.traits().wrap(b, flags, script, key), nil
}

// exec returns the command line that runs the shell in first, and gives args to the become program.
func (b Become) exec(first string, args []string) string {
	words := []string{"exec", b.Exe}
	if b.Dir != "" {
		words = append([]string{"cd", shlex.Quote(b.Dir), "&&"}, words...)
	}
	for _, arg := range args {
		words = append(words, shlex.Quote(arg))
	}
	return shellCommand(first + strings.Join(words, " "))
}

// shellCommand returns a command line that gives script to /bin/sh, whichever shell reads it.
// Within single quotes csh expands an exclamation mark, and fish a backslash.
func shellCommand(script string) string {
	return "/bin/sh -c '" + strings.NewReplacer(`'`, `'"'"'`, `!`, `'\!'`, `\`, `'\\'`).Replace(script) + "'"
}
