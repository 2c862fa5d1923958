package engine

import (
	"context"
	"slices"

	"shevek/core/playbook"
)

// missedSteps is the rest of the play for a host that became unreachable. It runs after
// the other hosts have finished, if clear_host_errors has let the host back in.
type missedSteps struct {
	after *playbook.Task
	steps []playbook.Step
}

// miss adds steps to the missed steps of those of hosts that have any.
func (b *batch) miss(hosts []*host, steps []playbook.Step) {
	for _, h := range hosts {
		if log := b.missed[h]; log != nil {
			log.steps = append(log.steps, steps...)
		}
	}
}

// missUnder puts those missed steps in a block with a rescue section.
func (b *batch) missUnder(hosts []*host, rescue []playbook.Step) {
	for _, h := range hosts {
		if log := b.missed[h]; log != nil {
			log.steps = []playbook.Step{&playbook.Block{Tasks: log.steps, Rescue: rescue}}
		}
	}
}

// clearErrors lets the hosts that have failed into later plays. Those that were unreachable,
// or have an always section to run, also get the rest of this one.
func (b *batch) clearErrors() {
	b.aborted = false
	b.overLimit = false
	clear(b.countedFailures)
	clear(b.stopped)
	for _, h := range b.hosts {
		b.errorsCleared[h] = true
		h.unreachable = false
	}
}

// restore puts hosts back among those of the play.
func (b *batch) restore(hosts []*host) {
	for _, h := range hosts {
		h.failed = false
		b.setRemoved(h, false)
	}
}

// catchUp runs the missed steps of the hosts that are back. Hosts that were lost at the
// same task go together.
func (b *batch) catchUp(ctx context.Context) error {
	isBack := func(h *host) bool { return b.missed[h] != nil && !h.out() }
	back := keep(b.hosts, isBack)
	for len(back) > 0 {
		log := b.missed[back[0]]
		hosts := keep(back, func(h *host) bool { return b.missed[h].after == log.after })
		back = slices.DeleteFunc(back, func(h *host) bool { return b.missed[h].after == log.after })
		for _, h := range hosts {
			delete(b.missed, h)
		}
		b.restore(hosts)
		w := b.newWalk()
		if err := w.runSteps(ctx, log.steps, hosts); err != nil {
			return err
		}
		if err := w.flushHandlers(ctx, hosts); err != nil {
			return err
		}
	}
	return nil
}
