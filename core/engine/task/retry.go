package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

const maxTimeout = 100_000_000 // seconds

// repeat runs the action until its result will do, or no retry is left.
func (it *itemRun) repeat(ctx context.Context, act action.Action, args *value.Map) error {
	ev := it.evaluator()
	task := it.step.Task
	call := action.Call{
		Written: task.Written, Verbosity: it.Flags.Verbosity, Node: it, Scope: it.scope, Paths: it.step.Paths, Reader: it.Reader, Warn: it.warnUnlessHidden,
		BeforeTurn: it.isEarly(),
		Title:      cmp.Or(it.step.Info.Name, task.Written), Vars: it.view, Data: it.Loader.Data, Pause: it.witnessedPause, MergeMaps: it.Loader.MergeMaps,
		Check: ev.Flag(&task.Context, playbook.CheckMode, it.Flags.Check), Diff: ev.Flag(&task.Context, playbook.Diff, it.Flags.Diff),
	}
	retries := 0
	if task.Retries != nil || len(task.Until) > 0 {
		retries = max(ev.Int("retries", task.Retries, 3), 0)
	}
	delay := time.Duration(ev.Number("delay", task.Delay, 5) * float64(time.Second))
	limit := ev.Int("timeout", cmp.Or(ev.Inherited(&task.Context, playbook.Timeout), it.Connections.Flags.Keywords[playbook.Timeout]), it.Config.Int(config.TaskTimeout))
	if limit < 0 || limit > maxTimeout {
		ev.Err = cmp.Or(ev.Err, fmt.Errorf("Timeout %d is invalid, it must be between 0 and %d.", limit, maxTimeout))
	}
	it.Notifications = ev.Texts("notify", ev.Inherited(&task.Context, playbook.Notify))
	it.Diff = call.Diff
	if task.Role != nil {
		call.RolePath = task.Role.Path
	}
	refusal := it.readAsync(ev, act)
	if ev.Err != nil {
		return ev.Err
	} else if refusal != "" {
		it.Result = action.Refusal(value.Problemf(task.Pos, "%s", refusal))
		return nil
	}
	it.runsOnce = retries == 0 && limit <= 0
	ctx = it.attempting(ctx, limit, retries, delay)
	for attempts := 1; ; attempts++ {
		call.Args = args.Clone()
		if err := it.perform(ctx, act, &call, limit); err != nil || it.Result.Final {
			return err
		}
		if retries > 0 {
			it.Result.Data.Set("attempts", value.NewInt(attempts))
		}
		it.override(ctx)
		if err := it.keepPasswords(&call); err != nil {
			return err
		}
		if err := it.changeInventory(ctx); err != nil || retries == 0 {
			return err
		}
		if done, err := it.satisfied(ctx); done || err != nil {
			return err
		}
		if attempts > retries {
			it.Result.Data.Set("attempts", value.NewInt(retries))
			it.markFailed()
			applyFailedWhen(&it.Result)
			return nil
		}
		it.Notify(event.Retrying{Outcome: it.Outcome, Left: retries - attempts + 1, Tries: retries + 1})
		if !it.sleep(ctx, delay) {
			return ctx.Err()
		}
	}
}

// perform runs the action once, for at most limit seconds if that is above 0.
func (it *itemRun) perform(ctx context.Context, act action.Action, call *action.Call, limit int) (err error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(limit)*time.Second)
		defer cancel()
		call.Scope = it.scope.Until(ctx)
	}
	if !act.OnController && it.Delegate == "" {
		it.Reached = true
	}
	it.Result, err = it.runAction(ctx, act, call)
	if err == nil {
		err = it.await(ctx, *call)
	}
	if (err != nil || it.Result.Failed) && errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(err, delivery.ErrTimedOut) {
		it.abort(fmt.Errorf("Timed out after %d second(s).", limit))
		it.Result.Final = true
		it.Result.Data.Set("timedout", value.NewMap(1).Set("period", value.NewInt(limit)))
		return nil
	}
	it.NoLog = it.NoLog || it.Result.Secret
	if it.Result.Problem != nil {
		it.Result.Problem = value.Because(it.Result.Problem, it.step.Task.Pos, "Task failed.")
	}
	it.Result.Quiet = it.Result.Quiet || action.TraitsOf(it.step.Task.Action).GathersFacts && !it.Result.Failed
	it.notePython()
	if it.step.Task.Action == action.GatherFacts && it.Result.Facts != nil && !it.Result.Failed {
		it.Result.Facts = it.Result.Facts.Clone().Set(vars.GatheredFact, value.Bool(true))
	}
	return err
}

func (it *itemRun) satisfied(ctx context.Context) (bool, error) {
	if len(it.step.Task.Until) == 0 {
		return !it.Result.Failed, nil
	}
	return keyword.AllHold(it.after(ctx), it.step.Task.Until)
}

// applyFailedWhen lets a task that has run out of retries pass if failed_when found no fault in its last
// try. Roles use that to wait for something that they can do without.
func applyFailedWhen(res *action.Result) {
	if res.PassedFailedWhen {
		res.Failed = false
		res.FailureOverridden = true
	}
}
