package transport

import (
	"encoding/binary"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// The keeper joins each channel of a link to one of the host's. x/crypto hands over a channel's
// data and its requests apart, so the command puts a count of the data before each request.

// linkConn is a link as its command uses it.
type linkConn struct{ ssh.Conn }

func (c linkConn) OpenChannel(kind string, data []byte) (ssh.Channel, <-chan *ssh.Request, error) {
	channel, requests, err := c.Conn.OpenChannel(kind, data)
	if err != nil {
		return nil, nil, err
	}
	return &linkChannel{Channel: channel}, requests, nil
}

type linkChannel struct {
	ssh.Channel
	written atomic.Uint64
	closed  atomic.Bool
}

func (c *linkChannel) Write(p []byte) (int, error) {
	if c.closed.Load() {
		return 0, io.EOF
	}
	n, err := c.Channel.Write(p)
	c.written.Add(uint64(n))
	return n, err
}

func (c *linkChannel) SendRequest(name string, wantReply bool, payload []byte) (bool, error) {
	if c.closed.Load() || name == closeRequest && c.closed.Swap(true) {
		return false, io.EOF
	}
	return c.Channel.SendRequest(name, wantReply, append(binary.BigEndian.AppendUint64(nil, c.written.Load()), payload...))
}

func (c *linkChannel) Close() error {
	_, err := c.SendRequest(closeRequest, false, nil)
	return err
}

// drainLimit is how long data that was sent before a channel closed may wait for its reader.
const drainLimit = time.Second

// endpoint is a channel, and the requests that arrive on it until it has closed.
type endpoint struct {
	ssh.Channel
	requests <-chan *ssh.Request
}

// bridge passes everything between a command's channel and a host's.
type bridge struct {
	near, far  endpoint
	startInput func()
	abandoned  chan struct{} // closed when the command has no more use for the channel

	progress *sync.Cond
	passed   uint64 // bytes of input, or the greatest number once no more will pass
}

// joinChannels returns when both channels have closed. A session's input waits for its command to be sent.
func joinChannels(near, far endpoint, isSession bool) {
	b := &bridge{near: near, far: far, abandoned: make(chan struct{}), progress: sync.NewCond(&sync.Mutex{})}
	b.startInput = sync.OnceFunc(func() { go b.passInput() })
	if !isSession {
		b.startInput()
	}
	go b.passRequests()
	output := finished(b.passOutput)
	for request := range far.requests {
		if !request.WantReply {
			_, _ = near.SendRequest(request.Type, false, request.Payload)
		}
		_ = request.Reply(false, nil)
	}
	select {
	case <-output:
	case <-b.abandoned:
		within(drainLimit, output)
	}
	_ = near.Close()
}

func (b *bridge) passOutput() {
	errorsPassed := finished(func() { pump(b.near.Stderr(), b.far.Stderr(), func(int) {}) })
	pump(b.near, b.far, func(int) {})
	<-errorsPassed
	_ = b.near.CloseWrite()
}

func (b *bridge) passInput() {
	var total uint64
	pump(b.far, b.near, func(n int) {
		total += uint64(n)
		b.setPassed(total)
	})
	_ = b.far.CloseWrite()
	b.setPassed(math.MaxUint64)
}

func (b *bridge) setPassed(total uint64) {
	b.progress.L.Lock()
	defer b.progress.L.Unlock()
	b.passed = total
	b.progress.Broadcast()
}

func (b *bridge) awaitInput(total uint64) {
	b.progress.L.Lock()
	defer b.progress.L.Unlock()
	for b.passed < total {
		b.progress.Wait()
	}
}

// passRequests closes the host's channel when the command asks for that, or has gone.
func (b *bridge) passRequests() {
	const countSize = 8
	var total uint64 = math.MaxUint64
	for request := range b.near.requests {
		written := binary.BigEndian.Uint64(request.Payload[:countSize])
		if request.Type == closeRequest {
			total = written
			break
		}
		pass := func() {
			granted, err := b.far.SendRequest(request.Type, request.WantReply, request.Payload[countSize:])
			if listed("exec shell subsystem", request.Type) {
				b.startInput()
			}
			if err == nil { // otherwise the channel is closing, which is the answer
				_ = request.Reply(granted, nil)
			}
		}
		if !request.WantReply {
			pass()
			continue
		}
		go func() {
			b.awaitInput(written)
			pass()
		}()
	}
	go ssh.DiscardRequests(b.near.requests)
	b.startInput()
	within(drainLimit, finished(func() { b.awaitInput(total) }))
	close(b.abandoned)
	_ = b.far.Close()
}

// pump copies until either side ends. Its buffer is small until that proves too little, since
// thousands of channels may be waiting.
func pump(to io.Writer, from io.Reader, passed func(n int)) {
	const small, large = 1 << 10, 32 << 10
	buffer := make([]byte, small)
	for {
		n, _ := from.Read(buffer) // a channel gives data with an error if it cannot ask for more
		if n == 0 {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
		passed(n)
		if n == len(buffer) && n < large {
			buffer = make([]byte, 2*n)
		}
	}
}

// finished starts f, and returns a channel that is closed when it has returned.
func finished(f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return done
}

// within reports whether done was closed in time.
func within(limit time.Duration, done <-chan struct{}) bool {
	late := make(chan struct{})
	defer afterWaiting(limit, func() { close(late) })()
	select {
	case <-done:
		return true
	case <-late:
		return false
	}
}
