package transport

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

// keeperLink is a command's end of a link.
type keeperLink struct {
	sshPeer
	site   *keeperSite
	stream *watchedConn
}

// keptConn is a connection that the keeper holds. Closing it ends its sessions, and gives it back.
type keptConn struct {
	*sshConn
	link *keeperLink
	reap func() // a ProxyCommand that this command started, or nil
}

func (k *keptConn) Close() error {
	if k.reap != nil {
		k.reap()
	}
	return k.sshConn.Close()
}

var errKeeperSilent = errors.New("the process that keeps connections does not answer")

// openLink opens a link over socket with some files, and makes its first request.
func openLink[Result any](ctx context.Context, c *Client, opts *options, socket *net.UnixConn, files []syscall.Conn, name string, argument any) (_ *keeperLink, result Result, err error) {
	link := &keeperLink{site: c.keeperAt(opts.persistence.dir), stream: &watchedConn{Conn: socket, all: &c.traffic}}
	patience := max(opts.timeout, 5*time.Second)
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	defer afterWaiting(patience, func() {
		link.site.failure.Store(new(errKeeperSilent))
		_ = socket.Close()
	})()
	if err = sendFiles(socket, files); err == nil {
		link.sshPeer, err = newLink(link.stream)
	}
	if err == nil {
		result, err = ask[Result](link, name, argument)
	}
	if err != nil {
		_ = socket.Close()
		return nil, result, err
	}
	return link, result, nil
}

// handOver gives the keeper something to make a connection of. If that fails it returns nil, and
// the connection is to end with the command.
func (c *Client) handOver(ctx context.Context, opts *options, files []syscall.Conn, name string, argument any) *keeperLink {
	socket, err := c.keeperAt(opts.persistence.dir).dialOrStart()
	var link *keeperLink
	if err == nil {
		link, _, err = openLink[nothing](ctx, c, opts, socket, files, name, argument)
	}
	if err != nil {
		c.cannotKeep(opts, err)
	}
	return link
}

func (c *Client) cannotKeep(opts *options, why error) {
	opts.unkept = true
	site := c.keeperAt(opts.persistence.dir)
	if failure := site.failure.Load(); failure != nil {
		why = *failure
	}
	site.told.Do(func() {
		c.notice(opts.target, 1, "ControlPersist cannot keep this connection at %s: %v", site.socket, why)
	})
}

// takeKept returns the connection that an earlier login has left with the keeper, or nil. If there is no
// keeper it starts one, which gets ready while the host does.
func (c *Client) takeKept(ctx context.Context, opts *options) Conn {
	if !opts.keeps() {
		return nil
	}
	site := c.keeperAt(opts.persistence.dir)
	socket, err := site.dialOrStart()
	if err != nil {
		c.cannotKeep(opts, err)
		return nil
	}
	if site.isEmpty.Load() {
		_ = socket.Close()
		return nil
	}
	id := c.keptID(ctx, opts)
	link, reply, err := openLink[keptReply](ctx, c, opts, socket, nil, takeRequest, id)
	if err != nil {
		return nil
	}
	if !reply.Found {
		_ = link.Close()
		return nil
	}
	conn := link.connection(c, opts, reply.ForwardsAgent)
	if !conn.answers(ctx, max(opts.timeout/5, time.Second)) {
		if ctx.Err() == nil {
			c.endKept(ctx, opts)
		}
		_ = conn.Close()
		return nil
	}
	c.notice(opts.target, 3, "using the connection that ControlPersist has kept")
	return conn
}

// answers reports whether the host is still there. The first session's channel opens meanwhile, so
// that asking costs no round trip. Patience can be short, since a host that is only slow costs a login.
func (k *keptConn) answers(ctx context.Context, patience time.Duration) bool {
	defer context.AfterFunc(ctx, func() { _ = k.Close() })()
	ExpectCommand(k)
	var err error
	return within(patience, finished(func() { err = k.ping() })) && err == nil
}

// Disconnect has the keeper end its connections to t's user and server, whatever their settings. One
// that is in use ends when it is closed.
func (c *Client) Disconnect(ctx context.Context, t Target) {
	if opts, err := c.resolve(ctx, t); err == nil && opts.keeps() {
		c.endKept(ctx, opts)
	}
}

