package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"shevek/core/filecache"
	"shevek/core/transport/sshconfig"
)

// Client opens SSH connections. Each login uses the configuration, keys and known_hosts as
// they are then. It is safe for concurrent use once its fields are set.
type Client struct {
	sshconfig.Reader
	AgentSocket string // of ssh-agent, or ""
	// Dial opens the network connection. Nil means TCP.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// InProcess says that Dial's connections cannot break unnoticed, so none is probed.
	InProcess bool
	// StallTimeout is how long a server may answer nothing, where ServerAliveInterval is not set; 0 is no limit.
	StallTimeout time.Duration
	// KeeperProgram is our own executable, which holds connections after the command has ended if their
	// options ask for that. With "", none outlives its Conn.
	KeeperProgram string
	// Confirm asks the user about a host key that is not on file. Nil refuses it.
	Confirm func(question string) bool
	// Ask reads a passphrase or a code from the user's terminal. It may be nil.
	Ask func(prompt string) (string, error)
	// Notice, if set, is told what is worth saying at a number of -v flags.
	Notice func(host string, verbosity int, text string)

	asking     sync.Mutex // one question at a time
	keyFiles   filecache.Cache[*keyFile]
	knownFiles filecache.Cache[*knownFile]
	agents     memo[*sshAgent]
	hadTicket  memo[bool] // decides only whether to log in ahead
	keepers    memo[*keeperSite]
	startups   memo[*startups]
	logins     atomic.Int64 // in progress, by our own client
	jumps      jumpHosts
	traffic    traffic
	noAhead    atomic.Bool // a login was left to OpenSSH, or a server had no room for one
}

// Close releases the connections to ssh-agent and to jump hosts.
func (c *Client) Close() {
	for a := range c.agents.all {
		a.close()
	}
	c.jumps.close()
}

func (c *Client) notice(t Target, verbosity int, format string, args ...any) {
	if c.Notice != nil {
		c.Notice(t.Host, verbosity, fmt.Sprintf(format, args...))
	}
}

// Connect logs in to t, with our own client or else with OpenSSH's. A failure to do so is
// an *UnreachableError.
func (c *Client) Connect(ctx context.Context, t Target) (Conn, error) {
	opts, err := c.resolve(ctx, t)
	if err != nil {
		return nil, err
	}
	return c.connect(ctx, opts)
}

// IsDenied reports whether err is a server's refusal of all that was offered to log in.
func IsDenied(err error) bool {
	down, ok := errors.AsType[*UnreachableError](err)
	return ok && strings.Contains(down.Reason, "Permission denied")
}

func (c *Client) connect(ctx context.Context, opts *options) (Conn, error) {
	t := opts.target
	for attempt := 0; ; attempt++ {
		conn, err := c.connectOnce(ctx, opts)
		down, ok := errors.AsType[*UnreachableError](err)
		// A wrong password is not tried again, because that can lock the account.
		if !ok || attempt >= t.Retries || t.Password != "" && IsDenied(err) {
			return conn, err
		}
		seconds := min(1<<min(attempt, 5)-1, 30)
		c.notice(t, 2, "ssh_retry: attempt: %d, ssh return code is 255. %s, pausing for %d seconds", attempt+1, down.Reason, seconds)
		if !pause(ctx, time.Duration(seconds)*time.Second) {
			return nil, err
		}
	}
}

func (c *Client) connectOnce(ctx context.Context, opts *options) (Conn, error) {
	c.locate(ctx, opts)
	if conn := c.takeKept(ctx, opts); conn != nil {
		return conn, nil
	}
	if opts.needsOpenSSH != "" {
		return c.connectOpenSSH(ctx, opts)
	}
	conn, err := c.connectAmongOthers(ctx, opts)
	if err == nil || ctx.Err() != nil {
		return conn, err
	}
	if opts.hasMaster() {
		if conn, joinErr := c.joinMaster(ctx, opts.controlPath, opts); joinErr == nil {
			c.notice(opts.target, 1, "using the open master connection at %s", opts.controlPath)
			return conn, nil
		}
	}
	down, ok := errors.AsType[*UnreachableError](err)
	if !ok || opts.needsOpenSSH == "" {
		return nil, err
	}
	if _, missing := opts.openSSH(); missing != nil {
		down.Reason += " OpenSSH's client, which is not installed, is needed for " + opts.needsOpenSSH + "."
		opts.needsOpenSSH = ""
		return nil, down
	}
	c.noAhead.Store(true)
	if opts.ahead { // OpenSSH may ask a question
		return nil, ErrNotAhead
	}
	return c.connectOpenSSH(ctx, opts)
}

