package task

import (
	"context"
	"slices"

	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// namePattern finds the words that are no attribute.
var namePattern = value.LazyRegexp(`(?:^|[^.\w])([A-Za-z_]\w*)`)

// concludesWithLookup reports whether what is evaluated after an item's call may use a lookup, which could see
// or affect the next item. That cannot be tried without the result, so each word that may be a variable is.
func (s *Step) concludesWithLookup(ctx context.Context, view vars.View) bool {
	task := s.Task
	for _, written := range slices.Concat(task.ChangedWhen, task.FailedWhen, []value.Value{task.Loop.Label, task.Projections}) {
		if written == nil {
			continue
		}
		for _, match := range namePattern().FindAllStringSubmatch(sourceOf(written), -1) {
			if name := match[1]; !slices.Contains(task.Registered(), name) && s.mayLookUp(ctx, view, name) {
				return true
			}
		}
	}
	return false
}

// sourceOf returns all the text in a value.
func sourceOf(written value.Value) (text string) {
	if m, isMap := written.(*value.Map); isMap {
		for _, e := range m.Entries() {
			text += " " + sourceOf(e.Value)
		}
		return text
	}
	if list, isList := written.(*value.List); isList {
		for _, item := range list.Items {
			text += " " + sourceOf(item)
		}
		return text
	}
	return value.Text(written)
}

func (s *Step) mayLookUp(ctx context.Context, view vars.View, name string) bool {
	if slices.Contains([]string{"lookup", "query", "q", "vars", "hostvars"}, name) {
		return true
	}
	written, defined := view.Lookup(name)
	if !defined {
		return false
	}
	_, err := s.Scope(template.WithForesight(ctx), view).Resolve(written)
	return err != nil
}
