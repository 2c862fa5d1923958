package playbook

import (
	"cmp"
	"slices"

	"shevek/core/template"
	"shevek/core/value"
)

// builder makes the steps of one play, or of one dynamic include. It gathers errors
// and goes on, so that the user sees them all at once.
type builder struct {
	*Loader
	play      *Play
	imported  Declared // by import_role and include_role, which follows the play's own
	inHandler bool
	errs      []error

	memory      *memory
	isRepeating bool // it loads a Repeat
	// singular counts what may make one use of a role differ from the next, or count beside it: a name that is
	// evaluated, a role that joins the play's, or a handler that a later use does not hide.
	singular int
}

// failed records err, if there is one.
func (b *builder) failed(err error) bool {
	if err != nil {
		b.errs = append(b.errs, err)
	}
	return err != nil
}

// static evaluates the name of an import, which also sees the roles imported so far.
func (b *builder) static(v value.Value, c *Context) (value.Value, error) {
	if text, ok := v.(value.String); ok && !template.IsTemplate(text.Text) {
		return v, nil
	}
	if !IsLiteral(v) {
		b.singular++
	} else if b.isRepeating {
		return v, nil
	}
	play := *b.play
	play.Roles = slices.Concat(play.Roles, b.imported.Roles)
	return b.Static(v, &play, c)
}

// IsLiteral is true for text, and a mapping of it, that has no template.
func IsLiteral(v value.Value) bool {
	if m, ok := v.(*value.Map); ok {
		return !slices.ContainsFunc(m.Entries(), func(e value.Entry) bool { return !IsLiteral(e.Key) || !IsLiteral(e.Value) })
	}
	text, ok := v.(value.String)
	return ok && !template.IsTemplate(text.Text)
}

func (b *builder) steps(list *value.List, c Context) []Step {
	var steps []Step
	for _, item := range list.Items {
		switch m, ok := item.(*value.Map); {
		case !ok:
			b.failed(value.Problemf(cmp.Or(value.PosOf(item), list.Pos), "A task must be a mapping, not a %s.", item.Type()))
		case m.Has("block") || m.Has("rescue") || m.Has("always"):
			steps = append(steps, b.block(m, c))
		default:
			steps = append(steps, b.task(m, c)...)
		}
	}
	return steps
}

func (b *builder) handlers(list *value.List, c Context) []*Task {
	was := b.inHandler
	b.inHandler = true
	defer func() { b.inHandler = was }()
	var handlers []*Task
	opens := true
	for _, step := range b.steps(list, c) {
		block, isBlock := step.(*Block)
		opens = opens || isBlock
		Walk([]Step{step}, BlockOnly, func(t *Task) {
			t.OpensGroup = opens
			opens = false
			t.Enclosing = block
			handlers = append(handlers, t)
		})
		opens = isBlock
	}
	return handlers
}

func (b *builder) block(m *value.Map, c Context) *Block {
	f := newFields(blockKind, m)
	f.take("name")
	c = b.inherit(c, f).withVars(f)
	tasks := f.list("block")
	rescue := f.list("rescue")
	always := f.list("always")
	b.observeKeywords(f)
	recovers := len(rescue.Items)+len(always.Items) > 0
	if len(tasks.Items) == 0 && recovers {
		f.fail(nil, "'rescue' and 'always' cannot be used without 'block'.")
	}
	for _, item := range tasks.Items {
		if inner, _ := item.(*value.Map); b.inHandler && inner.Has("block") {
			f.fail(inner.Pos, "Using a block as a handler is not supported.")
		}
	}
	b.failed(f.done())
	return &Block{Tasks: b.steps(tasks, c), Rescue: b.steps(rescue, c), Always: b.steps(always, c)}
}

// task returns the task, or what it imports.
func (b *builder) task(m *value.Map, outer Context) []Step {
	f := newFields(taskKind, m)
	t := &Task{
		Context: b.inherit(outer, f).withVars(f), Pos: m.Pos, Name: f.take("name"), Loop: readLoop(f, b.Plugins), Handler: b.inHandler,
		ChangedWhen: asList(f.take("changed_when")), FailedWhen: asList(f.take("failed_when")),
		Until: asList(f.take("until")), Retries: f.take("retries"), Delay: f.take("delay"), Async: f.take("async"), Poll: f.take("poll"),
	}
	readRegister(f, t)
	if b.inHandler {
		for _, topic := range asList(f.take("listen")) {
			t.Listen = append(t.Listen, value.Text(topic))
		}
	}
	b.readAction(f, t)
	if b.Observer != nil && t.Written != "" {
		b.Observer.Task(b.play, t)
	}
	if b.failed(f.done()) {
		return nil
	}
	if t.Handler && (t.Action == importRole || t.Action == IncludeRole) {
		b.failed(value.Problemf(t.Pos, "Using '%s' as a handler is not supported.", t.Written).WithRemedy("Put it in a file, and use include_tasks."))
		return nil
	}
	switch t.Action {
	case importTasks, importRole:
		b.checkImportKeywords(f, t.Action)
		steps := b.expandImport(t, f.vars())
		if t.Handler {
			Walk(steps, BlockOnly, func(imported *Task) { imported.Listen = append(imported.Listen, t.Listen...) })
		}
		return steps
	case IncludeTasks, IncludeRole:
		if kept := b.checkIncludeKeywords(t, m); kept.Len() < m.Len() {
			return b.task(kept, outer)
		}
		outer.Collections = t.Collections
		outer.Params = extend(outer.Params, f.vars())
		t.Outer = &outer
	case Meta:
		b.failed(checkMeta(t))
	}
	return []Step{t}
}
