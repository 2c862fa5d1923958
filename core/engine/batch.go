package engine

import (
	"context"
	"slices"

	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
)

// batch is one pass of some hosts through a play, with the linear strategy: each
// task finishes on all of them before the next starts. It walks the tree of steps
// with the set of hosts that are still going.
type batch struct {
	*Engine
	plan  *Plan
	hosts []*host

	playbook.Declared // the play's, and what includes have added

	ended     map[*host]bool              // by meta
	notified  map[*host][]string          // the names and topics that await a flush
	late      map[*host][]*playbook.Task  // handlers notified too late for the last flush
	answering map[string][]*playbook.Task // by notification; emptied when handlers are added
	rolesRun  map[roleRun]bool            // true once the role is complete

	hostMagic, roleMagic *value.Map // nil when the hosts or the roles have changed

	rescuable  int  // how many enclosing blocks have a rescue
	finishing  int  // how many have an always section still to run
	casualties int  // hosts that failed with neither ahead of them, for max_fail_percentage
	aborted    bool // the failure of some hosts has ended the playbook
	playEnded  bool
}

type roleRun struct {
	host     *host
	identity string
}

func newBatch(e *Engine, plan *Plan, hosts []*inventory.Host) *batch {
	b := &batch{
		Engine: e, plan: plan, ended: map[*host]bool{}, notified: map[*host][]string{}, rolesRun: map[roleRun]bool{},
		late: map[*host][]*playbook.Task{}, answering: map[string][]*playbook.Task{},
		Declared: playbook.Declared{Handlers: slices.Clip(plan.Handlers), Roles: slices.Clip(plan.Roles)},
	}
	for _, h := range hosts {
		b.hosts = append(b.hosts, e.host(h))
	}
	return b
}

func keep(hosts []*host, wanted func(*host) bool) []*host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !wanted(h) })
}

// active returns those of hosts that run the next task.
func (b *batch) active(hosts []*host) []*host {
	return keep(hosts, func(h *host) bool { return !h.out() && !b.ended[h] })
}

func (b *batch) end(hosts []*host) {
	for _, h := range hosts {
		b.ended[h], b.hostMagic = true, nil
	}
}

func (b *batch) run(ctx context.Context) error {
	entered := b.active(b.hosts)
	// A host may have been failed along with another, outside the block that rescued that one.
	defer func() { b.fell(keep(entered, func(h *host) bool { return h.failed })...) }()
	if gather := b.plan.gather; gather != nil {
		needy := keep(entered, func(h *host) bool { return !b.plan.gatherOnce || !b.store.Gathered(h.Host) })
		if err := b.runSteps(ctx, []playbook.Step{gather}, needy); err != nil {
			return err
		}
	}
	for _, section := range b.plan.Sections {
		if err := b.runSteps(ctx, section, entered); err != nil {
			return err
		}
		flush := func() error { return b.flushHandlers(ctx, entered) }
		if b.plan.forceHandlers {
			if err := b.despiteFailure(entered, flush); err != nil {
				return err
			}
		} else if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) runSteps(ctx context.Context, steps []playbook.Step, hosts []*host) error {
	for _, step := range steps {
		if hosts = b.active(hosts); len(hosts) == 0 {
			return nil
		}
		var err error
		switch step := step.(type) {
		case *playbook.Task:
			err = b.runTask(ctx, step, hosts)
		case *playbook.Block:
			if step.Role != nil {
				err = b.runRole(ctx, step, hosts)
			} else {
				err = b.runBlock(ctx, step, hosts)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runRole runs a role on the hosts where it has not run with the same parameters. A
// role in which every task was skipped has not run.
func (b *batch) runRole(ctx context.Context, block *playbook.Block, hosts []*host) error {
	identity := block.Role.Identity
	hosts = keep(hosts, func(h *host) bool { return !b.rolesRun[roleRun{h, identity}] })
	before := make([]Tally, len(hosts))
	for i, h := range hosts {
		before[i] = h.tally
	}
	err := b.runSteps(ctx, block.Tasks, hosts)
	for i, h := range hosts {
		if identity != "" && !h.failed && h.tally.OK > before[i].OK {
			b.rolesRun[roleRun{h, identity}] = true
		}
	}
	return err
}
