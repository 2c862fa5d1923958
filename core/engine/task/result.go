package task

import (
	"slices"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/value"
)

// ItemResult is the outcome of a task for one item of its loop, or for a task with none.
type ItemResult struct {
	event.Outcome
	Ignored       bool            // if it failed or was unreachable, the host goes on
	Notifications []string        // if it changed something
	FactsOwner    *inventory.Host // with delegate_facts
	IncludeArgs   *value.Map      // of a dynamic include
	LoopVars      *value.Map
	Item, Label   value.Value
	Reached       bool // it went to its own host
}

// Result is the outcome of a whole task for one host.
type Result struct {
	ItemResult
	Items []*ItemResult // without a loop, the result itself
}

// summarise makes the result of the whole loop from those of its items.
func (r *Result) summarise() {
	sum := action.Result{NeverRan: true, Skipped: true}
	results := &value.List{}
	r.Ignored = true
	for i, p := range r.Items {
		fields := p.Result.ItemFields()
		if p.IncludeArgs != nil {
			fields.Delete("changed")
		}
		fields.Delete("deprecations") // they move to the whole loop's result
		results.Items = append(results.Items, fields)
		sum.Changed = sum.Changed || p.Result.Changed
		sum.Failed = sum.Failed || p.Result.Failed
		sum.FailureOverridden = sum.FailureOverridden || p.Result.FailureOverridden
		sum.Skipped = sum.Skipped && p.Result.Skipped
		sum.Unreachable = sum.Unreachable || p.Result.Unreachable
		r.Ignored = r.Ignored && (p.Ignored || !p.Result.Failed && !p.Result.Unreachable)
		r.NoLog = p.NoLog || i > 0 && r.NoLog
		r.Reached = r.Reached || p.Reached
		r.Notifications = append(r.Notifications, p.Notifications...)
		sum.Warnings = append(sum.Warnings, p.Result.Warnings...)
		sum.Deprecations = append(sum.Deprecations, p.Result.Deprecations...)
	}
	r.Notifications = slices.Compact(r.Notifications)
	msg := "All items completed"
	if sum.Failed || sum.FailureOverridden {
		msg = "One or more items failed"
	} else if sum.Skipped {
		msg = "All items skipped"
	}
	sum.Data = value.NewMap(3).Set("results", results).Set("skipped", value.Bool(sum.Skipped)).Set("msg", value.Str(msg))
	r.Result = sum
}
