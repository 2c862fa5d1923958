package engine

import (
	"context"
	"slices"

	"shevek/core/action"
	"shevek/core/value"
)

// runMeta carries out a meta task. Ansible announces it for each host that it
// considers, and counts it in no tally.
func (t *taskRun) runMeta(ctx context.Context, hosts []*host) error {
	what := t.task.MetaAction()
	considered := hosts
	if slices.Contains([]string{"clear_facts", "end_batch", "end_play"}, what) {
		considered = hosts[:1]
	}
	var chosen []*host
	for _, h := range considered {
		t.Notify(TaskStarted{t.info})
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
		return t.resetConnections(ctx, chosen)
	case "clear_facts":
		for _, h := range t.hosts {
			t.store.ClearFacts(h.Host)
		}
	case "end_batch", "end_play":
		t.playEnded, chosen = what == "end_play", t.hosts
		fallthrough
	case "end_host":
		for _, h := range chosen {
			t.ended[h], t.magic = true, nil
		}
	}
	return nil
}

func (t *taskRun) metaApplies(ctx context.Context, h *host, what string) (bool, error) {
	if what == "noop" || what == "reset_connection" {
		if len(t.task.When) > 0 {
			t.warn(value.Problemf(nil, "%s task does not support when conditional", what))
		}
		return true, nil
	}
	view, err := t.viewOf(ctx, h)
	if err != nil {
		return false, err
	}
	holds, err := allHold(t.scope(ctx, view), t.task.When)
	if err == nil && !holds {
		t.Notify(TaskFinished{Outcome: Outcome{Task: t.info, Host: h.Name, Result: action.Result{
			Skipped: true, NeverRan: true,
			Data: value.NewMap(2).Set("msg", value.Str(what)).Set("skip_reason", value.Str(what+" conditional evaluated to False")),
		}}})
	} else if holds {
		t.note(2, "META: %s for %s", what, h.Name)
	}
	return holds, err
}

func (t *taskRun) resetConnections(ctx context.Context, hosts []*host) error {
	for _, h := range hosts {
		view, err := t.viewOf(ctx, h)
		if err != nil {
			return err
		}
		a := t.newAttempt(ctx, h, view)
		if err := a.delegate(ctx); err != nil {
			return err
		}
		target, err := a.target()
		if err != nil {
			return err
		}
		t.Delivery.Reset(target.Place)
	}
	return nil
}
