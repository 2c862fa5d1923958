package task

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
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

// runLoop runs the items of the task, for which it stands as a whole. It returns the last that has run, or itself.
func (it *itemRun) runLoop(ctx context.Context, r *Result) (last *itemRun) {
	items, control, ok := it.loopItems()
	r.ItemResult = it.ItemResult
	if !ok {
		return it
	}
	s := it.step
	view := it.view
	var carried *vars.Pile // what earlier items have defined
	var latest *ItemResult
	sum := newLoopSum()
	ahead := s.newLoopAhead(it.host, items, control)
	defer ahead.finish()
	pluginLoop := new(bridge.Loop)
	defer it.Bridge.EndLoop(ctx, pluginLoop)
	for i := range items {
		if i > 0 && !it.pauseLoop(ctx, it.host, control.pause) || ctx.Err() != nil {
			return it
		}
		loopVars := control.variables(items, i)
		before := view.WithPile(carried).WithTask(currentTask(latest, sum.fields))
		ahead.advance(before, r.Items)
		last = s.newItemRun(ctx, it.host, before.With(loopVars))
		last.loop = ahead
		last.pluginLoop = pluginLoop
		last.sum = sum
		last.LoopVars = loopVars
		last.Item = items[i]
		latest = last.run(ctx)
		latest.Label = last.label(ctx, items[i])
		stop := last.breaks(ctx)
		latest.Result.Data = latest.Result.Data.Clone().Update(loopVars)
		it.conclude(&latest.Outcome)
		r.Doubts = withDoubts(r.Doubts, latest.Doubts)
		r.Items = append(r.Items, latest)
		sum = sum.with(latest)
		if ctx.Err() == nil {
			it.Notify(event.ItemFinished{Outcome: latest.Outcome, Label: latest.Label})
		}
		carried = carried.With(last.defined)
		if latest.Result.Facts != nil && latest.FactsOwner == nil {
			view = view.WithFacts(latest.Result.Facts)
		}
		if stop {
			break
		}
	}
	r.summarise(sum)
	return last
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
	ev.Err = cmp.Or(ev.Err, checkLoopName("loop_var", control.name))
	if control.indexName != "" {
		ev.Err = cmp.Or(ev.Err, checkLoopName("index_var", control.indexName))
	}
	switch err = cmp.Or(err, ev.Err); {
	case undefined:
		it.abort(err)
	case err != nil:
		it.failLoop(err)
	case len(items) == 0:
		reason := value.Str("No items in the list")
		it.Result = action.Result{Skipped: true, NeverRan: true,
			Data: value.NewMap(3).Set("skipped_reason", reason).Set("skip_reason", reason).Set("results", value.NewList())}
	}
	if _, taken := it.view.Lookup(control.name); taken {
		it.warn(value.Problemf(it.step.Task.Pos, "The variable '%s' is already in use.", control.name).
			WithRemedy("Give the loop another with loop_control.loop_var."))
	}
	return items, control, err == nil && len(items) > 0
}

func checkLoopName(key, name string) error {
	if problem := vars.CheckName(value.Str(name)); problem != nil {
		return value.Because(problem, nil, "Invalid '"+key+"'.")
	}
	return nil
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
	label, err := it.after(ctx).Resolve(it.step.Task.Loop.Label)
	if err != nil {
		it.Result.Failed = true
		it.Ignored = it.ignoreErrors
		it.Result.Data = it.Result.Data.Clone().Set("msg", value.Str(value.Because(err, nil, "Failed to template loop_control.label.").Message()))
		return item
	}
	return label
}

// breaks evaluates break_when. A mistake in it fails the item, and ends the loop.
func (it *itemRun) breaks(ctx context.Context) bool {
	if len(it.step.Task.Loop.BreakWhen) == 0 {
		return false
	}
	stop, err := keyword.AllHold(it.after(ctx), it.step.Task.Loop.BreakWhen)
	if err != nil {
		it.badCondition("break_when", err)
		it.Result.Skipped = false
		it.Ignored = it.ignoreErrors
		return true
	}
	it.Result.Data = it.Result.Data.Clone().Set("break_when_result", value.Bool(stop))
	return stop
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
