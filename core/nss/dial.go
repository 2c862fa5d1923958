package nss

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"strings"
	"time"
)

// Dial is dialer.DialContext, with a host's name resolved by LookupHost.
func Dial(ctx context.Context, dialer net.Dialer, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host == "" || !strings.HasPrefix(network, "tcp") {
		return dialer.DialContext(ctx, network, address)
	}
	addresses, err := LookupHost(ctx, network, host)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return DialAny(ctx, dialer, network, addresses, port)
}

// DialAny connects to one of a host's addresses, of which there must be some. It begins on the
// next when one has failed or is slow. If none answers, the error is the first to come.
func DialAny(ctx context.Context, dialer net.Dialer, network string, addresses []netip.Addr, port string) (net.Conn, error) {
	const headStart = 300 * time.Millisecond
	type outcome struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make(chan outcome)
	returned := make(chan struct{})
	defer close(returned)
	try := func(address netip.Addr) {
		conn, err := dialer.DialContext(ctx, network, net.JoinHostPort(address.String(), port))
		select {
		case outcomes <- outcome{conn, err}:
		case <-returned:
			if err == nil {
				_ = conn.Close() // another was quicker
			}
		}
	}
	var failure error
	for begun, failed := 0, 0; failed < len(addresses); {
		var slow <-chan time.Time
		if begun < len(addresses) {
			go try(addresses[begun])
			begun++
			slow = time.After(headStart)
		}
		select {
		case <-slow:
		case got := <-outcomes:
			if got.err == nil {
				return got.conn, nil
			}
			failure = cmp.Or(failure, got.err)
			failed++
		}
	}
	return nil, failure
}
