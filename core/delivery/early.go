package delivery

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/transport"
)

// A call can be made before its turn behind a fence, which stops it at its first write or command.
// Its answer stands for that of the same call in its turn, if nothing may have changed in between.

// FreshFor is how long such an answer is kept.
const FreshFor = 2 * time.Second

// earlyCall is one that has been made before its turn.
type earlyCall struct {
	seen   checkpoint // the changes that it was sure to see
	sure   bool
	logged bool
	cancel context.CancelFunc
	done   chan struct{}

	// These are set once it is done.
	session *session // nil if the answer cannot be used
	result  module.Result
	at      time.Time
}

type earlyKey struct {
	become  transport.Become
	mode    Mode
	request [sha256.Size]byte
}

// earlyCalls are those of one node.
type earlyCalls struct {
	mu      sync.Mutex
	byKey   map[earlyKey]*earlyCall
	users   map[transport.Become]served // for whom a call has been answered in its turn
	swept   checkpoint                  // when those of no more use were last dropped
	sweptAt time.Time
	broken  bool // one has met an error, which the call in its turn is to report
}

// served is the latest such call.
type served struct {
	session *session
	at      checkpoint // without its own change
}

// noteServed is told of each call that has been made in its turn.
func (p *Pool) noteServed(t Target, n *node, s *session) {
	p.served.Store(t.Name, reach{isFar: n.isFar(s.conn), takesMany: s.IsAgent || n.hasSpareChannels()})
	n.calls.mu.Lock()
	defer n.calls.mu.Unlock()
	if n.calls.users == nil {
		n.calls.users = map[transport.Become]served{}
	}
	n.calls.users[t.Become] = served{s, n.checkpoint()}
}

// isFar reports whether it pays to do more work for fewer round trips.
func (n *node) isFar(conn transport.Conn) bool {
	const near = 5 * time.Millisecond // an early call then saves less than it costs to evaluate a task twice
	return !n.place.Local && (n.pool.EarlyWhenNear || transport.RoundTrip(conn) > near)
}

// hasSpareChannels reports whether more may be opened than the tasks need.
func (n *node) hasSpareChannels() bool { return !n.isCramped.Load() && !n.has(oneAtATime) }

// reach is how a host's latest call got there.
type reach struct{ isFar, takesMany bool }

func (p *Pool) reachOf(host string) reach {
	stored, _ := p.served.Load(host)
	r, _ := stored.(reach)
	return r
}

// IsFar reports whether a host is known to be far enough for early calls to pay.
func (p *Pool) IsFar(host string) bool { return p.reachOf(host).isFar }

// TakesEarlyCalls reports whether it can also have many calls at once.
func (p *Pool) TakesEarlyCalls(host string) bool {
	r := p.reachOf(host)
	return r.isFar && r.takesMany
}

// CallEarly makes a call before its turn, and does not wait for it. It reports whether it has. Only a
// call that is sure to come may start a session for a user who has had none, and then with no password.
func (p *Pool) CallEarly(t Target, call module.Call, env []string, sure bool) bool {
	req := agent.Request{Call: call, Env: env, Dir: t.Dir, Finish: t.Finish}
	var err error
	if req.Call.Args, err = agent.AsSent(call.Args); err != nil {
		return false
	}
	return p.sendEarly(t, req, sure)
}

func (p *Pool) sendEarly(t Target, req agent.Request, sure bool) bool {
	if t.Mode.Staged() || t.Place.Local || !req.CanFence() || p.jobs.mayBeRunning() {
		return false
	}
	key, err := keyOf(t, req)
	if err != nil {
		return false
	}
	n := p.node(t.Place)
	_, ordered := p.changes.before(t.Task)
	ctx, cancel := context.WithCancel(p.background)
	c := &earlyCall{seen: checkpoint{run: ordered, node: n.changes.Load()}, sure: sure, logged: sure, cancel: cancel, done: make(chan struct{})}
	added, possible := n.calls.add(key, c, sure && t.Become.Password == "")
	if !added {
		cancel()
		return possible
	}
	if !sure {
		req.Call.Log = nil
	}
	req.Fenced = true
	leave := n.list(&occupant{become: t.Become, early: n, evict: func() {
		cancel()
		select {
		case <-c.done:
		case <-time.After(2 * agent.CancelWait): // a server that runs one command at a time has yet to start its session
		}
	}})
	go func() {
		defer close(c.done)
		defer leave()
		defer cancel()
		n.callEarly(ctx, t, req, c)
	}()
	return true
}

func keyOf(t Target, req agent.Request) (earlyKey, error) {
	request, err := req.Key()
	return earlyKey{t.Become, t.Mode, request}, err
}

