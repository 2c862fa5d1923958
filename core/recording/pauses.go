package recording

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// pauses adds up how long each host has been left alone by pause and by loop_control.
type pauses struct {
	mu     sync.Mutex
	byHost map[string]time.Duration
}

// Paused implements task.Witness.
func (p *pauses) Paused(hosts []string, d time.Duration) {
	const prompt = 24 * time.Hour // stands for a wait of any length
	if d == 0 {
		d = prompt
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byHost == nil {
		p.byHost = map[string]time.Duration{}
	}
	for _, host := range hosts {
		p.byHost[host] += d
	}
}

func (p *pauses) pausedFor(host string) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byHost[host]
}

// checkPauses fails if the host has had another time to change by itself than before a recorded call.
func (m *matcher) checkPauses(a asked, q *queue, e *entry) error {
	if q.lastMade == nil {
		return nil
	}
	recorded := max(e.Paused-q.lastMade.Paused, 0)
	if recorded == a.paused-q.pausedThen {
		return nil
	}
	startedSomething := slices.ContainsFunc(q.entries, func(earlier *entry) bool { return (earlier.made || earlier.excused) && m.isOpaque(earlier) })
	if !startedSomething {
		return nil
	}
	return fmt.Errorf("the pauses before it are not as in the recording, and what an earlier task on %q has started may have gone on meanwhile", a.host)
}
