package task

import (
	"context"
	"fmt"
	"time"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/value"
)

// Witness follows the tasks of a run that is recorded or replayed. It must be safe for concurrent use.
type Witness interface {
	// Begin is called as a task starts on a host, and gives the context of all that the task does.
	// end is given the result, or nil if there is none. Its error ends the run.
	Begin(ctx context.Context, s *Step, h *inventory.Host) (_ context.Context, end func(*Result) error)
	// Attempt gives the context of one run of the task's action.
	Attempt(ctx context.Context, a Attempt) context.Context
	// Whole has run do an action that is recorded as one call.
	Whole(ctx context.Context, t delivery.Target, call module.Call, run func(context.Context) (module.Result, error)) (module.Result, error)
	// Paused is told that the run leaves some hosts alone for d, or until an answer if d is 0.
	Paused(hosts []string, d time.Duration)
	// Replays reports whether no host is reached, so that nothing is worth waiting for.
	Replays() bool
}

// Attempt is what bears on an action's calls, and is not in them.
type Attempt struct {
	NoLog  bool
	Timing string // the keywords that say how long the host has, or ""
}

func (r *Runner) replays() bool { return r.Witness != nil && r.Witness.Replays() }

// witnessedPause is pause, which holds up every host of the batch.
func (it *itemRun) witnessedPause(ctx context.Context, p action.Pause) (string, time.Duration, error) {
	if it.Witness != nil {
		batch, _ := it.view.Lookup("ansible_play_batch")
		var hosts []string
		for _, name := range value.Items(batch) {
			hosts = append(hosts, value.Text(name))
		}
		it.Witness.Paused(hosts, p.Duration)
	}
	return it.pause(ctx, p)
}

// pauseLoop is sleep between the items of a loop.
func (r *Runner) pauseLoop(ctx context.Context, h *inventory.Host, d time.Duration) bool {
	if r.Witness != nil && d > 0 {
		r.Witness.Paused([]string{h.Name}, d)
	}
	return r.sleep(ctx, d)
}

// witnessed calls run, and tells the Witness if there is one.
func (s *Step) witnessed(ctx context.Context, h *inventory.Host, run func(context.Context) (*Result, error)) (*Result, error) {
	if s.Runner.Witness == nil {
		return run(ctx)
	}
	ctx, end := s.Runner.Witness.Begin(ctx, s, h)
	r, err := run(ctx)
	if verdict := end(r); verdict != nil {
		return nil, verdict
	}
	return r, err
}

// attempting returns the context of the calls of an action with these keywords.
func (it *itemRun) attempting(ctx context.Context, timeout, retries int, delay time.Duration) context.Context {
	if it.Witness == nil {
		return ctx
	}
	a := Attempt{NoLog: it.NoLog}
	if timeout > 0 {
		a.Timing += fmt.Sprintf("timeout=%d ", timeout)
	}
	if retries > 0 {
		a.Timing += fmt.Sprintf("delay=%v ", delay.Seconds())
	}
	if it.async.limit > 0 {
		a.Timing += fmt.Sprintf("async=%d poll=%d ", it.async.limit, it.async.poll)
	}
	return it.Witness.Attempt(ctx, a)
}

// runAction gives the Witness, as one call, an action whose own calls would not come again.
func (it *itemRun) runAction(ctx context.Context, act action.Action, call *action.Call) (action.Result, error) {
	if it.Witness == nil || !act.RecordedWhole {
		return act.Run(ctx, call)
	}
	target, err := it.target()
	if err != nil {
		return action.Result{}, err
	}
	whole := module.Call{Name: act.Name, Args: call.Args.Clone(), Check: call.Check}
	var live *action.Result
	res, err := it.Witness.Whole(ctx, target, whole, func(ctx context.Context) (module.Result, error) {
		r, err := act.Run(ctx, call)
		live = &r
		return asCall(r), err
	})
	if live != nil {
		return *live, err
	}
	return fromCall(res), err
}

// asCall keeps what the actions that are RecordedWhole set. Aborted stands for Final.
func asCall(r action.Result) module.Result {
	res := module.Result{Changed: r.Changed, Failed: r.Failed, Skipped: r.Skipped, Aborted: r.Final, Data: r.Data, Warnings: r.Warnings}
	if r.Problem != nil {
		res.Cause = r.Problem.Message()
	}
	return res
}

func fromCall(res module.Result) action.Result {
	r := action.Result{Changed: res.Changed, Failed: res.Failed, Skipped: res.Skipped, Final: res.Aborted, Data: res.Data, Warnings: res.Warnings}
	if res.Cause != "" {
		r.Problem = &value.Problem{Summary: res.Cause}
	}
	return r
}
