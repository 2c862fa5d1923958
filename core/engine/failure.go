package engine

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// host is a host's standing in the run. Only the goroutine that runs plays changes it.
type host struct {
	*inventory.Host
	tally        event.Tally
	tasksRun     int  // those that were not skipped
	failed       bool // it runs nothing until a rescue or always section takes it in
	answered     bool // a task has come back from it
	hasHadResult bool
	unreachable  bool
	downFirmly   bool // it has failed or is unreachable by a result of its own that is in no doubt

	reached atomic.Bool             // a task has gone to it
	name    value.Value             // Name, for all the lists that have it
	history atomic.Pointer[listing] // plays cease to list it once no rescue awaits it
}

func (h *host) out() bool { return h.failed || h.unreachable }

// markFailed fails hosts.
func (w *walk) markFailed(hosts ...*host) {
	for _, h := range hosts {
		delete(w.errorsCleared, h)
		h.failed = true
		if w.rescuable == 0 {
			w.setRemoved(h, true)
		}
	}
}

// fail records that a task has failed on its host.
func (t *taskRun) fail(r *hostResult, sharers []*host) {
	t.markFailed(r.host)
	if t.rescuable == 0 {
		r.host.tally.Failed++
		t.countedFailures[r.host] = true
		return
	}
	r.host.tally.Rescued++
	t.explainFailure(r, keep(sharers, func(h *host) bool { return h == r.host || !h.failed }))
}

// explainFailure gives hosts the variables that a rescue section reads.
func (t *taskRun) explainFailure(r *hostResult, hosts []*host) {
	variables := value.NewMap(2).Set("ansible_failed_result", r.Result.ItemFields()).Set("ansible_failed_task", t.describeFailed(r))
	for _, h := range hosts {
		t.store.Set(h.Host, variables)
	}
}

// describeFailed returns ansible_failed_task: the task's keywords, with its name and
// arguments evaluated and the others as they were written.
func (t *taskRun) describeFailed(r *hostResult) *value.Map {
	or := func(v value.Value) value.Value { return cmp.Or[value.Value](v, value.Null{}) }
	task := t.step.Task
	own := &value.Map{}
	for _, layer := range task.Vars {
		own.Update(layer)
	}
	m := value.NewMap(32).Set("name", value.Str(t.step.OwnName)).Set("action", value.Str(task.Written)).Set("args", cmp.Or(r.Args, &value.Map{})).
		Set("tags", value.NewList(task.Tags...)).Set("vars", own).Set("when", value.NewList(task.When...)).
		Set("changed_when", value.NewList(task.ChangedWhen...)).Set("failed_when", value.NewList(task.FailedWhen...)).
		Set("until", value.NewList(task.Until...)).Set("retries", or(task.Retries)).Set("register", value.Null{})
	if task.Register != "" {
		m.Set("register", value.Str(task.Register))
	} else if task.Projections != nil {
		m.Set("register", task.Projections)
	}
	for k, v := range task.Keywords {
		m.Set(playbook.Keyword(k).String(), or(v))
	}
	return inventory.Untrusted(m).(*value.Map)
}

// applyFailurePolicy applies any_errors_fatal, run_once and max_fail_percentage after a task on hosts.
func (w *walk) applyFailurePolicy(hosts []*host, p *policy) {
	if !slices.ContainsFunc(hosts, (*host).out) {
		return
	}
	failed := slices.ContainsFunc(hosts, func(h *host) bool { return h.failed })
	if p.fatal && (failed || !p.sparesUnreachable) {
		if w.forkQueue == nil { // a host with a walk of its own is left to stopIfAborted
			w.markFailed(w.active(w.hosts)...)
		}
		// In a walk of its own, an unreachable host leaves nobody for the rescue section.
		w.aborted = w.aborted || w.rescuable == 0 || w.forkQueue != nil && !failed
		return
	}
	limit := w.plan.maxFailures
	if limit >= 0 && !w.overLimit && float64(len(w.countedFailures))/float64(len(w.hosts)) > limit/100 {
		w.overLimit = true
		w.aborted = true
		if w.forkQueue == nil {
			w.stopIfAborted(w.hosts)
		}
		w.Notify(event.NoHostsLeft{})
		w.Notify(event.NoHostsLeft{}) // Ansible says it twice
	}
}

// stopIfAborted fails hosts once max_fail_percentage is exceeded, or another walk has ended the
// playbook. It lets them finish a rescue or always section.
func (w *walk) stopIfAborted(hosts []*host) {
	if w.recovering > 0 || !w.overLimit && (w.forkQueue == nil || !w.aborted) {
		return
	}
	for _, h := range w.active(hosts) {
		w.stopped[h] = true
		w.markFailed(h)
	}
}

// resume lets the hosts that have failed run again, and returns them.
func (w *walk) resume(hosts []*host) []*host {
	taken := keep(hosts, func(h *host) bool { return h.failed })
	for _, h := range taken {
		h.failed = false
	}
	return taken
}

// rescue runs a rescue section on those of hosts that have failed. A host that was only stopped
// has nothing to be rescued from.
func (w *walk) rescue(ctx context.Context, steps []playbook.Step, hosts []*host) error {
	if w.recovering == 0 {
		hosts = keep(hosts, func(h *host) bool { return !w.stopped[h] })
	}
	for _, h := range hosts {
		h.downFirmly = h.downFirmly && h.unreachable
	}
	w.missUnder(hosts, steps)
	w.recovering++
	defer func() { w.recovering-- }()
	return w.runSteps(ctx, steps, w.resume(hosts))
}

// despiteFailure lets the hosts that have failed take part in run, and no further unless
// their errors are cleared.
func (w *walk) despiteFailure(hosts []*host, run func() error) error {
	taken := w.resume(hosts)
	w.recovering++
	err := run()
	w.recovering--
	w.markFailed(keep(taken, func(h *host) bool { return !w.errorsCleared[h] })...)
	return err
}
