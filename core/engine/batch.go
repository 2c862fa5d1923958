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

	ended     map[*host]bool             // by meta
	notified  map[*host][]string         // the names and topics that await a flush
	late      map[*host][]*playbook.Task // handlers notified too late for the last flush
	rolesRun  map[roleRun]bool           // true once the role is complete
	magic     *value.Map                 // of the play; nil when the set of hosts has changed
	rescuable int                        // how many enclosing blocks have a rescue
	aborted   bool                       // the failure of some hosts has ended the playbook
	playEnded bool
}

type roleRun struct {
	host     *host
	identity string
}

func newBatch(e *Engine, plan *Plan, hosts []*inventory.Host) *batch {
	b := &batch{
		Engine: e, plan: plan, ended: map[*host]bool{}, notified: map[*host][]string{}, rolesRun: map[roleRun]bool{},
		late:     map[*host][]*playbook.Task{},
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

func (b *batch) run(ctx context.Context) error {
	entered := b.active(b.hosts)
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

func (b *batch) runBlock(ctx context.Context, block *playbook.Block, hosts []*host) error {
	rescues := min(len(block.Rescue), 1)
	b.rescuable += rescues
	err := b.runSteps(ctx, block.Tasks, hosts)
	b.rescuable -= rescues
	if err == nil && rescues > 0 {
		fallen := keep(hosts, func(h *host) bool { return h.failed })
		b.setFailed(fallen, false)
		err = b.runSteps(ctx, block.Rescue, fallen)
	}
	if err != nil || len(block.Always) == 0 {
		return err
	}
	return b.despiteFailure(hosts, func() error { return b.runSteps(ctx, block.Always, hosts) })
}

// despiteFailure lets the hosts that have failed take part in run, and no further.
func (b *batch) despiteFailure(hosts []*host, run func() error) error {
	fallen := keep(hosts, func(h *host) bool { return h.failed })
	b.setFailed(fallen, false)
	defer b.setFailed(fallen, true)
	return run()
}

func (b *batch) setFailed(hosts []*host, failed bool) {
	for _, h := range hosts {
		h.failed, b.magic = failed, nil
	}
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

// playVariables returns the magic variables that describe the play.
func (b *batch) playVariables() *value.Map {
	if b.magic != nil {
		return b.magic
	}
	var all, going, inBatch, roles, dependencies []string
	for _, h := range b.plan.Matched {
		if all = append(all, h.Name); !b.host(h).out() && !b.ended[b.host(h)] {
			going = append(going, h.Name)
		}
	}
	for _, h := range b.active(b.hosts) {
		inBatch = append(inBatch, h.Name)
	}
	var addDependencies func(*playbook.Role)
	addDependencies = func(role *playbook.Role) {
		for _, dependency := range role.Dependencies {
			if addDependencies(dependency); !slices.Contains(dependencies, dependency.Name) {
				dependencies = append(dependencies, dependency.Name)
			}
		}
	}
	for _, role := range b.Roles {
		roles = append(roles, role.Name)
		addDependencies(role)
	}
	b.magic = value.NewMap(9).Set("ansible_play_name", value.Str(b.plan.Title)).
		Set("ansible_play_hosts_all", value.Strs(all)).Set("ansible_play_hosts", value.Strs(going)).
		Set("ansible_play_batch", value.Strs(inBatch)).Set("play_hosts", value.Strs(inBatch)).
		Set("ansible_play_role_names", value.Strs(roles)).Set("role_names", value.Strs(roles)).
		Set("ansible_dependent_role_names", value.Strs(dependencies)).
		Set("ansible_role_names", value.Strs(slices.Compact(slices.Sorted(slices.Values(slices.Concat(roles, dependencies))))))
	return b.magic
}
