package transport

import (
	"context"
	"net"
	"os/exec"
	"sync"
)

// programConn runs each command through a program on this machine, such as docker.
type programConn struct {
	command func(line string, pty Pty) *exec.Cmd
	lost    func(status int) bool // whether a status other than 0 is the program's own, for a node that it lost
	release func()                // may be nil

	mu      sync.Mutex
	closed  bool
	running map[*Process]bool
}

func (c *programConn) Start(_ context.Context, line string, pty Pty) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, ErrLost
	}
	program, err := spawn(c.command(line, pty))
	if err != nil {
		return nil, err
	}
	if c.running == nil {
		c.running = map[*Process]bool{}
	}
	c.running[program] = true
	p := *program
	p.Wait = sync.OnceValues(func() (int, error) {
		status, err := program.Wait()
		if status < 0 || status != 0 && c.lost(status) {
			return 0, ErrLost
		}
		return status, err
	})
	p.Close = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, program)
		program.Close()
		if pty != NoPty { // end of input does not cross a terminal
			program.Terminate()
		}
	}
	return &p, nil
}

func (*programConn) Subsystem(context.Context, string) (*Process, error) { return nil, ErrNoSubsystem }

func (*programConn) Dial(context.Context, string, string) (net.Conn, error) {
	return nil, ErrNoForwarding
}

func (c *programConn) Alive() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed
}

func (c *programConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := range c.running {
		p.Close()
	}
	if !c.closed && c.release != nil {
		c.release()
	}
	c.closed = true
	return nil
}
