// Package galaxy installs and lists roles and collections, and leaves on disk what
// ansible-galaxy does. Content is fetched into a hidden folder beside its destination and
// checked there, and takes the place of the old version in one step.
package galaxy

import (
	"context"
	"net/url"
	"strings"
	"sync"

	"shevek/core/value"
)

// parallelFetches is how many downloads and clones run at once.
const parallelFetches = 8

// Installer holds the choices of one command.
type Installer struct {
	Servers []*Server // in order of preference
	Web     *Server   // for addresses that belong to no server; it has no credentials
	Env     []string  // for git

	Force, ForceDeps, NoDeps, IgnoreErrors bool
	Upgrade, Pre, Offline                  bool // for collections
	KeepSCM                                bool // for roles
	// Lock, if set, decides what is installed. A section that it lacks is filled in.
	Lock *Lock

	// Both must be safe for concurrent use.
	Say  func(format string, args ...any)
	Warn func(*value.Problem)
}

func (in *Installer) warnf(format string, args ...any) {
	in.Warn(value.Problemf(nil, format, args...))
}

// pool does work in the background, a few pieces at a time.
type pool struct {
	ctx     context.Context
	cancel  context.CancelFunc
	slots   chan struct{}
	running sync.WaitGroup
}

func newPool(ctx context.Context) *pool {
	ctx, cancel := context.WithCancel(ctx)
	return &pool{ctx: ctx, cancel: cancel, slots: make(chan struct{}, parallelFetches)}
}

// close abandons what is not finished, and waits until it has stopped.
func (p *pool) close() {
	p.cancel()
	p.running.Wait()
}

// begin starts work, and returns a function that waits for its outcome.
func begin[T any](p *pool, work func(context.Context) (T, error)) func() (T, error) {
	outcome := sync.OnceValues(func() (T, error) {
		p.slots <- struct{}{}
		defer func() { <-p.slots }()
		if err := p.ctx.Err(); err != nil {
			return *new(T), err
		}
		return work(p.ctx)
	})
	p.running.Go(func() { _, _ = outcome() })
	return outcome
}

// redacted returns an address without the password or token in it.
func redacted(address string) string {
	u, err := url.Parse(address)
	if scheme, rest, found := strings.Cut(address, "://"); err != nil && found { // often for a / or % in the password
		return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
	} else if err != nil || u.User == nil {
		return address
	}
	if _, hasPassword := u.User.Password(); !hasPassword && u.Scheme != "http" && u.Scheme != "https" {
		return address // ssh://git@host
	}
	u.User = nil
	return u.String()
}

// text returns a scalar of a mapping as text, or "" if it is absent or null.
func text(m *value.Map, key string) string {
	if v, ok := m.Get(key); ok && !value.IsNull(v) {
		return value.Text(v)
	}
	return ""
}