// add keeps c, unless an equal call will do as well, or none is possible. It drops those that are of no more use.
func (e *earlyCalls) add(key earlyKey, c *earlyCall, mayStartSession bool) (added, possible bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.broken || !mayStartSession && e.users[key.become].session == nil {
		return false, false
	}
	isOutdated := func(old *earlyCall) bool { return old.seen.run < c.seen.run || old.seen.node < c.seen.node }
	if e.swept != c.seen || time.Since(e.sweptAt) > FreshFor {
		e.swept = c.seen
		e.sweptAt = time.Now()
		for key, old := range e.byKey {
			if isOutdated(old) || old.olderThan(FreshFor) {
				old.cancel()
				delete(e.byKey, key)
			}
		}
	}
	if old := e.byKey[key]; old != nil && !isOutdated(old) && !old.olderThan(FreshFor/2) {
		return false, true
	}
	if e.byKey == nil {
		e.byKey = map[earlyKey]*earlyCall{}
	}
	e.byKey[key] = c
	return true, true
}

func (c *earlyCall) olderThan(age time.Duration) bool {
	select {
	case <-c.done:
		return time.Since(c.at) > age
	default:
		return false
	}
}

func (n *node) callEarly(ctx context.Context, t Target, req agent.Request, c *earlyCall) {
	defer func() { c.at = time.Now() }()
	var unchecked *uncheckedCall
	if !c.logged {
		unchecked = n.callUnchecked(ctx, t, req)
	}
	s, err := n.acquireEarly(ctx, t, c.logged)
	reply, answered := unchecked.waitIfOn(s)
	if err != nil && !errors.Is(err, errNoRoom) {
		n.calls.mu.Lock()
		n.calls.broken = true
		n.calls.mu.Unlock()
	}
	if s == nil {
		c.logged = false
		return
	}
	if ctx.Err() != nil && !answered {
		c.logged = false
		n.release(s, nil)
		return
	}
	n.pool.Notice(t.Name, noticeTrace+1, fmt.Sprintf("CALL %s BEFORE ITS TURN (%s)", req.Call.Name, s.describe()))
	if c.logged {
		req.SweepOnce(&s.swept)
	}
	if !answered {
		reply, err = s.call(ctx, req)
	}
	n.release(s, err)
	if err == nil && !reply.Stopped {
		c.session = s
		c.result = reply.Result
	}
}

// acquireEarly is acquire on a connection that is open. It returns nil if there is none, or if a call that is
// not sure would be the only reason for its user to have a session.
func (n *node) acquireEarly(ctx context.Context, t Target, sure bool) (*session, error) {
	n.mu.Lock()
	serves := func(s *session) bool {
		return s.become == t.Become && (s.IsAgent && t.Mode != Shell || !s.IsAgent && t.Mode != Agent && n.hasSpareChannels())
	}
	possible := n.conn != nil && n.conn.Alive() && (sure || slices.ContainsFunc(n.sessions, serves))
	n.mu.Unlock()
	if !possible || ctx.Err() != nil {
		return nil, nil
	}
	t.early = true
	return n.acquire(n.pool.background, t) // other calls are waiting for the same session
}

// take returns the call that has been made early for req, or nil.
func (e *earlyCalls) take(t Target, req agent.Request) *earlyCall {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.byKey) == 0 || !req.CanFence() {
		return nil
	}
	key, _ := keyOf(t, req) // the call itself reports an error
	c := e.byKey[key]
	delete(e.byKey, key)
	return c
}

// takeEarly returns the answer to req if it has been given early, and still stands. Otherwise it
// takes out of req what has been done already.
func (n *node) takeEarly(ctx context.Context, t Target, req *agent.Request) (_ module.Result, answered bool) {
	c := n.calls.take(t, *req)
	if c == nil {
		return module.Result{}, false
	}
	stands := func() bool {
		_, ordered := n.pool.changes.before(t.Task)
		return ordered <= c.seen.run && n.changes.Load() == c.seen.node && !n.pool.jobs.mayBeRunning()
	}
	if !stands() {
		c.cancel()
		return module.Result{}, false
	}
	var stuck <-chan time.Time
	if _, isAgent := n.latestAgent(t); !isAgent && !c.sure { // in a shell, it may be behind a call that is never needed
		stuck = time.After(FreshFor)
	}
	select {
	case <-c.done:
	case <-stuck:
		c.cancel()
		return module.Result{}, false
	case <-ctx.Done():
		c.cancel()
		return module.Result{}, false
	}
	if c.logged {
		req.Call.Log = nil
	}
	if c.session == nil || c.session.isSpent() || c.olderThan(FreshFor) || !stands() {
		return module.Result{}, false
	}
	n.pool.Notice(t.Name, noticeTrace, fmt.Sprintf("CALL %s (%s, answered early)", req.Call.Name, c.session.describe()))
	n.pool.noteServed(t, n, c.session)
	if req.Call.Log != nil {
		c.session.runner.Log(req.Call.Log)
	}
	return c.result, true
}
