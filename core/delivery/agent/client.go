package agent

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"shevek/core/delivery/stall"
	"shevek/core/module"
	"shevek/core/system"
)

// Client is the controller's end of the agent's stream. Any number of calls
// may be in progress.
type Client struct {
	out      frameWriter
	progress stall.Progress
	patience time.Duration // with an agent that says and takes nothing; 0 is no limit
	hangUp   func()        // ends the stream
	closed   chan struct{} // the stream has ended, and err says why
	err      error

	mu      sync.Mutex
	lastID  uint32
	waiting map[uint32]*pendingCall
}

type pendingCall struct {
	id       uint32
	asked    chan struct{} // closed once the request has been written
	pulls    chan []byte
	changing chan struct{}
	done     chan frame
	download io.Writer // nil if the call expects none
	watch    system.Watcher
}

// NewClient takes over the streams of an agent that is ready.
func NewClient(stdin io.Writer, stdout io.Reader, patience time.Duration, hangUp func()) *Client {
	c := &Client{patience: patience, hangUp: hangUp, closed: make(chan struct{}), waiting: map[uint32]*pendingCall{}}
	c.out = frameWriter{w: c.progress.Writer(stdin), limit: maxRequest}
	go c.receive(bufio.NewReaderSize(c.progress.Reader(stdout), 512))
	return c
}

// receive blocks on a call only to write its download: an agent that repeats a frame is not waited for.
func (c *Client) receive(in *bufio.Reader) {
	defer close(c.closed)
	for {
		f, err := readFrame(in, nil, system.MaxReply)
		if err != nil {
			c.err = fmt.Errorf("%w: %w", system.ErrDisconnected, err)
			c.hangUp()
			return
		}
		c.mu.Lock()
		pending := c.waiting[f.id]
		c.mu.Unlock()
		switch {
		case pending == nil || f.kind == frameBeat:
		case f.kind == framePull:
			offer(pending.pulls, f.payload)
		case f.kind == frameAsk:
			offer(pending.changing, struct{}{})
		case f.kind == frameFetch:
			if pending.download != nil {
				_, _ = pending.download.Write(f.payload) // the writer keeps its own failure
			}
		case f.kind == frameOutput:
			if pending.watch != nil && len(f.payload) > 0 {
				pending.watch(system.Stream(f.payload[0]&1), f.payload[1:])
			}
		default:
			offer(pending.done, f)
		}
	}
}

func offer[T any](to chan T, v T) {
	select {
	case to <- v:
	default:
	}
}

// register gives the requests ids that follow each other.
func (c *Client) register(requests ...Request) []*pendingCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls := make([]*pendingCall, len(requests))
	for i, req := range requests {
		c.lastID++
		calls[i] = &pendingCall{
			id: c.lastID, asked: make(chan struct{}), pulls: make(chan []byte, 1), changing: make(chan struct{}, 1), done: make(chan frame, 1),
			download: req.Call.Download, watch: req.Call.Watch,
		}
		c.waiting[c.lastID] = calls[i]
	}
	return calls
}

func (c *Client) forget(calls ...*pendingCall) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pending := range calls {
		delete(c.waiting, pending.id)
	}
}

// Call sends a request, and waits for its reply.
func (c *Client) Call(ctx context.Context, req Request) (Reply, error) {
	payload, err := encodeRequest(req)
	if err != nil {
		return Reply{}, err
	}
	message := &frame{kind: frameCall, payload: payload}
	pending := c.register(req)[0]
	defer c.forget(pending)
	r, err := c.exchange(ctx, message, req, pending)
	if errors.Is(err, errInterrupted) {
		_, _ = c.lastWord(c.cancel(pending), pending) // by which the commands that it ran have ended
		return Reply{}, ctx.Err()
	}
	return r, err
}

var errInterrupted = errors.New("the call has been given up")

