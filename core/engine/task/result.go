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
	// Projected holds the variables of register, if that is a mapping.
	Projected *value.Map
}

// loopSum is the result of a loop up to some item.
type loopSum struct {
	total   action.Result // but for its Data
	results []value.Value
}

func newLoopSum() *loopSum { return &loopSum{total: action.Result{NeverRan: true, Skipped: true}} }

// with returns the sum with one more item. Sums that are made from the same one share the place of that
// item, so only the latest may be used.
func (s *loopSum) with(p *ItemResult) *loopSum {
	fields := p.Result.ItemFields()
	if p.IncludeArgs != nil {
		fields.Delete("changed")
	}
	fields.Delete("deprecations") // they move to the whole loop's result
	total := s.total
	total.Changed = total.Changed || p.Result.Changed
	total.Failed = total.Failed || p.Result.Failed
	total.FailureOverridden = total.FailureOverridden || p.Result.FailureOverridden
	total.Skipped = total.Skipped && p.Result.Skipped
	total.Unreachable = total.Unreachable || p.Result.Unreachable
	total.Warnings = append(total.Warnings, p.Result.Warnings...)
	total.Deprecations = append(total.Deprecations, p.Result.Deprecations...)
	return &loopSum{total, append(s.results, fields)}
}

func (s *loopSum) result() action.Result {
	total := s.total
	msg := "All items completed"
	if total.Failed || total.FailureOverridden {
		msg = "One or more items failed"
	} else if total.Skipped {
		msg = "All items skipped"
	}
	total.Data = value.NewMap(3).Set("results", value.NewList(slices.Clip(s.results)...)).Set("skipped", value.Bool(total.Skipped)).Set("msg", value.Str(msg))
	return total
}

func (s *loopSum) fields() *value.Map {
	total := s.result()
	return total.Fields()
}

// summarise makes the result of the whole loop from those of its items.
func (r *Result) summarise(sum *loopSum) {
	r.Ignored = true
	for i, p := range r.Items {
		r.Ignored = r.Ignored && (p.Ignored || !p.Result.Failed && !p.Result.Unreachable)
		r.NoLog = p.NoLog || i > 0 && r.NoLog
		r.Reached = r.Reached || p.Reached
		r.Notifications = append(r.Notifications, p.Notifications...)
	}
	r.Notifications = slices.Compact(r.Notifications)
	r.Result = sum.result()
}
