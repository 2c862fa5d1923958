package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/transport"
)

// node is the connection to one place, and the sessions open on it.
type node struct {
	pool        *Pool
	place       Place
	lacksAgent  atomic.Bool // an upload that was waited for has failed
	needsPty    atomic.Bool // sudo has refused to run without a terminal
	needsRelay  atomic.Bool // sudo has intercepted a session's streams
	swept       atomic.Bool // as a session's, for the sessions of one call
	foundPython atomic.Pointer[string]
	share       share

	capacity     atomic.Int32
	isCramped    atomic.Bool // the server has refused a channel
	machineID    atomic.Pointer[string]
	brokenAgents sync.Map     // the transport.Become of each user whose agent did not start
	changes      atomic.Int64 // made through this node
	jobs         runningJobs
	calls        earlyCalls

	mu       sync.Mutex // held while a connection or a session opens
	conn     transport.Conn
	failure  error // of the last attempt to connect that failed
	failedAt time.Time
	early    *earlyFailure
	sessions []*session
	raws     int           // borrowed channels
	freed    chan struct{} // closed and replaced when a channel goes idle

	installs map[transport.Become]bool               // the users for whom an upload has been tried
	uploads  map[transport.Become]context.CancelFunc // those in the background
}

func newNode(p *Pool, place Place) *node {
	n := &node{pool: p, place: place, freed: make(chan struct{}), installs: map[transport.Become]bool{}, uploads: map[transport.Become]context.CancelFunc{}}
	if place.Local {
		n.machineID.Store(new(localMachineID()))
	}
	return n
}

// connect returns the connection, opening it if need be. n.mu must be held.
// A caller who was waiting when an attempt failed shares its error: forty tasks that are
// delegated to a host that is down do not each wait for a timeout.
func (n *node) connect(ctx context.Context, t Target) (transport.Conn, error) {
	if n.conn != nil && n.conn.Alive() {
		if !n.isIdle() { // the call in progress has limits of its own
			return n.conn, nil
		}
		if err := transport.Verify(ctx, n.conn); !errors.Is(err, transport.ErrLost) {
			return n.conn, err
		}
	}
	if t.asked.Before(n.failedAt) {
		return nil, n.failure
	}
	if early := n.early; early.stands() {
		n.failure = early.err
		n.failedAt = time.Now()
		n.early = nil
		return nil, n.failure
	}
	n.closeLocked()
	if n.place.Local {
		n.conn = transport.Local{Dir: n.place.Dir}
		return n.conn, nil
	}
	kind := "SSH"
	open := func(ctx context.Context) (transport.Conn, error) { return n.pool.SSH.Connect(ctx, n.place.SSH) }
	if container := n.place.Container; container.Program != "" {
		kind = strings.ToUpper(path.Base(container.Program))
		open = container.Connect
	}
	if err := n.pool.files.reserve(ctx, n); err != nil {
		return nil, err
	}
	n.announce(t, kind)
	conn, err := open(ctx)
	n.adopt(conn, err)
	if err != nil && ctx.Err() == nil {
		n.failure = err
		n.failedAt = time.Now()
	}
	return n.conn, err
}

func (n *node) announce(t Target, kind string) {
	n.pool.Notice(t.Name, noticeTrace, "ESTABLISH "+kind+" CONNECTION FOR USER: "+cmp.Or(n.place.User(), "None"))
}

// adopt takes the outcome of an attempt to connect. n.mu must be held.
func (n *node) adopt(conn transport.Conn, err error) {
	if err != nil {
		conn = nil
	}
	n.conn = conn
	n.pool.files.set(n, transport.OpenFiles(conn))
}

// errNoAgent is the cause when the agent cannot be put on a node.
var errNoAgent = errors.New("The agent cannot run on this host, and the delivery mode is 'agent'")

// wantsAgent reports whether only the agent does req well.
func (p *Pool) wantsAgent(req agent.Request) bool {
	return req.NeedsStreams || req.Call.Watch != nil ||
		req.Job != nil && !all.Modules().Of(req.Call).IsCommand || p.Upload && isHeavy(req.Call.Upload)
}

// acquireFor is acquire, but waits for the agent's upload when req wants the agent.
func (n *node) acquireFor(ctx context.Context, t Target, req agent.Request) (*session, error) {
	if t.Mode == Auto && !n.lacksAgent.Load() && n.pool.wantsAgent(req) {
		insisting := t
		insisting.Mode = Agent
		s, err := n.acquire(ctx, insisting)
		if !errors.Is(err, errNoAgent) {
			return s, err
		}
		n.lacksAgent.Store(true)
	}
	return n.acquire(ctx, t)
}

