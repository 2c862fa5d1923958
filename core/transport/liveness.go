package transport

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// A host that is reset tells nobody, and a task that is sent to it cannot be sent again. But a
// probe before every task would double the round trips of a fleet that only waits for its forks.
// A host goes down and comes back while the run waits for something, and then no connection has
// traffic. So a connection is probed after such a lull, and after any long silence of its own.
const (
	lull         = 500 * time.Millisecond
	shortSilence = time.Second
	longSilence  = 30 * time.Second
)

// moment is a time by the wall clock, which goes on while the controller is suspended.
type moment struct{ nanoseconds atomic.Int64 }

func (m *moment) get() time.Time  { return time.Unix(0, m.nanoseconds.Load()) }
func (m *moment) set(t time.Time) { m.nanoseconds.Store(t.UnixNano()) }

// traffic is what has arrived on all the connections of a Client.
type traffic struct{ heard, lullEnded moment }

// watchedConn notes when data arrives.
type watchedConn struct {
	net.Conn
	all   *traffic
	heard moment
}

func (w *watchedConn) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if n > 0 {
		now := time.Now()
		if now.Sub(w.all.heard.get()) >= lull {
			w.all.lullEnded.set(now)
		}
		w.all.heard.set(now)
		w.heard.set(now)
	}
	return n, err
}

func (w *watchedConn) isSuspect() bool {
	heard := w.heard.get()
	sawLull := heard.Before(w.all.lullEnded.get()) || time.Since(w.all.heard.get()) >= lull
	return time.Since(heard) >= longSilence || time.Since(heard) >= shortSilence && sawLull
}

// liveness finds out whether a connection still leads anywhere.
type liveness struct {
	stream *watchedConn
	ping   func() error // returns when the server has answered
	limit  time.Duration

	mu   sync.Mutex
	last *probe
}

// probe outlasts a caller who gives up, so that short tries add up to a verdict.
type probe struct {
	heard   time.Time // when data had last arrived before it
	settled context.Context
}

func (l *liveness) verify(ctx context.Context) error {
	if !l.stream.isSuspect() {
		return nil
	}
	p := l.probe()
	select {
	case <-p.settled.Done():
	case <-ctx.Done():
		return ctx.Err()
	}
	if errors.Is(context.Cause(p.settled), ErrLost) || l.stream.heard.get().Equal(p.heard) {
		return ErrLost
	}
	return nil
}

func (l *liveness) probe() *probe {
	l.mu.Lock()
	defer l.mu.Unlock()
	heard := l.stream.heard.get()
	if l.last != nil && l.last.heard.Equal(heard) {
		return l.last
	}
	settled, settle := context.WithCancelCause(context.Background())
	l.last = &probe{heard, settled}
	go func() {
		defer afterWaiting(l.limit, func() { settle(nil) })()
		if l.ping() != nil {
			settle(ErrLost)
		}
		settle(nil)
	}()
	return l.last
}

// Verify gives ErrLost if conn is broken, or has gone silent. It costs a round trip only where
// the host may have gone away since it was last heard, and leaves conn open.
func Verify(ctx context.Context, conn Conn) error {
	if !conn.Alive() {
		return ErrLost
	}
	if s, ok := conn.(interface{ verify(context.Context) error }); ok {
		return s.verify(ctx)
	}
	return nil
}

func (s *sshConn) verify(ctx context.Context) error {
	if s.liveness == nil {
		return nil
	}
	return s.liveness.verify(ctx)
}

func (s *sshConn) ping() error { return pingServer(s.client) }

// pingServer takes any reply for an answer.
func pingServer(conn ssh.Conn) error {
	_, _, err := conn.SendRequest(pingRequest, true, nil)
	return err
}

// pingThroughMaster asks for a channel that no server has, because OpenSSH's master passes on no keep-alive.
func pingThroughMaster(conn ssh.Conn) error {
	channel, _, err := conn.OpenChannel(pingRequest, nil)
	if err == nil {
		return channel.Close()
	}
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil
	}
	return err
}
