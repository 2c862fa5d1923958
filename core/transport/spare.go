package transport

import (
	"context"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
)

// ExpectCommand opens the channel for conn's next command now, which saves that command a round
// trip. Nothing runs on the host until then. It does not wait, and does nothing where a
// connection has no channels of ours, or the server has once refused such a channel.
func ExpectCommand(conn Conn) {
	if s, ok := conn.(interface{ expectCommand() }); ok {
		s.expectCommand()
	}
}

// spareFor is how long a channel waits for its command. A server may close one that stays idle.
const spareFor = 10 * time.Second

// spareChannel holds at most one channel that has no command yet.
type spareChannel struct {
	mu      sync.Mutex
	held    *openingChannel
	refused bool
}

type openingChannel struct {
	opened   chan struct{}
	channel  ssh.Channel // nil if it could not be opened
	requests <-chan *ssh.Request
}

func (s *sshConn) expectCommand() {
	spare := &s.spare
	spare.mu.Lock()
	defer spare.mu.Unlock()
	if spare.held != nil || spare.refused {
		return
	}
	c := &openingChannel{opened: make(chan struct{})}
	spare.held = c
	go func() {
		defer close(c.opened)
		var err error
		c.channel, c.requests, err = s.openNewChannel(context.Background())
		spare.mu.Lock()
		defer spare.mu.Unlock()
		spare.refused = err != nil
	}()
	time.AfterFunc(spareFor, func() {
		spare.mu.Lock()
		isUnused := spare.held == c
		if isUnused {
			spare.held = nil
		}
		spare.mu.Unlock()
		if isUnused {
			c.close()
		}
	})
}

func (c *openingChannel) close() {
	<-c.opened
	if c.channel != nil {
		_ = c.channel.Close()
		ssh.DiscardRequests(c.requests)
	}
}

// take returns nil unless there is a channel that is still open.
func (spare *spareChannel) take(ctx context.Context) *openingChannel {
	spare.mu.Lock()
	c := spare.held
	spare.held = nil
	spare.mu.Unlock()
	if c == nil {
		return nil
	}
	select {
	case <-c.opened:
	case <-ctx.Done():
		go c.close()
		return nil
	}
	if c.channel == nil {
		return nil
	}
	for {
		select {
		case request, open := <-c.requests:
			if !open {
				return nil
			}
			_ = request.Reply(false, nil)
		default:
			return c
		}
	}
}
