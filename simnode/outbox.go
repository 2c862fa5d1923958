package simnode

import (
	"net"
	"sync"
	"time"
)

// outbox gives a connection in memory the send buffer that a socket has, because both ends
// of SSH speak first. While nothing is being sent it has neither a buffer nor a goroutine.
type outbox struct {
	net.Conn

	mu      sync.Mutex
	changed sync.Cond
	queued  []byte
	sending bool
	err     error // why no more can be written
}

func newOutbox(conn net.Conn) *outbox {
	o := &outbox{Conn: conn}
	o.changed.L = &o.mu
	return o
}

func (o *outbox) Write(p []byte) (int, error) {
	const capacity = 64 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queued) >= capacity && o.err == nil {
		o.changed.Wait()
	}
	if o.err != nil {
		return 0, o.err
	}
	o.queued = append(o.queued, p...)
	if !o.sending {
		o.sending = true
		go o.send()
	}
	return len(p), nil
}

func (o *outbox) send() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queued) > 0 {
		data := o.queued
		o.queued = nil
		o.changed.Broadcast()
		o.mu.Unlock()
		_, err := o.Conn.Write(data)
		o.mu.Lock()
		if err != nil {
			o.err = err
			o.queued = nil
		}
	}
	o.sending = false
	o.changed.Broadcast()
}

// SetDeadline does nothing, so that it cannot undo Close.
func (o *outbox) SetDeadline(time.Time) error { return nil }

// Close ends reads and writes, and leaves what has been written to be sent.
func (o *outbox) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = net.ErrClosed
	o.changed.Broadcast()
	return o.SetReadDeadline(time.Now())
}

// flush waits until all has been sent, or cannot be.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.sending {
		o.changed.Wait()
	}
}
