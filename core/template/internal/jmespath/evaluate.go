package jmespath

import (
	"math"
	"slices"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// reference is an expression passed to a function with &.
type reference query

func (reference) Type() string { return "expref" }

func kind(v value.Value) string {
	if py.IsMap(v) {
		return "object"
	}
	name, ok := map[string]string{
		"str": "string", "int": "number", "float": "number", "bool": "boolean", "list": "array", "NoneType": "null",
	}[v.Type()]
	if !ok {
		return v.Type()
	}
	return name
}

func truthy(v value.Value) bool { return kind(v) == "number" || py.Truth(v) }

func only(wanted string, q query) query {
	return func(v value.Value) value.Value {
		if kind(v) != wanted {
			return py.None()
		}
		return q(v)
	}
}

func onList(q query) query { return only("array", q) }

func unlessNull(q query) query {
	return func(v value.Value) value.Value {
		if value.IsNull(v) {
			return v
		}
		return q(v)
	}
}

func field(name value.Value) query {
	return only("object", func(v value.Value) value.Value { return py.Or(py.Field(v, py.Text(name)), py.None()) })
}

func values(v value.Value) value.Value {
	if !py.IsMap(v) {
		return py.None()
	}
	return py.List(py.Map(py.Entries(v), func(e value.Entry) value.Value { return e.Value }))
}

func flatten(v value.Value) value.Value {
	return onList(func(l value.Value) value.Value {
		var flat []value.Value
		for _, item := range py.Items(l) {
			if kind(item) == "array" {
				flat = append(flat, py.Items(item)...)
			} else {
				flat = append(flat, item)
			}
		}
		return py.List(flat)
	})(v)
}

func where(condition query) query {
	return onList(func(l value.Value) value.Value {
		return py.List(slices.DeleteFunc(slices.Clone(py.Items(l)), func(item value.Value) bool { return !truthy(condition(item)) }))
	})
}

func project(source, each query) query {
	return then(source, onList(func(l value.Value) value.Value {
		return py.List(slices.DeleteFunc(py.Map(py.Items(l), each), value.IsNull))
	}))
}

func orderable(v value.Value) bool { return kind(v) == "number" || kind(v) == "string" }

func compare(op string, a, b value.Value) value.Value {
	switch {
	case op == "==" || op == "!=":
		return py.Bool((kind(a) == kind(b) && py.Equal(a, b)) == (op == "=="))
	case !orderable(a) || !orderable(b):
		return py.None()
	}
	return py.Bool(py.Compare(op, a, b))
}

// function lists the kinds that each argument may have; with ... the last one repeats.
type function struct {
	signature string
	run       func(a []value.Value) value.Value
}

func call(name string, arguments []query) query {
	f, ok := functions()[name]
	if !ok {
		py.Fail("Unknown JMESPath function: %s()", name)
	}
	signature, variadic := strings.CutSuffix(f.signature, "...")
	kinds := strings.Fields(signature)
	if len(arguments) < len(kinds) || len(arguments) > len(kinds) && !variadic {
		py.Fail("Expected %d arguments for the JMESPath function %s(), received %d", len(kinds), name, len(arguments))
	}
	return func(v value.Value) value.Value {
		args := py.Map(arguments, func(q query) value.Value { return q(v) })
		for i, arg := range args {
			if wanted := kinds[min(i, len(kinds)-1)]; wanted != "any" && !slices.Contains(strings.Split(wanted, "|"), kind(arg)) {
				py.Fail("In the JMESPath function %s(), expected %s, received %s", name, wanted, kind(arg))
			}
		}
		return f.run(args)
	}
}

func functions() map[string]function {
	type args = []value.Value
	rounding := func(round func(float64) float64) function {
		return function{"number", func(a args) value.Value {
			if f, ok := a[0].(value.Float); ok {
				return py.FloatToInt(round(float64(f)))
			}
			return a[0]
		}}
	}
	method := func(name string) function {
		return function{"string string", func(a args) value.Value { return py.StringMethod(a[0], name, py.Args{Positional: a[1:]}) }}
	}
	extreme := func(signature string, largest bool) function {
		return function{signature, func(a args) value.Value { return append(sorted(a, largest), py.None())[0] }}
	}
	return map[string]function{
		"abs":   {"number", func(a args) value.Value { return sorted(args{value.NewList(a[0], py.Unary("-", a[0]))}, true)[0] }},
		"ceil":  rounding(math.Ceil),
		"floor": rounding(math.Floor),
		"sum":   {"array", func(a args) value.Value { return py.Sum(py.Int(0), py.Items(a[0])) }},
		"avg":   {"array", average},
		"max":   extreme("array", true), "max_by": extreme("array expref", true),
		"min": extreme("array", false), "min_by": extreme("array expref", false),
		"sort":        {"array", func(a args) value.Value { return py.List(sorted(a, false)) }},
		"sort_by":     {"array expref", func(a args) value.Value { return py.List(sorted(a, false)) }},
		"starts_with": method("startswith"), "ends_with": method("endswith"),
		"contains": {"array|string any", func(a args) value.Value { return py.Bool(py.Contains(a[0], a[1])) }},
		"join":     {"string array", func(a args) value.Value { return py.StringMethod(a[0], "join", py.Args{Positional: a[1:]}) }},
		"keys":     {"object", func(a args) value.Value { return py.List(slices.Clone(py.Elements(a[0]))) }},
		"values":   {"object", func(a args) value.Value { return values(a[0]) }},
		"length":   {"string|array|object", func(a args) value.Value { return py.Int(py.Len(a[0])) }},
		"reverse":  {"array|string", func(a args) value.Value { return py.Slice(a[0], nil, nil, py.Int(-1)) }},
		"map":      {"expref array", func(a args) value.Value { return py.List(py.Map(py.Items(a[1]), a[0].(reference))) }},
		"type":     {"any", func(a args) value.Value { return py.Str(kind(a[0])) }},
		"not_null": {"any...", func(a args) value.Value { return append(slices.DeleteFunc(a, value.IsNull), py.None())[0] }},
		"merge":    {"object...", merge},
		"to_array": {"any", toArray}, "to_string": {"any", toString}, "to_number": {"any", toNumber},
	}
}

// sorted orders the list a[0], by the expression a[1] if there is one.
func sorted(a []value.Value, reverse bool) []value.Value {
	return py.Sorted(py.Items(a[0]), func(item value.Value) value.Value {
		if len(a) > 1 {
			item = a[1].(reference)(item)
		}
		if !orderable(item) {
			py.Fail("JMESPath can order only numbers and strings, not %s", kind(item))
		}
		return item
	}, reverse)
}

func average(a []value.Value) value.Value {
	if py.Len(a[0]) == 0 {
		return py.None()
	}
	return py.Binary("/", py.Sum(py.Int(0), py.Items(a[0])), py.Int(py.Len(a[0])))
}

func merge(a []value.Value) value.Value {
	merged := &value.Map{}
	for _, m := range a {
		merged.Update(py.AsMap(m))
	}
	return merged
}

func toArray(a []value.Value) value.Value {
	if kind(a[0]) == "array" {
		return a[0]
	}
	return py.List(a)
}

func toString(a []value.Value) value.Value {
	if py.IsString(a[0]) {
		return a[0]
	}
	return py.Str(py.Must(value.JSON{ItemSep: ",", KeySep: ":", ASCII: true}.Format(py.Deep(a[0]))))
}

func toNumber(a []value.Value) value.Value {
	if kind(a[0]) != "string" {
		return only("number", identity)(a[0])
	}
	if n, ok := py.ParseInt(py.Text(a[0]), 10); ok {
		return n
	}
	if f, ok := py.ParseFloat(py.Text(a[0])); ok {
		return value.Float(f)
	}
	return py.None()
}
