package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
)

const (
	censoredResult = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"
	censoredItem   = "(censored due to no_log)"
	fullVerbosity  = 3 // from here results are indented, and include the module's arguments
)

// publicFields returns all of a result that may leave the process. Every format
// starts from this, so that none can show what no_log hides.
func publicFields(o *event.Outcome) *value.Map {
	fields := o.Result.ItemFields()
	if o.Task.Action == playbook.Meta {
		fields.Delete("changed")
	}
	if o.NoLog {
		fields = censored(fields, o.Task.Loaded.Loop != nil)
	}
	return without(fields, "failed", "skipped")
}

func censored(fields *value.Map, looped bool) *value.Map {
	kept := keepOnly(fields, "attempts", "changed", "retries", "exception").Set("censored", value.Str(censoredResult))
	if items := loopResults(fields); looped && len(items) > 0 {
		results := &value.List{}
		for _, item := range items {
			results.Items = append(results.Items, censored(item, false))
		}
		kept.Set("results", results)
	}
	return kept
}

func loopResults(fields *value.Map) (items []*value.Map) {
	results, _ := fields.Get("results")
	if list, ok := results.(*value.List); ok {
		for _, result := range list.Items {
			if item, ok := result.(*value.Map); ok {
				items = append(items, item)
			}
		}
	}
	return items
}

// resultFields returns what is printed of a result for people to read.
func resultFields(o *event.Outcome, verbosity int) *value.Map {
	fields := without(publicFields(o), "exception", "warnings", "deprecations")
	if verbosity < fullVerbosity {
		return without(fields, "invocation", "diff")
	}
	return fields
}

// shownFields is resultFields, less what would clutter the result of debug.
func shownFields(o *event.Outcome, verbosity int) *value.Map {
	fields := resultFields(o, verbosity)
	switch {
	case !action.TraitsOf(o.Task.Action).ShowsMessage:
		return fields
	case fields.Has("msg"):
		return keepOnly(fields, "msg")
	}
	return without(fields, "changed", "invocation", "skip_reason", "ansible_loop_var", "ansible_index_var", "ansible_loop")
}

func isAlwaysShown(o *event.Outcome) bool { return o.Result.AlwaysShown && !o.NoLog }

func keepOnly(fields *value.Map, names ...string) *value.Map {
	kept := &value.Map{}
	for name, v := range fields.All() {
		if slices.Contains(names, name) {
			kept.Set(name, v)
		}
	}
	return kept
}

// without changes fields, and returns it.
func without(fields *value.Map, names ...string) *value.Map {
	for _, name := range names {
		fields.Delete(name)
	}
	return fields
}

func textOf(fields *value.Map, name, otherwise string) string {
	if v, ok := fields.Get(name); ok {
		return value.Text(v)
	}
	return otherwise
}

// showProblem prints the warnings of a result, and to w why it failed.
func (c *Console) showProblem(o *event.Outcome, w io.Writer) {
	for _, text := range o.Result.Warnings {
		if !o.NoLog {
			c.Warnf("%s", text)
		}
	}
	for _, notice := range o.Result.Deprecations { // they name options, and never show values
		if !notice.Shown {
			c.Deprecated(&value.Problem{Summary: notice.String()})
		}
	}
	if problem := publicProblem(o); problem != nil {
		c.problem(w, problem)
	}
}

// publicProblem returns what may be said of why a task failed, or nil.
func publicProblem(o *event.Outcome) *value.Problem {
	if o.Result.Problem == nil || !o.NoLog {
		return o.Result.Problem
	}
	// The message, and the task's own lines, may hold what it was given.
	problem := &value.Problem{Summary: "Task failed: the cause is hidden by no_log."}
	if pos := o.Task.Pos; pos != nil && pos.Source != nil {
		problem.Pos = &value.Pos{Source: &value.Source{Name: pos.Source.Name}, Line: pos.Line, Column: pos.Column}
	}
	return problem
}

// pathOf gives the file and line of a play or task, or "" if it is in no file.
func pathOf(pos *value.Pos) string {
	if pos == nil || pos.Source == nil || pos.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", pos.Source.Name, pos.Line)
}

// writtenArgs gives a task's arguments with no template evaluated, or "" under no_log.
func writtenArgs(task *event.TaskInfo) string {
	if task.NoLog {
		return ""
	}
	var words []string
	for name, v := range mergedArgs(task.Loaded).All() {
		words = append(words, name+"="+value.Text(withoutSecrets(v)))
	}
	return strings.Join(words, ", ")
}

func mergedArgs(task *playbook.Task) *value.Map {
	args := &value.Map{}
	for _, layer := range task.Args {
		if m, ok := layer.(*value.Map); ok {
			args.Update(m)
		} else {
			args.Set(value.RawParams, layer)
		}
	}
	return args
}

// withoutSecrets hides what was written in a vault.
func withoutSecrets(v value.Value) value.Value {
	return rebuild(v, func(scalar value.Value) value.Value {
		_, encrypted := scalar.(*value.Encrypted)
		if text, ok := scalar.(value.String); encrypted || ok && text.Is(value.Secret) {
			return value.Str("(vaulted)")
		}
		return scalar
	})
}

// redact hides an inline vault value, which only include_vars leaves in a result.
func redact(scalar value.Value) value.Value {
	if _, encrypted := scalar.(*value.Encrypted); encrypted {
		return value.Str("<redacted>")
	}
	return scalar
}

// rebuild copies v with each scalar passed through convert, and without the keys
// that Ansible keeps for itself.
func rebuild(v value.Value, convert func(value.Value) value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = rebuild(item, convert)
		}
		return value.NewList(items...)
	case *value.Map:
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			if key, ok := e.Key.(value.String); !ok || !strings.HasPrefix(key.Text, "_ansible_") {
				m.Put(e.Key, rebuild(e.Value, convert))
			}
		}
		return m
	}
	return convert(v)
}
