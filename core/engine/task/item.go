package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"shevek/core/action"
	"shevek/core/bridge"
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
	// Delivery is the Runner's, which in a simulated run also gathers the item's doubts.
	Delivery Delivery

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
	early                           *earlyTurn           // set if it is evaluated before its turn
	loop                            *loopAhead           // set if other items may be sent with it
	pluginLoop                      *bridge.Loop         // keeps a connection plugin open between items; nil without a loop
	sum                             *loopSum             // of the items before this one; nil without a loop
	runsOnce                        bool                 // its action has begun, with no retry and no time limit
	async                           asyncRule
	ignoreErrors, ignoreUnreachable bool
}

func (s *Step) newItemRun(ctx context.Context, h *inventory.Host, view vars.View) *itemRun {
	it := &itemRun{Runner: s.Runner, step: s, host: h, view: view, where: view, defined: &value.Map{}}
	it.scope = s.Scope(it.templating(ctx), view)
	it.place = it.scope
	it.Outcome = event.Outcome{Task: s.Info, Host: h.Name}
	it.Item = value.Null{}
	it.keywordScope = it.scope
	it.Delivery = s.Runner.Delivery
	if it.Doubter != nil {
		it.Delivery = followedDelivery{it.Delivery, it}
	}
	return it
}

// templating returns the context in which the item's templates are evaluated.
func (it *itemRun) templating(ctx context.Context) context.Context {
	return template.WithTask(ctx, templateTask{it})
}

// templateTask implements template.Task.
type templateTask struct{ *itemRun }

func (it templateTask) HidesOutput() bool { return it.NoLog }

// IsReal evaluates check_mode in a scope of its own, whose lookups are held back.
func (it templateTask) IsReal() bool {
	if !it.Flags.Check || it.Connections.Reroute != nil || it.settings().ServedAt() != "" {
		return false
	}
	ev := keyword.Evaluator{Scope: it.step.Scope(context.Background(), it.view)}
	return !ev.Flag(&it.step.Task.Context, playbook.CheckMode, true) && ev.Err == nil
}

func (it templateTask) Deprecated(message string) {
	if d := (module.Deprecation{Msg: message, Version: template.RemovedIn, Shown: true}); !slices.Contains(it.deprecations, d) {
		it.deprecations = append(it.deprecations, d)
	}
}

func (it *itemRun) evaluator() *keyword.Evaluator { return &keyword.Evaluator{Scope: it.scope} }

// readPolicy reads the keywords that say how a failure is treated. If no_log cannot
// be evaluated, nothing is shown.
func (it *itemRun) readPolicy() error {
	ev := it.evaluator()
	it.NoLog = ev.Flag(&it.step.Task.Context, playbook.NoLog, it.Config.Bool(config.DefaultNoLog)) || ev.Err != nil
	it.ignoreErrors = ev.Flag(&it.step.Task.Context, playbook.IgnoreErrors, false)
	it.ignoreUnreachable = ev.Flag(&it.step.Task.Context, playbook.IgnoreUnreachable, false)
	return ev.Err
}

func (it *itemRun) run(ctx context.Context) *ItemResult {
	err := it.try(it.templating(ctx))
	if it.loop.hasRunUnasked() {
		err = errOutdated
	}
	if err != nil {
		it.abort(err)
	}
	if len(it.deprecations) > 0 {
		if wanted, _ := it.Config.ForHost(it.setting).Bool(config.DeprecationWarnings, nil); wanted {
			it.Result.Deprecations = append(it.Result.Deprecations, it.deprecations...)
		}
	}
	it.injectInvocation()
	it.Ignored = it.Result.Failed && it.ignoreErrors || it.Result.Unreachable && it.ignoreUnreachable
	it.define()
	it.hideDefined()
	return &it.ItemResult
}

// injectInvocation puts a module's arguments in its result, where the settings ask for that.
func (it *itemRun) injectInvocation() {
	if it.Result.Invocation == nil {
		return
	}
	if wanted, _ := it.Config.ForHost(it.setting).Bool(config.InjectInvocation, nil); wanted {
		it.Result.RegistersInvocation = true
	}
}

