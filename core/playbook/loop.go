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
		f.adopt(c)
	}
	if loop.Items == nil {
		return nil
	}
	return loop
}
