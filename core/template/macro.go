package template

import (
	"slices"

	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// macroCode is a compiled macro, or the body of a call block.
type macroCode struct {
	name     string
	params   []string
	defaults []expression
	// A macro takes further arguments, or a caller, only if its body names them.
	varargs, kwargs, caller bool
}

// macro is a macroCode with the frame in which it was defined.
type macro struct {
	*macroCode
	frame *frame
	body  body
}

func (c *compiler) macro(s *syntax.Macro) (statement, []string) {
	code := &macroCode{name: s.Name, params: s.Params, defaults: py.Map(s.Defaults, c.expression)}
	varargs := c.uses["varargs"]
	kwargs := c.uses["kwargs"]
	caller := c.uses["caller"]
	texts := []string{c.scoped(s.Body)}
	implicit := func(name string, before int) bool { return c.uses[name] > before && !slices.Contains(s.Params, name) }
	code.varargs = implicit("varargs", varargs)
	code.kwargs = implicit("kwargs", kwargs)
	code.caller = implicit("caller", caller)
	if s.Call == nil {
		return func(f *frame, bodies []body) { f.locals.set(s.Name, &macro{code, f, bodies[0]}) }, texts
	}
	callee := c.expression(s.Call.Of)
	arguments := c.arguments(s.Call.Args)
	return func(f *frame, bodies []body) {
		target := callee(f)
		args := arguments(f)
		args.Names = append(args.Names, "caller")
		args.Named = append(args.Named, &macro{code, f, bodies[0]})
		f.out.add(f.call(s.Offset(), target, args))
	}, texts
}

func (*macro) Type() string { return "Macro" }

func (m *macro) String() string { return "<Macro '" + m.name + "'>" }

func (m *macro) Attr(name string) (value.Value, bool) {
	v, ok := map[string]value.Value{
		"name": py.Str(m.name), "arguments": py.Tuple(value.Strs(m.params).Items...),
		"catch_varargs": py.Bool(m.varargs), "catch_kwargs": py.Bool(m.kwargs), "caller": py.Bool(m.caller),
	}[name]
	return v, ok
}

func (m *macro) Call(a py.Args) value.Value {
	return m.frame.run.nested(func() value.Value {
		f := m.frame.inner()
		m.bind(f, a)
		return f.capture(m.body)
	})
}

// nested runs a call that may recurse. A failure in it gives a marker.
func (e *evaluation) nested(call func() value.Value) (result value.Value) {
	defer func(depth int) {
		if m, failed := result.(*py.Marker); failed {
			e.blame(m)
		}
		e.depth = depth
	}(e.depth)
	defer py.Capture(&result)
	e.descend()
	return call()
}

func (m *macro) bind(f *frame, a py.Args) {
	given := min(len(a.Positional), len(m.params))
	var absent []int
	for i, name := range m.params {
		var v value.Value
		if i < given {
			v = a.Positional[i]
		} else {
			v = a.Take(name)
		}
		if v == nil {
			v = py.Undefined("parameter '%s' was not provided", name)
			absent = append(absent, i)
		}
		f.locals.set(name, v)
	}
	if m.caller {
		f.locals.set("caller", py.Or(a.Take("caller"), py.Undefined("No caller defined")))
	}
	if m.kwargs {
		f.locals.set("kwargs", a.Keywords())
	} else if len(a.Names) > 0 {
		py.Fail("macro '%s' takes no keyword argument '%s'", m.name, a.Names[0])
	}
	if m.varargs {
		f.locals.set("varargs", py.Tuple(a.Positional[given:]...))
	} else if len(a.Positional) > given {
		py.Fail("macro '%s' takes not more than %d argument(s)", m.name, given)
	}
	for _, i := range absent {
		if d := i - len(m.params) + len(m.defaults); d >= 0 {
			f.locals.set(m.params[i], m.defaults[d](f))
		}
	}
}
