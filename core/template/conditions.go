package template

import (
	"slices"
	"strings"

	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// Definitions is what a project says of the variables in a conditional.
type Definitions interface {
	// TypeOf gives the type that a variable is sure to have, or "".
	TypeOf(name string) string
	// IsFilled reports whether a variable is true as a test wherever the conditional is evaluated.
	IsFilled(name string) bool
	// IsFlag reports whether a key of a variable may hold a boolean.
	IsFlag(name, key string) bool
}

// NonBoolean names a part of a conditional that can become its result and is no boolean, or returns "".
// It evaluates nothing.
func (e *Engine) NonBoolean(condition value.String, defined Definitions) string {
	u := &unit{origin: condition.Pos, program: &program{kind: expressionText}}
	tree, err := u.parse(programKey{text: condition.Text, kind: expressionText}, e.options.Extensions)
	if err != nil || len(tree.Body) != 1 {
		return ""
	}
	if whole, ok := tree.Body[0].(*syntax.Print); ok {
		return operand{defined, true, true}.nonBoolean(whole.Value)
	}
	return ""
}

// operand is a place in a conditional, and when what stands there becomes the result of the whole.
type operand struct {
	Definitions
	ifTrue, ifFalse bool
}

func (o operand) nonBoolean(e syntax.Expr) string {
	if !o.ifTrue && !o.ifFalse {
		return ""
	}
	switch e := e.(type) {
	case *syntax.Const:
		if e.Value.Type() != "bool" {
			return "a constant of the type " + e.Value.Type()
		}
	case *syntax.List, *syntax.Dict, *syntax.Concat, *syntax.Slice:
		return "a list, a mapping or text"
	case *syntax.Name:
		if kind := o.TypeOf(e.Name); kind != "" && kind != "bool" && (o.ifTrue || !o.IsFilled(e.Name)) {
			return "'" + e.Name + "', which is of the type " + kind
		}
	case *syntax.Attr:
		return o.key(e.Of, e.Name)
	case *syntax.Index:
		if key, ok := e.Key.(*syntax.Const); ok {
			return o.key(e.Of, value.Text(key.Value))
		}
	case *syntax.Call:
		if method, ok := e.Of.(*syntax.Attr); ok && slices.Contains([]string{"count", "find", "lower", "split", "strip", "upper"}, method.Name) {
			return "the result of the method " + method.Name
		}
	case *syntax.Binary:
		return o.binary(e)
	case *syntax.Filter:
		return o.filter(e)
	}
	return ""
}

// key knows the inventory's groups, and the keys of a registered result.
func (o operand) key(of syntax.Expr, key string) string {
	variable, ok := of.(*syntax.Name)
	switch {
	case !ok || o.IsFlag(variable.Name, key):
	case variable.Name == "groups" && o.ifTrue:
		return "the hosts of a group"
	case slices.Contains([]string{"stdout", "stderr", "stdout_lines", "stderr_lines", "rc", "matched"}, key):
		return "'" + key + "'"
	}
	return ""
}

func (o operand) binary(e *syntax.Binary) string {
	left := o
	switch e.Op {
	case "and":
		left.ifTrue = false
	case "or":
		left.ifFalse = false
	default:
		return "the result of " + e.Op
	}
	if part := left.nonBoolean(e.Left); part != "" {
		return part
	}
	return o.nonBoolean(e.Right)
}

func (o operand) filter(e *syntax.Filter) string {
	const others = `count difference float int intersect join length list lower map regex_findall regex_replace regex_search
		reject rejectattr replace select selectattr split string trim union unique upper`
	switch name := strings.TrimPrefix(e.Name, "ansible.builtin."); {
	case e.Test:
	case slices.Contains(strings.Fields(others), name):
		return "the result of the filter " + name
	case name == "default" || name == "d":
		return o.nonBoolean(e.Of)
	}
	return ""
}
