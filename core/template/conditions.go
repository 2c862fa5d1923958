package template

import (
	"slices"
	"strings"

	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// NonBoolean names a part of a conditional that can become its result and is no boolean, or returns "".
// It evaluates nothing. typeOf gives the type that a variable is sure to have, or "".
func (e *Engine) NonBoolean(condition value.String, typeOf func(name string) string) string {
	u := &unit{origin: condition.Pos, program: &program{kind: expressionText}}
	tree, err := u.parse(programKey{text: condition.Text, kind: expressionText}, e.options.Extensions)
	if err != nil || len(tree.Body) != 1 {
		return ""
	}
	if whole, ok := tree.Body[0].(*syntax.Print); ok {
		return nonBoolean(whole.Value, typeOf)
	}
	return ""
}

func nonBoolean(e syntax.Expr, typeOf func(string) string) string {
	switch e := e.(type) {
	case *syntax.Const:
		if e.Value.Type() != "bool" {
			return "a constant of the type " + e.Value.Type()
		}
	case *syntax.List, *syntax.Dict, *syntax.Concat, *syntax.Slice:
		return "a list, a mapping or text"
	case *syntax.Name:
		if kind := typeOf(e.Name); kind != "" && kind != "bool" {
			return "'" + e.Name + "', which is of the type " + kind
		}
	case *syntax.Attr:
		if slices.Contains([]string{"stdout", "stderr", "stdout_lines", "stderr_lines", "rc", "matched"}, e.Name) {
			return "'" + e.Name + "'"
		}
	case *syntax.Binary:
		if e.Op != "and" && e.Op != "or" {
			return "the result of " + e.Op
		} else if left := nonBoolean(e.Left, typeOf); left != "" {
			return left
		}
		return nonBoolean(e.Right, typeOf)
	case *syntax.Filter:
		return nonBooleanFilter(e, typeOf)
	}
	return ""
}

func nonBooleanFilter(e *syntax.Filter, typeOf func(string) string) string {
	const others = `count difference float int intersect join length list lower map regex_findall regex_replace regex_search
		reject rejectattr replace select selectattr split string trim union unique upper`
	switch name := strings.TrimPrefix(e.Name, "ansible.builtin."); {
	case e.Test:
	case slices.Contains(strings.Fields(others), name):
		return "the result of the filter " + name
	case name == "default" || name == "d":
		return nonBoolean(e.Of, typeOf)
	}
	return ""
}
