package report

import (
	"slices"

	"shevek/core/engine"
	"shevek/core/value"
)

const (
	censoredResult = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"
	censoredItem   = "(censored due to no_log)"
	fullVerbosity  = 3 // from here results are indented, and include the module's arguments
)

// shownFields returns what is printed of a finished result.
func shownFields(o *engine.Outcome, verbosity int) *value.Map {
	fields := resultFields(o, verbosity)
	if o.Task.Action != "debug" {
		return fields
	}
	if fields.Has("msg") {
		return keepOnly(fields, "msg")
	}
	for _, name := range []string{"changed", "invocation", "skip_reason", "ansible_loop_var", "ansible_index_var", "ansible_loop"} {
		fields.Delete(name)
	}
	return fields
}

// resultFields returns what may be printed of a result.
func resultFields(o *engine.Outcome, verbosity int) *value.Map {
	fields := o.Result.Fields()
	if verbosity >= fullVerbosity {
		fields = o.Result.ItemFields()
	}
	switch {
	case o.NoLog:
		fields = keepOnly(fields, "attempts", "changed", "retries").Set("censored", value.Str(censoredResult))
	case o.Result.Skipped && o.Result.NeverRan && o.Task.Action == "meta":
		fields.Delete("changed")
	case o.Result.Quiet && !o.Result.Failed:
		return &value.Map{}
	}
	hidden := []string{"failed", "skipped", "exception", "warnings"}
	if verbosity < fullVerbosity {
		hidden = append(hidden, "diff")
	}
	for _, name := range hidden {
		fields.Delete(name)
	}
	if fields.Has("results") && o.Result.Skipped && o.Result.NeverRan {
		fields.Delete("results")
	}
	return fields
}

func keepOnly(fields *value.Map, names ...string) *value.Map {
	kept := &value.Map{}
	for name, v := range fields.All() {
		if slices.Contains(names, name) {
			kept.Set(name, v)
		}
	}
	return kept
}

// toJSON formats a result's fields with sorted keys.
func toJSON(fields value.Value, indented bool) string {
	format := value.JSON{SortKeys: true, SortAsText: true}
	if indented {
		format.Indent = "    "
	}
	text, err := format.Format(fields)
	if err != nil {
		return value.Repr(fields)
	}
	return text
}

// showProblem prints the warnings of a result, and why it failed.
func (c *Console) showProblem(o *engine.Outcome, toStderr bool) {
	for _, text := range o.Result.Warnings {
		if !o.NoLog {
			c.Warnf("%s", text)
		}
	}
	problem, w := o.Result.Problem, c.Out
	if problem == nil {
		return
	}
	if o.NoLog { // the message, and the task's own lines, may hold what it was given
		problem = &value.Problem{Summary: "Task failed: the cause is hidden by no_log.", Pos: withoutText(o.Task.Pos)}
	}
	if toStderr {
		w = c.Err
	}
	c.problem(w, problem)
}

func withoutText(pos *value.Pos) *value.Pos {
	if pos == nil || pos.Source == nil {
		return nil
	}
	return &value.Pos{Source: &value.Source{Name: pos.Source.Name}, Line: pos.Line, Column: pos.Column}
}

// common shows the events that every output format shows alike.
func (c *Console) common(event engine.Event) {
	switch event := event.(type) {
	case engine.Note:
		c.Verbose(event.Verbosity, "%s", event.Text)
	case engine.Message:
		c.Print(Plain, event.Text)
	case engine.CommandOutput:
		mark := " | "
		if event.Stderr {
			mark = " ! "
		}
		c.Print(Plain, event.Host+mark+event.Line)
	case engine.Warning:
		c.Warn(event.Problem)
	}
}
