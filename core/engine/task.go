package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// taskRun is one task on its way through the hosts of a batch.
type taskRun struct {
	*walk
	task  *playbook.Task
	info  *event.TaskInfo
	frame *vars.Frame
	paths template.Paths

	unorderedID string    // for delivery.Target's Task; "" if the hosts take turns
	ownName     string    // info.Name without the role's; "" for a task with none
	varsFiles   *sync.Map // by name, so that hosts share one reading of each
}

func (w *walk) newTaskRun(task *playbook.Task) *taskRun {
	w.Inventory.FilesMayHaveChanged()
	w.Bridge.NextTask()
	t := &taskRun{walk: w, task: task, frame: frameOf(&task.Context, w.public), paths: searchPaths(w.plan.Play, &task.Context), varsFiles: &sync.Map{}}
	t.paths.Module = task.Action
	t.frame.Fallback = w.connectionFallback(&task.Context)
	t.frame.Play = vars.Layers{w.plan.Vars}
	t.frame.Magic = vars.Layers{taskVariables(&task.Context, t.paths)}
	t.frame.Groups = sync.OnceValue(w.Inventory.Groups)
	t.frame.Lists = []vars.Lazy{w.hostVariables(), w.roleVariables()}
	return t
}

// withTask returns t with a variant of its task, for one host.
func (t *taskRun) withTask(task *playbook.Task) *taskRun {
	variant := *t
	variant.task = task
	return &variant
}

// viewOf returns the variables of h for this task. h may be nil.
func (t *taskRun) viewOf(ctx context.Context, h *host) (vars.View, error) {
	frame := *t.frame
	if err := t.readVarsFiles(ctx, t.plan.Play, h, &frame, t.varsFiles); err != nil {
		return vars.View{}, err
	}
	return t.view(h, &frame)
}

func (t *taskRun) scope(ctx context.Context, view vars.View) *template.Scope {
	return t.Templates.Scope(ctx, view, t.paths)
}

// runTask runs a task on hosts, which are all active.
func (w *walk) runTask(ctx context.Context, task *playbook.Task, hosts []*host) error {
	if err := ctx.Err(); err != nil || w.seeking != nil && !w.seeking(task) {
		return err
	}
	w.seeking = nil
	t := w.newTaskRun(task)
	view, err := t.viewOf(ctx, hosts[0])
	if err != nil {
		return err
	}
	ev := &evaluator{scope: t.scope(ctx, view)}
	if !task.Handler && !w.Selected(ev.texts("tags", task.Tags...)) {
		return ev.errAt(task.Pos)
	}
	t.describe(ev.scope)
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
	if p.shared && t.turns != nil {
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
	w.judge(hosts, p)
	if err := w.yield(); err != nil {
		return err
	}
	for _, in := range included {
		if err := w.runSteps(ctx, in.loaded.Steps, in.hosts); err != nil {
			return err
		}
	}
	return nil
}

// runHosts runs the task, and applies its results to the run.
func (t *taskRun) runHosts(ctx context.Context, hosts []*host, p *policy) (results []*hostResult, err error) {
	runners, sharers := hosts, []*host(nil)
	if p.once {
		runners = hosts[:1]
	}
	if p.shared && t.turns == nil { // also those that are outside an include, or await a rescue
		sharers = keep(t.hosts, func(h *host) bool { return !h.unreachable })
	}
	t.Notify(event.TaskStarted{Task: t.info, Hosts: len(runners)})
	if p.workers > 1 {
		t.unorderedID = rand.Text()
	}
	t.throttled(t.task, p.workers, func() { results, err = t.spread(ctx, runners, p.workers) })
	for _, r := range results {
		if r != nil { // after Ctrl-C, the recap still counts the hosts that finished
			err = cmp.Or(err, t.settle(r, sharers))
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

func (t *taskRun) policy(ev *evaluator) (*policy, error) {
	c := &t.task.Context
	p := &policy{shared: ev.flag(c, playbook.RunOnce, false), workers: t.Flags.Forks}
	p.once = p.shared || once(t.task)
	fatal := ev.flag(c, playbook.AnyErrorsFatal, t.Config.Bool(config.AnyErrorsFatal))
	p.fatal = fatal || p.once
	if p.fatal {
		// Each host reports a template that fails, and a loop's item is not known yet.
		p.sparesUnreachable = (&evaluator{scope: ev.scope}).flag(c, playbook.IgnoreErrors, false)
	}
	if throttle := ev.int("throttle", ev.inherited(c, playbook.Throttle), 0); throttle > 0 {
		p.workers = min(p.workers, throttle)
	}
	if t.task.Action == "group_by" { // so that a group's order is the play's
		p.workers = 1
	}
	if ev.err == nil && t.turns != nil && once(t.task) {
		return nil, value.Problemf(t.task.Pos, "The '%s' module bypasses the host loop, which is currently not supported in the free strategy.", t.task.Written).
			WithRemedy("Put the task in a play with the linear strategy.")
	}
	return p, ev.errAt(t.task.Pos)
}

// spread runs the task on each host, at most workers at a time, starting them in
// order. Results are reported as they come and returned in the order of hosts.
func (t *taskRun) spread(ctx context.Context, hosts []*host, workers int) ([]*hostResult, error) {
	results, errs := make([]*hostResult, len(hosts)), make([]error, len(hosts))
	var next atomic.Int64
	ahead := t.newScout(hosts, workers)
	defer ahead.stop()
	work := func() {
		for i := next.Add(1) - 1; int(i) < len(hosts) && ctx.Err() == nil; i = next.Add(1) - 1 {
			began := time.Now()
			results[i], errs[i] = t.runHost(ctx, hosts[i])
			ahead.advance(ctx, int(next.Load()), time.Since(began))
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

// runHost runs the task on one host and reports the result. An error ends the run.
func (t *taskRun) runHost(ctx context.Context, h *host) (*hostResult, error) {
	view, err := t.viewOf(ctx, h)
	if err != nil {
		return nil, err
	}
	for {
		r, err := t.runWith(ctx, h, view)
		if err != nil || !t.wantsDebugger(ctx, r, view) {
			return r, err
		}
		again, err := t.debug(ctx, r, view)
		if again == nil {
			return r, err
		}
		t, view = again.taskRun, again.view
	}
}

func (t *taskRun) runWith(ctx context.Context, h *host, view vars.View) (*hostResult, error) {
	t.Notify(event.HostStarted{Task: t.info, Host: h.Name})
	r := &hostResult{host: h}
	if t.task.Loop == nil {
		r.part = *t.newAttempt(ctx, h, view).run(ctx)
		r.parts = []*part{&r.part}
	} else {
		t.runLoop(ctx, r, view)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if r.Result.Changed && !r.Result.Failed {
		for _, name := range r.notify {
			t.note("Notification for handler %s has been saved.", name)
		}
	}
	t.Notify(event.TaskFinished{Outcome: r.Outcome, Looped: t.task.Loop != nil && len(r.parts) > 0, Ignored: r.ignored})
	return r, nil
}
