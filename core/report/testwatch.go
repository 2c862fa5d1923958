package report

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/engine/event"
)

// TestWatch is the format that keeps what the verdict of a step of shevek test rests on.
type TestWatch struct {
	Ran int // how many results were not skips
	// Considered and Worked count the results of tasks other than facts and includes: all, and those that were not skips.
	Considered, Worked int
	// Failures has the last failure of each host that has ended as failed or unreachable.
	Failures []TaskResult
	Changes  []TaskResult
	Doubted  []TaskResult

	items map[string][]event.ItemFinished // of the task that each host is at
	last  map[string]TaskResult
}

// TaskResult is the result of a task for one host, with those of its items.
type TaskResult struct {
	event.TaskFinished
	Items []event.ItemFinished
}

// Show implements Format.
func (w *TestWatch) Show(ev event.Event) {
	if w.items == nil {
		w.items = map[string][]event.ItemFinished{}
		w.last = map[string]TaskResult{}
	}
	switch ev := ev.(type) {
	case event.ItemFinished:
		if ev.Result.Changed || ev.Result.Failed || ev.Result.Unreachable {
			w.items[ev.Host] = append(w.items[ev.Host], ev)
		}
	case event.TaskFinished:
		w.add(TaskResult{ev, w.items[ev.Host]})
		delete(w.items, ev.Host)
	case event.Recap:
		w.Failures = nil
		for _, host := range ev.Down {
			if failure, known := w.last[host]; known {
				w.Failures = append(w.Failures, failure)
			}
		}
	}
}

func (w *TestWatch) add(r TaskResult) {
	if !r.Result.Skipped {
		w.Ran++
	}
	if r.Result.Skipped {
		w.Considered++
	} else if r.Task.Loaded.Outer == nil && !action.TraitsOf(r.Task.Action).GathersFacts {
		w.Considered++
		w.Worked++
	}
	if len(r.Doubts) > 0 {
		w.Doubted = append(w.Doubted, r)
	}
	if (r.Result.Failed || r.Result.Unreachable) && !r.Ignored {
		w.last[r.Host] = r
		w.Failures = append(w.Failures, r) // until the recap says which were rescued
	} else if r.Result.Changed {
		w.Changes = append(w.Changes, r)
	}
}

// ShowResults prints results as a playbook's output has them, each task with its place and its diff.
func (c *Console) ShowResults(results []TaskResult) {
	const diffContext = 3
	p := &Playbook{Console: c, DiffContext: diffContext, HideOK: true, HideSkipped: true}
	for _, r := range results {
		if p.announced != r.Task.Loaded {
			p.announce(r.Task)
			p.showPath(r.Task)
		}
		for _, item := range r.Items {
			if !r.Result.Failed || item.Result.Failed {
				p.Show(item)
			}
		}
		p.Show(r.TaskFinished)
	}
}

// ShowDoubts prints why each result is in doubt, once for all its hosts.
func (c *Console) ShowDoubts(results []TaskResult) {
	const most = 10
	var lines []string
	for _, r := range results {
		for _, doubt := range r.Doubts {
			if line := fmt.Sprintf("%s: %s", r.Task.Name, doubt); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more, which -v shows", len(lines)-most))
	}
	if len(lines) > 0 {
		c.Print(Warned, strings.Join(lines, "\n"))
	}
}
