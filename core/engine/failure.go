package engine

import (
	"cmp"
	"slices"
	"sync/atomic"

	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
)

// host is a host's standing in the run. Only the goroutine that runs plays changes it.
type host struct {
	*inventory.Host
	tally       Tally
	tasksRun    int  // those that were not skipped
	failed      bool // it runs nothing until a rescue or always section takes it in
	bystander   bool // it failed with another host's run_once task, and misses the first such section
	unreachable bool

	reached atomic.Bool             // a task has gone to it
	name    value.Value             // Name, for all the lists that have it
	history atomic.Pointer[listing] // plays cease to list it once no rescue awaits it
}

func (h *host) out() bool { return h.failed || h.unreachable }

// fell fails hosts.
func (w *walk) fell(hosts ...*host) {
	for _, h := range hosts {
		delete(w.pardoned, h)
		if h.failed = true; w.rescuable == 0 {
			w.setRemoved(h, true)
		}
	}
}

// fail records that a task has failed on its host.
func (t *taskRun) fail(r *hostResult, sharers []*host) {
	t.fell(r.host)
	if t.rescuable == 0 {
		if r.host.tally.Failed++; t.finishing == 0 {
			t.casualties++
		}
		return
	}
	r.host.tally.Rescued++
	for _, h := range sharers {
		t.store.Set(h.Host, value.NewMap(2).Set("ansible_failed_result", r.Result.ItemFields()).
			Set("ansible_failed_task", t.describeFailed(r)))
	}
}

// describeFailed returns ansible_failed_task: the task's keywords, with its name and
// arguments evaluated and the others as they were written.
func (t *taskRun) describeFailed(r *hostResult) *value.Map {
	or := func(v value.Value) value.Value { return cmp.Or[value.Value](v, value.Null{}) }
	task, own := t.task, &value.Map{}
	for _, layer := range task.Vars {
		own.Update(layer)
	}
	m := value.NewMap(32).Set("name", value.Str(t.ownName)).Set("action", value.Str(task.Written)).Set("args", cmp.Or(r.args, &value.Map{})).
		Set("tags", value.NewList(task.Tags...)).Set("vars", own).Set("when", value.NewList(task.When...)).
		Set("changed_when", value.NewList(task.ChangedWhen...)).Set("failed_when", value.NewList(task.FailedWhen...)).
		Set("until", value.NewList(task.Until...)).Set("retries", or(task.Retries)).Set("register", value.Null{})
	if task.Register != "" {
		m.Set("register", value.Str(task.Register))
	}
	for k, v := range task.Keywords {
		m.Set(playbook.Keyword(k).String(), or(v))
	}
	return inventory.Untrusted(m).(*value.Map)
}

// judge applies any_errors_fatal, run_once and max_fail_percentage after a task on hosts.
func (w *walk) judge(hosts []*host, p *policy) {
	if !slices.ContainsFunc(hosts, (*host).out) {
		return
	}
	if p.fatal || p.shared && hosts[0].failed {
		others := w.active(w.hosts)
		for _, h := range others {
			h.bystander = p.shared && hosts[0].failed
		}
		w.fell(others...)
		w.aborted = w.aborted || w.rescuable == 0
		return
	}
	if limit := w.plan.maxFailures; limit >= 0 && w.turns == nil && float64(w.casualties)/float64(len(w.hosts)) > limit/100 {
		w.fell(w.active(w.hosts)...)
		w.end(w.hosts) // not even forced handlers run
		w.aborted = true
		w.Notify(NoHostsLeft{})
		w.Notify(NoHostsLeft{}) // Ansible says it twice
	}
}

// takeIn lets the hosts that have failed run again, and returns them.
func (w *walk) takeIn(hosts []*host) []*host {
	var taken []*host
	for _, h := range hosts {
		if h.bystander {
			h.bystander = false
			w.fell(h)
		} else if h.failed {
			h.failed, taken = false, append(taken, h)
		}
	}
	return taken
}

// despiteFailure lets the hosts that have failed take part in run, and no further unless
// they are pardoned.
func (w *walk) despiteFailure(hosts []*host, run func() error) error {
	taken := w.takeIn(hosts)
	err := run()
	w.fell(keep(taken, func(h *host) bool { return !w.pardoned[h] })...)
	return err
}
