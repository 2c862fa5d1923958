package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"shevek/core/system"
	"shevek/core/transport"
)

// streams returns the streams for a module that runs here against a node's shell.
func (n *node) streams(conn transport.Conn, t Target, s *session) system.Streams {
	if n.place.Local && t.Become.User == "" {
		return n.pool.local.System(system.Context{Dir: n.place.Dir})
	}
	return channelStreams{conn, t, s}
}

// channelStreams opens further channels on a session's connection.
type channelStreams struct {
	conn    transport.Conn
	target  Target
	session *session
}

// refuse returns a Streams that says why it gives nothing.
func (r channelStreams) refuse(why string) system.Streams {
	r.session.refusedStream.Store(true)
	return system.NoStreams(why + ", so this task needs the agent and not the delivery mode 'shell'.")
}

func (r channelStreams) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if network == "unix" && r.target.Become.User != "" {
		return r.refuse("a socket would be opened by the user who logged in").Dial(ctx, network, address)
	}
	conn, err := r.conn.Dial(ctx, network, address)
	if errors.Is(err, transport.ErrNoForwarding) {
		return r.refuse(err.Error()).Dial(ctx, network, address)
	}
	return conn, disconnected(err)
}

func (r channelStreams) Terminal(ctx context.Context, cmd system.Command) (system.Terminal, error) {
	if !r.target.Place.HasTerminal() {
		return r.refuse("this connection gives no terminal").Terminal(ctx, cmd)
	}
	if r.session.process.Intercepted {
		return r.refuse("sudo would log what is typed").Terminal(ctx, cmd)
	}
	// The command comes as input, because its words and environment may be secret.
	// The terminal is raw for as long as that takes.
	script := cmd.Script()
	launch := transport.Launch{Become: r.target.Become, Pty: transport.CookedPty, Timeout: r.target.BecomeTimeout, Script: func(marker string) string {
		return fmt.Sprintf(`m=$(stty -g); stty raw -echo; echo %s; c=$(head -c %d); stty "$m" -echo rows 24 cols 80; eval "$c"`, marker, len(script))
	}}
	process, _, err := launch.Start(ctx, r.conn)
	if errors.Is(err, transport.ErrNoChannel) {
		return r.refuse(err.Error()).Terminal(ctx, cmd)
	}
	if err == nil {
		_, err = io.WriteString(process.Stdin, script)
	}
	if err != nil {
		return nil, disconnected(err)
	}
	return channelTerminal{process.Stdout, process.Stdin, process}, nil
}

// disconnected gives a broken connection the error that modules know it by.
func disconnected(err error) error {
	if errors.Is(err, transport.ErrLost) {
		return fmt.Errorf("%w: %w", system.ErrDisconnected, err)
	}
	return err
}

type channelTerminal struct {
	io.Reader
	io.Writer
	process *transport.Process
}

func (t channelTerminal) Wait() (int, error) {
	status, err := t.process.Wait()
	return status, disconnected(err)
}

func (t channelTerminal) Close() error {
	t.process.Close()
	return nil
}
