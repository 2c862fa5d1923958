package engine

import (
	"context"
	"slices"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/value"
)

// runMeta carries out a meta task. Ansible announces it for each host that it
// considers, and counts it in no tally.
func (t *taskRun) runMeta(ctx context.Context, hosts []*host) error {
	what := t.step.Task.MetaAction()
	considered := hosts
	if slices.Contains([]string{"clear_facts", "clear_host_errors", "end_batch", "end_play", "refresh_inventory"}, what) {
		considered = hosts[:1]
	}
	var chosen []*host
	for _, h := range considered {
		t.Notify(event.TaskStarted{Task: t.step.Info})
		holds, err := t.metaApplies(ctx, h, what)
		if err != nil {
			return err
		}
		if holds {
			chosen = append(chosen, h)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	switch what {
	case "flush_handlers":
		return t.flushHandlers(ctx, chosen)
	case "reset_connection":
		for _, h := range chosen {
			if err := t.step.ResetConnection(ctx, h.Host); err != nil {
				return err
			}
		}
	case "clear_facts":
		for _, h := range t.hosts {
			t.warnOf(t.store.ClearFacts(h.Host))
		}
	case "clear_host_errors":
		t.clearErrors()
	case "refresh_inventory":
		return t.refreshInventory(ctx)
	case "end_role":
		for _, h := range chosen {
			t.leaving[h] = t.step.Task.Role
		}
	case "end_batch", "end_play":
		t.playEnded = what == "end_play"
		chosen = t.hosts
		fallthrough
	case "end_host":
		t.end(chosen)
	}
	return nil
}

func (t *taskRun) metaApplies(ctx context.Context, h *host, what string) (bool, error) {
	does, otherwise := metaNotes(what, h.Name)
	if otherwise == "" {
		if len(t.step.Task.When) > 0 {
			t.warn(value.Problemf(nil, "%s task does not support when conditional", what))
		}
		t.note("META: %s", does)
		return true, nil
	}
	view, err := t.viewOf(ctx, h.Host)
	if err != nil {
		return false, err
	}
	holds, err := keyword.AllHold(t.step.Scope(ctx, view), t.step.Task.When)
	if err == nil && !holds {
		reason := what + " conditional evaluated to False, " + otherwise
		t.note("META: %s", reason)
		if what == "end_host" {
			what += " conditional evaluated to false, " + otherwise
		}
		t.Notify(event.TaskFinished{Outcome: event.Outcome{Task: t.step.Info, Host: h.Name, Result: action.Result{
			Skipped: true, NeverRan: true,
			Data: value.NewMap(2).Set("msg", value.Str(what)).Set("skip_reason", value.Str(reason)),
		}}})
	} else if holds {
		t.note("META: %s", does)
	}
	return holds, err
}

// metaNotes says what a meta action does, and what happens when its condition is
// false. otherwise is "" for an action that takes no condition.
func metaNotes(what, host string) (does, otherwise string) {
	switch what {
	case "flush_handlers":
		return "triggered running handlers for " + host, "not running handlers for " + host
	case "end_host":
		return "ending play for " + host, "continuing execution for " + host
	case "end_batch":
		return "ending batch", "continuing current batch"
	case "end_play":
		return "ending play", "continuing play"
	case "clear_facts":
		return "facts cleared", "not clearing facts for " + host
	case "clear_host_errors":
		return "cleared host errors", "not clearing host error state for " + host
	case "end_role":
		return "ending role for " + host, "not ending the role for " + host
	case "refresh_inventory":
		return "inventory successfully refreshed", ""
	case "reset_connection":
		return "reset connection", ""
	}
	return what, ""
}
