package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/core/vars"
)

// itemRun is a task for one host and one item, from its condition to its result.
type itemRun struct {
	*Runner
	ItemResult
	step  *Step
	host  *inventory.Host
	view  vars.View
	scope *template.Scope
	place *template.Scope // the variables that say where it runs: the delegate's, or scope
	// addressScope is place with the delegate as inventory_hostname, or nil without a delegate.
	addressScope *template.Scope
	// keywordScope is scope without what the connection keywords themselves define.
	keywordScope *template.Scope
	where        vars.View  // the view behind place
	defined      *value.Map // by register and set_fact, for later conditions and items

	pluginEnv                       *value.Map           // the environment as an action plugin has changed it
	deprecations                    []module.Deprecation // of its templates
	async                           asyncRule
	ignoreErrors, ignoreUnreachable bool
}

func (s *Step) newItemRun(ctx context.Context, h *inventory.Host, view vars.View) *itemRun {
	a := &itemRun{Runner: s.Runner, step: s, host: h, view: view, where: view, defined: &value.Map{}}
	a.scope = s.Scope(template.WithTask(ctx, templateTask{a}), view)
	a.place, a.Outcome, a.Item = a.scope, event.Outcome{Task: s.Info, Host: h.Name}, value.Null{}
	a.keywordScope = a.scope
	return a
}

// templateTask implements template.Task.
type templateTask struct{ *itemRun }

func (a templateTask) HidesOutput() bool { return a.NoLog }

// IsReal evaluates check_mode in a scope of its own, whose lookups are held back.
func (a templateTask) IsReal() bool {
	if !a.Flags.Check || a.Connections.Reroute != nil || a.settings().ServedAt() != "" {
		return false
	}
	ev := keyword.Evaluator{Scope: a.step.Scope(context.Background(), a.view)}
	return !ev.Flag(&a.step.Task.Context, playbook.CheckMode, true) && ev.Err == nil
}

func (a templateTask) Deprecated(message string) {
	if d := (module.Deprecation{Msg: message, Version: template.RemovedIn, Shown: true}); !slices.Contains(a.deprecations, d) {
		a.deprecations = append(a.deprecations, d)
	}
}

func (a *itemRun) evaluator() *keyword.Evaluator { return &keyword.Evaluator{Scope: a.scope} }

// readPolicy reads the keywords that say how a failure is treated. If no_log cannot
// be evaluated, nothing is shown.
func (a *itemRun) readPolicy() error {
	ev := a.evaluator()
	a.NoLog = ev.Flag(&a.step.Task.Context, playbook.NoLog, a.Config.Bool(config.DefaultNoLog)) || ev.Err != nil
	a.ignoreErrors = ev.Flag(&a.step.Task.Context, playbook.IgnoreErrors, false)
	a.ignoreUnreachable = ev.Flag(&a.step.Task.Context, playbook.IgnoreUnreachable, false)
	return ev.Err
}

func (a *itemRun) run(ctx context.Context) *ItemResult {
	if err := a.try(template.WithTask(ctx, templateTask{a})); err != nil {
		a.abort(err)
	}
	if len(a.deprecations) > 0 {
		if wanted, _ := a.Config.ForHost(a.setting).Bool(config.DeprecationWarnings, nil); wanted {
			a.Result.Deprecations = append(a.Result.Deprecations, a.deprecations...)
		}
	}
	a.Ignored = a.Result.Failed && a.ignoreErrors || a.Result.Unreachable && a.ignoreUnreachable
	a.define()
	return &a.ItemResult
}

func (a *itemRun) try(ctx context.Context) error {
	a.revealConnection(ctx)
	policyErr, delegateErr := a.readPolicy(), a.delegate(ctx)
	if delegateErr != nil && !errors.Is(delegateErr, template.ErrUndefined) { // a condition may guard only that
		return delegateErr
	}
	failing, err := keyword.FirstFalse(a.scope, a.step.Task.When)
	if failing != nil {
		a.Result, a.Delegate = skipped(failing), ""
		return nil
	}
	if err = cmp.Or(err, delegateErr, policyErr); err != nil {
		return err
	}
	if err := a.bindAction(); err != nil {
		return err
	}
	act, known := a.action()
	if a.step.Task.Outer != nil {
		act.Name, act.Unevaluated = a.step.Task.Action, "apply"
	} else if !known {
		return fmt.Errorf("Cannot resolve '%s' to an action or module.", a.step.Task.Written)
	}
	args, err := a.arguments(ctx, act)
	if err != nil {
		return value.Because(err, a.step.Task.ActionPos, fmt.Sprintf("Finalization of task args for '%s' failed.", act.FullName()))
	}
	if a.step.Task.Outer != nil {
		a.Result, a.IncludeArgs = includeResult(a.step.Task, args), args
		return nil
	}
	a.Args = args
	return a.repeat(ctx, a.throughPlugin(act), args)
}

