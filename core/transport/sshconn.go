package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

type sshConn struct {
	client *ssh.Client
	done   chan struct{} // closed when the connection has ended
	files  int           // that it keeps open here

	liveness *liveness // nil if it cannot break unnoticed

	env           [][2]string // for each command
	forwardsAgent bool
	roundTrip     atomic.Int64 // the least time that a channel has taken to open; 0 until one has
	spare         spareChannel
}

// newSSHConn does in one goroutine what ssh.NewClient would in three, since each host keeps them.
// agent is the socket to forward, or "".
func newSSHConn(conn ssh.Conn, channels <-chan ssh.NewChannel, requests <-chan *ssh.Request, opts *options, agent string) *sshConn {
	s := &sshConn{client: &ssh.Client{Conn: conn}, done: make(chan struct{}), files: 1, env: opts.env, forwardsAgent: opts.forwardAgent != ""}
	go func() {
		defer close(s.done)
		for {
			select {
			case request, open := <-requests:
				if !open {
					return
				}
				_ = request.Reply(false, nil) // as OpenSSH answers a keepalive
			case channel, open := <-channels:
				if !open {
					return
				} else if agent != "" && channel.ChannelType() == "auth-agent@openssh.com" {
					go forwardAgent(channel, agent)
				} else {
					_ = channel.Reject(ssh.UnknownChannelType, "unknown channel type: "+channel.ChannelType())
				}
			}
		}
	}()
	return s
}

func (s *sshConn) Alive() bool {
	select {
	case <-s.done:
		return false
	default:
		return true
	}
}

func (s *sshConn) Close() error { return s.client.Close() }

func (s *sshConn) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := s.client.DialContext(ctx, network, address)
	return conn, s.dialError(ctx, err)
}

// dialError says what it means that the node did not connect onwards.
func (s *sshConn) dialError(ctx context.Context, err error) error {
	refused, ok := errors.AsType[*ssh.OpenChannelError](err)
	switch {
	case ok && refused.Reason == ssh.ConnectionFailed:
		return errors.New(refused.Message)
	case ok:
		return ErrNoForwarding
	case err != nil && ctx.Err() == nil && s.hasEnded(ctx):
		return fmt.Errorf("%w: %w", ErrLost, err)
	}
	return err
}

// hasEnded is the opposite of Alive, but gives an end that a channel has just met time to show.
func (s *sshConn) hasEnded(ctx context.Context) bool {
	select {
	case <-s.done:
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	return !s.Alive()
}

// keepAlive closes the connection when count probes in a row go unanswered. Between probes it
// has no goroutine.
func (s *sshConn) keepAlive(interval time.Duration, count int) {
	time.AfterFunc(interval, func() {
		if !s.Alive() {
			return
		}
		stop := afterWaiting(interval*time.Duration(max(count, 1)), func() { _ = s.Close() })
		_ = s.ping() // a connection that has ended is not probed again
		stop()
		s.keepAlive(interval, count)
	})
}

// Start uses a bare channel, not ssh.Session, which waits a round trip for the
// reply to each request. A refused command shows as a channel that closes.
func (s *sshConn) Start(ctx context.Context, command string, pty Pty) (*Process, error) {
	channel, requests, err := s.openChannel(ctx)
	if err != nil {
		return nil, err
	}
	send := func(request string, payload []byte) {
		if err == nil {
			_, err = channel.SendRequest(request, false, payload)
		}
	}
	if s.forwardsAgent {
		send("auth-agent-req@openssh.com", nil)
	}
	if pty != NoPty {
		send("pty-req", ptyRequest(pty))
	}
	for _, variable := range s.env {
		send("env", ssh.Marshal(struct{ Name, Value string }{variable[0], variable[1]}))
	}
	send("exec", ssh.Marshal(struct{ Command string }{command}))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLost, err)
	}
	return channelProcess(channel, requests), nil
}

