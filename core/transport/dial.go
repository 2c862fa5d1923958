package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"shevek/core/nss"
)

func (o *options) address() string { return net.JoinHostPort(o.host, strconv.Itoa(o.port)) }

// locate finds the host's addresses, unless a proxy or a wrapper will. As in OpenSSH,
// that has no time limit of ours.
func (c *Client) locate(ctx context.Context, opts *options) {
	isWrapped := filepath.Base(cmp.Or(opts.target.Executable, "ssh")) != "ssh"
	if c.Dial == nil && opts.proxyJump == "" && opts.proxyCommand == "" && !isWrapped {
		opts.addresses, opts.lookupErr = nss.LookupHost(ctx, opts.network, opts.host)
	}
}

// dial opens the stream that SSH will run over.
func (c *Client) dial(ctx context.Context, opts *options) (net.Conn, error) {
	switch {
	case opts.proxyJump != "":
		return c.dialThroughJump(ctx, opts)
	case opts.proxyCommand != "":
		return c.dialThroughCommand(opts)
	case opts.lookupErr != nil:
		return nil, &UnreachableError{Reason: dialFailure(opts, opts.lookupErr)}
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

func (c *Client) dialDirect(ctx context.Context, opts *options) (socket net.Conn, err error) {
	ctx, cancel := opts.bound(ctx)
	defer cancel()
	if c.Dial != nil {
		socket, err = c.Dial(ctx, opts.address())
	} else {
		socket, err = dialTCP(ctx, opts)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return socket, nil
}

func dialTCP(ctx context.Context, opts *options) (net.Conn, error) {
	var dialer net.Dialer
	if !opts.tcpKeepAlive {
		dialer.KeepAlive = -1
	}
	if opts.bindAddress != "" {
		own, err := nss.LookupHost(ctx, opts.network, opts.bindAddress)
		if err != nil {
			return nil, errors.New("BindAddress: " + err.Error()) // not wrapped, or it would read as the host's name
		}
		sameFamily := slices.IndexFunc(own, func(a netip.Addr) bool { return a.Is4() == opts.addresses[0].Is4() })
		dialer.LocalAddr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(own[max(sameFamily, 0)], 0))
	}
	socket, err := nss.DialAny(ctx, dialer, opts.network, opts.addresses, strconv.Itoa(opts.port))
	if err != nil {
		return nil, err
	}
	return withQuickAck(socket), nil
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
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
