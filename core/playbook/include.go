package playbook

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"shevek/core/template"
	"shevek/core/value"
)

// expandImport returns the tasks that an import_tasks or import_role task stands for.
// own are its vars.
func (b *builder) expandImport(t *Task, own *value.Map) []Step {
	if t.Loop != nil {
		b.failed(value.Problemf(t.Pos, "You cannot use loops on '%s' statements.", t.Action).WithRemedy("Use include_tasks or include_role."))
		return nil
	}
	args := &value.Map{Pos: t.ActionPos}
	for _, layer := range t.Args {
		resolved, err := b.static(layer, &t.Context)
		if errors.Is(err, template.ErrUndefined) {
			err = value.Because(err, t.Pos, "An import is read before any host is known, so it cannot use a host's variables.")
		}
		if b.failed(err) {
			return nil
		}
		m, _ := resolved.(*value.Map)
		args.Update(m)
	}
	f := newFields(kind(t.Action), args)
	if t.Action == importRole {
		return b.roleTask(f, t.Context, true, own)
	}
	path := b.taskFile(f, &t.Context, false)
	if b.failed(f.done()) {
		return nil
	}
	return b.stepsIn(path, t.Pos, t.Context)
}

// checkIncludeKeywords refuses keywords that would look as if they applied to the
// included tasks. If that is only a warning, it returns the task without them.
func (b *builder) checkIncludeKeywords(t *Task, m *value.Map) *value.Map {
	allowed := []string{"name", "when", "vars", "tags", "loop", "loop_control", "register", "ignore_errors", "no_log",
		"run_once", "timeout", "args", "action", "listen", "collections", "debugger", t.Written}
	kept := m.Clone()
	for _, key := range m.Names() {
		if slices.Contains(allowed, key) || strings.HasPrefix(key, "with_") {
			continue
		}
		problem := value.Problemf(m.KeyPos(key), "'%s' is not a valid attribute for %s", key, t.Action).
			WithRemedy("To give a keyword to the included tasks, put it under 'apply'.")
		if !b.LenientKeywords || key == "check_mode" { // without that one, the tasks would change hosts
			b.failed(problem)
			break
		}
		b.Warn(problem)
		kept.Delete(key)
	}
	return kept
}

// checkImportKeywords deals with the keywords of an import that its tasks do not inherit, and
// that Ansible passes over. Those without which a failure would go unnoticed are refused.
func (b *builder) checkImportKeywords(f *fields, action string) {
	for _, key := range []string{"async", "changed_when", "delay", "failed_when", "poll", "register", "retries", "until"} {
		v := f.take(key)
		if v == nil {
			continue
		}
		problem := value.Problemf(f.m.KeyPos(key), "'%s' has no effect on %s.", key, action).WithRemedy("Put it on what is imported.")
		if key == "until" || key == "failed_when" && value.Truth(v) {
			b.failed(problem)
		} else {
			b.Warn(problem)
		}
	}
}

// Included is what a dynamic include adds to a play.
type Included struct {
	Name  string // the file's path, or the role's name
	Steps []Step
	// Rescuable says that a file or role that does not exist fails the hosts, and not the run.
	Rescuable bool
	Declared
}

// Include loads what t, an include_tasks or include_role task of play, names with
// its evaluated args. loop holds the variables of t's loop. With noLog, which is what
// that keyword gave for t, the included tasks are hidden too.
func (l *Loader) Include(play *Play, t *Task, args, loop *value.Map, noLog bool) (*Included, error) {
	in := &Included{Rescuable: true}
	b := l.newBuilder(play)
	b.inHandler = t.Handler
	c := *t.Outer
	c.Params = extend(c.Params, loop)
	c.Keywords[Timeout] = t.Keywords[Timeout]
	if noLog {
		c.Keywords[NoLog] = value.Bool(true)
	}
	args = args.Clone()
	args.Pos = t.ActionPos
	f := newFields(kind(t.Action), args)
	if apply := f.take("apply"); apply != nil {
		m, ok := apply.(*value.Map)
		if !ok {
			return in, value.Problemf(t.ActionPos, "'apply' must be a mapping of keywords.")
		}
		applied := newFields(blockKind, m)
		c = l.inherit(c, applied).withVars(applied)
		l.observeKeywords(applied)
		b.failed(applied.done())
	}
	if t.Action == IncludeRole {
		name, _ := args.Get("name")
		in.Name = value.Text(name)
		in.Rescuable = f.flag("rescuable", true)
		in.Steps = b.roleTask(f, c, false, t.Outer.Params[len(t.Outer.Params)-1], loop)
	} else {
		in.Name = b.taskFile(f, &c, true)
		if !b.failed(f.done()) {
			in.Steps = b.stepsIn(in.Name, t.Pos, c)
		}
	}
	b.settle(&b.imported)
	in.Declared = b.imported
	return in, errors.Join(b.errs...)
}

func (b *builder) data(path string, at *value.Pos) (value.Value, error) {
	return remember(b, "data "+path, func() (value.Value, error) { return b.Data(path, at) })
}

// itemsIn returns the tasks of a file as data, and the context within it.
func (b *builder) itemsIn(path string, at *value.Pos, c Context) (*value.List, Context) {
	if len(c.Files) > maxDepth {
		b.failed(value.Problemf(at, "Imports and includes are nested more than %d deep.", maxDepth).WithRemedy("Check whether " + path + " includes itself."))
		return &value.List{}, c
	}
	data, err := b.data(path, at)
	if b.failed(err) {
		return &value.List{}, c
	}
	list, ok := data.(*value.List)
	if !ok && !value.IsNull(data) {
		b.failed(value.Problemf(startOf(data, path), "The file %s must contain a list of tasks.", path))
		return &value.List{}, c
	}
	c.Files = extend(c.Files, path)
	return cmp.Or(list, &value.List{}), c
}

func (b *builder) stepsIn(path string, at *value.Pos, c Context) []Step {
	if len(b.errs) > maxDepth { // a file that imports itself twice would never finish
		return nil
	}
	return b.steps(b.itemsIn(path, at, c))
}
