package engine

import (
	"context"
	"slices"
)

// onceRun is one run of a run_once task where the hosts are not in step. A task that comes
// round again, as a handler may, has several.
type onceRun struct {
	arrived map[*host]bool
	busy    chan struct{} // closed when the host that is trying the task has finished; nil if none is
	result  *hostResult   // nil until a host has run the task
}

// arriveAtOnce returns the first run of the task that h has not been to.
func (t *taskRun) arriveAtOnce(h *host) *onceRun {
	runs := t.forkQueue.onceRuns[t.step.Task]
	at := slices.IndexFunc(runs, func(run *onceRun) bool { return !run.arrived[h] })
	if at < 0 {
		at = len(runs)
		runs = append(runs, &onceRun{arrived: map[*host]bool{}})
		t.forkQueue.onceRuns[t.step.Task] = runs
	}
	runs[at].arrived[h] = true
	return runs[at]
}

// runOnceFree is runHosts for a run_once task under a free strategy. The first host to arrive runs
// it, and the others wait for its result. Which is first is chance, so a host that skips the task
// leaves it to the next.
func (t *taskRun) runOnceFree(ctx context.Context, hosts []*host, p *policy) ([]*hostResult, error) {
	run := t.arriveAtOnce(hosts[0])
	for run.busy != nil {
		busy := run.busy
		t.unlocked(func() { <-busy })
	}
	if r := run.result; r != nil {
		t.keepVariables(r, hosts)
		if r.Result.Failed && !r.Ignored {
			t.markFailed(hosts...)
			t.explainFailure(r, hosts)
		}
		return nil, nil
	}
	run.busy = make(chan struct{})
	results, err := t.runHosts(ctx, hosts, p)
	if results[0] != nil && !results[0].Result.Skipped {
		run.result = results[0]
	}
	close(run.busy)
	run.busy = nil
	return results, err
}
