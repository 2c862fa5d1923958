package engine

import (
	"context"

	"shevek/core/playbook"
)

// walk takes some hosts of a batch through the play in step. The linear strategy has
// one walk for the whole batch, and the others have one for each host.
type walk struct {
	*batch
	rescuable  int                       // how many enclosing blocks have a rescue
	recovering int                       // how many rescue and always sections it is in
	seeking    func(*playbook.Task) bool // until the task of --start-at-task is reached
	upcoming   [][]playbook.Step         // what follows the current step, at each depth
	tasksMet   int                       // that their tags have let run, or might have
	horizon    horizon
	forkQueue  *forkQueue // nil under the linear strategy
}

func (b *batch) newWalk() *walk { return &walk{batch: b} }

func (w *walk) run(ctx context.Context, hosts []*host) error {
	// A host may have been failed along with another, outside the block that rescued that one.
	defer func() { w.markFailed(keep(hosts, func(h *host) bool { return h.failed && !w.errorsCleared[h] })...) }()
	if gather := w.plan.gather; gather != nil {
		needy := keep(hosts, func(h *host) bool { return !w.plan.gatherOnce || !w.store.Gathered(h.Host) })
		if err := w.runSteps(ctx, []playbook.Step{gather}, needy); err != nil {
			return err
		}
	}
	if validate := w.plan.validate; validate != nil {
		if err := w.runSteps(ctx, []playbook.Step{validate}, hosts); err != nil {
			return err
		}
	}
	w.seeking = w.startAt
	for _, section := range w.plan.Sections {
		if err := w.runSection(ctx, section, hosts); err != nil {
			return err
		}
	}
	return nil
}

// runSection runs steps, and then the handlers.
func (w *walk) runSection(ctx context.Context, steps []playbook.Step, hosts []*host) error {
	if err := w.runSteps(ctx, steps, hosts); err != nil {
		return err
	}
	flush := func() error { return w.flushHandlers(ctx, hosts) }
	if w.plan.forceHandlers {
		return w.despiteFailure(hosts, flush)
	}
	return flush()
}

func (w *walk) runSteps(ctx context.Context, steps []playbook.Step, hosts []*host) error {
	depth := len(w.upcoming)
	defer func() { w.upcoming = w.upcoming[:depth] }()
	for i, step := range steps {
		w.upcoming = append(w.upcoming[:depth], steps[i+1:])
		w.stopIfAborted(hosts)
		before := hosts
		hosts = w.active(hosts)
		if len(hosts) < len(before) {
			w.miss(before, steps[i:])
		}
		if len(hosts) == 0 {
			return nil
		}
		var err error
		switch step := step.(type) {
		case *playbook.Task:
			err = w.runTask(ctx, step, hosts)
		case *playbook.Repeat:
			err = w.runRepeat(ctx, step, hosts)
		case *playbook.Block:
			if step.Role != nil {
				err = w.runRole(ctx, step, hosts)
			} else {
				err = w.runBlock(ctx, step, hosts, func() error { return w.runSteps(ctx, step.Tasks, hosts) })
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
func (w *walk) runRole(ctx context.Context, block *playbook.Block, hosts []*host) error {
	role := block.Role
	w.warnOfReserved(role.Params)
	if !role.Repeats {
		hosts = keep(hosts, func(h *host) bool { return !w.rolesRun[roleRun{h, role.Identity}] })
	}
	before := make([]int, len(hosts))
	for i, h := range hosts {
		before[i] = h.tasksRun
	}
	err := w.runSteps(ctx, block.Tasks, hosts)
	for i, h := range hosts {
		if w.leaving[h] == role {
			delete(w.leaving, h)
		}
		if !h.out() && h.tasksRun > before[i] {
			w.rolesRun[roleRun{h, role.Identity}] = true
		}
	}
	return err
}

// runBlock runs body, which stands for the block's tasks, and then its rescue and always sections.
func (w *walk) runBlock(ctx context.Context, block *playbook.Block, hosts []*host, body func() error) error {
	rescues := min(len(block.Rescue), 1)
	w.rescuable += rescues
	err := body()
	w.rescuable -= rescues
	if err == nil && rescues > 0 {
		err = w.rescue(ctx, block.Rescue, hosts)
	}
	if err != nil || len(block.Always) == 0 {
		return err
	}
	return w.despiteFailure(hosts, func() error { return w.runSteps(ctx, block.Always, hosts) })
}
