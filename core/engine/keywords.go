package engine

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

// evaluator reads keywords, whose values may be templates. It keeps the first
// error, so that a caller can read several and then check once.
type evaluator struct {
	scope *template.Scope
	err   error
}

func (ev *evaluator) fail(name string, v value.Value, cause error) {
	if ev.err == nil {
		ev.err = value.Because(cause, value.PosOf(v), "Error processing keyword '"+name+"'.")
	}
}

// value returns nil for a keyword that is not set, is omitted, or fails.
func (ev *evaluator) value(name string, v value.Value) value.Value {
	if v == nil {
		return nil
	}
	resolved, err := ev.scope.Resolve(v)
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		ev.fail(name, v, err)
	}
	if err != nil || value.IsNull(resolved) {
		return nil
	}
	return resolved
}

func (ev *evaluator) wrongType(name string, v, resolved value.Value, want string) {
	shown := value.Repr(resolved)
	if text, ok := resolved.(value.String); ok && text.Is(value.Secret) {
		shown = "from a vault"
	}
	ev.fail(name, v, value.Problemf(nil, "The value %s could not be converted to '%s'.", shown, want))
}

func (ev *evaluator) bool(name string, v value.Value, otherwise bool) bool {
	resolved := ev.value(name, v)
	if resolved == nil {
		return otherwise
	}
	b, ok := value.ParseBool(resolved)
	if !ok {
		ev.wrongType(name, v, resolved, "bool")
	}
	return b
}

func (ev *evaluator) text(name string, v value.Value, otherwise string) string {
	if resolved := ev.value(name, v); resolved != nil {
		return value.Text(resolved)
	}
	return otherwise
}

func (ev *evaluator) number(name string, v value.Value, otherwise float64) float64 {
	resolved := ev.value(name, v)
	if resolved == nil {
		return otherwise
	}
	n, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(value.Text(resolved)), "%"), 64)
	if err != nil {
		ev.wrongType(name, v, resolved, "int")
	}
	return n
}

// int is number for a keyword that takes no fraction.
func (ev *evaluator) int(name string, v value.Value, otherwise int) int {
	n := ev.number(name, v, float64(otherwise))
	if n != math.Trunc(n) {
		ev.wrongType(name, v, value.Float(n), "int")
	}
	return int(n)
}

// list flattens values, each of which may give a list.
func (ev *evaluator) list(name string, values ...value.Value) []value.Value {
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
		add(ev.value(name, v))
	}
	return items
}

func (ev *evaluator) texts(name string, values ...value.Value) []string {
	var texts []string
	for _, item := range ev.list(name, values...) {
		texts = append(texts, value.Text(item))
	}
	return texts
}

// flag reads an inherited keyword that is on or off.
func (ev *evaluator) flag(c *playbook.Context, k playbook.Keyword, otherwise bool) bool {
	return ev.bool(k.String(), ev.inherited(c, k), otherwise)
}

// inherited returns, as it is written, the innermost value of k that is not omitted.
func (ev *evaluator) inherited(c *playbook.Context, k playbook.Keyword) value.Value {
	v := c.Keywords[k]
	for _, outer := range slices.Backward(c.Shadowed) {
		if outer.Keyword != k {
			continue
		}
		if _, err := ev.scope.Resolve(v); !errors.Is(err, template.ErrOmitted) {
			break
		}
		v = outer.Value
	}
	return v
}

// errAt returns the first error, placed at pos if the value has no place of its own,
// as a number has not.
func (ev *evaluator) errAt(pos *value.Pos) error {
	if ev.err == nil {
		return nil
	}
	problem := *value.AsProblem(ev.err)
	problem.Pos, problem.Err = cmp.Or(problem.Pos, pos), ErrKeyword
	return &problem
}

// firstFalse returns the first of the conditions that does not hold, or nil.
func firstFalse(scope *template.Scope, conditions []value.Value) (value.Value, error) {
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

func allHold(scope *template.Scope, conditions []value.Value) (bool, error) {
	failing, err := firstFalse(scope, conditions)
	return failing == nil && err == nil, err
}
