package engine

import (
	"context"
	"slices"
	"sync"

	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/vars"
)

// batch is one pass through a play by some of its hosts.
type batch struct {
	*Engine
	plan  *Plan
	hosts []*host

	// mu is held by the walk that is deciding or recording something, and let go while
	// a task runs. It guards the fields below, and the engine's record of its hosts.
	mu                sync.Mutex
	playbook.Declared // the play's, and what includes have added

	ended         map[*host]bool              // by meta
	leaving       map[*host]*playbook.Role    // by end_role, until that role is over
	errorsCleared map[*host]bool              // by clear_host_errors, and not failed since
	missed        map[*host]*missedSteps      // of the hosts that became unreachable
	notified      map[*host][]string          // the names and topics that await a flush
	late          map[*host][]*playbook.Task  // handlers that the last flush did not get to
	answering     map[string][]*playbook.Task // by notification; emptied when handlers are added
	rolesRun      map[roleRun]bool            // true once the role is complete
	idleRepeats   map[idleRepeat]bool

	endings  []*host          // those of ended, in order
	public   vars.Frame       // the variables of Roles that every task sees
	searched []*playbook.Task // Handlers in the order in which a notification looks for them

	hostMagic, roleMagic vars.Lazy // nil when the hosts or the roles have changed

	countedFailures map[*host]bool // the hosts that count towards max_fail_percentage
	stopped         map[*host]bool // by stopIfAborted
	overLimit       bool           // those are too many
	aborted         bool           // the failure of some hosts has ended the playbook
	playEnded       bool
}

type roleRun struct {
	host     *host
	identity string
}

func newBatch(e *Engine, plan *Plan, hosts []*inventory.Host) *batch {
	b := &batch{
		Engine: e, plan: plan, ended: map[*host]bool{}, leaving: map[*host]*playbook.Role{}, missed: map[*host]*missedSteps{},
		errorsCleared: map[*host]bool{}, countedFailures: map[*host]bool{}, stopped: map[*host]bool{},
		notified: map[*host][]string{}, late: map[*host][]*playbook.Task{}, answering: map[string][]*playbook.Task{},
		rolesRun: map[roleRun]bool{}, idleRepeats: map[idleRepeat]bool{},
	}
	b.declare(plan.Declared)
	for _, h := range hosts {
		b.hosts = append(b.hosts, e.host(h))
	}
	return b
}

// declare adds roles and handlers to those of the batch.
func (b *batch) declare(more playbook.Declared) {
	b.Handlers = append(b.Handlers, more.Handlers...)
	b.Roles = append(b.Roles, more.Roles...)
	b.roleMagic = nil
	b.public = b.publish(b.public, more.Roles)
	b.searched = withoutHidden(append(searchOrder(more.Handlers), b.searched...))
	clear(b.answering)
}

func keep(hosts []*host, wanted func(*host) bool) []*host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !wanted(h) })
}

// active returns those of hosts that run the next task.
func (b *batch) active(hosts []*host) []*host { return keep(hosts, b.isActive) }

func (b *batch) isActive(h *host) bool {
	return !h.out() && !b.ended[h] && b.leaving[h] == nil && b.missed[h] == nil
}

func (b *batch) end(hosts []*host) {
	for _, h := range hosts {
		if !b.ended[h] {
			b.ended[h] = true
			b.endings = append(b.endings, h)
			b.hostMagic = nil
		}
	}
}

func (b *batch) run(ctx context.Context) error {
	if b.startAt != nil && !b.plan.hasTask(b.startAt) {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	entered := b.active(b.hosts)
	err := requireVarsFiles(b.plan.Play)
	if err != nil && b.plan.hasTask(func(task *playbook.Task) bool { return b.selects(ctx, task) }) {
		return err
	}
	if b.plan.strategy == linear {
		err = b.newWalk().run(ctx, entered)
	} else {
		err = b.runFree(ctx, entered)
	}
	b.startAt = nil
	if err == nil {
		err = b.catchUp(ctx)
	}
	b.restore(keep(b.hosts, func(h *host) bool { return b.errorsCleared[h] && !h.unreachable }))
	return err
}