func (it *itemRun) try(ctx context.Context) error {
	it.revealConnection(ctx)
	policyErr := it.readPolicy()
	delegateErr := it.delegate(ctx)
	if delegateErr != nil && !errors.Is(delegateErr, template.ErrUndefined) { // a condition may guard only that
		return delegateErr
	}
	failing, err := keyword.FirstFalse(it.scope, it.step.Task.When)
	if failing != nil {
		it.Result = skipped(failing)
		it.Delegate = ""
		return nil
	}
	if err = cmp.Or(err, delegateErr, policyErr); err != nil {
		return err
	}
	if err := it.bindAction(); err != nil {
		return err
	}
	act, known := it.action()
	if it.step.Task.Outer != nil {
		act.Name = it.step.Task.Action
		act.Unevaluated = "apply"
	} else if !known {
		return fmt.Errorf("Cannot resolve '%s' to an action or module.", it.step.Task.Written)
	}
	if act.Name == action.GatherFacts && it.step.Task.External == nil {
		if act, err = it.chooseGatherer(act); err != nil {
			return err
		}
	}
	args, err := it.arguments(ctx, act)
	if err != nil {
		return value.Because(err, it.step.Task.ActionPos, fmt.Sprintf("Finalization of task args for '%s' failed.", act.FullName()))
	}
	if it.step.Task.Outer != nil {
		it.Result = includeResult(it.step.Task, args)
		it.IncludeArgs = args
		return nil
	}
	it.Args = args
	return it.repeat(ctx, it.throughMocks(it.throughPlugin(act)), args)
}

// bindAction evaluates the action's name, if that is a template.
func (it *itemRun) bindAction() error {
	if it.step.Task.Templated == nil {
		return nil
	}
	ev := it.evaluator()
	name := ev.Text("action", it.step.Task.Templated.Name, "")
	if ev.Err != nil {
		return ev.Err
	}
	task, err := it.Loader.Bind(it.step.Play, it.step.Task, name)
	if err == nil {
		info := *it.step.Info
		info.Action = task.Action
		it.Task = &info
		it.step = it.step.withTask(task)
	}
	return err
}

// warnUnlessHidden is for a warning that may quote the task's data.
func (it *itemRun) warnUnlessHidden(p *value.Problem) {
	if !it.NoLog {
		it.warn(p)
	}
}

func skipped(condition value.Value) action.Result {
	return action.Result{Skipped: true, NeverRan: true,
		Data: value.NewMap(2).Set("skip_reason", value.Str("Conditional result was False")).Set("false_condition", condition)}
}

// abort fails the task with an error from outside its action.
func (it *itemRun) abort(err error) {
	it.failWith(value.Because(err, it.step.Task.Pos, "Task failed."))
	if unreachable := (*transport.UnreachableError)(nil); errors.As(err, &unreachable) {
		it.Result.Failed = false
		it.Result.Unreachable = true
	}
}

func (it *itemRun) failWith(problem *value.Problem) {
	it.Result = action.Result{Failed: true, Problem: problem, Data: value.NewMap(1).Set("msg", value.Str(problem.Message()))}
	it.Ignored = it.ignoreErrors
}

// define notes the variables that the result gives to what comes after it.
func (it *itemRun) define() {
	it.defined = &value.Map{}
	if it.FactsOwner == nil {
		it.defined.Update(it.Result.Loaded).Update(it.Result.Variables)
	}
	if it.step.Task.Register != "" {
		it.defined.Set(it.step.Task.Register, it.Result.Fields())
	}
	for name, written := range it.step.Task.Projections.All() {
		it.defined.Set(name, asVariable(written))
	}
}

// after returns a scope that sees the result so far.
func (it *itemRun) after(ctx context.Context) *template.Scope {
	return it.step.Scope(ctx, it.viewAfter())
}

// override applies changed_when and failed_when.
func (it *itemRun) override(ctx context.Context) {
	res := &it.Result
	if res.Skipped {
		return
	}
	if len(it.step.Task.ChangedWhen) > 0 {
		changed, err := keyword.AllHold(it.after(ctx), it.step.Task.ChangedWhen)
		if err != nil {
			it.badCondition("changed_when", err)
			return
		}
		res.Changed = changed
		res.Data.Set("changed_when_result", value.Bool(changed))
	}
	if len(it.step.Task.FailedWhen) == 0 {
		return
	}
	failed, err := keyword.AllHold(it.after(ctx), it.step.Task.FailedWhen)
	if err != nil {
		it.badCondition("failed_when", err)
		return
	}
	res.Data.Set("failed_when_result", value.Bool(failed))
	if failed {
		it.markFailed()
	} else {
		res.Forgive()
		res.PassedFailedWhen = true
	}
}

// badCondition fails the task as Ansible does, and also shows the cause, which
// Ansible leaves in the result.
func (it *itemRun) badCondition(keyword string, err error) {
	it.Result.Data = it.Result.Data.Clone().Set(keyword+"_result", value.Str(value.AsProblem(err).Message()))
	it.Result.NoteSuppressed(keyword)
	it.markFailed()
	it.Result.Problem = value.Because(err, it.step.Task.Pos, "Task failed.")
}

func (it *itemRun) markFailed() {
	res := &it.Result
	res.Failed = true
	if res.Problem != nil {
		return
	}
	res.Problem = value.Problemf(it.step.Task.Pos, "Task failed: Action failed: %s", cmp.Or(res.Msg(), "Unknown error."))
	if !res.Data.Has("msg") {
		res.Data.Set("msg", value.Str(res.Problem.Summary))
	}
}
