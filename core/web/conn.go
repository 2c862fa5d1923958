package web

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"shevek/core/web/origin"
)

// connect opens a connection for a request, and returns the proxy that the request
// must be worded for, if any.
func (c *client) connect(target *url.URL) (conn net.Conn, proxy *url.URL, err error) {
	network := "tcp"
	address := hostAndPort(target)
	if proxy, err = c.proxyFor(target); err != nil {
		return nil, nil, err
	}
	switch {
	case c.UnixSocket != "":
		network = "unix"
		address = c.UnixSocket
		proxy = nil
	case proxy != nil:
		address = hostAndPort(proxy)
	}
	raw, err := c.dial(network, address)
	if err != nil || target.Scheme == "http" {
		return raw, proxy, err
	}
	if proxy != nil {
		err = tunnel(raw, proxy, hostAndPort(target))
	}
	if err == nil {
		conn, err = c.secure(raw, target)
	}
	if err != nil {
		_ = raw.Close()
	}
	return conn, nil, err
}

func hostAndPort(u *url.URL) string { return net.JoinHostPort(u.Hostname(), origin.Port(u)) }

var errTimedOut = errors.New("timed out")

// dial connects from the machine. No step on the connection may take longer than the timeout.
func (c *client) dial(network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(c.ctx, c.Timeout)
	defer cancel()
	conn, err := c.machine.Dial(ctx, network, address)
	if err != nil && ctx.Err() != nil {
		return nil, errTimedOut
	}
	if err != nil {
		return nil, err
	}
	release := context.AfterFunc(c.ctx, func() { _ = conn.Close() })
	return &timeoutConn{Conn: conn, timeout: c.Timeout, release: release}, nil
}

// timeoutConn closes a connection that stalls, since one through SSH has no deadlines.
type timeoutConn struct {
	net.Conn
	timeout time.Duration
	release func() bool
	expired atomic.Bool
}

func (c *timeoutConn) timed(step func([]byte) (int, error), p []byte) (int, error) {
	timer := time.AfterFunc(c.timeout, func() {
		c.expired.Store(true)
		_ = c.Conn.Close()
	})
	n, err := step(p)
	timer.Stop()
	if err != nil && c.expired.Load() {
		err = errTimedOut
	}
	return n, err
}

func (c *timeoutConn) Read(p []byte) (int, error)  { return c.timed(c.Conn.Read, p) }
func (c *timeoutConn) Write(p []byte) (int, error) { return c.timed(c.Conn.Write, p) }

func (c *timeoutConn) Close() error {
	c.release()
	return c.Conn.Close()
}

// setting returns a proxy variable of the machine, for which lower case wins.
func (c *client) setting(name string) string {
	if text, set := c.Env.Lookup(name); set {
		return text
	}
	text, _ := c.Env.Lookup(strings.ToUpper(name))
	return text
}

func (c *client) proxyFor(target *url.URL) (*url.URL, error) {
	address := c.setting(target.Scheme + "_proxy")
	exempt := strings.ToLower(c.setting("no_proxy"))
	if !c.UseProxy || address == "" || exempt == "*" {
		return nil, nil
	}
	for name := range strings.SplitSeq(exempt, ",") {
		name = strings.TrimLeft(strings.TrimSpace(name), ".")
		if name != "" && (inDomain(target.Host, name) || inDomain(target.Hostname(), name)) {
			return nil, nil
		}
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	scheme, rest, _ := strings.Cut(address, "://")
	user, rest := cutLogin(rest) // here a password may hold / ? and # too
	proxy, err := url.Parse(scheme + "://" + rest)
	if err != nil || proxy.Scheme != "http" && proxy.Scheme != "https" {
		return nil, fmt.Errorf("%s_proxy is not the URL of an HTTP proxy", target.Scheme)
	}
	proxy.User = user
	return proxy, nil
}

func authorizeProxy(header http.Header, proxy *url.URL) {
	if password, ok := proxy.User.Password(); ok {
		header.Set("Proxy-Authorization", basicProof(proxy.User.Username(), password))
	}
}

func tunnel(conn net.Conn, proxy *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	authorizeProxy(request.Header, proxy)
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request) // the far end says nothing until it is greeted
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("Tunnel connection failed: %s", response.Status)
	}
	return err
}

// unsentError is a fault of the request itself, and answerError one after it was sent.
type (
	unsentError struct{ error }
	answerError struct{ error }
)

const noResolver = "Temporary failure in name resolution"

// errorText words a failure to get an answer as Python does. Through SSH, the
// reason comes as the server's text.
func errorText(err error) string {
	text := err.Error()
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && !lookup.IsNotFound {
		text = noResolver // and not what became of the connection to it
	}
	for _, known := range [][2]string{
		{noResolver, "[Errno -3] " + noResolver},
		{"no address associated with hostname", "[Errno -5] No address associated with hostname"},
		{"connection refused", "[Errno 111] Connection refused"},
		{"no such host", "[Errno -2] Name or service not known"},
		{"name or service not known", "[Errno -2] Name or service not known"},
		{"network is unreachable", "[Errno 101] Network is unreachable"},
		{"no route to host", "[Errno 113] No route to host"},
		{"connection reset by peer", "[Errno 104] Connection reset by peer"},
		{"connect: no such file", "[Errno 2] No such file or directory"},
		{io.ErrUnexpectedEOF.Error(), "Remote end closed connection without response"},
	} {
		if strings.Contains(strings.ToLower(text), strings.ToLower(known[0])) {
			text = known[1]
			break
		}
	}
	if _, ok := errors.AsType[unsentError](err); ok {
		return "An unknown error occurred: " + text
	}
	if _, ok := errors.AsType[answerError](err); ok {
		return "Connection failure: " + text
	}
	return "Request failed: <urlopen error " + text + ">"
}
