package task

import (
	"context"
	"fmt"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/module"
	"shevek/core/value"
)

// asyncRule is the keywords async and poll. limit is 0 for a task that is not async.
type asyncRule struct{ limit, poll int }

func (a *itemRun) readAsync(ev *keyword.Evaluator, act action.Action) (refusal string) {
	a.async = asyncRule{ev.Int("async", a.step.Task.Async, 0), ev.Int("poll", a.step.Task.Poll, a.Config.Int(config.DefaultPollInterval))}
	if a.async.limit > 0 && !act.RunsAsJob() {
		return fmt.Sprintf("This action (%s) does not support async.", a.step.Task.Written)
	}
	return ""
}

// JobDir implements action.Node.
func (a *itemRun) JobDir() (string, error) {
	return a.Config.ForHost(a.setting).String(config.ShellAsyncDir, nil)
}

// await polls the job that a.Result has started, until it ends or its time is up.
func (a *itemRun) await(ctx context.Context, call action.Call) error {
	id, started := a.Result.Data.Get("ansible_job_id")
	if a.async.limit <= 0 || a.async.poll <= 0 || !started || a.Result.Failed {
		return nil
	}
	rule, job := a.async, value.Text(id)
	if a.NoLog {
		job = "None"
	}
	a.async = asyncRule{}
	defer func() { a.async = rule }()
	status, _ := action.Lookup(module.JobStatus)
	ask := func(mode string) (action.Result, error) {
		call.Written, call.Args = module.JobStatus, value.NewMap(2).Set("jid", id).Set("mode", value.Str(mode))
		return status.Run(ctx, &call)
	}
	var lost error
	for left := rule.limit; left > 0; left -= rule.poll {
		if !a.sleep(ctx, time.Duration(rule.poll)*time.Second) {
			return ctx.Err()
		}
		// The job may be restarting the network, so a lost connection is tried again.
		if a.Result, lost = ask("status"); lost != nil {
			continue
		}
		if a.Result.Failed && a.Result.Msg() == module.JobTimedOut { // just before the last poll, and not just after
			break
		}
		if finished, _ := a.Result.Data.Get("finished"); value.Truth(finished) || a.Result.Failed {
			_, _ = ask("cleanup") // the result is in hand, whatever becomes of its file
			a.Notify(event.AsyncFinished{Task: a.step.Info, Host: a.Host, JobID: job, Failed: a.Result.Failed})
			return nil
		}
		a.Notify(event.AsyncPolled{Task: a.step.Info, Host: a.Host, JobID: job})
	}
	if lost != nil {
		return lost
	}
	last := a.Result.ItemFields()
	a.failWith(value.Problemf(nil, "async task did not complete within the requested time - %ds", rule.limit))
	a.Result.Data.Set("async_result", last)
	a.Notify(event.AsyncFinished{Task: a.step.Info, Host: a.Host, JobID: job, Failed: true})
	return nil
}
