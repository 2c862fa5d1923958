package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine/keyword"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/vars"
)

// horizon is how far a walk looks ahead, and what it has sent. docs/look-ahead.md has the rules.
type horizon struct {
	halvings  int   // of the number of tasks; each change adds some, since it makes all that was sent useless
	changes   int64 // the run's count when the current task began
	variables int   // counts the tasks that may have defined some
	later     map[*playbook.Task]*laterTask
}

// laterTask is a task whose calls are made before its turn.
type laterTask struct {
	*taskRun
	sent sync.Map // a sentCalls for each *inventory.Host
}

// sentCalls says what has been sent to a host for a task, and in what state of the run.
type sentCalls struct {
	complete  bool
	changes   int64
	variables int
	at        time.Time
}

// hasBeenSent reports whether h has been sent calls that are still of use.
func (l *laterTask) hasBeenSent(h *inventory.Host) bool {
	stored, _ := l.sent.Load(h)
	sent, _ := stored.(sentCalls)
	isCurrent := sent.changes == l.horizon.changes && time.Since(sent.at) < delivery.FreshFor*3/4
	return isCurrent && (sent.complete || sent.variables == l.horizon.variables)
}

// planAhead chooses the later tasks that each host is sent as it starts this one. end must be called
// once this one is over.
func (t *taskRun) planAhead(ctx context.Context, hosts []*host) (end func()) {
	early := t.tasks.Early
	if early == nil || t.forkQueue != nil {
		return func() {}
	}
	z := &t.horizon
	z.changes = early.Changes()
	t.own = cmp.Or(z.later[t.step.Task], &laterTask{taskRun: t})
	t.step.LooksAhead = true
	// With many hosts a task takes longer, and answers that are asked for too early would go stale.
	const callsInFlight = 256
	most := min(t.Config.Int(config.LookAhead), max(2, callsInFlight/len(hosts))) >> z.halvings
	takesCalls := func(h *host) bool { return early.TakesEarlyCalls(h.Name) }
	if slices.ContainsFunc(hosts, takesCalls) && !action.TraitsOf(t.step.Task.Action).OnController && t.step.Task.Outer == nil && !surelyRuns(t.step.Task) {
		t.chooseLater(ctx, most)
	}
	return func() {
		delete(z.later, t.step.Task)
		if early.Changes() != z.changes {
			z.halvings = min(z.halvings+2, 6)
		} else {
			z.halvings = max(z.halvings-1, 0)
		}
		if traits := action.TraitsOf(t.step.Task.Action); t.step.Task.Register != "" || traits.OnController || traits.GathersFacts || t.step.Task.Outer != nil {
			z.variables++
		}
	}
}

// surelyRuns reports whether a task has no condition, and runs code that may do anything.
func surelyRuns(loaded *playbook.Task) bool {
	return len(loaded.When) == 0 && (loaded.External != nil || loaded.Action == "raw" || loaded.Action == "script")
}

// chooseLater takes the next tasks that can be sent early, up to one that would make that useless.
func (t *taskRun) chooseLater(ctx context.Context, most int) {
	kept := t.horizon.later
	t.horizon.later = map[*playbook.Task]*laterTask{}
	budget := 8 * most // of tasks that are passed over too
	var visit func(steps []playbook.Step) (goOn bool)
	visit = func(steps []playbook.Step) bool {
		for _, step := range steps {
			budget--
			if budget < 0 || len(t.later) >= most {
				return false
			}
			switch step := step.(type) {
			case *playbook.Block:
				if !visit(step.Tasks) || !visit(step.Always) {
					return false
				}
			case *playbook.Task:
				if surelyRuns(step) {
					return false
				}
				if later := t.laterTask(ctx, step, kept[step]); later != nil {
					t.later = append(t.later, later)
					t.horizon.later[step] = later
				}
			}
		}
		return true
	}
	for _, steps := range slices.Backward(t.upcoming) {
		if !visit(steps) {
			return
		}
	}
}

// laterTask returns nil for a task that cannot be sent early, or that the tags leave out. known may be nil.
func (t *taskRun) laterTask(ctx context.Context, loaded *playbook.Task, known *laterTask) *laterTask {
	if known == nil {
		if !task.CanLookAhead(loaded) {
			return nil
		}
		known = &laterTask{taskRun: t.prepare(loaded)}
		ev := &keyword.Evaluator{Scope: known.step.Scope(template.WithForesight(ctx), vars.View{})}
		if !t.Selected(ev.Texts("tags", loaded.Tags...)) || ev.Err != nil {
			return nil
		}
	}
	known.step.UnorderedID = t.step.UnorderedID
	return known
}

// lookAhead sends h the calls of the later tasks, unless the current one has changed something already.
func (t *taskRun) lookAhead(ctx context.Context, h *host) {
	early := t.tasks.Early
	if len(t.later) == 0 || !early.TakesEarlyCalls(h.Name) || early.Changes() != t.horizon.changes {
		return
	}
	for _, later := range t.later {
		later.sendTo(ctx, h, later.step)
	}
}

// sendTo has step send h the task's calls, unless that has been done.
func (l *laterTask) sendTo(ctx context.Context, h *host, step *task.Step) {
	if !l.hasBeenSent(h.Host) {
		sent := sentCalls{changes: l.horizon.changes, variables: l.horizon.variables, at: time.Now()}
		sent.complete = step.LookAhead(ctx, h.Host)
		l.sent.Store(h.Host, sent)
	}
}