// acquire returns a session that will serve t. The caller must release it.
func (n *node) acquire(ctx context.Context, t Target) (*session, error) {
	t.asked = time.Now()
	n.mu.Lock()
	defer n.mu.Unlock()
	var s *session
	err := n.withChannel(ctx, t, func(conn transport.Conn) (err error) {
		s = n.pick(t)
		if s != nil && !n.isSuspect(s, t) {
			return nil
		}
		t.head.start(s)
		if s, err = n.open(ctx, conn, t, s); err != nil || s.IsAgent || t.Mode != Agent {
			return err
		}
		if s, err = n.install(ctx, conn, t, s); err != nil && ctx.Err() != nil {
			return ctx.Err() // which says nothing of the host
		} else if err != nil {
			return fmt.Errorf("%w: %w", errNoAgent, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if s.IsAgent {
		delete(n.installs, t.Become) // a task may delete it
	} else if t.Mode == Auto && n.pool.Upload {
		n.installInBackground(t, s)
	}
	if s.users.Add(1) == 1 {
		s.takesEarly = t.early
	}
	return s, nil
}

// pick returns an open session that can take a call for t now: the agent, which takes any
// number, or else a shell. That takes one call in its turn or any number of early ones, so that no task waits
// behind a call that may never be needed.
func (n *node) pick(t Target) *session {
	for _, s := range n.sessions {
		if s.become == t.Become && n.isTooOld(s, t) {
			s.stale.Store(true)
		}
	}
	n.dropSpent()
	var shell, shared *session
	for _, s := range n.sessions {
		switch {
		case s.become != t.Become || s.isSpent():
		case s.IsAgent && t.Mode != Shell:
			return s
		case s.IsAgent || t.Mode == Agent || t.early && s.lent.Load() > 0:
		case t.early && s.takesEarly && s.users.Load() > 0 && !n.isSuspect(s, t):
			shared = s
		case s.users.Load() == 0 && (shell == nil || !n.isSuspect(s, t) || n.isSuspect(shell, t)):
			shell = s
		}
	}
	return cmp.Or(shared, shell)
}

var errNoRoom = errors.New("no channel is free for an early call")

// withChannel calls open until the server has room for it. n.mu must be held, and
// is let go while waiting.
func (n *node) withChannel(ctx context.Context, t Target, open func(transport.Conn) error) error {
	const settle, maxSettles = 20 * time.Millisecond, 10 // sshd frees a session a moment after it closes
	reconnected := false
	for settles := 0; ; {
		conn, err := n.connect(ctx, t)
		if err != nil {
			return err
		}
		err = open(conn)
		if errors.Is(err, transport.ErrLost) && !reconnected { // it broke while idle: no task was sent
			reconnected = true
			n.closeLocked()
			continue
		}
		if !errors.Is(err, transport.ErrNoChannel) {
			return err
		}
		n.isCramped.Store(true)
		if len(n.sessions) == 1 && n.raws+len(n.uploads) == 0 {
			n.capacity.CompareAndSwap(int32(capacityUnknown), int32(oneAtATime))
		}
		if idle := slices.IndexFunc(n.sessions, func(s *session) bool { return s.users.Load() == 0 }); idle >= 0 {
			closeAndWait(n.sessions[idle].process)
			n.sessions = slices.Delete(n.sessions, idle, idle+1)
			continue
		}
		if t.early { // the call that holds the channel may be waiting for this one to end
			return errNoRoom
		}
		var settled <-chan time.Time
		if len(n.sessions)+n.raws+len(n.uploads) == 0 {
			settles++
			if settles > maxSettles {
				return err
			}
			settled = time.After(settle)
		}
		freed := n.freed
		n.mu.Unlock()
		select {
		case <-freed:
		case <-settled:
		case <-ctx.Done():
		}
		n.mu.Lock()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// release ends a call on s.
func (n *node) release(s *session, callErr error) {
	if callErr != nil && !s.IsAgent { // a shell that was interrupted is out of step
		s.stale.Store(true)
	}
	s.users.Add(-1) // before the lock, whose holder may be waiting for room
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dropSpent()
	n.signalFreed()
}

func (n *node) signalFreed() {
	n.pool.files.used(n)
	close(n.freed)
	n.freed = make(chan struct{})
}

func (n *node) dropSpent() {
	n.dropIf(func(s *session) bool { return s.isSpent() && s.users.Load() == 0 })
}

func (n *node) dropIf(unwanted func(*session) bool) {
	n.sessions = slices.DeleteFunc(n.sessions, func(s *session) bool {
		if !unwanted(s) {
			return false
		}
		s.process.Close()
		return true
	})
}

// closeIfIdle reports whether no call was using the connection.
func (n *node) closeIfIdle() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.isIdle() {
		return false
	}
	n.closeLocked()
	return true
}

// isIdle does not count an upload of the agent, which can be given up. n.mu must be held.
func (n *node) isIdle() bool {
	return n.raws == 0 && !slices.ContainsFunc(n.sessions, func(s *session) bool { return !s.isIdle() })
}

func (n *node) idleShells() (shells []*system.Shell) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.sessions {
		if r, isShell := s.runner.(shellRunner); isShell && s.isIdle() {
			shells = append(shells, r.shell)
		}
	}
	return shells
}

func (n *node) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closeLocked()
}

func (n *node) closeLocked() {
	if n.conn != nil {
		_ = n.conn.Close() // first, so that closing the sessions cannot block on it
		n.conn = nil
		n.pool.files.set(n, 0)
	}
	n.dropIf(func(*session) bool { return true })
	clear(n.installs)
}

// isHeavy reports whether a shell would take longer over an upload than the agent takes to arrive.
func isHeavy(up *module.Upload) bool {
	return up != nil && (up.Size > 16<<20 || up.Tree != nil && len(up.Tree.Entries) > 200)
}
