package engine

import (
	"context"
	"sync"
	"time"

	"shevek/core/config"
	"shevek/core/engine/task"
)

// laterHosts looks ahead to the hosts that a task is about to reach, while the forks are busy with
// those before them. It makes the task's calls behind the fence, and logs in for that if need be. Its methods do nothing
// if it is nil.
type laterHosts struct {
	*taskRun
	hosts   []*host
	lead    int  // how far ahead of the forks it may be
	calls   bool // its calls can be made early
	running sync.WaitGroup

	mu      sync.Mutex
	next    int // the first host that it has not been sent to
	forgets []func()
}

// newLaterHosts returns nil if the task is to take few hosts at a time, or has no need of one.
func (t *taskRun) newLaterHosts(hosts []*host, workers int) *laterHosts {
	if workers == 1 || workers < t.Flags.Forks || len(hosts) <= workers || !task.GoesToItsHost(t.step.Task) {
		return nil
	}
	return &laterHosts{taskRun: t, hosts: hosts, lead: t.Config.Int(config.ConnectAhead), calls: t.own != nil && task.CanLookAhead(t.step.Task)}
}

// advance is told that a host has finished, and how many have started. When hosts are slow,
// waiting for the network is little of their time, and a call made now would be made far too early.
func (s *laterHosts) advance(ctx context.Context, started int, finished *host, took time.Duration) {
	const slow = 5 * time.Second
	if s == nil || took > slow {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next = max(s.next, started+1); s.next < min(started+1+s.lead, len(s.hosts)); s.next++ {
		switch h := s.hosts[s.next]; {
		case !h.reached.Load():
			calls := s.calls && s.tasks.Early.IsFar(finished.Name)
			s.running.Go(func() { s.start(ctx, h, calls) })
		case s.calls && s.tasks.Early.TakesEarlyCalls(h.Name):
			s.running.Go(func() {
				s.own.sendTo(ctx, h, s.step.UnorderedID)
				s.lookAhead(ctx, h)
			})
		}
	}
}

// start is for a host that no task has reached.
func (s *laterHosts) start(ctx context.Context, h *host, calls bool) {
	forget := s.step.StartAhead(ctx, h.Host, calls)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgets = append(s.forgets, forget)
}

// stop waits for the logins in progress, so that none is left half made.
func (s *laterHosts) stop() {
	if s == nil {
		return
	}
	s.running.Wait()
	for _, forget := range s.forgets {
		forget()
	}
}
