package task

import (
	"context"
	"fmt"
	"strings"

	"shevek/core/value"
	"shevek/core/vars"
)

// currentTask gives the variable _task. latest is the result of the latest item or try, or nil before
// the first. loop gives that of the loop so far, and is nil without one.
func currentTask(latest *ItemResult, loop func() *value.Map) func() value.Value {
	return func() value.Value {
		task := value.NewMap(3)
		if latest != nil {
			result := latest.Result.Fields()
			task.Set("result", result).Set("polymorphic_result", result)
		}
		if loop != nil {
			result := loop()
			task.Set("loop_result", result).Set("polymorphic_result", result)
		}
		return task
	}
}

// asVariable returns a template that evaluates an expression of register whenever it is read. So the
// expressions can use each other in any order, and one that makes sense only after a loop does no harm in it.
func asVariable(written value.Value) value.Value {
	expression, isText := written.(value.String)
	if !isText {
		return written
	}
	expression.Text = "{{ " + expression.Text + " }}"
	return expression
}

// project evaluates the expressions of register once the task is over. last is its last item, if it has had any.
// An expression that fails leaves its variable undefined, and fails the task.
func (s *Step) project(ctx context.Context, r *Result, last *itemRun) {
	var loop func() *value.Map
	if s.Task.Loop != nil {
		loop = r.Result.Fields
	}
	scope := s.Scope(last.templating(ctx), last.viewAfter().WithTask(currentTask(&last.ItemResult, loop)))
	r.Projected = value.NewMap(s.Task.Projections.Len())
	var failures []string
	var cause error
	for name, written := range s.Task.Projections.All() {
		var result value.Value
		var err error
		if expression, isText := written.(value.String); isText {
			result, err = scope.Expression(expression)
		} else {
			result, err = scope.Resolve(written)
		}
		if err != nil {
			failures = append(failures, name)
			result = value.TrustedStr(fmt.Sprintf(`{{ undef("The variable '%s' is undefined because its register expression failed.") }}`, name))
		}
		if cause == nil {
			cause = err
		}
		r.Projected.Set(name, result)
	}
	if s.Runner.Hidden != nil && (r.NoLog || s.readHidden()) {
		s.Runner.Hidden.add(r.Projected.Names()...)
	}
	if cause == nil || r.Result.Unreachable {
		return
	}
	if !r.Result.Failed { // else that failure is the more likely cause
		r.Result.Problem = value.Because(cause, s.Task.Pos, "Task failed: The register expression of "+strings.Join(failures, ", ")+" failed.")
		r.Ignored = last.ignoreErrors
	}
	r.Result.Failed = true
	r.Result.Skipped = false
}

// viewAfter returns the variables with what the item's result defines.
func (it *itemRun) viewAfter() vars.View {
	it.define()
	view := it.view
	if it.Result.Facts != nil {
		view = view.WithFacts(it.Result.Facts)
	}
	var loop func() *value.Map
	if it.sum != nil {
		loop = func() *value.Map { return it.sum.with(&it.ItemResult).fields() }
	}
	return view.With(it.defined).WithTask(currentTask(&it.ItemResult, loop))
}