// exchange sends message, unless that is nil, and waits for the outcome of req. It gives errInterrupted if ctx ends first.
func (c *Client) exchange(ctx context.Context, message *frame, req Request, pending *pendingCall) (Reply, error) {
	watched, stop := c.progress.Watch(ctx, "The task may have run in part or in full. The agent has said nothing", c.patience)
	defer stop()
	var r Reply
	over := make(chan error, 1)
	go func() { // since a write to a node that does not read cannot be interrupted
		var err error
		r, err = c.converse(watched, message, req, pending)
		over <- err
	}()
	select {
	case err := <-over:
		if err == nil || watched.Err() == nil {
			return r, err
		}
	case <-c.closed:
		select { // for a reply that came just before
		case err := <-over:
			return r, err
		case <-time.After(CancelWait):
			return Reply{}, c.err
		}
	case <-watched.Done():
	}
	if ctx.Err() == nil {
		c.hangUp()
		return Reply{}, context.Cause(watched)
	}
	return Reply{}, errInterrupted
}

// Log has the agent write to the node's system log, and does not wait for that.
func (c *Client) Log(entry *system.LogEntry) {
	if payload, err := encodeRequest(Request{Call: module.Call{Log: entry}}); err == nil {
		_ = c.out.send(frameLog, 0, payload) // the next call meets a broken stream too
	}
}

// converse sends message and what the agent pulls, until the outcome comes or ctx ends.
func (c *Client) converse(ctx context.Context, message *frame, req Request, pending *pendingCall) (Reply, error) {
	id := pending.id
	if message != nil {
		err := c.out.send(message.kind, id, message.payload)
		close(pending.asked)
		if err != nil {
			return Reply{}, fmt.Errorf("%w: %w", system.ErrDisconnected, err)
		}
	}
	for {
		select {
		case f := <-pending.done:
			return decodeOutcome(f)
		case wanted := <-pending.pulls:
			c.stream(ctx, id, req.Call.Upload, wanted, pending)
		case <-pending.changing:
			if req.BeforeChange != nil {
				req.BeforeChange()
			}
			_ = c.out.send(frameProceed, id, nil) // a broken stream shows in c.closed
		case <-c.closed:
			if len(pending.done) > 0 {
				return decodeOutcome(<-pending.done)
			}
			return Reply{}, c.err
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

// CancelWait is how long a call that has been stopped is waited for.
const CancelWait = 2 * time.Second

// cancel stops a request, or the batch that it is the first of. It returns how long outcomes are waited for.
func (c *Client) cancel(pending *pendingCall) (deadline time.Time) {
	go func() {
		<-pending.asked
		_ = c.out.send(frameCancel, pending.id, nil) // an agent that has gone needs no telling
	}()
	return time.Now().Add(CancelWait)
}

// lastWord returns the outcome of a request that has been cancelled.
func (c *Client) lastWord(deadline time.Time, pending *pendingCall) (Reply, error) {
	select {
	case f := <-pending.done:
		return decodeOutcome(f)
	case <-c.closed:
	case <-time.After(time.Until(deadline)):
	}
	return Reply{}, context.Canceled
}

// agentError is why an agent that still serves has no reply.
type agentError string

func (e agentError) Error() string { return "The agent failed: " + string(e) }

func decodeOutcome(f frame) (Reply, error) {
	switch {
	case f.kind == frameReply:
		return decodeReply(f.payload)
	case f.kind == frameNotMade:
		return Reply{}, ErrNotMade
	case string(f.payload) == system.ErrFlood.Error():
		return Reply{}, system.ErrFlood
	}
	return Reply{}, agentError(f.payload)
}

// stream sends an upload, stopping early if the call has ended. A broken stream
// shows in c.closed.
func (c *Client) stream(ctx context.Context, id uint32, upload *module.Upload, wanted []byte, pending *pendingCall) {
	source, err := openPulled(upload, wanted)
	if err == nil {
		defer source.Close()
	}
	for buffer := make([]byte, headerSize+uploadPiece); err == nil && len(pending.done) == 0; {
		var n int
		n, err = system.Fill(source, buffer[headerSize:])
		if n > 0 {
			err = cmp.Or(c.out.sendInPlace(frameData, id, buffer[:headerSize+n]), err)
		}
		err = cmp.Or(ctx.Err(), err)
	}
	var why []byte
	if err != nil && !errors.Is(err, io.EOF) {
		why = []byte(err.Error())
	}
	_ = c.out.send(frameEnd, id, why)
}

// beatInterval is how often an agent says that a call is still going on. So its silence
// means that it has stopped, however long a command is quiet.
const beatInterval = time.Second
