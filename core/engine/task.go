package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
}

func (b *batch) newTaskRun(task *playbook.Task) *taskRun {
	t := &taskRun{batch: b, task: task, frame: frameOf(&task.Context, b.Roles), paths: searchPaths(b.plan.Play, &task.Context)}
	t.paths.Module = task.Action
	t.frame.Fallback = b.connectionFallback(&task.Context)
	t.frame.Play = vars.Layers{b.plan.Vars}
	t.frame.Magic = vars.Layers{b.playVariables(), taskVariables(&task.Context, t.paths)}
	return t
}

// viewOf returns the variables of h for this task. h may be nil.
func (t *taskRun) viewOf(ctx context.Context, h *host) (vars.View, error) {
	frame := *t.frame
	if err := t.readVarsFiles(ctx, t.plan.Play, h, &frame); err != nil {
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
		name = withRole(t.task, name)
	} else if role, ok := includedRole(t.task); ok {
		name += " : " + role
	} else {
		name = withRole(t.task, name)
	}
	check := (&evaluator{scope: scope}).flag(&t.task.Context, playbook.CheckMode, t.Flags.Check)
	t.info = &TaskInfo{Name: name, Action: t.task.Action, Pos: t.task.Pos, Handler: t.task.Handler, Check: check}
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
		return ev.err
	}
	t.describe(ev.scope)
	if task.Action == playbook.Meta {
		return t.runMeta(ctx, hosts)
	}
	once := ev.flag(&task.Context, playbook.RunOnce, false)
	fatal := ev.flag(&task.Context, playbook.AnyErrorsFatal, b.Config.Bool(config.AnyErrorsFatal))
	workers := b.Flags.Forks
	if throttle := int(ev.number("throttle", task.Keywords[playbook.Throttle], 0)); throttle > 0 {
		workers = min(workers, throttle)
	}
	if ev.err != nil {
		return ev.err
	}

	b.Notify(TaskStarted{t.info})
	runners, sharers := hosts, []*host(nil)
	if once {
		runners, sharers = hosts[:1], hosts
	}
	results, err := t.spread(ctx, runners, workers)
	if err != nil {
		return err
	}
	for _, r := range results {
		if err := t.settle(r, sharers); err != nil {
			return err
		}
	}
	included := t.loadIncludes(results)
	b.judge(hosts, fatal || once && hosts[0].failed)
	for _, in := range included {
		if err := b.runSteps(ctx, in.steps, in.hosts); err != nil {
			return err
		}
	}
	return nil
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

// judge applies any_errors_fatal and max_fail_percentage after a task on hosts.
func (b *batch) judge(hosts []*host, fatal bool) {
	if !slices.ContainsFunc(hosts, (*host).out) {
		return
	}
	if fatal {
		b.setFailed(b.active(b.hosts), true)
		b.aborted = b.aborted || b.rescuable == 0
		return
	}
	failed := len(keep(b.hosts, func(h *host) bool { return h.failed }))
	if limit := b.plan.maxFailures; limit >= 0 && b.rescuable == 0 && float64(failed)/float64(len(b.hosts)) > limit/100 {
		b.setFailed(b.active(b.hosts), true)
		b.aborted = true
		b.Notify(NoHostsLeft{})
		b.Notify(NoHostsLeft{}) // Ansible says it twice
	}
}

// Selected reports whether --tags and --skip-tags let a task with these tags run.
func (e *Engine) Selected(tags []string) bool {
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	names := func(wanted []string) bool {
		return slices.ContainsFunc(wanted, has) || len(tags) == 0 && slices.Contains(wanted, "untagged")
	}
	only, skip := e.Flags.Tags, e.Flags.SkipTags
	broad := len(only) == 0 || slices.Contains(only, "all") || slices.Contains(only, "tagged") && len(tags) > 0
	if !has("always") && !names(only) && (!broad || has("never")) {
		return false
	}
	if slices.Contains(skip, "all") {
		return has("always") && !slices.Contains(skip, "always")
	}
	return !names(skip) && (!slices.Contains(skip, "tagged") || len(tags) == 0)
}

// Tags evaluates the tags of a task of plan, or of the play itself.
func (e *Engine) Tags(ctx context.Context, plan *Plan, c *playbook.Context) ([]string, error) {
	scope, err := e.staticScope(ctx, plan.Play, c)
	if err != nil {
		return nil, err
	}
	ev := &evaluator{scope: scope}
	tags := ev.texts("tags", c.Tags...)
	slices.Sort(tags)
	return slices.Compact(tags), ev.err
}
