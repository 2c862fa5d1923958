package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

// Target is an SSH server and how to log in to it, as the inventory gives them.
// Equal targets share a connection.
type Target struct {
	Host            string
	Port            int    // 0 leaves it to the SSH options
	User            string // "" leaves it to the SSH options
	Password        string
	KeyFile         string
	LeadArgs        string // ssh_args, in the form of OpenSSH's command line; they beat the fields here
	Args            string // the other options, which do not
	HostKeyChecking bool
	Timeout         time.Duration

	jumps int // how many hosts lie behind this one on the way to a node
}

// Client opens SSH connections. It reads each key and known_hosts file once, and
// is safe for concurrent use once its fields are set.
type Client struct {
	Home        string // holds .ssh
	LocalUser   string // the login name when nothing else gives one
	AgentSocket string // of ssh-agent, or ""
	// Dial opens the network connection. Nil means TCP.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// Confirm asks the user about a host key that is not on file. Nil refuses it.
	Confirm func(question string) bool

	config   userConfig
	keys     keyring
	hostKeys hostKeyStore
	jumps    jumpHosts
}

// Close releases the connections to ssh-agent and to jump hosts.
func (c *Client) Close() {
	c.keys.close()
	c.jumps.close()
}

// Connect logs in to t. A failure to do so is an *UnreachableError.
func (c *Client) Connect(ctx context.Context, t Target) (Conn, error) {
	opts, err := c.resolve(t)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(opts.host, strconv.Itoa(opts.port))
	socket, err := c.dial(ctx, opts, address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()

	// The time limit covers the server's first answers. It is lifted while the user
	// is asked about a key, and logging in, which PAM may slow, gets a longer one.
	const loginAllowance = time.Minute
	if opts.timeout > 0 {
		_ = socket.SetDeadline(time.Now().Add(opts.timeout))
	}
	check := c.hostKeyCheck(opts, address)
	login := c.newLogin(opts, t.Password, check)
	var firstKey sync.Once
	conn, channels, requests, err := ssh.NewClientConn(socket, address, &ssh.ClientConfig{
		User: opts.user, Auth: login.methods(), HostKeyAlgorithms: check.algorithms(),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) (err error) {
			firstKey.Do(func() {
				_ = socket.SetDeadline(time.Time{})
				err = check.verify(key)
				_ = socket.SetDeadline(time.Now().Add(opts.timeout + loginAllowance))
			})
			return errors.Join(err, check.unchanged(key))
		},
	})
	if err != nil {
		reason := handshakeFailure(opts, login, err)
		if proxied, ok := socket.(*tunnel); ok && proxied.complaint != nil {
			reason = strings.TrimSpace(proxied.complaint() + "\n" + reason)
		}
		return nil, &UnreachableError{reason}
	}
	_ = socket.SetDeadline(time.Time{})
	s := &sshConn{client: ssh.NewClient(conn, channels, requests), done: make(chan struct{})}
	go func() {
		_ = s.client.Wait()
		close(s.done)
	}()
	if opts.aliveInterval > 0 {
		go s.keepAlive(opts.aliveInterval, opts.aliveCount)
	}
	return s, nil
}

func (c *Client) dial(ctx context.Context, opts *options, address string) (socket net.Conn, err error) {
	switch {
	case opts.proxyJump != "":
		return c.dialThroughJump(ctx, opts, address)
	case opts.proxyCommand != "":
		return dialThroughCommand(opts)
	}
	ctx, cancel := opts.bound(ctx)
	defer cancel()
	if c.Dial != nil {
		socket, err = c.Dial(ctx, address)
	} else {
		socket, err = new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, &UnreachableError{dialFailure(opts, err)}
	}
	return socket, nil
}

// bound applies the time limit for connecting, if there is one.
func (o *options) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, o.timeout)
}

// dialFailure words err as OpenSSH does, because scripts look for its phrases.
func dialFailure(opts *options, err error) string {
	var lookup *net.DNSError
	var errno syscall.Errno
	reason := err.Error()
	switch {
	case errors.As(err, &lookup) && lookup.IsNotFound:
		return fmt.Sprintf("ssh: Could not resolve hostname %s: Name or service not known", opts.host)
	case errors.As(err, &lookup):
		return fmt.Sprintf("ssh: Could not resolve hostname %s: Temporary failure in name resolution", opts.host)
	case os.IsTimeout(err) || errors.Is(err, context.DeadlineExceeded):
		reason = "Connection timed out"
	case errors.As(err, &errno):
		reason = strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:]
	}
	return fmt.Sprintf("ssh: connect to host %s port %d: %s", opts.host, opts.port, reason)
}

func handshakeFailure(opts *options, login *login, err error) string {
	var refused *hostKeyError
	switch {
	case errors.As(err, &refused):
		return refused.Error()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Sprintf("Connection timed out during banner exchange\r\nConnection to %s port %d timed out", opts.host, opts.port)
	case strings.Contains(err.Error(), "unable to authenticate"):
		return login.denied()
	}
	return fmt.Sprintf("Connection closed by %s port %d: %v", opts.host, opts.port, err)
}
