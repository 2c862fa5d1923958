package engine

import (
	"cmp"
	"slices"

	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// applyResult applies a host's result to the run: variables, notifications, the tally and
// the host's standing. With run_once, sharers are the hosts that all get the result.
func (t *taskRun) applyResult(r *hostResult, sharers []*host) error {
	h := r.host
	if sharers == nil {
		sharers = []*host{h}
	}
	if !h.hasHadResult {
		h.hasHadResult = true
		t.warnOfReservedOnce(t.store.Written(h.Host))
	}
	t.keepResult(r, sharers)
	t.noteDoubts(r)
	h.answered = h.answered || h.reached.Load() && !r.Result.Unreachable && !r.Result.Skipped
	switch res := &r.Result; {
	case (res.Unreachable || res.Failed) && r.Ignored:
		h.tally.Ignored++
	case res.Unreachable:
		h.tally.Unreachable++
		h.unreachable = true
		t.missed[h] = &missedSteps{after: t.step.Task}
		t.setRemoved(h, true)
		if h.answered { // the run may be what has cut it off
			t.countedFailures[h] = true
		}
		return nil
	case res.Failed:
		t.fail(r, sharers)
		return nil
	case res.Skipped:
		h.tally.Skipped++
		return nil
	case t.step.Task.Outer != nil:
		return nil // an include counts once it has loaded
	}
	h.tally.OK++
	if !r.Result.Unreachable {
		h.tasksRun++
	}
	if !r.Result.Changed {
		return nil
	}
	h.tally.Changed++
	if t.Flags.ExpectNoChanges && !slices.Contains(t.changers, t.step.Info.Name) {
		t.changers = append(t.changers, t.step.Info.Name)
	}
	if r.Result.Failed {
		return nil
	}
	return t.saveNotifications(h, r.Notifications, cmp.Or(value.PosOf(t.step.Task.Keywords[playbook.Notify]), t.step.Task.Pos))
}

// keepResult stores what the task registered, and what each part of it has brought unless the
// task failed.
func (t *taskRun) keepResult(r *hostResult, sharers []*host) {
	for _, part := range r.partsToKeep() {
		t.warnOfReserved(part.Result.Loaded)
		t.warnOfReserved(part.Result.Variables)
		if change := part.Result.Inventory; change != nil {
			t.keepInventoryChange(inventoryChange{r.host.Host, change})
		}
		if stats := part.Result.Stats; stats != nil {
			t.addStats(r.host, stats)
		}
		if part.FactsOwner != nil {
			t.keepFacts(part, part.FactsOwner)
		}
	}
	t.keepVariables(r, sharers)
}

func (r *hostResult) partsToKeep() []*task.ItemResult {
	if r.Result.Failed || r.Result.Unreachable {
		return nil
	}
	return r.Items
}

// keepVariables gives hosts what the task registered, and those of its facts that are not a delegate's.
func (t *taskRun) keepVariables(r *hostResult, hosts []*host) {
	for _, part := range r.partsToKeep() {
		if part.FactsOwner != nil {
			continue
		}
		for _, h := range hosts {
			t.keepFacts(part, h.Host)
		}
	}
	registered := r.Projected
	if t.step.Task.Register != "" {
		registered = value.NewMap(1).Set(t.step.Task.Register, r.Result.Fields())
	}
	if registered != nil {
		t.warnOfReserved(registered)
		for _, h := range hosts {
			t.store.Set(h.Host, registered)
		}
	}
}

func (t *taskRun) keepFacts(p *task.ItemResult, h *inventory.Host) {
	if p.Result.Facts != nil {
		t.warnOf(t.store.AddFacts(h, p.Result.Facts))
	}
	if p.Result.Loaded != nil {
		t.store.Include(h, p.Result.Loaded)
	}
	if p.Result.Variables != nil {
		t.store.Set(h, p.Result.Variables)
	}
}
