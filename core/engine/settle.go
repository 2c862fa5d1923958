package engine

import (
	"cmp"
	"slices"

	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// settle applies a host's result to the run: variables, notifications, the tally and
// the host's standing. With run_once, sharers are the hosts that all get the result.
func (t *taskRun) settle(r *hostResult, sharers []*host) error {
	h := r.host
	if sharers == nil {
		sharers = []*host{h}
	}
	t.keepResult(r, sharers)
	h.answered = h.answered || h.reached.Load() && !r.Result.Unreachable && !r.Result.Skipped
	switch res := &r.Result; {
	case (res.Unreachable || res.Failed) && r.ignored:
		h.tally.Ignored++
	case res.Unreachable:
		h.tally.Unreachable++
		h.unreachable, t.missed[h] = true, &backlog{after: t.task}
		t.setRemoved(h, true)
		if h.answered { // the run may be what has cut it off
			t.casualties[h] = true
		}
		return nil
	case res.Failed:
		t.fail(r, sharers)
		return nil
	case res.Skipped:
		h.tally.Skipped++
		return nil
	case t.task.Outer != nil:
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
	if t.Flags.ExpectNoChanges && !slices.Contains(t.changers, t.info.Name) {
		t.changers = append(t.changers, t.info.Name)
	}
	if r.Result.Failed {
		return nil
	}
	return t.saveNotifications(h, r.notify, cmp.Or(value.PosOf(t.task.Keywords[playbook.Notify]), t.task.Pos))
}

// keepResult stores what the task registered, and what each part of it has brought unless the
// task failed.
func (t *taskRun) keepResult(r *hostResult, sharers []*host) {
	for _, part := range r.partsToKeep() {
		if change := part.Result.Inventory; change != nil {
			t.keepInventoryChange(inventoryChange{r.host.Host, change})
		}
		if stats := part.Result.Stats; stats != nil {
			t.addStats(r.host, stats)
		}
		if part.factsOwner != nil {
			t.keepFacts(part, part.factsOwner)
		}
	}
	t.keepVariables(r, sharers)
}

func (r *hostResult) partsToKeep() []*part {
	if r.Result.Failed || r.Result.Unreachable {
		return nil
	}
	return r.parts
}

// keepVariables gives hosts what the task registered, and those of its facts that are not a delegate's.
func (t *taskRun) keepVariables(r *hostResult, hosts []*host) {
	for _, part := range r.partsToKeep() {
		if part.factsOwner != nil {
			continue
		}
		for _, h := range hosts {
			t.keepFacts(part, h.Host)
		}
	}
	if t.task.Register != "" {
		registered := value.NewMap(1).Set(t.task.Register, r.Result.Fields())
		for _, h := range hosts {
			t.store.Set(h.Host, registered)
		}
	}
}

func (t *taskRun) keepFacts(p *part, h *inventory.Host) {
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
