package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// taskRun is one task on its way through the hosts of a batch.
type taskRun struct {
	*walk
	step      *task.Step
	frame     *vars.Frame
	own       *laterTask // this task, as far as it has been sent early; nil if none is
	later     laterList  // those that each host is sent before their turn
	varsFiles sync.Map   // by name, so that hosts share one reading of each
}

func (w *walk) newTaskRun(loaded *playbook.Task) *taskRun {
	w.Inventory.FilesMayHaveChanged()
	w.Bridge.NextTask()
	return w.prepare(loaded)
}

// prepare is newTaskRun for a task whose turn need not have come.
func (w *walk) prepare(loaded *playbook.Task) *taskRun {
	paths := searchPaths(w.plan.Play, &loaded.Context)
	paths.Module = loaded.Action
	t := &taskRun{walk: w, frame: w.frameOf(&loaded.Context, w.public)}
	t.step = &task.Step{Runner: w.tasks, Task: loaded, Play: w.plan.Play, Paths: paths, Vars: t.viewOf, Debug: w.plan.debug}
	t.frame.Fallback = w.connectionFallback(&loaded.Context)
	t.frame.Play = vars.Layers{w.plan.Vars}
	t.frame.Magic = vars.Layers{taskVariables(&loaded.Context, paths)}
	t.frame.Groups = sync.OnceValue(w.Inventory.Groups)
	t.frame.Lists = []vars.Lazy{w.hostVariables(), w.roleVariables()}
	return t
}

// hostResult is the outcome of a task for one host.
type hostResult struct {
	task.ItemResult
	Items     []*task.ItemResult
	Projected *value.Map
	host      *host
}

// viewOf returns the variables of h for this task. h may be nil.
func (t *taskRun) viewOf(ctx context.Context, h *inventory.Host) (vars.View, error) {
	frame := *t.frame
	if err := t.readVarsFiles(ctx, t.plan.Play, h, &frame, &t.varsFiles); err != nil {
		return vars.View{}, err
	}
	return t.store.View(h, &frame)
}

// runTask runs a task on hosts, which are all active.
func (w *walk) runTask(ctx context.Context, task *playbook.Task, hosts []*host) error {
	if err := ctx.Err(); err != nil || w.seeking != nil && !w.seeking(task) {
		return err
	}
	w.seeking = nil
	t := w.newTaskRun(task)
	view, err := t.viewOf(ctx, hosts[0].Host)
	if err != nil {
		return err
	}
	ev := &keyword.Evaluator{Scope: t.step.Scope(ctx, view)}
	selected := task.Handler || w.Selected(ev.Texts("tags", task.Tags...))
	if selected || slices.ContainsFunc(task.Tags, isComputed) {
		w.tasksMet++
	}
	if !selected {
		return ev.ErrAt(task.Pos)
	}
	w.warnOfReservedOnce(t.frame.Play, vars.Layers{w.store.Extra}, t.frame.Defaults, t.frame.Task)
	t.step.Describe(ev.Scope, t.forkQueue != nil)
	if task.Action == playbook.Meta {
		return t.runMeta(ctx, hosts)
	}
	p, err := t.policy(ev)
	if err != nil {
		return err
	}
	if yes, err := t.approved(ctx); !yes {
		return err
	}
	run := t.runHosts
	if p.shared && t.forkQueue != nil {
		run = t.runOnceFree
	}
	results, err := run(ctx, hosts, p)
	if err != nil {
		return err
	}
	included, err := t.loadIncludes(results)
	if err != nil {
		return err
	}
	w.applyFailurePolicy(hosts, p)
	if err := w.yield(); err != nil {
		return err
	}
	return w.runIncluded(ctx, included)
}

// runHosts runs the task, and applies its results to the run.
func (t *taskRun) runHosts(ctx context.Context, hosts []*host, p *policy) (results []*hostResult, err error) {
	runners := hosts
	sharers := []*host(nil)
	if p.once {
		runners = hosts[:1]
	}
	if p.shared && t.forkQueue == nil { // also those that are outside an include, or await a rescue
		sharers = keep(t.hosts, func(h *host) bool { return !h.unreachable })
	}
	t.Notify(event.TaskStarted{Task: t.step.Info, Hosts: len(runners)})
	if p.workers > 1 {
		t.step.UnorderedID = rand.Text()
	}
	defer t.planAhead(ctx, runners)()
	t.throttled(t.step.Task, p.workers, func() { results, err = t.spread(ctx, runners, p.workers) })
	for _, r := range results {
		if r != nil { // after Ctrl-C, the recap still counts the hosts that finished
			err = cmp.Or(err, t.applyResult(r, sharers))
		}
	}
	return results, err
}

// policy is how a task is shared out, and what its failure means for other hosts.
type policy struct {
	once              bool // only the first host runs it
	shared            bool // the others get its result
	fatal             bool // a host that fails, or is unreachable, takes the others with it
	sparesUnreachable bool // but not the latter, since the task ignores errors
	workers           int
}

func (t *taskRun) policy(ev *keyword.Evaluator) (*policy, error) {
	c := &t.step.Task.Context
	p := &policy{shared: ev.Flag(c, playbook.RunOnce, false), workers: t.Flags.Forks}
	p.once = p.shared || once(t.step.Task)
	fatal := ev.Flag(c, playbook.AnyErrorsFatal, t.Config.Bool(config.AnyErrorsFatal))
	p.fatal = fatal || p.once
	if p.fatal {
		// Each host reports a template that fails, and a loop's item is not known yet.
		p.sparesUnreachable = (&keyword.Evaluator{Scope: ev.Scope}).Flag(c, playbook.IgnoreErrors, false)
	}
	if throttle := ev.Int("throttle", ev.Inherited(c, playbook.Throttle), 0); throttle > 0 {
		p.workers = min(p.workers, throttle)
	}
	if action.TraitsOf(t.step.Task.Action).OneAtATime {
		p.workers = 1
	}
	if ev.Err == nil && t.forkQueue != nil && once(t.step.Task) {
		return nil, value.Problemf(t.step.Task.Pos, "The '%s' module bypasses the host loop, which is currently not supported in the free strategy.", t.step.Task.Written).
			WithRemedy("Put the task in a play with the linear strategy.")
	}
	return p, ev.ErrAt(t.step.Task.Pos)
}

// spread runs the task on each host, at most workers at a time, starting them in
// order. Results are reported as they come and returned in the order of hosts.
func (t *taskRun) spread(ctx context.Context, hosts []*host, workers int) ([]*hostResult, error) {
	results := make([]*hostResult, len(hosts))
	errs := make([]error, len(hosts))
	var next atomic.Int64
	ahead := t.newLaterHosts(hosts, workers)
	defer ahead.stop()
	work := func() {
		for i := next.Add(1) - 1; int(i) < len(hosts) && ctx.Err() == nil; i = next.Add(1) - 1 {
			began := time.Now()
			results[i], errs[i] = t.runHost(ctx, hosts[i])
			ahead.advance(ctx, int(next.Load()), hosts[i], time.Since(began))
		}
	}
	var wg sync.WaitGroup
	for range min(workers, len(hosts)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	return results, cmp.Or(ctx.Err(), cmp.Or(errs...))
}

func (t *taskRun) runHost(ctx context.Context, h *host) (*hostResult, error) {
	t.lookAhead(ctx, h)
	r, err := t.step.Run(ctx, h.Host)
	if r == nil {
		return nil, err
	}
	if r.Reached {
		h.reached.Store(true)
	}
	return &hostResult{ItemResult: r.ItemResult, Items: r.Items, Projected: r.Projected, host: h}, err
}
