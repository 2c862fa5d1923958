package playbook

import (
	"slices"
	"strings"

	"shevek/core/value"
	"shevek/core/vars"
)

// builder makes the steps of one play, or of one dynamic include. It gathers errors
// and goes on, so that the user sees them all at once.
type builder struct {
	*Loader
	play      *Play
	declared  *Declared
	inHandler bool
	errs      []error
}

// failed records err, if there is one.
func (b *builder) failed(err error) bool {
	if err != nil {
		b.errs = append(b.errs, err)
	}
	return err != nil
}

func (b *builder) steps(items []value.Value, c Context) []Step {
	var steps []Step
	for _, item := range items {
		switch m, ok := item.(*value.Map); {
		case !ok:
			b.failed(value.Problemf(value.PosOf(item), "A task must be a mapping, not a %s.", item.Type()))
		case m.Has("block") || m.Has("rescue") || m.Has("always"):
			steps = append(steps, b.block(m, c))
		default:
			steps = append(steps, b.task(m, c)...)
		}
	}
	return steps
}

func (b *builder) handlers(items []value.Value, c Context) {
	was := b.inHandler
	b.inHandler = true
	Walk(b.steps(items, c), true, func(t *Task) { b.declared.Handlers = append(b.declared.Handlers, t) })
	b.inHandler = was
}

func (b *builder) block(m *value.Map, c Context) *Block {
	f := newFields(blockKind, m)
	f.take("name")
	c = c.inherit(f).withVars(f)
	tasks, rescue, always := f.list("block"), f.list("rescue"), f.list("always")
	if len(tasks) == 0 && len(rescue)+len(always) > 0 {
		f.fail(nil, "'rescue' and 'always' cannot be used without 'block'.")
	}
	if b.inHandler && len(rescue)+len(always) > 0 {
		f.fail(nil, "'rescue' and 'always' are not supported among handlers.")
	}
	b.failed(f.done())
	return &Block{Tasks: b.steps(tasks, c), Rescue: b.steps(rescue, c), Always: b.steps(always, c)}
}

// task returns the task, or what it imports.
func (b *builder) task(m *value.Map, outer Context) []Step {
	f := newFields(taskKind, m)
	t := &Task{
		Context: outer.inherit(f).withVars(f), Pos: m.Pos, Name: f.take("name"), Loop: readLoop(f), Handler: b.inHandler,
		ChangedWhen: asList(f.take("changed_when")), FailedWhen: asList(f.take("failed_when")),
		Until: asList(f.take("until")), Retries: f.take("retries"), Delay: f.take("delay"),
	}
	if name := f.take("register"); name != nil {
		if t.Register = value.Text(name); f.err == nil {
			f.err = vars.CheckName(name)
		}
	}
	if b.inHandler {
		for _, topic := range asList(f.take("listen")) {
			t.Listen = append(t.Listen, value.Text(topic))
		}
	}
	f.refuse("async")
	f.take("poll") // says nothing without async
	b.readAction(f, t)
	if b.failed(f.done()) {
		return nil
	}
	switch t.Action {
	case importTasks, importRole:
		return b.expandImport(t)
	case IncludeTasks, IncludeRole:
		b.failed(checkIncludeKeywords(t, m))
		outer.Params = extend(outer.Params, f.vars())
		t.Outer = &outer
	case Meta:
		b.failed(checkMeta(t))
	}
	return []Step{t}
}

func readLoop(f *fields) *Loop {
	loop := &Loop{Items: f.take("loop")}
	for _, key := range f.m.Names() {
		if lookup, ok := strings.CutPrefix(key, "with_"); ok {
			if loop.Items != nil {
				f.fail(f.m.KeyPos(key), "duplicate loop in task: %s", lookup)
			}
			if loop.Lookup, loop.Items = lookup, f.take(key); loop.Items == nil {
				f.fail(f.m.KeyPos(key), "you must specify a value when using %s", key)
			}
		}
	}
	if control := f.take("loop_control"); control != nil {
		m, ok := control.(*value.Map)
		if !ok {
			f.fail(f.m.KeyPos("loop_control"), "The field 'loop_control' must be a mapping, and cannot itself be a variable.")
			return nil
		}
		c := newFields(loopKind, m)
		loop.Var, loop.IndexVar, loop.Label, loop.Pause = c.take("loop_var"), c.take("index_var"), c.take("label"), c.take("pause")
		loop.Extended, loop.AllItems, loop.BreakWhen = c.take("extended"), c.take("extended_allitems"), asList(c.take("break_when"))
		if c.done() != nil && f.err == nil {
			f.err = c.err
		}
	}
	if loop.Items == nil {
		return nil
	}
	return loop
}

// checkIncludeKeywords refuses keywords that would look as if they applied to the
// included tasks.
func checkIncludeKeywords(t *Task, m *value.Map) error {
	allowed := []string{"name", "when", "vars", "tags", "loop", "loop_control", "register", "ignore_errors", "no_log",
		"run_once", "timeout", "args", "action", "listen", t.Written}
	for _, key := range m.Names() {
		if !slices.Contains(allowed, key) && !strings.HasPrefix(key, "with_") {
			return value.Problemf(m.KeyPos(key), "'%s' is not a valid attribute for %s", key, t.Action).
				WithRemedy("To give a keyword to the included tasks, put it under 'apply'.")
		}
	}
	return nil
}

// MetaAction returns what a meta task does.
func (t *Task) MetaAction() string {
	if len(t.Args) == 0 {
		return ""
	}
	m, _ := t.Args[len(t.Args)-1].(*value.Map)
	action, _ := m.Get(value.RawParams)
	return value.Text(action)
}

func checkMeta(t *Task) error {
	supported := []string{"clear_facts", "end_batch", "end_host", "end_play", "flush_handlers", "noop", "reset_connection"}
	switch action := t.MetaAction(); {
	case t.Handler && action == "flush_handlers":
		return value.Problemf(t.ActionPos, "flush_handlers cannot be used as a handler")
	case slices.Contains(supported, action):
		return nil
	case action == "clear_host_errors" || action == "end_role" || action == "refresh_inventory":
		return value.Problemf(t.ActionPos, "The meta action '%s' is not supported.", action).WithRemedy(seeLimits)
	default:
		return value.Problemf(t.ActionPos, "invalid meta action requested: %s", action).WithRemedy(value.DidYouMean(action, supported))
	}
}
