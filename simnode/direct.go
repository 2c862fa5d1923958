package simnode

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"

	"shevek/core/transport"
	"shevek/simnode/internal/machine"
)

// ConnectDirectly returns a connection on which commands go as they do over SSH, at a small part of
// the cost. It reports false wherever SSH itself would have something to show: for a connection with
// a fault, a user who cannot log in, and a container. The caller must close the connection.
func (h *Host) ConnectDirectly(user string) (transport.Conn, bool) {
	if h.machine == nil || h.link != (linkFaults{}) || !isPlainWord(user) || h.server.alive.Err() != nil || !h.gate.Admit(user) {
		return nil, false
	}
	c := &directConn{host: h, user: user}
	c.alive, c.close = context.WithCancel(h.server.alive)
	context.AfterFunc(c.alive, h.machine.Connected())
	return c, true
}

// directConn implements transport.Conn with the parts of the SSH server that lie behind its protocol.
type directConn struct {
	host  *Host
	user  string
	alive context.Context
	close context.CancelFunc
	open  atomic.Int64 // commands
}

func (c *directConn) Alive() bool { return c.alive.Err() == nil }

func (c *directConn) Close() error {
	c.close()
	return nil
}

func (*directConn) Dial(context.Context, string, string) (net.Conn, error) {
	return nil, transport.ErrNoForwarding
}

func (c *directConn) Subsystem(ctx context.Context, name string) (*transport.Process, error) {
	command, known := c.host.gate.Subsystem(name)
	if !known {
		return nil, transport.ErrNoSubsystem
	}
	return c.Start(ctx, command, transport.NoPty)
}

func (c *directConn) Start(ctx context.Context, line string, pty transport.Pty) (*transport.Process, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if !c.Alive() {
		return nil, transport.ErrLost
	}
	if c.open.Add(1) > int64(c.host.gate.MaxSessions()) {
		c.open.Add(-1)
		return nil, transport.ErrNoChannel
	}
	d := &directCommand{conn: c, stdin: newPipe(), stdout: newPipe(), stderr: newPipe(), ended: make(chan struct{})}
	session, hangUp := context.WithCancel(c.alive)
	running, kill := context.WithCancel(session)
	lose := func() { d.end(0, transport.ErrLost) }
	context.AfterFunc(session, lose)
	cmd := command{user: c.user, line: line, stdin: d.stdin, stdout: d.stdout, stderr: d.stderr, kill: kill, hasTerminal: pty != transport.NoPty}
	if pty == transport.CookedPty {
		cmd.mode = machine.Cooked
	}
	go func() {
		defer hangUp()
		if status, started := c.host.run(running, cmd); started && session.Err() == nil {
			d.end(status, nil)
		}
	}()
	return &transport.Process{
		Stdin: d.stdin, Stdout: d.stdout, Stderr: d.stderr, Wait: d.wait, Terminate: kill,
		Close: func() {
			lose()
			hangUp()
		},
	}, nil
}

// directCommand is what a channel is to SSH.
type directCommand struct {
	conn                  *directConn
	stdin, stdout, stderr *pipe

	once   sync.Once
	ended  chan struct{}
	status int
	err    error
}

// end gives the command its outcome, unless it has one.
func (d *directCommand) end(status int, err error) {
	d.once.Do(func() {
		d.conn.open.Add(-1)
		d.status = status
		d.err = err
		for _, stream := range []io.Closer{d.stdin, d.stdout, d.stderr} {
			_ = stream.Close()
		}
		close(d.ended)
	})
}

func (d *directCommand) wait() (int, error) {
	<-d.ended
	return d.status, d.err
}