func (s *sshConn) Subsystem(ctx context.Context, name string) (*Process, error) {
	channel, requests, err := s.openChannel(ctx)
	if err != nil {
		return nil, err
	}
	p := channelProcess(channel, requests)
	defer context.AfterFunc(ctx, p.Close)()
	started, err := channel.SendRequest("subsystem", true, ssh.Marshal(struct{ Name string }{name}))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrLost, err)
	case !started:
		p.Close()
		_, _ = p.Wait() // so that the server has room for the next session
		return nil, ErrNoSubsystem
	}
	return p, nil
}

func channelProcess(channel ssh.Channel, requests <-chan *ssh.Request) *Process {
	ended := make(chan struct{})
	status := 0
	lost := ErrLost
	go func() {
		defer close(ended)
		for request := range requests {
			var exit struct{ Status uint32 }
			switch {
			case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
				status = int(exit.Status)
				lost = nil
			case request.Type == "exit-signal":
				status = 255
				lost = nil
			}
			_ = request.Reply(false, nil)
		}
	}()
	return &Process{
		Stdin: channelInput{channel}, Stdout: channel, Stderr: channel.Stderr(),
		Wait:      func() (int, error) { <-ended; return status, lost },
		Close:     func() { _ = channel.Close() },
		Terminate: func() { _, _ = channel.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{"TERM"})) },
		Flush: func() error {
			_, err := channel.SendRequest("keepalive@openssh.com", true, nil) // any reply will do
			return err
		},
	}
}

func (s *sshConn) openChannel(ctx context.Context) (ssh.Channel, <-chan *ssh.Request, error) {
	if spare := s.spare.take(ctx); spare != nil {
		return spare.channel, spare.requests, nil
	}
	return s.openNewChannel(ctx)
}

func (s *sshConn) openNewChannel(ctx context.Context) (ssh.Channel, <-chan *ssh.Request, error) {
	var channel ssh.Channel
	var requests <-chan *ssh.Request
	opened := make(chan error, 1)
	asked := time.Now()
	go func() {
		var err error
		channel, requests, err = s.client.OpenChannel("session", nil)
		opened <- err
	}()
	var refused *ssh.OpenChannelError
	select {
	case err := <-opened:
		if errors.As(err, &refused) {
			return nil, nil, ErrNoChannel
		} else if err != nil {
			return nil, nil, fmt.Errorf("%w: %w", ErrLost, err)
		}
		if took := int64(time.Since(asked)); s.roundTrip.Load() == 0 || took < s.roundTrip.Load() {
			s.roundTrip.Store(took)
		}
		return channel, requests, nil
	case <-ctx.Done():
		go func() {
			if <-opened == nil {
				_ = channel.Close()
			}
		}()
		return nil, nil, ctx.Err()
	}
}

// RoundTrip returns about how far away a host is, or 0 if that is not known.
func RoundTrip(conn Conn) time.Duration {
	if s, ok := conn.(interface{ leastRoundTrip() time.Duration }); ok {
		return s.leastRoundTrip()
	}
	return 0
}

func (s *sshConn) leastRoundTrip() time.Duration { return time.Duration(s.roundTrip.Load()) }

type channelInput struct{ ssh.Channel }

func (c channelInput) Close() error { return c.CloseWrite() }

// ptyRequest is the payload of RFC 4254, section 6.2.
func ptyRequest(pty Pty) []byte {
	var modes []byte
	if pty == RawPty {
		for _, off := range []byte{ssh.ECHO, ssh.ICANON, ssh.ISIG, ssh.IEXTEN, ssh.ICRNL, ssh.INLCR, ssh.IGNCR, ssh.ISTRIP, ssh.IXON, ssh.IXOFF, ssh.OPOST} {
			modes = append(modes, off, 0, 0, 0, 0)
		}
	}
	return ssh.Marshal(struct {
		Term                         string
		Columns, Rows, Width, Height uint32
		Modes                        string
	}{Term: "dumb", Modes: string(append(modes, 0))})
}
