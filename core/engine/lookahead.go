package engine

import (
	"cmp"
	"context"
	"iter"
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
	most      int   // tasks
	halvings  int   // of that number; each change adds some, since it makes all that was sent useless
	changes   int64 // the run's count when the current task began
	variables int   // counts the tasks that may have defined some
	later     map[*playbook.Task]*laterTask
}

// laterTask is a task whose calls are made before its turn.
type laterTask struct {
	*taskRun
	sent     sync.Map // a sentCalls for each *inventory.Host
	includes laterIncludes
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
	z.most = min(t.Config.Int(config.LookAhead), max(2, callsInFlight/len(hosts))) >> z.halvings
	takesCalls := func(h *host) bool { return early.TakesEarlyCalls(h.Name) }
	if slices.ContainsFunc(hosts, takesCalls) && !action.TraitsOf(t.step.Task.Action).OnController && t.step.Task.Outer == nil && !surelyRuns(t.step.Task) {
		t.later = t.listLater(ctx, slices.Backward(t.upcoming), z.most, z.later)
		z.later = map[*playbook.Task]*laterTask{}
		for _, later := range t.later.tasks {
			z.later[later.step.Task] = later
		}
	}
	return func() {
		delete(z.later, t.step.Task)
		if early.Changes() != z.changes {
			z.halvings = min(z.halvings+2, 6)
		} else {
			z.halvings = max(z.halvings-1, 0)
		}
		if traits := action.TraitsOf(t.step.Task.Action); len(t.step.Task.Registered()) > 0 || traits.OnController || traits.GathersFacts || t.step.Task.Outer != nil {
			z.variables++
		}
	}
}

// surelyRuns reports whether a task has no condition, and runs code that may do anything.
func surelyRuns(loaded *playbook.Task) bool {
	return len(loaded.When) == 0 && (loaded.External != nil || loaded.Action == "raw" || loaded.Action == "script")
}

// laterList is the tasks that may be sent early, in their order.
type laterList struct {
	tasks []*laterTask
	ends  bool // the task after them would make it useless to send more
}

// listLater takes up to most tasks from some lists of steps. It reuses those in known.
func (w *walk) listLater(ctx context.Context, lists iter.Seq2[int, []playbook.Step], most int, known map[*playbook.Task]*laterTask) (list laterList) {
	budget := 8 * most // of tasks that are passed over too
	var visit func(steps []playbook.Step) (goOn bool)
	visit = func(steps []playbook.Step) bool {
		for _, step := range steps {
			budget--
			if budget < 0 || len(list.tasks) >= most {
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
				if later := known[step]; later != nil {
					list.tasks = append(list.tasks, later)
				} else if later := w.newLaterTask(ctx, step); later != nil {
					list.tasks = append(list.tasks, later)
				}
			}
		}
		return true
	}
	for _, steps := range lists {
		if !visit(steps) {
			list.ends = true
			break
		}
	}
	return list
}

// newLaterTask returns nil for a task that cannot be sent early and includes none, or that the tags leave out.
func (w *walk) newLaterTask(ctx context.Context, loaded *playbook.Task) *laterTask {
	if loaded.Outer == nil && !task.CanLookAhead(loaded) {
		return nil
	}
	later := &laterTask{taskRun: w.prepare(loaded)}
	ev := &keyword.Evaluator{Scope: later.step.Scope(template.WithForesight(ctx), vars.View{})}
	if !w.Selected(ev.Texts("tags", loaded.Tags...)) || ev.Err != nil {
		return nil
	}
	return later
}

// lookAhead sends h the calls of the later tasks, unless the current one has changed something already.
func (t *taskRun) lookAhead(ctx context.Context, h *host) {
	early := t.tasks.Early
	if len(t.later.tasks) == 0 || !early.TakesEarlyCalls(h.Name) || early.Changes() != t.horizon.changes {
		return
	}
	left := t.horizon.most
	budget := 8 * left // of includes, which may include themselves
	var send func(list laterList) (goOn bool)
	send = func(list laterList) bool {
		for _, later := range list.tasks {
			if left == 0 || budget == 0 {
				return false
			}
			if later.step.Task.Outer == nil {
				left--
				later.sendTo(ctx, h, t.step.UnorderedID)
				continue
			}
			budget--
			for _, included := range later.includedFor(ctx, h) {
				if !send(included) {
					return false
				}
			}
		}
		return !list.ends
	}
	send(t.later)
}

// sendTo sends h the task's calls, unless that has been done. unorderedID is that of the current task.
func (l *laterTask) sendTo(ctx context.Context, h *host, unorderedID string) {
	if !l.hasBeenSent(h.Host) {
		sent := sentCalls{changes: l.horizon.changes, variables: l.horizon.variables, at: time.Now()}
		step := *l.step
		step.UnorderedID = unorderedID
		sent.complete = step.LookAhead(ctx, h.Host)
		l.sent.Store(h.Host, sent)
	}
}