func (c *Client) endKept(ctx context.Context, opts *options) {
	socket, err := c.keeperAt(opts.persistence.dir).dial()
	if err != nil {
		return
	}
	if link, _, err := openLink[nothing](ctx, c, opts, socket, nil, endRequest, opts.keptName()); err == nil {
		_ = link.Close()
	}
}

// keep tells the keeper to keep the connection that it has just made, and returns that.
func (l *keeperLink) keep(ctx context.Context, c *Client, opts *options, forwardsAgent bool) *keptConn {
	// The login may have stored the host's key, so its ID is worked out anew.
	terms := keepTerms{c.keptID(ctx, opts), opts.persistence.lifetime, opts.aliveInterval, forwardsAgent}
	_, _ = ask[nothing](l, keepRequest, terms) // a link that has ended shows in its first use
	l.site.isEmpty.Store(false)
	return l.connection(c, opts, forwardsAgent)
}

func (l *keeperLink) connection(c *Client, opts *options, forwardsAgent bool) *keptConn {
	peer := l.sshPeer
	peer.Conn = linkConn{l.Conn}
	return &keptConn{sshConn: c.watch(peer, l.stream, opts, forwardsAgent), link: l}
}

// keptTunnel stands for a stream that a kept jump host has opened. Only the keeper can use that.
type keptTunnel struct {
	tunnel
	token string
}

// openTunnel is Dial for a connection that is to outlive the command too.
func (k *keptConn) openTunnel(ctx context.Context, opts *options) (net.Conn, error) {
	spec := tunnelSpec{Token: rand.Text(), Route: tcpRoute{Host: opts.host, Port: uint32(opts.port), Origin: net.IPv4zero.String()}}
	data, _ := json.Marshal(spec)
	var channel ssh.Channel
	var err error
	opened := finished(func() { channel, _, err = k.client.OpenChannel(tunnelChannel, data) })
	select {
	case <-opened:
	case <-ctx.Done():
		go func() {
			if <-opened; err == nil {
				_ = channel.Close()
			}
		}()
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, k.dialError(ctx, err)
	}
	return &keptTunnel{tunnel{close: channel.Close}, spec.Token}, nil
}

// way is the stream of one login. With a link, it has been handed to the keeper.
type way struct {
	stream net.Conn
	link   *keeperLink
}

func (w way) close() {
	if w.link != nil {
		_ = w.link.Close()
	}
	_ = w.stream.Close()
}

// openWay dials, and hands the stream to the keeper if the connection is to be kept.
func (c *Client) openWay(ctx context.Context, opts *options) (way, error) {
	stream, err := c.dial(ctx, opts)
	if err != nil || !opts.keeps() {
		return way{stream: stream}, err
	}
	var files []syscall.Conn
	route := loginRoute{KeepAlive: opts.tcpKeepAlive}
	switch stream := stream.(type) {
	case syscall.Conn:
		files = []syscall.Conn{stream}
	case *keptTunnel:
		route.Tunnel = stream.token
	case *tunnel:
		if stream.program != nil {
			files = []syscall.Conn{stream.Reader.(*os.File), stream.Writer.(*os.File)}
			route.Proxy = stream.program.Pid
		}
	}
	if files == nil && route.Tunnel == "" {
		return way{stream: stream}, nil
	}
	link := c.handOver(ctx, opts, files, reserveRequest, route)
	if link == nil && route.Tunnel != "" {
		_ = stream.Close()
		return c.openWay(ctx, opts)
	}
	return way{stream, link}, nil
}

// logInThroughKeeper leaves nothing of the stream open in this process, once it has logged in.
func (w way) logInThroughKeeper(ctx context.Context, c *Client, n negotiation, l *login) (Conn, error) {
	if err := n.runInKeeper(w.link.sshPeer, l); err != nil {
		w.close()
		return nil, err
	}
	conn := w.link.keep(ctx, c, l.opts, l.mayForwardAgent())
	if proxy, ok := w.stream.(*tunnel); ok {
		conn.reap = proxy.letGo()
		conn.files = filesOfProgram
	} else {
		_ = w.stream.Close()
	}
	return conn, nil
}
