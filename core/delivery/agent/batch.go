package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"shevek/core/system"
)

// Batch is requests that an agent is sent together, and answers in order. It stops before one that a
// new session might answer differently, and after one that gives facts, which the next may depend on.
type Batch struct {
	Requests []Request `json:"-"`
	// Login is repeated after each request that was not quiet. If it is nil, the batch stops there.
	Login *Login `json:"login,omitempty"`
	// No request but the first begins later than Within, nor after a change later than WithinIfChanged. 0 is no limit.
	Within          time.Duration `json:"within,omitempty"`
	WithinIfChanged time.Duration `json:"within_if_changed,omitempty"`
}

// ErrNotMade is the outcome of a request that its batch has stopped before.
var ErrNotMade = errors.New("the call was not made")

// batchHeader is the first line of a batch on the wire. The messages of its requests follow.
type batchHeader struct {
	Batch
	Sizes []int `json:"sizes"`
}

func encodeBatch(b Batch) ([]byte, error) {
	header := batchHeader{Batch: b}
	var messages []byte
	for _, req := range b.Requests {
		message, err := encodeRequest(req)
		if err != nil {
			return nil, err
		}
		header.Sizes = append(header.Sizes, len(message))
		messages = append(messages, message...)
	}
	line, err := json.Marshal(header)
	return append(append(line, '\n'), messages...), err
}

// decodeBatch returns the requests as the frames that they would be by themselves.
func decodeBatch(f frame) (Batch, []frame, error) {
	var header batchHeader
	line, rest, _ := bytes.Cut(f.payload, []byte{'\n'})
	if json.Unmarshal(line, &header) != nil {
		return Batch{}, nil, errDamaged
	}
	var calls []frame
	for i, size := range header.Sizes {
		if size < 0 || size > len(rest) {
			return Batch{}, nil, errDamaged
		}
		calls = append(calls, frame{kind: frameCall, id: f.id + uint32(i), payload: rest[:size]})
		rest = rest[size:]
	}
	return header.Batch, calls, nil
}

// CallInOrder sends a batch, and gives answered the outcome of each request in turn. With any error
// but ErrNotMade, the request may have run.
func (c *Client) CallInOrder(ctx context.Context, b Batch, answered func(Reply, error)) {
	payload, err := encodeBatch(b)
	if err != nil { // the request that has caused it meets it again by itself
		answered(c.Call(ctx, b.Requests[0]))
		for range b.Requests[1:] {
			answered(Reply{}, ErrNotMade)
		}
		return
	}
	pending := c.register(b.Requests...)
	defer c.forget(pending...)
	message := &frame{kind: frameBatch, payload: payload}
	var deadline time.Time // set once the batch has been cancelled
	var r Reply
	for i, req := range b.Requests {
		if !endsBatch(err) && deadline.IsZero() {
			r, err = c.exchange(ctx, message, req, pending[i])
			message = nil
		}
		if errors.Is(err, errInterrupted) {
			deadline = c.cancel(pending[0])
			err = nil
		}
		if !endsBatch(err) && !deadline.IsZero() {
			r, err = c.lastWord(deadline, pending[i])
		}
		answered(r, err)
	}
}

// endsBatch reports whether the outcome of one request is also that of all after it.
func endsBatch(err error) bool {
	_, isItsOwn := errors.AsType[agentError](err)
	return err != nil && !isItsOwn && !errors.Is(err, system.ErrFlood)
}

// startBatch runs the requests of a batch. To cancel any of them is to cancel all. s.mu must be held.
func (s *server) startBatch(ctx context.Context, f frame) {
	b, calls, damage := decodeBatch(f)
	ctx, cancel := context.WithCancel(ctx)
	jobs := make([]*job, len(calls))
	for i, call := range calls {
		jobs[i] = s.addJob(call.id, cancel)
	}
	s.running.Go(func() {
		defer s.removeJobs(f.id, len(calls))
		defer cancel()
		if damage != nil {
			s.reply(f.id, Reply{}, damage)
			return
		}
		defer s.startBeats(ctx, f.id)()
		_, isReal := s.node.(*system.OS)
		if !isReal { // a simulated node starts no process of this machine
			b.Login = nil
		}
		run := &batchRun{Batch: b, began: time.Now()}
		for i, call := range calls {
			if ctx.Err() != nil || i > 0 && !run.mayGoOn(ctx) {
				_ = s.out.send(frameNotMade, call.id, nil) // if this fails, nobody is listening
				return
			}
			run.isLast = i == len(calls)-1
			run.latest, run.failure = s.run(ctx, call, jobs[i], run)
			s.reply(call.id, run.latest, run.failure)
		}
	})
}

// batchRun is how far an agent has come with a batch.
type batchRun struct {
	Batch
	began   time.Time
	isLast  bool // the request in progress
	latest  Reply
	failure error // of the latest
	changed bool

	prepared bool                                  // for the first change
	login    func(context.Context) (string, error) // nil if it cannot be repeated
	before   string                                // its digest before the first change
}

// beforeChange returns the BeforeChange of a request, given its own, which may be nil. The controller
// is asked once for the whole batch.
func (b *batchRun) beforeChange(ctx context.Context, ask func()) func() {
	return func() {
		if b.prepared {
			return
		}
		b.prepared = true
		if ask != nil {
			ask()
		}
		if b.Login == nil || b.isLast {
			return
		}
		login, err := b.Login.repeater(ctx)
		if err == nil {
			b.before, err = login(ctx)
		}
		if err == nil {
			b.login = login
		}
	}
}

// mayGoOn is asked between two requests.
func (b *batchRun) mayGoOn(ctx context.Context) bool {
	if b.failure != nil || b.latest.Result.Data.Has("ansible_facts") {
		return false
	}
	b.changed = b.changed || !b.latest.Quiet
	isPast := func(limit time.Duration) bool { return limit != 0 && time.Since(b.began) > limit }
	switch {
	case isPast(b.Within) || b.changed && isPast(b.WithinIfChanged):
		return false
	case b.latest.Quiet:
		return true
	case b.login == nil:
		return false
	}
	now, err := b.login(ctx)
	return err == nil && now == b.before && ctx.Err() == nil
}
