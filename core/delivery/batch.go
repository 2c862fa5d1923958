package delivery

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/module"
)

// A call to a far agent can take along the calls that are certain to follow it. They are not fenced, so
// none can be taken back: whoever adds one must take its outcome, and not make it again.

// Join adds a call to a batch. It returns nil if that one must wait for its turn, and so all after it.
type Join func(t Target, call module.Call, env []string) *BatchedCall

type followersKey struct{}

// WithFollowers returns the context of a call that others may follow. add is called just before it is
// sent, if it has to be, and goes to a host that takes early calls. Only an agent lets any join.
func WithFollowers(ctx context.Context, add func(Join)) context.Context {
	return context.WithValue(ctx, followersKey{}, add)
}

func hasFollowers(ctx context.Context) bool { return ctx.Value(followersKey{}) != nil }

// BatchedCall is a call that has been sent behind another.
type BatchedCall struct {
	batch *batch
	key   earlyKey
	done  chan struct{}

	// These are set once it is done.
	result module.Result
	err    error
}

// batch is the calls that go to a session together.
type batch struct {
	node    *node
	target  Target
	session *session

	followers []agent.Request
	calls     []*BatchedCall // of the first request too
	bytes     int64          // of the followers' uploads
}

// maxBatchUploads bounds what the controller reads and holds before the first call of a batch can leave.
const maxBatchUploads = 8 << 20

// gather returns the batch that first is to lead, or nil if it goes alone. s is nil if it cannot go at all.
func (n *node) gather(ctx context.Context, t Target, s *session, first agent.Request) *batch {
	add, _ := ctx.Value(followersKey{}).(func(Join))
	if add == nil || s == nil || !n.isFar(s.conn) {
		return nil
	}
	n.pool.noteServed(t, n, s)
	if !n.pool.TakesEarlyCalls(t.Name) {
		return nil
	}
	b := &batch{node: n, target: t, session: s}
	b.newCall()
	mayLead := s.IsAgent && first.CanFence() && !n.pool.jobs.mayBeRunning()
	isController := sync.OnceValue(func() bool { return s.Machine == localMachineID() })
	add(func(t Target, call module.Call, env []string) *BatchedCall {
		hasSourceFile := call.Upload != nil && call.Upload.Label != "" // which an earlier call may write
		if !mayLead || call.Check != first.Call.Check || hasSourceFile && isController() {
			return nil
		}
		return b.join(t, call, env)
	})
	if len(b.followers) == 0 {
		return nil
	}
	return b
}

func (b *batch) newCall() *BatchedCall {
	c := &BatchedCall{batch: b, done: make(chan struct{})}
	b.calls = append(b.calls, c)
	return c
}

func (b *batch) join(t Target, call module.Call, env []string) *BatchedCall {
	if call.Upload != nil {
		b.bytes += call.Upload.Size
	}
	req, key, err := b.request(t, call, env)
	if err != nil || !req.CanFence() || b.bytes > maxBatchUploads {
		return nil
	}
	b.followers = append(b.followers, req)
	c := b.newCall()
	c.key = key
	return c
}

var errOtherSession = errors.New("the call is for another session")

func (b *batch) request(t Target, call module.Call, env []string) (req agent.Request, key earlyKey, err error) {
	if t.Place != b.target.Place || t.Become != b.target.Become || t.Mode != b.target.Mode {
		return req, key, errOtherSession
	}
	req = agent.Request{Call: call, Env: env, Dir: t.Dir, Finish: t.Finish}
	req.Call.Args, err = agent.AsSent(call.Args)
	if err != nil {
		return req, key, err
	}
	key, err = keyOf(t, req)
	return req, key, err
}

// run sends the batch, and returns the outcome of first. It releases the session once all have theirs.
func (b *batch) run(ctx context.Context, first agent.Request) (module.Result, error) {
	n := b.node
	sent := b.limits()
	sent.Requests = append([]agent.Request{first}, b.followers...)
	for i := range sent.Requests {
		req := &sent.Requests[i]
		req.Call.DirUnreadable = b.session.DirUnreadable && req.Dir == ""
		req.Terminal = first.Terminal
		req.BeforeChange = first.BeforeChange
	}
	if n.place.IsSSH() && !n.needsPty.Load() {
		sent.Login = agent.NewLogin(b.target.Become)
	}
	release := sync.OnceFunc(func() { n.release(b.session, nil) })
	next := 0
	go b.session.runner.(*agent.Client).CallInOrder(ctx, sent, func(r agent.Reply, err error) {
		wasMade := !errors.Is(err, agent.ErrNotMade)
		if wasMade {
			n.noteOutcome(b.target, sent.Requests[next], r, err)
		}
		if !wasMade || next == len(b.calls)-1 {
			release()
		}
		c := b.calls[next]
		next++
		c.result = r.Result
		c.err = unreachable(err)
		close(c.done)
	})
	<-b.calls[0].done
	return b.calls[0].result, b.calls[0].err
}

// limits returns a batch that keeps to isTooOld.
func (b *batch) limits() agent.Batch {
	if b.target.Become.User == "" {
		return agent.Batch{}
	}
	left := func(limit time.Duration) time.Duration {
		return max(limit-time.Since(b.session.started), time.Nanosecond)
	}
	limits := agent.Batch{Within: left(maxAge)}
	if b.target.runsCommand {
		limits.WithinIfChanged = left(maxAgeForCommand)
	}
	return limits
}

// MayHaveRun waits for the outcome of c. If it reports false, neither c nor any call after it has been made.
func (c *BatchedCall) MayHaveRun() bool {
	<-c.done
	return !errors.Is(c.err, agent.ErrNotMade)
}

// Is reports whether c is the call that these would make.
func (c *BatchedCall) Is(t Target, call module.Call, env []string) bool {
	_, key, err := c.batch.request(t, call, env)
	return err == nil && key == c.key
}

// Take returns what Pool.Call would have, for a call that MayHaveRun.
func (c *BatchedCall) Take(name string) (module.Result, error) {
	<-c.done
	b := c.batch
	b.node.pool.Notice(b.target.Name, noticeTrace, fmt.Sprintf("CALL %s (%s, sent with the item before it)", name, b.session.describe()))
	return c.result, c.err
}
