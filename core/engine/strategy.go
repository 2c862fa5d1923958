package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"shevek/core/action"
	"shevek/core/playbook"
)

// strategy is how the hosts of a batch share the forks.
type strategy int

const (
	linear     strategy = iota // each task ends on all hosts before the next starts
	free                       // hosts go at their own pace, and take turns
	hostPinned                 // as free, but a host keeps its fork to the end of the play
)

// parseStrategy also reports whether the name turns the debugger on.
func parseStrategy(name string) (s strategy, debug bool, err error) {
	switch playbook.ShortName(name) {
	case "linear", "mitogen", "mitogen_linear", "serverscom.mitogen.mitogen_linear":
		return linear, false, nil
	case "debug":
		return linear, true, nil
	case "free", "mitogen_free", "serverscom.mitogen.mitogen_free":
		return free, false, nil
	case "host_pinned", "mitogen_host_pinned", "serverscom.mitogen.mitogen_host_pinned":
		return hostPinned, false, nil
	}
	return linear, false, fmt.Errorf("Invalid play strategy specified: %s. Use linear, free, host_pinned or debug.", name)
}

// forkQueue shares the forks among walks, first come, first served. The batch's lock guards it.
type forkQueue struct {
	idle      int
	waiting   []chan struct{}
	throttles map[*playbook.Task]chan struct{}
	included  map[includeKey][]sharedInclusion
	onceRuns  map[*playbook.Task][]*onceRun
	err       error // the first that ended a walk, which ends the others too
}

// ask returns a channel that is closed when the asker has a fork.
func (t *forkQueue) ask() <-chan struct{} {
	turn := make(chan struct{})
	if t.idle > 0 {
		t.idle--
		close(turn)
	} else {
		t.waiting = append(t.waiting, turn)
	}
	return turn
}

func (t *forkQueue) release() {
	if len(t.waiting) == 0 {
		t.idle++
		return
	}
	close(t.waiting[0])
	t.waiting = t.waiting[1:]
}

// runFree gives each host a walk of its own. b.mu must be held.
func (b *batch) runFree(ctx context.Context, hosts []*host) error {
	shared := &forkQueue{
		idle: b.Flags.Forks, throttles: map[*playbook.Task]chan struct{}{}, included: map[includeKey][]sharedInclusion{},
		onceRuns: map[*playbook.Task][]*onceRun{},
	}
	var walks sync.WaitGroup
	for _, h := range hosts {
		w := &walk{batch: b, forkQueue: shared}
		turn := shared.ask()
		walks.Go(func() {
			<-turn
			b.mu.Lock()
			defer b.mu.Unlock()
			if shared.err == nil {
				err := w.run(ctx, []*host{h})
				shared.err = cmp.Or(shared.err, err)
			}
			shared.release()
		})
	}
	b.unlocked(walks.Wait)
	return shared.err
}

// unlocked lets other walks go on while wait runs.
func (b *batch) unlocked(wait func()) {
	b.mu.Unlock()
	defer b.mu.Lock()
	wait()
}

// yield lets the hosts that are waiting have their turn. It returns the error that has
// ended the run meanwhile, if any.
func (w *walk) yield() error {
	if w.forkQueue == nil {
		return nil
	}
	if w.plan.strategy == free && len(w.forkQueue.waiting) > 0 {
		turn := w.forkQueue.ask()
		w.forkQueue.release()
		w.unlocked(func() { <-turn })
	}
	return w.forkQueue.err
}

// throttled runs do with the lock let go, when fewer than limit other walks are in task.
func (w *walk) throttled(task *playbook.Task, limit int, do func()) {
	if w.forkQueue == nil || limit >= w.Flags.Forks {
		w.unlocked(do)
		return
	}
	if w.forkQueue.throttles[task] == nil {
		w.forkQueue.throttles[task] = make(chan struct{}, limit)
	}
	inside := w.forkQueue.throttles[task]
	w.unlocked(func() {
		inside <- struct{}{}
		defer func() { <-inside }()
		do()
	})
}

// once is true for the actions that run on one host for the whole batch.
func once(task *playbook.Task) bool {
	return action.TraitsOf(task.Action).OncePerBatch || task.External != nil && task.External.Once
}

// CheckStrategy refuses the name of a strategy that Shevek does not have.
func CheckStrategy(written string) error {
	_, _, err := parseStrategy(written)
	return err
}
