package transport

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"shevek/core/python/shlex"
)

// Exec is one command, run with the command line that Ansible would send. Unlike
// Launch, it works around nothing.
type Exec struct {
	Command string // for a POSIX shell
	Shell   string // ansible_shell_executable; "" is /bin/sh
	Become  Become
	Pty     Pty
	Timeout time.Duration     // for become to let the command start; 0 is no limit
	Trace   func(line string) // if set, is given the whole command line first
}

// Start sends SHELL -c 'COMMAND && sleep 0'. Under become it returns once the command
// has begun, so that input reaches only the command. The output holds what the node
// printed before that, less the prompt and the marker.
//
// A password that is missing or wrong gives ErrMissingPassword or ErrWrongPassword, and
// any other refusal a *RefusedError.
func (e Exec) Start(ctx context.Context, conn Conn) (*Process, error) {
	shell := cmp.Or(e.Shell, "/bin/sh")
	command := e.Command
	key := make([]byte, 32)
	for i := range key {
		key[i] = byte('a' + rand.N(26))
	}
	h := &handshake{
		marker: "BECOME-SUCCESS-" + string(key), prompt: "[sudo via ansible, key=" + string(key) + "] password:",
		become: e.Become, timeout: e.Timeout, keepPreamble: true,
	}
	if e.Become.User != "" {
		var err error
		if command, err = e.Become.ansibleLine(shell+" -c "+shlex.Quote("echo "+h.marker+" ; "+command), h.prompt); err != nil {
			return nil, err
		}
	}
	command = shell + " -c " + shlex.Quote(command+" && sleep 0")
	if e.Trace != nil {
		e.Trace(command)
	}
	if e.Become.User == "" {
		return conn.Start(ctx, command, e.Pty)
	}
	p, _, err := h.start(ctx, conn, command, e.Pty)
	return p, err
}

// ansibleLine puts the become program before command. The flags go to the shell as written.
func (b Become) ansibleLine(command, prompt string) (string, error) {
	flags, err := b.flags()
	if err != nil {
		return "", err
	}
	return strings.Join(b.Method.traits().ansibleWords(b, flags, command, prompt), " "), nil
}
