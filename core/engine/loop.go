package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shevek/core/action"
	"shevek/core/engine/event"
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

func (t *taskRun) runLoop(ctx context.Context, r *hostResult, view vars.View) {
	whole := t.newAttempt(ctx, r.host, view)
	items, control, ok := whole.loopItems()
	if r.part = whole.part; !ok {
		return
	}
	var carried *vars.Pile // what earlier items have defined
	for i := range items {
		if i > 0 && !t.sleep(ctx, control.pause) || ctx.Err() != nil {
			return
		}
		loopVars := control.variables(items, i)
		a := t.newAttempt(ctx, r.host, view.WithPile(carried).With(loopVars))
		a.loopVars, a.item = loopVars, items[i]
		p := a.run(ctx)
		p.label = a.label(ctx, items[i])
		p.Result.Data = p.Result.Data.Clone().Update(loopVars)
		r.parts = append(r.parts, p)
		if ctx.Err() == nil {
			t.Notify(event.ItemFinished{Outcome: p.Outcome, Label: p.label})
		}
		carried = carried.With(a.defined)
		if p.Result.Facts != nil && p.factsOwner == nil {
			view = view.WithFacts(p.Result.Facts)
		}
		if stop, err := a.breaks(ctx); err != nil {
			whole.NoLog = whole.NoLog || p.NoLog
			whole.failLoop(err)
			r.part, r.parts = whole.part, nil
			return
		} else if stop {
			break
		}
	}
	r.summarise()
}

// loopItems evaluates the loop. When it cannot run, a.part says why.
func (a *attempt) loopItems() (items []value.Value, control loopControl, ok bool) {
	loop, ev := a.task.Loop, a.evaluator()
	_ = a.readPolicy() // each item reads it again, with its own variables
	control = loopControl{
		name: ev.text("loop_var", loop.Var, "item"), indexName: ev.text("index_var", loop.IndexVar, ""),
		pause:    time.Duration(ev.number("pause", loop.Pause, 0) * float64(time.Second)),
		extended: ev.bool("extended", loop.Extended, false), allItems: ev.bool("extended_allitems", loop.AllItems, true),
	}
	var listed value.Value
	var err error
	if loop.Lookup != "" {
		items, err = a.scope.Loop(loop.Lookup, loop.Items)
	} else if listed, err = a.scope.Resolve(loop.Items); err == nil {
		list, isList := listed.(*value.List)
		if !isList {
			a.failLoop(value.Problemf(value.PosOf(loop.Items), "The `loop` value must resolve to a 'list', not '%s'.", listed.Type()).
				WithRemedy("Provide a list of items/templates, or a template resolving to a list."))
			return nil, control, false
		}
		items = list.Items
	}
	if errors.Is(err, template.ErrUndefined) { // a condition may guard the loop's own variable
		if failing, _ := firstFalse(a.scope, a.task.When); failing != nil {
			a.Result = skipped(failing)
			return nil, control, false
		}
	}
	undefined := errors.Is(err, template.ErrUndefined)
	if problem := vars.CheckName(value.Str(control.name)); problem != nil && ev.err == nil {
		ev.err = problem
	}
	switch err = cmp.Or(err, ev.err); {
	case undefined:
		a.abort(err)
	case err != nil:
		a.failLoop(err)
	case len(items) == 0:
		a.Result = action.Result{Skipped: true, NeverRan: true,
			Data: value.NewMap(2).Set("skipped_reason", value.Str("No items in the list")).Set("results", value.NewList())}
	}
	if _, taken := a.view.Lookup(control.name); taken {
		a.warn(value.Problemf(a.task.Pos, "The variable '%s' is already in use.", control.name).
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

func (a *attempt) label(ctx context.Context, item value.Value) value.Value {
	if a.task.Loop.Label == nil {
		return item
	}
	label, err := a.taskRun.scope(ctx, a.view.With(a.defined)).Resolve(a.task.Loop.Label)
	if err != nil {
		a.Result.Failed, a.ignored = true, a.ignoreErrors
		a.Result.Data = a.Result.Data.Clone().Set("msg", value.Str(value.Because(err, nil, "Failed to template loop_control.label.").Message()))
		return item
	}
	return label
}

// breaks evaluates break_when.
func (a *attempt) breaks(ctx context.Context) (bool, error) {
	if len(a.task.Loop.BreakWhen) == 0 {
		return false, nil
	}
	return allHold(a.taskRun.scope(ctx, a.view.With(a.defined)), a.task.Loop.BreakWhen)
}

// failLoop fails the whole task with an error in its loop.
func (a *attempt) failLoop(err error) {
	problem := *value.AsProblem(err)
	problem.Pos = cmp.Or(problem.Pos, a.task.Pos)
	a.failWith(&problem)
	a.Result.Bare = true
}

// sleep waits for something else to change a host, and returns false if ctx ended first.
func (e *Engine) sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	defer e.Delivery.NoteChange()
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
