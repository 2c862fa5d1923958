// Package keyword evaluates the keywords and conditions of plays and tasks.
package keyword

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Evaluator reads keywords, whose values may be templates. It keeps the first
// error, so that a caller can read several and then check once.
type Evaluator struct {
	Scope *template.Scope
	Err   error
}

// Fail keeps an error in the value of a keyword, unless there is one already.
func (ev *Evaluator) Fail(name string, v value.Value, cause error) {
	if ev.Err == nil {
		ev.Err = value.Because(cause, value.PosOf(v), "Error processing keyword '"+name+"'.")
	}
}

// Value returns nil for a keyword that is not set, is omitted, or fails.
func (ev *Evaluator) Value(name string, v value.Value) value.Value {
	if v == nil {
		return nil
	}
	resolved, err := ev.Scope.Resolve(v)
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		ev.Fail(name, v, err)
	}
	if err != nil || value.IsNull(resolved) {
		return nil
	}
	return resolved
}

// WrongType is Fail for a value that is not of the wanted type.
func (ev *Evaluator) WrongType(name string, v, resolved value.Value, want string) {
	shown := value.Repr(resolved)
	if text, ok := resolved.(value.String); ok && text.Is(value.Secret) {
		shown = "from a vault"
	}
	ev.Fail(name, v, value.Problemf(nil, "The value %s could not be converted to '%s'.", shown, want))
}

// Bool reads a keyword that is on or off.
func (ev *Evaluator) Bool(name string, v value.Value, otherwise bool) bool {
	resolved := ev.Value(name, v)
	if resolved == nil {
		return otherwise
	}
	b, ok := value.ParseBool(resolved)
	if !ok {
		ev.WrongType(name, v, resolved, "bool")
	}
	return b
}

// Text reads a keyword as text.
func (ev *Evaluator) Text(name string, v value.Value, otherwise string) string {
	if resolved := ev.Value(name, v); resolved != nil {
		return value.Text(resolved)
	}
	return otherwise
}

// Number reads a number, which may end in a percent sign.
func (ev *Evaluator) Number(name string, v value.Value, otherwise float64) float64 {
	return ev.number(name, v, otherwise, "float")
}

func (ev *Evaluator) number(name string, v value.Value, otherwise float64, want string) float64 {
	resolved := ev.Value(name, v)
	if resolved == nil {
		return otherwise
	}
	n, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(value.Text(resolved)), "%"), 64)
	if err != nil {
		ev.WrongType(name, v, resolved, want)
	}
	return n
}

// Int is Number for a keyword that takes no fraction.
func (ev *Evaluator) Int(name string, v value.Value, otherwise int) int {
	n := ev.number(name, v, float64(otherwise), "int")
	if n != math.Trunc(n) {
		ev.WrongType(name, v, value.Float(n), "int")
	}
	return int(n)
}

// List flattens values, each of which may give a list.
func (ev *Evaluator) List(name string, values ...value.Value) []value.Value {
	var items []value.Value
	var add func(value.Value)
	add = func(v value.Value) {
		if list, ok := v.(*value.List); ok {
			for _, item := range list.Items {
				add(item)
			}
		} else if !value.IsNull(v) {
			items = append(items, v)
		}
	}
	for _, v := range values {
		add(ev.Value(name, v))
	}
	return items
}

// Texts is List with each item as text.
func (ev *Evaluator) Texts(name string, values ...value.Value) []string {
	var texts []string
	for _, item := range ev.List(name, values...) {
		texts = append(texts, value.Text(item))
	}
	return texts
}

// Flag reads an inherited keyword that is on or off.
func (ev *Evaluator) Flag(c *playbook.Context, k playbook.Keyword, otherwise bool) bool {
	return ev.Bool(k.String(), ev.Inherited(c, k), otherwise)
}

// Inherited returns, as it is written, the innermost value of k that is not omitted.
func (ev *Evaluator) Inherited(c *playbook.Context, k playbook.Keyword) value.Value {
	v := c.Keywords[k]
	for _, outer := range slices.Backward(c.Shadowed) {
		if outer.Keyword != k {
			continue
		}
		if _, err := ev.Scope.Resolve(v); !errors.Is(err, template.ErrOmitted) {
			break
		}
		v = outer.Value
	}
	return v
}

// ErrAt returns the first error, placed at pos if the value has no place of its own,
// as a number has not.
func (ev *Evaluator) ErrAt(pos *value.Pos) error {
	if ev.Err == nil {
		return nil
	}
	problem := *value.AsProblem(ev.Err)
	problem.Pos = cmp.Or(problem.Pos, pos)
	problem.Err = ErrInvalid
	return &problem
}

// FirstFalse returns the first of the conditions that does not hold, or nil.
func FirstFalse(scope *template.Scope, conditions []value.Value) (value.Value, error) {
	for _, condition := range conditions {
		if holds, err := scope.Condition(condition); err != nil {
			return nil, err
		} else if !holds {
			if text, ok := condition.(value.String); ok {
				return value.Str(text.Text), nil // never to be evaluated again
			}
			return condition, nil
		}
	}
	return nil, nil
}

// AllHold reports whether every condition is true.
func AllHold(scope *template.Scope, conditions []value.Value) (bool, error) {
	failing, err := FirstFalse(scope, conditions)
	return failing == nil && err == nil, err
}

// ErrInvalid is the cause when a keyword that holds for all hosts cannot be evaluated.
var ErrInvalid = errors.New("bad keyword")
