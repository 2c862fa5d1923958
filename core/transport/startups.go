package transport

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// maxStartups bounds the logins in progress at one sshd. By default it begins to drop
// connections at ten, counting other people's.
const maxStartups = 6

// startups are the logins in progress at one sshd.
type startups struct {
	slots chan struct{}

	mu       sync.Mutex
	silence  error // of the last connection that got no answer in time
	silentAt time.Time
}

// enter waits until there is room for another login. Those who were waiting when an attempt
// timed out share its error, or a hundred hosts at one dead address would each wait in turn.
func (s *startups) enter(ctx context.Context) error {
	asked := time.Now()
	select {
	case s.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if asked.Before(s.silentAt) {
		s.leave()
		return s.silence
	}
	return nil
}

func (s *startups) leave() { <-s.slots }

func (s *startups) timedOut(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.silence = err
	s.silentAt = time.Now()
}

func (c *Client) startupsAt(server string) *startups {
	return c.startups.get(server, func(string) *startups { return &startups{slots: make(chan struct{}, maxStartups)} })
}

// server names the host's own sshd. The same address behind another proxy is another machine.
func (o *options) server() string {
	if len(o.addresses) > 0 { // whatever its name, and in whatever order they came
		return fmt.Sprint(slices.MinFunc(o.addresses, netip.Addr.Compare), " port ", o.port)
	}
	if o.proxyJump == "" && o.proxyCommand == "" {
		return o.address()
	}
	return fmt.Sprint(o.address(), " via ", o.proxyJump, o.proxyCommand, " ", o.target.jumps)
}

// bastion names the sshd that a program will log in to on the way to the host, or is "".
func (o *options) bastion(byOpenSSH bool) string {
	if o.proxyJump != "" && byOpenSSH {
		return fmt.Sprint("-J ", o.proxyJump, " ", o.target.jumps)
	}
	if !strings.Contains(o.proxyCommand, "ssh") {
		return ""
	}
	var shared []string // the words that are the same for every host behind it
	for word := range strings.FieldsSeq(o.proxyCommand) {
		bare := strings.NewReplacer("[", "", "]", "", `"`, "", "'", "").Replace(strings.TrimPrefix(word, "-W"))
		if bare != o.host && bare != o.target.Host && bare != strconv.Itoa(o.port) && bare != o.host+":"+strconv.Itoa(o.port) {
			shared = append(shared, word)
		}
	}
	return strings.Join(shared, " ")
}

// takeTurn waits until every sshd that a login goes through has room for it.
func (c *Client) takeTurn(ctx context.Context, opts *options, byOpenSSH bool) (done func(), err error) {
	own := c.startupsAt(opts.server())
	if err := own.enter(ctx); err != nil {
		return nil, err
	}
	name := opts.bastion(byOpenSSH)
	if name == "" {
		return own.leave, nil
	}
	bastion := c.startupsAt(name)
	if err := bastion.enter(ctx); err != nil {
		own.leave()
		return nil, err
	}
	return func() {
		bastion.leave()
		own.leave()
	}, nil
}

// connectAmongOthers is connectNative for a host that may share its sshd with others unknown to us,
// under another address or behind a jump host. Such a server hangs up at once when it has no room,
// so a login that is turned away from amid many of ours is made again.
func (c *Client) connectAmongOthers(ctx context.Context, opts *options) (Conn, error) {
	const retries, firstPause, longestPause = 10, 50 * time.Millisecond, time.Second
	for try := 0; ; try++ {
		opts.turnedAway = false
		conn, err := c.connectNative(ctx, opts)
		if !opts.turnedAway || !opts.crowded || try == retries {
			return conn, err
		}
		c.noAhead.Store(true)
		if !pause(ctx, firstPause+rand.N(min(firstPause<<try, longestPause))) {
			return nil, err
		}
	}
}

// greetingConn notes whether the server has begun to give its version.
type greetingConn struct {
	net.Conn
	spoke   atomic.Bool
	greeted atomic.Bool
	said    []byte
}

func (g *greetingConn) Read(p []byte) (int, error) {
	const lead = "SSH-"
	n, err := g.Conn.Read(p)
	if n > 0 && !g.greeted.Load() {
		g.spoke.Store(true)
		g.said = append(g.said[max(len(g.said)-len(lead), 0):], p[:n]...)
		g.greeted.Store(bytes.Contains(g.said, []byte(lead)))
	}
	return n, err
}