// bindAction evaluates the action's name, if that is a template.
func (a *itemRun) bindAction() error {
	if a.step.Task.Templated == nil {
		return nil
	}
	ev := a.evaluator()
	name := ev.Text("action", a.step.Task.Templated.Name, "")
	if ev.Err != nil {
		return ev.Err
	}
	task, err := a.Loader.Bind(a.step.Play, a.step.Task, name)
	if err == nil {
		info := *a.step.Info
		info.Action = task.Action
		a.Task = &info
		a.step = a.step.withTask(task)
	}
	return err
}

// warnUnlessHidden is for a warning that may quote the task's data.
func (a *itemRun) warnUnlessHidden(p *value.Problem) {
	if !a.NoLog {
		a.warn(p)
	}
}

func skipped(condition value.Value) action.Result {
	return action.Result{Skipped: true, NeverRan: true,
		Data: value.NewMap(2).Set("skip_reason", value.Str("Conditional result was False")).Set("false_condition", condition)}
}

// abort fails the task with an error from outside its action.
func (a *itemRun) abort(err error) {
	a.failWith(value.Because(err, a.step.Task.Pos, "Task failed."))
	if unreachable := (*transport.UnreachableError)(nil); errors.As(err, &unreachable) {
		a.Result.Failed, a.Result.Unreachable = false, true
	}
}

func (a *itemRun) failWith(problem *value.Problem) {
	a.Result = action.Result{Failed: true, Problem: problem, Data: value.NewMap(1).Set("msg", value.Str(problem.Message()))}
	a.Ignored = a.ignoreErrors
}

// define notes the variables that the result gives to what comes after it.
func (a *itemRun) define() {
	a.defined = &value.Map{}
	if a.FactsOwner == nil {
		a.defined.Update(a.Result.Loaded).Update(a.Result.Variables)
	}
	if a.step.Task.Register != "" {
		a.defined.Set(a.step.Task.Register, a.Result.Fields())
	}
}

// after returns a scope that sees the result so far.
func (a *itemRun) after(ctx context.Context) *template.Scope {
	a.define()
	view := a.view
	if a.Result.Facts != nil {
		view = view.WithFacts(a.Result.Facts)
	}
	return a.step.Scope(ctx, view.With(a.defined))
}

// override applies changed_when and failed_when.
func (a *itemRun) override(ctx context.Context) {
	res := &a.Result
	if res.Skipped {
		return
	}
	if len(a.step.Task.ChangedWhen) > 0 {
		changed, err := keyword.AllHold(a.after(ctx), a.step.Task.ChangedWhen)
		if err != nil {
			a.badCondition("changed_when_result", err)
			return
		}
		res.Changed = changed
	}
	if len(a.step.Task.FailedWhen) == 0 {
		return
	}
	failed, err := keyword.AllHold(a.after(ctx), a.step.Task.FailedWhen)
	if err != nil {
		a.badCondition("failed_when_result", err)
		return
	}
	if res.Data.Set("failed_when_result", value.Bool(failed)); failed {
		a.markFailed()
	} else {
		res.Forgive()
	}
}

// badCondition fails the task as Ansible does, and also shows the cause, which
// Ansible leaves in the result.
func (a *itemRun) badCondition(key string, err error) {
	a.Result.Data.Set(key, value.Str(value.AsProblem(err).Message()))
	a.markFailed()
	a.Result.Problem = value.Because(err, a.step.Task.Pos, "Task failed.")
}

func (a *itemRun) markFailed() {
	res := &a.Result
	if res.Failed = true; res.Problem != nil {
		return
	}
	res.Problem = value.Problemf(a.step.Task.Pos, "Task failed: Action failed: %s", cmp.Or(res.Msg(), "Unknown error."))
	if !res.Data.Has("msg") {
		res.Data.Set("msg", value.Str(res.Problem.Summary))
	}
}
