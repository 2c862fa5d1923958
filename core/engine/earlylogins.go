package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"shevek/core/config"
)

// earlyLogins logs in to the hosts that a task is about to reach, while the forks are busy with
// those before them. Its methods do nothing if it is nil.
type earlyLogins struct {
	*taskRun
	hosts   []*host
	lead    int // how far ahead of the forks it may be
	running sync.WaitGroup

	mu      sync.Mutex
	next    int // the first host that it has not been sent to
	forgets []func()
}

// newEarlyLogins returns nil if the task is to take few hosts at a time, or has no need of one.
func (t *taskRun) newEarlyLogins(hosts []*host, workers int) *earlyLogins {
	if workers == 1 || workers < t.Flags.Forks || len(hosts) <= workers || !t.step.StartsWithLogin() ||
		!slices.ContainsFunc(hosts[workers:], func(h *host) bool { return !h.reached.Load() }) {
		return nil
	}
	return &earlyLogins{taskRun: t, hosts: hosts, lead: t.Config.Int(config.ConnectAhead)}
}

// advance is told that a host has finished, and how many have started. When hosts are slow,
// logging in is little of their time, and a login made now would be made far too early.
func (s *earlyLogins) advance(ctx context.Context, started int, took time.Duration) {
	const slow = 5 * time.Second
	if s == nil || took > slow {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next = max(s.next, started+1); s.next < min(started+1+s.lead, len(s.hosts)); s.next++ {
		if h := s.hosts[s.next]; !h.reached.Load() {
			s.running.Go(func() { s.visit(ctx, h) })
		}
	}
}

func (s *earlyLogins) visit(ctx context.Context, h *host) {
	target, sure := s.step.Foresee(ctx, h.Host)
	if !sure {
		return
	}
	forget := s.Delivery.ConnectAhead(ctx, target)
	s.step.CallFirst(ctx, h.Host)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgets = append(s.forgets, forget)
}

// stop waits for the logins in progress, so that none is left half made.
func (s *earlyLogins) stop() {
	if s == nil {
		return
	}
	s.running.Wait()
	for _, forget := range s.forgets {
		forget()
	}
}
