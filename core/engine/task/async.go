package task

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/module"
	"shevek/core/module/async"
	"shevek/core/value"
)

// asyncRule is the keywords async and poll. limit is 0 for a task that is not async.
type asyncRule struct{ limit, poll int }

func (it *itemRun) readAsync(ev *keyword.Evaluator, act action.Action) (refusal string) {
	it.async = asyncRule{ev.Int("async", it.step.Task.Async, 0), ev.Int("poll", it.step.Task.Poll, it.Config.Int(config.DefaultPollInterval))}
	if it.async.limit > 0 && !act.RunsAsJob() {
		return fmt.Sprintf("This action (%s) does not support async.", it.step.Task.Written)
	}
	return ""
}

// JobDir implements action.Node.
func (it *itemRun) JobDir() (string, error) {
	return it.Config.ForHost(it.setting).String(config.ShellAsyncDir, nil)
}

// await polls the job that a.Result has started, until it ends or its time is up.
func (it *itemRun) await(ctx context.Context, call action.Call) error {
	if it.async.limit <= 0 || it.async.poll <= 0 || it.Result.Job == nil || it.Result.Failed {
		return nil
	}
	rule := it.async
	id := value.Str(it.Result.Job.ID)
	job := it.Result.Job.ID
	if it.NoLog {
		job = "None"
	}
	it.async = asyncRule{}
	defer func() { it.async = rule }()
	status, _ := action.Lookup(async.StatusModule)
	ask := func(mode string) (action.Result, error) {
		call.Written = async.StatusModule
		call.Args = value.NewMap(2).Set("jid", id).Set("mode", value.Str(mode))
		return status.Run(ctx, &call)
	}
	var lost error
	for left := rule.limit; left > 0; left -= rule.poll {
		if !it.sleep(ctx, time.Duration(rule.poll)*time.Second) {
			return ctx.Err()
		}
		// The job may be restarting the network, so a lost connection is tried again.
		it.Result, lost = ask("status")
		if lost != nil {
			continue
		}
		state := cmp.Or(it.Result.Job, &module.JobState{})
		if state.TimedOut { // just before the last poll, and not just after
			break
		}
		if state.Finished || it.Result.Failed {
			_, _ = ask("cleanup") // the result is in hand, whatever becomes of its file
			it.Notify(event.AsyncFinished{Outcome: it.Outcome, JobID: job, Failed: it.Result.Failed})
			return nil
		}
		it.Notify(event.AsyncPolled{Outcome: it.Outcome, JobID: job})
	}
	if lost != nil {
		return lost
	}
	last := it.Result.ItemFields()
	it.failWith(value.Problemf(nil, "async task did not complete within the requested time - %ds", rule.limit))
	it.Result.Data.Set("async_result", last)
	it.Notify(event.AsyncFinished{Outcome: it.Outcome, JobID: job, Failed: true})
	return nil
}
