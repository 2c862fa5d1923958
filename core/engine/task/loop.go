package task

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/inventory"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// loopControl is loop_control, evaluated.
type loopControl struct {
	name, indexName    string
	pause              time.Duration
	extended, allItems bool
}

func (s *Step) runLoop(ctx context.Context, h *inventory.Host, r *Result, view vars.View) {
	whole := s.newItemRun(ctx, h, view)
	items, control, ok := whole.loopItems()
	r.ItemResult = whole.ItemResult
	if !ok {
		return
	}
	var carried *vars.Pile // what earlier items have defined
	ahead := s.newLoopAhead(h, items, control)
	defer ahead.finish()
	for i := range items {
		if i > 0 && !s.Runner.pauseLoop(ctx, h, control.pause) || ctx.Err() != nil {
			return
		}
		loopVars := control.variables(items, i)
		before := view.WithPile(carried)
		ahead.advance(before, r.Items)
		it := s.newItemRun(ctx, h, before.With(loopVars))
		it.loop = ahead
		it.LoopVars = loopVars
		it.Item = items[i]
		p := it.run(ctx)
		p.Label = it.label(ctx, items[i])
		p.Result.Data = p.Result.Data.Clone().Update(loopVars)
		s.Runner.conclude(&p.Outcome)
		r.Doubts = withDoubts(r.Doubts, p.Doubts)
		r.Items = append(r.Items, p)
		if ctx.Err() == nil {
			s.Runner.Notify(event.ItemFinished{Outcome: p.Outcome, Label: p.Label})
		}
		carried = carried.With(it.defined)
		if p.Result.Facts != nil && p.FactsOwner == nil {
			view = view.WithFacts(p.Result.Facts)
		}
		if stop, err := it.breaks(ctx); err != nil {
			whole.NoLog = whole.NoLog || p.NoLog
			whole.failLoop(err)
			whole.Doubts = r.Doubts
			r.ItemResult = whole.ItemResult
			r.Items = nil
			return
		} else if stop {
			break
		}
	}
	r.summarise()
}

// loopItems evaluates the loop. When it cannot run, a.ItemResult says why.
func (it *itemRun) loopItems() (items []value.Value, control loopControl, ok bool) {
	loop := it.step.Task.Loop
	ev := it.evaluator()
	_ = it.readPolicy() // each item reads it again, with its own variables
	control = loopControl{
		name: ev.Text("loop_var", loop.Var, "item"), indexName: ev.Text("index_var", loop.IndexVar, ""),
		pause:    time.Duration(ev.Number("pause", loop.Pause, 0) * float64(time.Second)),
		extended: ev.Bool("extended", loop.Extended, false), allItems: ev.Bool("extended_allitems", loop.AllItems, true),
	}
	var listed value.Value
	var err error
	if loop.Lookup != "" {
		items, err = it.scope.Loop(loop.Lookup, loop.Items)
	} else if listed, err = it.scope.Resolve(loop.Items); err == nil {
		list, isList := listed.(*value.List)
		if !isList {
			it.failLoop(value.Problemf(value.PosOf(loop.Items), "The `loop` value must resolve to a 'list', not '%s'.", listed.Type()).
				WithRemedy("Provide a list of items/templates, or a template resolving to a list."))
			return nil, control, false
		}
		items = list.Items
	}
	if errors.Is(err, template.ErrUndefined) { // a condition may guard the loop's own variable
		if failing, _ := keyword.FirstFalse(it.scope, it.step.Task.When); failing != nil {
			it.Result = skipped(failing)
			return nil, control, false
		}
	}
	undefined := errors.Is(err, template.ErrUndefined)
	if problem := vars.CheckName(value.Str(control.name)); problem != nil && ev.Err == nil {
		ev.Err = problem
	}
	switch err = cmp.Or(err, ev.Err); {
	case undefined:
		it.abort(err)
	case err != nil:
		it.failLoop(err)
	case len(items) == 0:
		it.Result = action.Result{Skipped: true, NeverRan: true,
			Data: value.NewMap(2).Set("skipped_reason", value.Str("No items in the list")).Set("results", value.NewList())}
	}
	if _, taken := it.view.Lookup(control.name); taken {
		it.warn(value.Problemf(it.step.Task.Pos, "The variable '%s' is already in use.", control.name).
			WithRemedy("Give the loop another with loop_control.loop_var."))
	}
	return items, control, err == nil && len(items) > 0
}

func (c loopControl) variables(items []value.Value, i int) *value.Map {
	m := value.NewMap(2).Set(c.name, items[i]).Set("ansible_loop_var", value.Str(c.name))
	if c.indexName != "" {
		m.Set(c.indexName, value.NewInt(i)).Set("ansible_index_var", value.Str(c.indexName))
	}
	if !c.extended {
		return m
	}
	n := len(items)
	loop := value.NewMap(10).Set("index", value.NewInt(i+1)).Set("index0", value.NewInt(i)).
		Set("first", value.Bool(i == 0)).Set("last", value.Bool(i == n-1)).Set("length", value.NewInt(n)).
		Set("revindex", value.NewInt(n-i)).Set("revindex0", value.NewInt(n-i-1))
	if c.allItems {
		loop.Set("allitems", value.NewList(items...))
	}
	if i+1 < n {
		loop.Set("nextitem", items[i+1])
	}
	if i > 0 {
		loop.Set("previtem", items[i-1])
	}
	return m.Set("ansible_loop", loop)
}

func (it *itemRun) label(ctx context.Context, item value.Value) value.Value {
	if it.step.Task.Loop.Label == nil {
		return item
	}
	label, err := it.step.Scope(ctx, it.view.With(it.defined)).Resolve(it.step.Task.Loop.Label)
	if err != nil {
		it.Result.Failed = true
		it.Ignored = it.ignoreErrors
		it.Result.Data = it.Result.Data.Clone().Set("msg", value.Str(value.Because(err, nil, "Failed to template loop_control.label.").Message()))
		return item
	}
	return label
}

// breaks evaluates break_when.
func (it *itemRun) breaks(ctx context.Context) (bool, error) {
	if len(it.step.Task.Loop.BreakWhen) == 0 {
		return false, nil
	}
	return keyword.AllHold(it.step.Scope(ctx, it.view.With(it.defined)), it.step.Task.Loop.BreakWhen)
}

// failLoop fails the whole task with an error in its loop.
func (it *itemRun) failLoop(err error) {
	problem := *value.AsProblem(err)
	problem.Pos = cmp.Or(problem.Pos, it.step.Task.Pos)
	it.failWith(&problem)
	it.Result.NoChangedKey = true
}

// sleep waits for something else to change a host, and returns false if ctx ended first.
func (r *Runner) sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	defer r.Delivery.NoteChange()
	if r.replays() {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
