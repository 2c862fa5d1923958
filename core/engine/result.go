package engine

import (
	"slices"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/value"
)

// part is the outcome of a task for one item of its loop, or for a task with none.
type part struct {
	event.Outcome
	ignored     bool            // if it failed or was unreachable, the host goes on
	notify      []string        // if it changed something
	factsOwner  *inventory.Host // with delegate_facts
	args        *value.Map      // evaluated; nil if the task did not get that far
	includeArgs *value.Map      // of a dynamic include
	loopVars    *value.Map
	item, label value.Value
}

// hostResult is the outcome of a whole task for one host.
type hostResult struct {
	part
	host  *host
	parts []*part
}

// summarise makes the result of the whole loop from those of its items.
func (r *hostResult) summarise() {
	sum := action.Result{NeverRan: true, Skipped: true}
	results := &value.List{}
	r.ignored = true
	for i, p := range r.parts {
		fields := p.Result.ItemFields()
		if p.includeArgs != nil {
			fields.Delete("changed")
		}
		fields.Delete("deprecations") // they move to the whole loop's result
		results.Items = append(results.Items, fields)
		sum.Changed, sum.Failed = sum.Changed || p.Result.Changed, sum.Failed || p.Result.Failed
		sum.Excused = sum.Excused || p.Result.Excused
		sum.Skipped, sum.Unreachable = sum.Skipped && p.Result.Skipped, sum.Unreachable || p.Result.Unreachable
		r.ignored = r.ignored && (p.ignored || !p.Result.Failed && !p.Result.Unreachable)
		r.NoLog = p.NoLog || i > 0 && r.NoLog
		r.notify = append(r.notify, p.notify...)
		sum.Warnings = append(sum.Warnings, p.Result.Warnings...)
		sum.Deprecations = append(sum.Deprecations, p.Result.Deprecations...)
	}
	r.notify = slices.Compact(r.notify)
	msg := "All items completed"
	if sum.Failed || sum.Excused {
		msg = "One or more items failed"
	} else if sum.Skipped {
		msg = "All items skipped"
	}
	sum.Data = value.NewMap(3).Set("results", results).Set("skipped", value.Bool(sum.Skipped)).Set("msg", value.Str(msg))
	r.Result = sum
}
