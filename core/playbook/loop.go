package playbook

import (
	"strings"

	"shevek/core/template"
	"shevek/core/value"
)

// readLoop returns nil for a task with no loop.
func readLoop(f *fields, plugins Plugins) *Loop {
	loop := &Loop{Items: f.take("loop")}
	for _, key := range f.m.Names() {
		if lookup, ok := strings.CutPrefix(key, "with_"); ok {
			if loop.Items != nil {
				f.fail(f.m.KeyPos(key), "duplicate loop in task: %s", lookup)
			}
			if problem := template.CheckLookup(lookup); problem != nil && !plugins.Has("lookup", lookup, false) {
				f.fail(f.m.KeyPos(key), "%s", problem.Summary).WithRemedy(problem.Remedy)
			}
			loop.Lookup = lookup
			loop.Items = f.take(key)
			if loop.Items == nil {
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
		loop.Var = c.take("loop_var")
		loop.IndexVar = c.take("index_var")
		loop.Label = c.take("label")
		loop.Pause = c.take("pause")
		loop.Extended = c.take("extended")
		loop.AllItems = c.take("extended_allitems")
		loop.BreakWhen = asList(c.take("break_when"))
		f.adopt(c)
	}
	if loop.Items == nil {
		return nil
	}
	return loop
}
