package simnode

import (
	"context"
	"io"

	"shevek/simnode/internal/machine"
)

// command is what a client who has logged in asks a node to run.
type command struct {
	user, line     string
	stdin          io.Reader
	stdout, stderr io.Writer
	onRequest      func() bool // as a machine.Process has it
	kill           func()      // ends the context that it runs in

	hasTerminal bool
	mode        machine.TerminalMode
}

// run does what sshd does with a command. started is false if the user is gone, or there is no terminal to be had.
func (h *Host) run(ctx context.Context, c command) (status int, started bool) {
	p, ok := h.machine.Login(c.user)
	if !ok {
		return 0, false
	}
	defer p.Logout()
	p.Stdin = c.stdin
	p.Stdout = c.stdout
	p.Stderr = c.stderr
	p.OnRequest = c.onRequest
	if c.hasTerminal && p.OnTerminal(ctx, c.mode, c.kill) != nil {
		return 0, false
	}
	return p.Shell(ctx, c.line), true
}
