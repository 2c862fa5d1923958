package template

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// unit is a program together with where its text came from.
type unit struct {
	*program
	origin *value.Pos    // of a template written in a variable or task
	file   *value.Source // of a template file
}

// Locate implements py.Source. The line is left out where the position shows it.
func (u *unit) Locate(offset int) (pos *value.Pos, line string) {
	if u.program == nil {
		return u.origin, ""
	}
	before := u.source[:min(offset, len(u.source))]
	start := strings.LastIndexByte(before, '\n') + 1
	if u.file != nil {
		return &value.Pos{
			Source: u.file,
			Line:   u.headerLines + strings.Count(before, "\n") + 1,
			Column: utf8.RuneCountInString(before[start:]) + 1,
		}, ""
	}
	if u.origin != nil && u.origin.Line > 0 && !strings.Contains(u.source, "\n") {
		return u.origin, ""
	}
	line, _, _ = strings.Cut(u.source[start:], "\n")
	return u.origin, strings.TrimSpace(line)
}

// blame gives m the place being evaluated, unless it has one.
func (e *evaluation) blame(m *py.Marker) {
	if m.Source == nil && e.unit != nil {
		m.Source = e.unit
		m.Offset = e.offset
	}
}

func (s *Scope) problem(m *py.Marker) *value.Problem {
	s.run.blame(m)
	p := &value.Problem{Summary: m.Message(s.run.secret), Err: m.Cause}
	if m.Undefined {
		p.Err = ErrUndefined
	} else if during := activity(m); during != "" {
		p.Summary = during + ": " + p.Summary
	}
	remedies := []string{m.Remedy, s.suggestion(m)}
	if m.Source != nil {
		var line string
		p.Pos, line = m.Source.Locate(m.Offset)
		if line != "" && !s.run.secret {
			remedies = append(remedies, "In the template: "+line)
		}
	}
	if len(m.Searched) > 0 && !s.run.secret {
		remedies = append(remedies, "Searched in: "+strings.Join(slices.Compact(slices.Clone(m.Searched)), ", "))
	}
	if len(m.Via) > 0 {
		remedies = append(remedies, "Reached through: "+chain(m.Via))
	}
	p.Remedy = strings.Join(slices.DeleteFunc(remedies, func(r string) bool { return r == "" }), "\n")
	return p
}

// activity says what was being done when m arose.
func activity(m *py.Marker) string {
	switch u, _ := m.Source.(*unit); {
	case m.During != "" || m.Fatal || u == nil || u.program == nil:
		return m.During
	case u.kind == expressionText:
		return "Error rendering expression"
	}
	return "Error rendering template"
}

func (s *Scope) suggestion(m *py.Marker) string {
	switch {
	case m.Name == "":
		return ""
	case m.Owner == nil:
		return value.DidYouMean(m.Name, s.vars.Names())
	case py.IsMap(m.Owner) && !s.run.secret:
		return value.DidYouMean(m.Name, py.Map(py.Elements(m.Owner), value.Text))
	}
	return ""
}

// chain lists variables from the outermost, up to the first that comes round again.
func chain(innermostFirst []string) string {
	var names []string
	for _, name := range slices.Backward(innermostFirst) {
		again := slices.Contains(names, name)
		names = append(names, name)
		if again {
			break
		}
	}
	return strings.Join(names, " -> ")
}

func omitted(pos *value.Pos) error {
	return &value.Problem{Summary: "A template was resolved to an Omit scalar.", Pos: pos, Err: ErrOmitted}
}

func (e *evaluation) here() *value.Pos {
	if e.unit == nil {
		return nil
	}
	pos, _ := e.unit.Locate(e.offset)
	return pos
}

// RemovedIn is the version of ansible-core that drops what templates are warned of.
const RemovedIn = "2.23"

// Task is what templates are evaluated for.
type Task interface {
	// Deprecated is told of each deprecation.
	Deprecated(message string)
	// HidesOutput is true under no_log.
	HidesOutput() bool
	// IsReal is true if it changes its host even under --check, so its lookups are not held back.
	IsReal() bool
}

type taskKey struct{}

// WithTask returns a context whose scopes work for a task.
func WithTask(ctx context.Context, task Task) context.Context {
	return context.WithValue(ctx, taskKey{}, task)
}

func (e *evaluation) deprecate(pos *value.Pos, message string) {
	if task, ok := e.ctx.Value(taskKey{}).(Task); ok {
		task.Deprecated(message)
	}
	if report := e.engine.options.Deprecated; report != nil && !e.foresees() {
		report(&value.Problem{Summary: message + " This feature will be removed from ansible-core version " + RemovedIn + ".", Pos: pos})
	}
}
