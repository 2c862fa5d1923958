package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// repeat runs the action until its result will do, or no retry is left.
func (a *itemRun) repeat(ctx context.Context, act action.Action, args *value.Map) error {
	ev, task := a.evaluator(), a.step.Task
	call := action.Call{
		Written: task.Written, Verbosity: a.Flags.Verbosity, Node: a, Scope: a.scope, Paths: a.step.Paths, Reader: a.Reader, Warn: a.warnUnlessHidden,
		Title: cmp.Or(a.step.Info.Name, task.Written), Vars: a.view, Data: a.Loader.Data, Pause: a.pause, MergeMaps: a.Loader.MergeMaps,
		Check: ev.Flag(&task.Context, playbook.CheckMode, a.Flags.Check), Diff: ev.Flag(&task.Context, playbook.Diff, a.Flags.Diff),
	}
	retries := 0
	if task.Retries != nil || len(task.Until) > 0 {
		retries = max(ev.Int("retries", task.Retries, 3), 0)
	}
	delay := time.Duration(ev.Number("delay", task.Delay, 5) * float64(time.Second))
	limit := ev.Int("timeout", cmp.Or(ev.Inherited(&task.Context, playbook.Timeout), a.Connections.Flags.Keywords[playbook.Timeout]), a.Config.Int(config.TaskTimeout))
	a.Notifications, a.Diff = ev.Texts("notify", ev.Inherited(&task.Context, playbook.Notify)), call.Diff
	if task.Role != nil {
		call.RolePath = task.Role.Path
	}
	refusal := a.readAsync(ev, act)
	if ev.Err != nil {
		return ev.Err
	} else if refusal != "" {
		a.Result = action.Refusal(value.Problemf(task.Pos, "%s", refusal))
		return nil
	}
	for attempts := 1; ; attempts++ {
		call.Args = args.Clone()
		if err := a.perform(ctx, act, &call, limit); err != nil || a.Result.Final {
			return err
		}
		if retries > 0 {
			a.Result.Data.Set("attempts", value.NewInt(attempts))
		}
		a.override(ctx)
		if err := a.keepPasswords(&call); err != nil {
			return err
		}
		if err := a.changeInventory(ctx); err != nil || retries == 0 {
			return err
		}
		if done, err := a.satisfied(ctx); done || err != nil {
			return err
		}
		if attempts > retries {
			a.Result.Data.Set("attempts", value.NewInt(retries))
			a.markFailed()
			applyFailedWhen(&a.Result)
			return nil
		}
		a.Notify(event.Retrying{Outcome: a.Outcome, Left: retries - attempts + 1, Tries: retries + 1})
		if !a.sleep(ctx, delay) {
			return ctx.Err()
		}
	}
}

// perform runs the action once, for at most limit seconds if that is above 0.
func (a *itemRun) perform(ctx context.Context, act action.Action, call *action.Call, limit int) (err error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(limit)*time.Second)
		defer cancel()
		call.Scope = a.scope.Until(ctx)
	}
	if !act.OnController && a.Delegate == "" {
		a.Reached = true
	}
	if a.Result, err = act.Run(ctx, call); err == nil {
		err = a.await(ctx, *call)
	}
	if (err != nil || a.Result.Failed) && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		a.abort(fmt.Errorf("Timed out after %d second(s).", limit))
		a.Result.Final = true
		a.Result.Data.Set("timedout", value.NewMap(1).Set("period", value.NewInt(limit)))
		return nil
	}
	a.NoLog = a.NoLog || a.Result.Secret
	if a.Result.Problem != nil {
		a.Result.Problem = value.Because(a.Result.Problem, a.step.Task.Pos, "Task failed.")
	}
	a.Result.Quiet = a.Result.Quiet || action.TraitsOf(a.step.Task.Action).GathersFacts && !a.Result.Failed
	a.notePython()
	if a.step.Task.Action == action.GatherFacts && a.Result.Facts != nil && !a.Result.Failed {
		a.Result.Facts = a.Result.Facts.Clone().Set(vars.GatheredFact, value.Bool(true))
	}
	return err
}

func (a *itemRun) satisfied(ctx context.Context) (bool, error) {
	if len(a.step.Task.Until) == 0 {
		return !a.Result.Failed, nil
	}
	return keyword.AllHold(a.after(ctx), a.step.Task.Until)
}

// applyFailedWhen lets a task that has run out of retries pass if failed_when found no fault in its last
// try. Roles use that to wait for something that they can do without.
func applyFailedWhen(res *action.Result) {
	if verdict, judged := res.Data.Get("failed_when_result"); judged && !value.Truth(verdict) {
		res.Failed = false
		res.Excused = true
	}
}
