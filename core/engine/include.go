package engine

import (
	"errors"
	"slices"
	"strconv"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/playbook"
	"shevek/core/value"
)

// inclusion is what a dynamic include names, and the hosts that asked for just that.
type inclusion struct {
	request *task.ItemResult
	hosts   []*host
	loaded  *playbook.Included // nil if it does not exist
}

// ErrInclude is the cause when a dynamic include names a file that is not valid tasks.
var ErrInclude = errors.New("bad include")

// loadIncludes loads what the hosts of an include task asked for. Hosts that asked
// for the same run it together.
func (t *taskRun) loadIncludes(results []*hostResult) ([]*inclusion, error) {
	if t.step.Task.Outer == nil {
		return nil, nil
	}
	var wanted []*inclusion
	alike := map[string][]*inclusion{} // by their text, so that few need comparing
	for _, r := range results {
		for _, p := range r.Items {
			if p.IncludeArgs == nil || r.host.out() {
				continue
			}
			key := requestKey(p)
			at := slices.IndexFunc(alike[key], func(in *inclusion) bool {
				return in.hosts[len(in.hosts)-1] != r.host && in.sameItem(p)
			})
			if at < 0 {
				wanted = append(wanted, &inclusion{request: p})
				at = len(alike[key])
				alike[key] = append(alike[key], wanted[len(wanted)-1])
			}
			alike[key][at].hosts = append(alike[key][at].hosts, r.host)
		}
	}
	for _, in := range wanted {
		if err := t.loadInclude(in); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(wanted, func(in *inclusion) bool { return in.loaded == nil }), nil
}

// loadInclude fails the hosts if what they name does not exist. Any other mistake in
// it ends the run, so no rescue can hide it.
func (t *taskRun) loadInclude(in *inclusion) error {
	rescuable, err := t.loadOnce(in)
	if rescuable && (errors.Is(err, playbook.ErrMissing) || errors.Is(err, playbook.ErrNoRoleFile) || errors.Is(err, value.ErrNoSecrets)) {
		t.failInclude(in, value.AsProblem(err))
		return nil
	} else if err != nil {
		problem := *value.AsProblem(err)
		problem.Err = ErrInclude
		return &problem
	}
	names := make([]string, len(in.hosts))
	for i, h := range in.hosts {
		names[i] = h.Name
		h.tally.OK++
		h.tasksRun++
	}
	t.Notify(event.Included{Task: t.step.Info, Name: in.loaded.Name, Hosts: names, Label: in.request.Label, LoopVars: in.request.LoopVars, NoLog: in.request.NoLog})
	return nil
}

// loadOnce sets in.loaded, and gives the play its roles and handlers. Under a free strategy the hosts
// that ask for the same get the same tasks, which run_once and throttle go by.
func (t *taskRun) loadOnce(in *inclusion) (rescuable bool, err error) {
	key := includeKey{t.step.Task, requestKey(in.request)}
	if t.forkQueue != nil {
		for _, earlier := range t.forkQueue.included[key] {
			if in.sameItem(earlier.request) && !earlier.takers[in.hosts[0]] {
				earlier.takers[in.hosts[0]] = true
				in.loaded = earlier.loaded
				return true, nil
			}
		}
	}
	loaded, err := t.loader.Include(t.plan.Play, t.step.Task, in.request.IncludeArgs, in.request.LoopVars, in.request.NoLog)
	if err != nil {
		return loaded.Rescuable, err
	}
	in.loaded = loaded
	if len(loaded.Roles) > 0 {
		t.declare(loaded.Declared)
	}
	if t.forkQueue != nil {
		shared := sharedInclusion{request: in.request, loaded: loaded, takers: map[*host]bool{in.hosts[0]: true}}
		t.forkQueue.included[key] = append(t.forkQueue.included[key], shared)
	}
	return true, nil
}

// sharedInclusion is what one walk has loaded, and each of the others may take once.
type sharedInclusion struct {
	request *task.ItemResult
	loaded  *playbook.Included
	takers  map[*host]bool
}

type includeKey struct {
	task    *playbook.Task
	request string
}

func requestKey(p *task.ItemResult) string {
	return value.Repr(p.IncludeArgs) + value.Repr(p.Item) + strconv.FormatBool(p.NoLog)
}

func (in *inclusion) sameItem(p *task.ItemResult) bool {
	return value.Equal(in.request.LoopVars, p.LoopVars)
}

func (t *taskRun) failInclude(in *inclusion, problem *value.Problem) {
	result := action.Result{Failed: true, Problem: problem, Data: value.NewMap(1).Set("reason", value.Str(problem.Message()))}
	for _, h := range in.hosts {
		t.Notify(event.TaskFinished{Outcome: event.Outcome{Task: t.step.Info, Host: h.Name, Result: result, NoLog: in.request.NoLog}})
		h.tally.Failed++
		if t.rescuable == 0 {
			t.countedFailures[h] = true
		}
	}
	t.markFailed(in.hosts...)
}
