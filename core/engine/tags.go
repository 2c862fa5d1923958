package engine

import (
	"cmp"
	"context"
	"slices"

	"shevek/core/action"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Selected reports whether --tags and --skip-tags let a task with these tags run.
func (e *Engine) Selected(tags []string) bool {
	e.noteTags(tags)
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	names := func(wanted []string) bool {
		return slices.ContainsFunc(wanted, has) || len(tags) == 0 && slices.Contains(wanted, "untagged")
	}
	only := e.Flags.Tags
	skip := e.Flags.SkipTags
	broad := len(only) == 0 || slices.Contains(only, "all") || slices.Contains(only, "tagged") && len(tags) > 0
	if !has("always") && !names(only) && (!broad || has("never")) {
		return false
	}
	if slices.Contains(skip, "all") {
		return has("always") && !slices.Contains(skip, "always")
	}
	return !names(skip) && (!slices.Contains(skip, "tagged") || len(tags) == 0)
}

func (e *Engine) noteTags(tags []string) {
	if len(e.Flags.Tags) == 0 {
		return
	}
	for _, tag := range tags {
		e.tagsSeen.LoadOrStore(tag, true)
	}
}

// warnOfUnusedTags is for the end of a run, when every include that it reaches has been loaded.
func (e *Engine) warnOfUnusedTags() {
	known := []string{"all", "always", "never", "tagged", "untagged", ""}
	for tag := range e.tagsSeen.Range {
		known = append(known, tag.(string))
	}
	slices.Sort(known)
	for _, tag := range e.Flags.Tags {
		if !slices.Contains(known, tag) {
			remedy := cmp.Or(value.DidYouMean(tag, known), "A tag inside an include counts only if the include itself is selected.")
			e.warn(value.Problemf(nil, "No task has the tag '%s', which --tags asks for.", tag).WithRemedy(remedy))
		}
	}
}

// Tags evaluates the tags of a task of plan, or of the play itself.
func (e *Engine) Tags(ctx context.Context, plan *Plan, c *playbook.Context) ([]string, error) {
	if tags, ok := literalTags(c.Tags); ok { // gathering the variables costs as much as the play has roles and vars_files
		return tags, nil
	}
	scope, err := e.staticScope(ctx, plan.Play, c)
	if err != nil {
		return nil, err
	}
	ev := &keyword.Evaluator{Scope: scope}
	tags := ev.Texts("tags", c.Tags...)
	slices.Sort(tags)
	return slices.Compact(tags), ev.ErrAt(plan.Pos)
}

// literalTags returns the tags in order, each once, unless one needs evaluating.
func literalTags(written []value.Value) (tags []string, ok bool) {
	for _, entry := range written {
		for _, item := range value.Items(entry) {
			tag, isText := item.(value.String)
			if !isText || !playbook.IsLiteral(tag) {
				return nil, false
			}
			tags = append(tags, tag.Text)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), true
}

// selects reports whether a task that the play has written may run, by its tags.
func (b *batch) selects(ctx context.Context, task *playbook.Task) bool {
	if task.Action == action.GatherFacts || task.Action == playbook.Meta {
		return false
	}
	tags, err := b.Tags(ctx, b.plan, &task.Context)
	return err != nil || b.Selected(tags)
}
