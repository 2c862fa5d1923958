package engine

import (
	"cmp"
	"slices"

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
	t.keepVariables(r, sharers)
	switch res := &r.Result; {
	case (res.Unreachable || res.Failed) && r.ignored:
		h.tally.Ignored++
	case res.Unreachable:
		h.tally.Unreachable++
		h.unreachable, t.missed[h] = true, &backlog{after: t.task}
		t.setRemoved(h, true)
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

// keepVariables stores what the task registered, and the facts of each part of it
// unless the task failed.
func (t *taskRun) keepVariables(r *hostResult, sharers []*host) {
	for _, part := range r.parts {
		if r.Result.Failed || r.Result.Unreachable {
			break
		}
		if change := part.Result.Inventory; change != nil {
			t.keepInventoryChange(inventoryChange{r.host.Host, change})
		}
		if stats := part.Result.Stats; stats != nil {
			t.addStats(r.host, stats)
		}
		owners := sharers
		if part.factsOwner != nil {
			owners = []*host{t.host(part.factsOwner)}
		}
		for _, h := range owners {
			if part.Result.Facts != nil {
				t.warnOf(t.store.AddFacts(h.Host, part.Result.Facts))
			}
			if part.Result.Loaded != nil {
				t.store.Include(h.Host, part.Result.Loaded)
			}
			if part.Result.Variables != nil {
				t.store.Set(h.Host, part.Result.Variables)
			}
		}
	}
	if t.task.Register != "" {
		registered := value.NewMap(1).Set(t.task.Register, r.Result.Fields())
		for _, h := range sharers {
			t.store.Set(h.Host, registered)
		}
	}
}
