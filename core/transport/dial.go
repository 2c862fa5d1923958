package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func (o *options) address() string { return net.JoinHostPort(o.host, strconv.Itoa(o.port)) }

// dial opens the stream that SSH will run over.
func (c *Client) dial(ctx context.Context, opts *options) (net.Conn, error) {
	switch {
	case opts.proxyJump != "":
		return c.dialThroughJump(ctx, opts)
	case opts.proxyCommand != "":
		return c.dialThroughCommand(opts)
	}
	for attempt := 1; ; attempt++ {
		socket, err := c.dialDirect(ctx, opts)
		if err == nil {
			return socket, nil
		} else if attempt >= opts.attempts || !pause(ctx, time.Second) {
			down := &UnreachableError{Reason: dialFailure(opts, err)}
			if os.IsTimeout(err) {
				c.startupsAt(opts.server()).timedOut(down)
			}
			return nil, down
		}
	}
}

func (c *Client) dialDirect(ctx context.Context, opts *options) (_ net.Conn, err error) {
	ctx, cancel := opts.bound(ctx)
	defer cancel()
	if c.Dial != nil {
		return c.Dial(ctx, opts.address())
	}
	var dialer net.Dialer
	if !opts.tcpKeepAlive {
		dialer.KeepAlive = -1
	}
	if opts.bindAddress != "" {
		if dialer.LocalAddr, err = net.ResolveTCPAddr(opts.network, net.JoinHostPort(opts.bindAddress, "0")); err != nil {
			return nil, errors.New("BindAddress: " + err.Error()) // not wrapped, or it would read as the host's name
		}
	}
	return dialer.DialContext(ctx, opts.network, opts.address())
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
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
