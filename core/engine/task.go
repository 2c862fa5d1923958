package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// taskRun is one task on its way through the hosts of a batch.
type taskRun struct {
	*batch
	task  *playbook.Task
	info  *TaskInfo
	frame *vars.Frame
	paths template.Paths

	ownName   string   // info.Name without the role's; "" for a task with none
	varsFiles sync.Map // by name, so that hosts share one reading of each
}

func (b *batch) newTaskRun(task *playbook.Task) *taskRun {
	t := &taskRun{batch: b, task: task, frame: frameOf(&task.Context, b.Roles), paths: searchPaths(b.plan.Play, &task.Context)}
	t.paths.Module = task.Action
	t.frame.Fallback = b.connectionFallback(&task.Context)
	t.frame.Play = vars.Layers{b.plan.Vars}
	t.frame.Magic = vars.Layers{b.hostVariables(), b.roleVariables(), taskVariables(&task.Context, t.paths)}
	return t
}

// viewOf returns the variables of h for this task. h may be nil.
func (t *taskRun) viewOf(ctx context.Context, h *host) (vars.View, error) {
	frame := *t.frame
	if err := t.readVarsFiles(ctx, t.plan.Play, h, &frame, &t.varsFiles); err != nil {
		return vars.View{}, err
	}
	return t.view(h, &frame)
}

func (t *taskRun) scope(ctx context.Context, view vars.View) *template.Scope {
	return t.Templates.Scope(ctx, view, t.paths)
}

// Title is a task's name as lists show it, with no template evaluated.
func Title(task *playbook.Task) string {
	if task.Name == nil {
		return task.Written
	}
	return withRole(task, value.Text(task.Name))
}

func withRole(task *playbook.Task, name string) string {
	if task.Role == nil {
		return name
	}
	return task.Role.Name + " : " + name
}

// describe names the task with the variables of its first host.
func (t *taskRun) describe(scope *template.Scope) {
	name := t.task.Written
	if value.Truth(t.task.Name) {
		shown, warning, err := scope.Preview(t.task.Name)
		if errors.Is(err, template.ErrOmitted) {
			shown = value.Str(name)
		} else if err != nil { // a name is not worth failing for
			shown, warning = t.task.Name, value.AsProblem(err)
		}
		if name = value.Text(shown); warning != nil {
			t.warn(warning)
		}
		t.ownName, name = name, withRole(t.task, name)
	} else if role, ok := includedRole(t.task); ok {
		name += " : " + role
	} else {
		name = withRole(t.task, name)
	}
	check := (&evaluator{scope: scope}).flag(&t.task.Context, playbook.CheckMode, t.Flags.Check)
	ev := &evaluator{scope: scope}
	noLog := ev.flag(&t.task.Context, playbook.NoLog, t.Config.Bool(config.DefaultNoLog)) || ev.err != nil
	t.info = &TaskInfo{Name: name, Action: t.task.Action, Pos: t.task.Pos, Handler: t.task.Handler, Check: check, NoLog: noLog, Loaded: t.task}
}

// runTask runs a task on hosts, which are all active.
func (b *batch) runTask(ctx context.Context, task *playbook.Task, hosts []*host) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t := b.newTaskRun(task)
	view, err := t.viewOf(ctx, hosts[0])
	if err != nil {
		return err
	}
	ev := &evaluator{scope: t.scope(ctx, view)}
	if !task.Handler && !b.Selected(ev.texts("tags", task.Tags...)) {
		return ev.errAt(task.Pos)
	}
	t.describe(ev.scope)
	if task.Action == playbook.Meta {
		return t.runMeta(ctx, hosts)
	}
	p := t.policy(ev)
	if ev.err != nil {
		return ev.errAt(task.Pos)
	}

	runners, sharers := hosts, []*host(nil)
	if p.once {
		runners, sharers = hosts[:1], hosts
	}
	b.Notify(TaskStarted{Task: t.info, Hosts: len(runners)})
	results, err := t.spread(ctx, runners, p.workers)
	for _, r := range results {
		if r != nil { // after Ctrl-C, the recap still counts the hosts that finished
			err = cmp.Or(err, t.settle(r, sharers))
		}
	}
	if err != nil {
		return err
	}
	included, err := t.loadIncludes(results)
	if err != nil {
		return err
	}
	b.judge(hosts, p)
	for _, in := range included {
		if err := b.runSteps(ctx, in.steps, in.hosts); err != nil {
			return err
		}
	}
	return nil
}

// policy is how a task is shared out, and what its failure means for other hosts.
type policy struct {
	once, fatal bool
	workers     int
}

func (t *taskRun) policy(ev *evaluator) *policy {
	c := &t.task.Context
	p := &policy{once: ev.flag(c, playbook.RunOnce, false), workers: t.Flags.Forks}
	fatal := ev.flag(c, playbook.AnyErrorsFatal, t.Config.Bool(config.AnyErrorsFatal))
	// ignore_errors may use a loop's item, so a failure to evaluate it here means nothing.
	p.fatal = (fatal || p.once) && !(&evaluator{scope: ev.scope}).flag(c, playbook.IgnoreErrors, false)
	if throttle := ev.int("throttle", ev.inherited(c, playbook.Throttle), 0); throttle > 0 {
		p.workers = min(p.workers, throttle)
	}
	return p
}

// spread runs the task on each host, at most workers at a time, starting them in
// order. Results are reported as they come and returned in the order of hosts.
func (t *taskRun) spread(ctx context.Context, hosts []*host, workers int) ([]*hostResult, error) {
	results, errs := make([]*hostResult, len(hosts)), make([]error, len(hosts))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; int(i) < len(hosts) && ctx.Err() == nil; i = next.Add(1) - 1 {
			results[i], errs[i] = t.runHost(ctx, hosts[i])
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
	t.Notify(HostStarted{Task: t.info, Host: h.Name})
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
			t.note(2, "Notification for handler %s has been saved.", name)
		}
	}
	t.Notify(TaskFinished{Outcome: r.Outcome, Looped: t.task.Loop != nil && len(r.parts) > 0, Ignored: r.ignored})
	return r, nil
}
