package delivery

import (
	"context"

	"shevek/core/delivery/agent"
	"shevek/core/module/all"
	"shevek/core/transport"
)

// Checking a suspect session takes a login. On a distant host, that is kept from adding its round trips
// to a call: its channel is opened during the call before, and the call does its reading meanwhile.
// For an agent that is a fenced call, and for a shell it is a headStart.

// expectCheck is called as a call starts on s. A run of one call has no check to expect.
func (n *node) expectCheck(t Target, s *session) {
	if n.isFar(s.conn) && n.hasSpareChannels() && n.calls.latest(t).session != nil {
		transport.ExpectCommand(s.conn)
	}
}

func (e *earlyCalls) latest(t Target) served {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.users[t.Become]
}

// latestAgent returns the session of t's latest call, if that is a distant agent and can take t's next.
func (n *node) latestAgent(t Target) (served, bool) {
	latest := n.calls.latest(t)
	s := latest.session
	return latest, s != nil && s.IsAgent && t.Mode != Shell && !s.isSpent() && n.isFar(s.conn)
}

// readDuringCheck is told of a call in its turn. If that will wait for a check, it is also made as an early
// one, which is all that it takes if it changes nothing.
func (n *node) readDuringCheck(ctx context.Context, t Target, req agent.Request) {
	latest, ok := n.latestAgent(t)
	_, ordered := n.pool.changes.before(t.Task)
	awaitsCheck := latest.at.run < ordered || latest.at.node < n.changes.Load()
	if ok && awaitsCheck && !hasFollowers(ctx) && !all.Modules().Of(req.Call).IsCommand {
		n.pool.sendEarly(t, req, false)
	}
}

// uncheckedCall is a fenced call to an agent that may turn out not to be as a new one. Its methods
// do nothing if it is nil.
type uncheckedCall struct {
	session *session
	cancel  context.CancelFunc
	done    chan struct{}
	reply   agent.Reply
	err     error
}

// callUnchecked returns nil if there is no agent to try.
func (n *node) callUnchecked(ctx context.Context, t Target, req agent.Request) *uncheckedCall {
	latest, ok := n.latestAgent(t)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	c := &uncheckedCall{session: latest.session, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer cancel()
		c.reply, c.err = c.session.call(ctx, req)
	}()
	return c
}

// waitIfOn returns the reply if the call has gone to s, which may be nil. Otherwise it ends the call.
func (c *uncheckedCall) waitIfOn(s *session) (_ agent.Reply, answered bool) {
	if c == nil {
		return agent.Reply{}, false
	}
	if s != c.session {
		c.cancel()
	}
	<-c.done
	return c.reply, s == c.session && c.err == nil
}
