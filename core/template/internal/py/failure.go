// Package py gives values the behaviour that they have in Python: operators,
// attributes, methods, formatting and random numbers.
//
// A fault ends evaluation by panicking with a *Marker, through Fail or Trip.
// Package template turns those panics, and no others, into errors.
package py

import (
	"errors"
	"fmt"
	"slices"

	"shevek/core/python"
	"shevek/core/value"
)

// Value is a value.Value, or one of the further types that exist only while a
// template is evaluated.
type Value = value.Value

// Limits on what one template may build.
const (
	MaxItems   = 10_000_000     // in a list made by range, repetition or a combinatoric filter
	MaxText    = python.MaxText // bytes in a string
	MaxIntBits = value.MaxIntBits
	MaxDepth   = 500 // of nested data
)

// Marker stands for a value that could not be had: an undefined one, or one whose
// template failed. It can be stored and passed on; any use of it trips it.
type Marker struct {
	Undefined bool
	Fatal     bool   // a limit was reached, so nothing may carry on
	Name      string // the variable or key that is missing
	Owner     Value  // what lacks Name; nil for a variable
	Envelope  string // of a vault value that could not be opened
	During    string // what was being done, which a message starts with
	Remedy    string
	Searched  []string // the paths at which a file was not found
	Cause     error

	Source Source // the template in which it arose, once known
	Offset int
	Via    []string // the variables that led there, innermost first

	format string
	args   []any
}

// Source is a template in which an offset has a meaning.
type Source interface {
	// Locate returns the position of an offset, and the template's line there.
	Locate(offset int) (pos *value.Pos, line string)
}

// Type implements value.Value.
func (m *Marker) Type() string {
	if m.Undefined {
		return "UndefinedMarker"
	}
	return "CapturedExceptionMarker"
}

// Message says what is wrong. With hide, it leaves out the user's data.
func (m *Marker) Message(hide bool) string {
	if m.format == "" {
		return fmt.Sprintf("'%s' is undefined", m.Name)
	}
	args := slices.Clone(m.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Value:
			args[i] = describe(arg)
		case python.Data, python.Quoted:
		case error:
			var p *value.Problem
			if errors.As(arg, &p) {
				args[i] = p.Summary
			}
		default:
			continue
		}
		if hide {
			args[i] = "<hidden>"
		}
	}
	return fmt.Sprintf(m.format, args...)
}

func describe(v Value) (text string) {
	defer func() {
		if Recovered(recover()) != nil {
			text = "<" + v.Type() + ">"
		}
	}()
	return Repr(v)
}

// Failure returns the marker of an error. Among args, a Value is shown by its repr;
// it, python.Data and errors are hidden when a secret was in use.
func Failure(format string, args ...any) *Marker { return &Marker{format: format, args: args} }

// Undefined returns an undefined value whose use gives the message.
func Undefined(format string, args ...any) *Marker {
	return &Marker{Undefined: true, format: format, args: args}
}

// Fail ends the evaluation with an error. See Failure.
func Fail(format string, args ...any) { panic(Failure(format, args...)) }

// Exceeded ends the whole evaluation because a limit was reached.
func Exceeded(format string, args ...any) {
	panic(&Marker{Fatal: true, format: format, args: args})
}

// FailureOf returns the marker of err.
func FailureOf(err error) *Marker {
	if e, ok := errors.AsType[*python.Error](err); ok {
		return &Marker{Fatal: e.Limit, format: e.Format, args: e.Args}
	}
	m := Failure("%v", err)
	m.Cause = err
	if p := (*value.Problem)(nil); errors.As(err, &p) {
		m.Remedy = p.Remedy
	}
	return m
}

// Check fails if err is not nil.
func Check(err error) {
	if err != nil {
		panic(FailureOf(err))
	}
}

// Must returns v, or fails if err is not nil.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Tripped is the panic of a marker that was used. A filter or call that it passes
// through gives the marker as its result, which is how `x|upper|default(1)` works.
type Tripped struct{ *Marker }

// Trip returns v unless it is a marker.
func Trip(v Value) Value {
	if m, ok := v.(*Marker); ok {
		panic(Tripped{m})
	}
	return v
}

// Recovered returns the marker in the result of recover, or nil if there was no
// panic. Any other panic goes on.
func Recovered(r any) *Marker {
	switch r := r.(type) {
	case nil:
		return nil
	case *Marker:
		return r
	case Tripped:
		return r.Marker
	}
	panic(r)
}

// Try runs f and returns its failure, if any. Tripped markers and limits go on.
func Try(f func()) (failure *Marker) {
	defer func() {
		r := recover()
		if m, ok := r.(*Marker); ok && !m.Fatal {
			failure = m
		} else if r != nil {
			panic(r)
		}
	}()
	f()
	return nil
}

// CheckItems enforces MaxItems.
func CheckItems(n int) {
	if n > MaxItems || n < 0 {
		Exceeded("a list would have more than %d items, which is the limit", MaxItems)
	}
}

// CheckText enforces MaxText.
func CheckText(n int) { Check(python.CheckLength(n)) }

// CheckDepth enforces MaxDepth.
func CheckDepth(depth int) {
	if depth > MaxDepth {
		Exceeded("data is nested more than %d deep, or contains itself", MaxDepth)
	}
}

// PluginFailed returns the marker of a panic that is leaving a filter, test or
// lookup. A failure of its own is told where it arose, and a fatal one goes on.
func PluginFailed(activity string, recovered any) *Marker {
	m := Recovered(recovered)
	if recovered == any(m) && m.During == "" {
		m.During = activity
	}
	if m.Fatal {
		panic(m)
	}
	return m
}

// Hardened returns an error that default does not catch, with the place and cause of m.
func (m *Marker) Hardened(format string, args ...any) *Marker {
	failure := Failure(format, args...)
	failure.Source = m.Source
	failure.Offset = m.Offset
	failure.Via = m.Via
	failure.Remedy = "The cause: " + m.Message(true) + "."
	return failure
}
