package delivery

import (
	"context"
	"errors"
	"time"

	"shevek/core/transport"
)

// aheadConnector is a Connector that can log in before a host's turn.
type aheadConnector interface {
	ConnectAhead(ctx context.Context, t transport.Target) (transport.Conn, error)
}

// earlyFailure is the failure of a login that was made for a call that had yet to come.
type earlyFailure struct {
	err error
	at  time.Time
}

// stands reports whether the call should be given the failure. A host that was down a while
// ago may be up by now, but a refused login is never repeated: it can get the user locked out.
func (f *earlyFailure) stands() bool {
	const freshFor = 10 * time.Second
	return f != nil && (time.Since(f.at) < freshFor || transport.IsDenied(f.err))
}

// ConnectAhead opens the connection that a call to t is about to need, if it is the first to
// that place and no other must be closed for it. A failure is kept as that call's own, until
// forget says that the call will not come.
func (p *Pool) ConnectAhead(ctx context.Context, t Target) (forget func()) {
	connector, able := p.SSH.(aheadConnector)
	if !able || !t.Place.IsSSH() {
		return func() {}
	}
	n := p.claim(t.Place)
	if n == nil {
		return func() {}
	}
	defer n.mu.Unlock()
	if !p.files.reserveSpare(n) {
		return func() {}
	}
	conn, err := connector.ConnectAhead(ctx, t.Place.SSH)
	n.adopt(conn, err)
	if errors.Is(err, transport.ErrNotAhead) || ctx.Err() != nil {
		return func() {}
	}
	n.announce(t, "SSH")
	if err != nil {
		n.early = &earlyFailure{err, time.Now()}
	}
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.early = nil
	}
}

// claim returns the node of a place with its lock held, or nil if the place has one already.
func (p *Pool) claim(place Place) *node {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.nodes[place] != nil {
		return nil
	}
	n := newNode(p, place)
	n.mu.Lock()
	p.nodes[place] = n
	return n
}
