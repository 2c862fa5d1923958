package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// repeat runs the action until its result will do, or no retry is left.
func (a *attempt) repeat(ctx context.Context, act action.Action, args *value.Map) error {
	ev, task := a.evaluator(), a.task
	call := action.Call{
		Written: task.Written, Verbosity: a.Flags.Verbosity, Node: a, Scope: a.scope, Paths: a.paths, Reader: a.Reader, Warn: a.warnUnlessHidden,
		Title: cmp.Or(a.info.Name, task.Written), Vars: a.view, Data: a.loader.Data, Pause: a.pause, MergeMaps: a.store.MergeMaps,
		Check: ev.flag(&task.Context, playbook.CheckMode, a.Flags.Check), Diff: ev.flag(&task.Context, playbook.Diff, a.Flags.Diff),
	}
	retries := 0
	if task.Retries != nil || len(task.Until) > 0 {
		retries = max(ev.int("retries", task.Retries, 3), 0)
	}
	delay := time.Duration(ev.number("delay", task.Delay, 5) * float64(time.Second))
	limit := ev.int("timeout", cmp.Or(ev.inherited(&task.Context, playbook.Timeout), a.Flags.Keywords[playbook.Timeout]), a.Config.Int(config.TaskTimeout))
	a.notify, a.Diff = ev.texts("notify", ev.inherited(&task.Context, playbook.Notify)), call.Diff
	if task.Role != nil {
		call.RolePath = task.Role.Path
	}
	refusal := a.readAsync(ev, act)
	if ev.err != nil {
		return ev.err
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
			excuse(&a.Result)
			return nil
		}
		a.Notify(event.Retrying{Outcome: a.Outcome, Left: retries - attempts + 1, Tries: retries + 1})
		if !a.sleep(ctx, delay) {
			return ctx.Err()
		}
	}
}

// perform runs the action once, for at most limit seconds if that is above 0.
func (a *attempt) perform(ctx context.Context, act action.Action, call *action.Call, limit int) (err error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(limit)*time.Second)
		defer cancel()
		call.Scope = a.scope.Until(ctx)
	}
	if !act.OnController && a.Delegate == "" {
		a.host.reached.Store(true)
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
		a.Result.Problem = value.Because(a.Result.Problem, a.task.Pos, "Task failed.")
	}
	a.Result.Quiet = a.Result.Quiet || a.task.Action == "setup" && !a.Result.Failed
	a.notePython()
	if a.task.Action == gatherFacts && a.Result.Facts != nil && !a.Result.Failed {
		a.Result.Quiet, a.Result.Facts = true, a.Result.Facts.Clone().Set(vars.GatheredFact, value.Bool(true))
	}
	return err
}

func (a *attempt) satisfied(ctx context.Context) (bool, error) {
	if len(a.task.Until) == 0 {
		return !a.Result.Failed, nil
	}
	return allHold(a.after(ctx), a.task.Until)
}

// excuse lets a task that has run out of retries pass if failed_when found no fault in its last
// try. Roles use that to wait for something that they can do without.
func excuse(res *action.Result) {
	if verdict, judged := res.Data.Get("failed_when_result"); judged && !value.Truth(verdict) {
		res.Failed = false
		res.Excused = true
	}
}
