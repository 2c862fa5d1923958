package engine

import (
	"context"
	"slices"

	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
)

// host is a host's standing in the run. Only the goroutine that runs plays changes it.
type host struct {
	*inventory.Host
	tally       Tally
	failed      bool // it runs nothing until a rescue or always section takes it in
	bystander   bool // it failed with another host's run_once task, and misses the first such section
	unreachable bool
	removed     bool // no rescue awaits it, so the play no longer lists it
}

func (h *host) out() bool { return h.failed || h.unreachable }

func (b *batch) remove(h *host) {
	if !h.removed {
		h.removed, b.hostMagic = true, nil
		b.removals++
	}
}

// fell fails hosts.
func (b *batch) fell(hosts ...*host) {
	for _, h := range hosts {
		if h.failed = true; b.rescuable == 0 {
			b.remove(h)
		}
	}
}

// fail records that a task has failed on its host.
func (t *taskRun) fail(r *hostResult, sharers []*host) {
	t.fell(r.host)
	if t.rescuable == 0 {
		if r.host.tally.Failed++; t.finishing == 0 {
			t.casualties++
		}
		return
	}
	r.host.tally.Rescued++
	for _, h := range sharers {
		t.store.Set(h.Host, value.NewMap(2).Set("ansible_failed_result", r.Result.ItemFields()).
			Set("ansible_failed_task", value.NewMap(2).Set("name", value.Str(t.ownName)).Set("action", value.Str(t.task.Written))))
	}
}

// judge applies any_errors_fatal, run_once and max_fail_percentage after a task on hosts.
func (b *batch) judge(hosts []*host, p *policy) {
	if !slices.ContainsFunc(hosts, (*host).out) {
		return
	}
	if p.fatal || p.once && hosts[0].failed {
		others := b.active(b.hosts)
		for _, h := range others {
			h.bystander = p.once && hosts[0].failed
		}
		b.fell(others...)
		b.aborted = b.aborted || b.rescuable == 0
		return
	}
	if limit := b.plan.maxFailures; limit >= 0 && float64(b.casualties)/float64(len(b.hosts)) > limit/100 {
		b.fell(b.active(b.hosts)...)
		b.end(b.hosts) // not even forced handlers run
		b.aborted = true
		b.Notify(NoHostsLeft{})
		b.Notify(NoHostsLeft{}) // Ansible says it twice
	}
}

func (b *batch) runBlock(ctx context.Context, block *playbook.Block, hosts []*host) error {
	rescues, finishes := min(len(block.Rescue), 1), min(len(block.Always), 1)
	b.rescuable, b.finishing = b.rescuable+rescues, b.finishing+finishes
	err := b.runSteps(ctx, block.Tasks, hosts)
	if b.rescuable -= rescues; err == nil && rescues > 0 {
		err = b.runSteps(ctx, block.Rescue, b.takeIn(hosts))
	}
	if b.finishing -= finishes; err != nil || finishes == 0 {
		return err
	}
	return b.despiteFailure(hosts, func() error { return b.runSteps(ctx, block.Always, hosts) })
}

// takeIn lets the hosts that have failed run again, and returns them.
func (b *batch) takeIn(hosts []*host) []*host {
	var taken []*host
	for _, h := range hosts {
		if h.bystander {
			h.bystander = false
			b.fell(h)
		} else if h.failed {
			h.failed, taken = false, append(taken, h)
		}
	}
	return taken
}

// despiteFailure lets the hosts that have failed take part in run, and no further.
func (b *batch) despiteFailure(hosts []*host, run func() error) error {
	defer b.fell(b.takeIn(hosts)...)
	return run()
}
