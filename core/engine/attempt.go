package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/core/vars"
)

// attempt is a task for one host and one item, from its condition to its result.
type attempt struct {
	*taskRun
	part
	host  *host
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

func (t *taskRun) newAttempt(ctx context.Context, h *host, view vars.View) *attempt {
	a := &attempt{taskRun: t, host: h, view: view, where: view, defined: &value.Map{}}
	a.scope = t.scope(template.WithTask(ctx, templateTask{a}), view)
	a.place, a.Outcome, a.item = a.scope, event.Outcome{Task: t.info, Host: h.Name}, value.Null{}
	a.keywordScope = a.scope
	return a
}

// templateTask implements template.Task.
type templateTask struct{ *attempt }

func (a templateTask) HidesOutput() bool { return a.NoLog }

// IsReal evaluates check_mode in a scope of its own, whose lookups are held back.
func (a templateTask) IsReal() bool {
	if !a.Flags.Check || a.Reroute != nil || a.servedAt() != "" {
		return false
	}
	ev := evaluator{scope: a.taskRun.scope(context.Background(), a.view)}
	return !ev.flag(&a.task.Context, playbook.CheckMode, true) && ev.err == nil
}

func (a templateTask) Deprecated(message string) {
	if d := (module.Deprecation{Msg: message, Version: template.RemovedIn, Shown: true}); !slices.Contains(a.deprecations, d) {
		a.deprecations = append(a.deprecations, d)
	}
}

func (a *attempt) evaluator() *evaluator { return &evaluator{scope: a.scope} }

// readPolicy reads the keywords that say how a failure is treated. If no_log cannot
// be evaluated, nothing is shown.
func (a *attempt) readPolicy() error {
	ev := a.evaluator()
	a.NoLog = ev.flag(&a.task.Context, playbook.NoLog, a.Config.Bool(config.DefaultNoLog)) || ev.err != nil
	a.ignoreErrors = ev.flag(&a.task.Context, playbook.IgnoreErrors, false)
	a.ignoreUnreachable = ev.flag(&a.task.Context, playbook.IgnoreUnreachable, false)
	return ev.err
}

func (a *attempt) run(ctx context.Context) *part {
	if err := a.try(template.WithTask(ctx, templateTask{a})); err != nil {
		a.abort(err)
	}
	if len(a.deprecations) > 0 {
		if wanted, _ := a.Config.ForHost(a.setting).Bool(config.DeprecationWarnings, nil); wanted {
			a.Result.Deprecations = append(a.Result.Deprecations, a.deprecations...)
		}
	}
	a.ignored = a.Result.Failed && a.ignoreErrors || a.Result.Unreachable && a.ignoreUnreachable
	a.define()
	return &a.part
}

func (a *attempt) try(ctx context.Context) error {
	a.revealConnection(ctx)
	policyErr, delegateErr := a.readPolicy(), a.delegate(ctx)
	if delegateErr != nil && !errors.Is(delegateErr, template.ErrUndefined) { // a condition may guard only that
		return delegateErr
	}
	failing, err := firstFalse(a.scope, a.task.When)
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
	if a.task.Outer != nil {
		act.Name, act.Unevaluated = a.task.Action, "apply"
	} else if !known {
		return fmt.Errorf("Cannot resolve '%s' to an action or module.", a.task.Written)
	}
	args, err := a.arguments(ctx, act)
	if err != nil {
		return value.Because(err, a.task.ActionPos, fmt.Sprintf("Finalization of task args for '%s' failed.", act.FullName()))
	}
	if a.task.Outer != nil {
		a.Result, a.includeArgs = includeResult(a.task, args), args
		return nil
	}
	a.args = args
	return a.repeat(ctx, a.throughPlugin(act), args)
}

// bindAction evaluates the action's name, if that is a template.
func (a *attempt) bindAction() error {
	if a.task.Templated == nil {
		return nil
	}
	ev := a.evaluator()
	name := ev.text("action", a.task.Templated.Name, "")
	if ev.err != nil {
		return ev.err
	}
	task, err := a.loader.Bind(a.plan.Play, a.task, name)
	if err == nil {
		info := *a.info
		a.taskRun, info.Action, a.Task = a.withTask(task), task.Action, &info
	}
	return err
}

// warnUnlessHidden is for a warning that may quote the task's data.
func (a *attempt) warnUnlessHidden(p *value.Problem) {
	if !a.NoLog {
		a.warn(p)
	}
}

func skipped(condition value.Value) action.Result {
	return action.Result{Skipped: true, NeverRan: true,
		Data: value.NewMap(2).Set("skip_reason", value.Str("Conditional result was False")).Set("false_condition", condition)}
}

// abort fails the task with an error from outside its action.
func (a *attempt) abort(err error) {
	a.failWith(value.Because(err, a.task.Pos, "Task failed."))
	if unreachable := (*transport.UnreachableError)(nil); errors.As(err, &unreachable) {
		a.Result.Failed, a.Result.Unreachable = false, true
	}
}

func (a *attempt) failWith(problem *value.Problem) {
	a.Result = action.Result{Failed: true, Problem: problem, Data: value.NewMap(1).Set("msg", value.Str(problem.Message()))}
	a.ignored = a.ignoreErrors
}

// define notes the variables that the result gives to what comes after it.
func (a *attempt) define() {
	a.defined = &value.Map{}
	if a.factsOwner == nil {
		a.defined.Update(a.Result.Loaded).Update(a.Result.Variables)
	}
	if a.task.Register != "" {
		a.defined.Set(a.task.Register, a.Result.Fields())
	}
}

// after returns a scope that sees the result so far.
func (a *attempt) after(ctx context.Context) *template.Scope {
	a.define()
	view := a.view
	if a.Result.Facts != nil {
		view = view.WithFacts(a.Result.Facts)
	}
	return a.taskRun.scope(ctx, view.With(a.defined))
}

// override applies changed_when and failed_when.
func (a *attempt) override(ctx context.Context) {
	res := &a.Result
	if res.Skipped {
		return
	}
	if len(a.task.ChangedWhen) > 0 {
		changed, err := allHold(a.after(ctx), a.task.ChangedWhen)
		if err != nil {
			a.badCondition("changed_when_result", err)
			return
		}
		res.Changed = changed
	}
	if len(a.task.FailedWhen) == 0 {
		return
	}
	failed, err := allHold(a.after(ctx), a.task.FailedWhen)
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
func (a *attempt) badCondition(key string, err error) {
	a.Result.Data.Set(key, value.Str(value.AsProblem(err).Message()))
	a.markFailed()
	a.Result.Problem = value.Because(err, a.task.Pos, "Task failed.")
}

func (a *attempt) markFailed() {
	res := &a.Result
	if res.Failed = true; res.Problem != nil {
		return
	}
	res.Problem = value.Problemf(a.task.Pos, "Task failed: Action failed: %s", cmp.Or(res.Msg(), "Unknown error."))
	if !res.Data.Has("msg") {
		res.Data.Set("msg", value.Str(res.Problem.Summary))
	}
}