// connectNative sets opts.needsOpenSSH when it fails in a way that OpenSSH might not.
func (c *Client) connectNative(ctx context.Context, opts *options) (Conn, error) {
	done, err := c.takeTurn(ctx, opts, false)
	if err != nil {
		return nil, err
	}
	defer done()
	opts.crowded = c.logins.Add(1) > maxStartups
	defer func() { opts.crowded = c.logins.Add(-1) >= maxStartups || opts.crowded }()
	way, err := c.openWay(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, way.close)()

	// The time limit covers the server's first answers. It is lifted while the user
	// is asked something, and logging in, which PAM may slow, gets a longer one.
	const loginAllowance = time.Minute
	var timedOut atomic.Bool
	expire := func() {
		timedOut.Store(true)
		way.close() // which ends the handshake
	}
	var limitMu sync.Mutex // the host's key is checked in another goroutine
	stopLimit := afterWaiting(opts.timeout, expire)
	setLimit := func(limit time.Duration) {
		limitMu.Lock()
		defer limitMu.Unlock()
		stopLimit()
		stopLimit = afterWaiting(limit, expire)
	}
	defer setLimit(0)
	login := &login{ctx: ctx, client: c, opts: opts, hostKey: c.hostKeyCheck(opts), tries: map[string]int{}, untimed: func(f func()) {
		setLimit(0)
		f()
		setLimit(opts.timeout + loginAllowance)
	}}
	conn, err := c.logIn(ctx, way, login)
	if err == nil && timedOut.Load() {
		_ = conn.Close()
		err = &negotiationError{}
	}
	failure, failed := errors.AsType[*negotiationError](err)
	if !failed {
		return conn, nil
	}
	if timedOut.Load() {
		failure.error = os.ErrDeadlineExceeded
	}
	// A ProxyCommand that ends without a word has more likely failed by itself.
	opts.turnedAway = !timedOut.Load() && !failure.greeted && (opts.proxyCommand == "" || failure.spoke)
	return nil, handshakeFailure(opts, login, way.stream, failure)
}

// logIn gives no error but a *negotiationError.
func (c *Client) logIn(ctx context.Context, w way, l *login) (Conn, error) {
	opts := l.opts
	n := negotiation{
		Address: opts.address(), User: opts.user,
		Ciphers: opts.algorithms.ciphers, Exchanges: opts.algorithms.exchanges, MACs: opts.algorithms.macs, HostKeys: l.hostKey.algorithms(),
	}
	if w.link != nil {
		return w.logInThroughKeeper(ctx, c, n, l)
	}
	stream := &watchedConn{Conn: w.stream, all: &c.traffic}
	peer, err := n.run(stream, l)
	if err != nil {
		return nil, err
	}
	s := c.watch(peer, stream, opts, l.mayForwardAgent())
	s.files = filesOf(w.stream)
	return s, nil
}

// watch returns a connection to peer that notices when stream falls silent.
func (c *Client) watch(peer sshPeer, stream *watchedConn, opts *options, forwardsAgent bool) *sshConn {
	agent := ""
	if forwardsAgent {
		agent = opts.forwardAgent
	}
	s := newSSHConn(peer.Conn, peer.channels, peer.requests, opts, agent)
	s.forwardsAgent = forwardsAgent
	if !c.InProcess {
		s.liveness = &liveness{stream: stream, ping: s.ping, limit: opts.timeout}
	}
	if opts.aliveInterval > 0 {
		s.keepAlive(opts.aliveInterval, opts.aliveCount)
	} else if c.StallTimeout > 0 {
		s.keepAlive(c.StallTimeout/5, 5)
	}
	return s
}

// checkBanner refuses a node that runs Windows. A jump host may.
func (o *options) checkBanner(banner string) error {
	if o.target.jumps == 0 && strings.Contains(banner, "OpenSSH_for_Windows") {
		return fmt.Errorf("%w: the SSH server of %s is %q.", ErrWindows, o.host, banner)
	}
	return nil
}

// handshakeFailure words err as OpenSSH does, because scripts look for its phrases.
func handshakeFailure(opts *options, login *login, socket net.Conn, failure *negotiationError) error {
	err := failure.error
	opts.needsOpenSSH = login.leftToOpenSSH()
	reason := fmt.Sprintf("Connection closed by %s port %d: %v", opts.host, opts.port, err)
	if refused, ok := errors.AsType[*hostKeyError](err); ok {
		reason = refused.Error()
	} else if unmatched, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		opts.needsOpenSSH = "the server's choice of " + unmatched.What
		reason = fmt.Sprintf("Unable to negotiate with %s port %d: no matching %s found. Their offer: %s",
			opts.host, opts.port, unmatched.What, strings.Join(unmatched.RequestedAlgorithms, ","))
	}
	switch {
	case errors.Is(err, ErrWindows):
		return errors.Unwrap(failure.error)
	case errors.Is(err, os.ErrDeadlineExceeded):
		reason = fmt.Sprintf("Connection timed out during banner exchange\r\nConnection to %s port %d timed out", opts.host, opts.port)
	case errors.Is(err, errDenied):
		reason = login.denied()
	}
	if proxied, ok := socket.(*tunnel); ok && proxied.complaint != nil {
		reason = strings.TrimSpace(proxied.complaint() + "\n" + reason)
	}
	return &UnreachableError{Reason: reason}
}
