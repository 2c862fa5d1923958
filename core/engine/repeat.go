package engine

import (
	"context"
	"slices"
	"strings"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// idleRepeat is a host, and uses of a role in which it meets no task: all that they would run has
// run, or is left out by its tags.
type idleRepeat struct {
	host    *host
	role    *playbook.Role
	tags    string // as decidingTags gives them
	seeking bool
}

// runRepeat runs a later use of a dependency, unless one like it has had nothing to do.
func (w *walk) runRepeat(ctx context.Context, r *playbook.Repeat, hosts []*host) error {
	tags := w.decidingTags(r.Tags)
	seeking := w.seeking != nil
	keyOf := func(h *host) idleRepeat { return idleRepeat{h, r.First, tags, seeking} }
	isKnown := !slices.ContainsFunc(r.Tags, isComputed)
	hosts = keep(hosts, func(h *host) bool { return !isKnown || !w.idleRepeats[keyOf(h)] })
	if len(hosts) == 0 {
		return nil
	}
	steps, err := r.Steps()
	if err != nil {
		return err
	}
	before := w.tasksMet
	err = w.runSteps(ctx, steps, hosts)
	if isKnown && w.tasksMet == before {
		for _, h := range w.active(hosts) {
			w.idleRepeats[keyOf(h)] = true
		}
	}
	return err
}

// isComputed reports whether a tag may depend on the variables of its task.
func isComputed(tag value.Value) bool {
	text, isText := tag.(value.String)
	return !isText || template.IsTemplate(text.Text)
}

// decidingTags is equal for inherited tags that select the same tasks.
func (e *Engine) decidingTags(tags []value.Value) string {
	if len(tags) == 0 {
		return ""
	}
	deciding := []string{"tagged"}
	for _, name := range slices.Concat([]string{"always", "never"}, e.Flags.Tags, e.Flags.SkipTags) {
		if slices.ContainsFunc(tags, func(tag value.Value) bool { return value.Text(tag) == name }) {
			deciding = append(deciding, name)
		}
	}
	return strings.Join(deciding, ",")
}
