package template

import (
	"shevek/core/python"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// global returns what a name means when no variable has it, or nil.
func (f *frame) global(name string) value.Value {
	var run func(py.Args) value.Value
	switch name {
	case "omit":
		return py.Omit{}
	case "self":
		return templateReference{f}
	case "vars":
		if f.isolated {
			return nil
		}
		return &variables{Scope{run: f.run, vars: f.scope.vars}}
	case "lookup", "query", "q":
		return &lookupFunction{f.scope, name != "lookup"}
	case "namespace":
		run = func(a py.Args) value.Value { return &namespace{py.Dict(a)} }
	case "dict":
		run = func(a py.Args) value.Value { return py.Dict(a) }
	case "range":
		run = newRange
	case "cycler":
		run = newCycler
	case "joiner":
		run = newJoiner
	case "undef":
		run = undef
	case "now":
		f.run.Volatile()
		run = f.run.nowFunction
	case "lipsum":
		run = func(py.Args) value.Value { panic(py.Failure("lipsum is not supported")) }
	default:
		return nil
	}
	return &py.Func{Name: name, Run: run}
}

func newRange(a py.Args) value.Value {
	p := a.Unnamed("start", "stop?", "step?")
	if p[1] == nil {
		return py.Range{Stop: py.AsInt(p[0]), Step: 1}
	}
	r := py.Range{Start: py.AsInt(p[0]), Stop: py.AsInt(p[1]), Step: py.IntOr(p[2], 1)}
	if r.Step == 0 {
		py.Fail("range() arg 3 must not be zero")
	}
	return r
}

func undef(a py.Args) value.Value {
	if hint := a.Bind("hint?")[0]; py.Flag(hint, false) {
		return py.Undefined("%s", python.Data(py.Text(hint)))
	}
	return py.Undefined("Mandatory variable has not been overridden")
}

func (e *evaluation) nowFunction(a py.Args) value.Value {
	p := a.Bind("utc?", "fmt?")
	t := e.now()
	if py.Flag(p[0], false) {
		t = t.UTC()
	}
	if py.Flag(p[1], false) {
		return py.Str(py.Strftime(py.Naive(t), py.AsString(p[1])))
	}
	return py.Naive(t)
}

type namespace struct{ attributes *value.Map }

func (*namespace) Type() string { return "Namespace" }

func (n *namespace) Attr(name string) (value.Value, bool) { return n.attributes.Get(name) }

type cycler struct {
	items []value.Value
	next  int
}

func newCycler(a py.Args) value.Value {
	if len(a.Rest()) == 0 {
		py.Fail("at least one item has to be provided")
	}
	return &cycler{items: a.Positional}
}

func (*cycler) Type() string { return "Cycler" }

func (c *cycler) Attr(name string) (value.Value, bool) {
	switch name {
	case "current":
		return c.items[c.next], true
	case "next", "reset":
		return &py.Func{Name: name, Run: func(a py.Args) value.Value {
			a.Bind()
			if name == "reset" {
				c.next = 0
				return py.None()
			}
			item := c.items[c.next]
			c.next = (c.next + 1) % len(c.items)
			return item
		}}, true
	}
	return nil, false
}

func newJoiner(a py.Args) value.Value {
	separator := py.Or(a.Bind("sep?")[0], py.Str(", "))
	next := py.Str("")
	return &py.Func{Name: "joiner", Run: func(a py.Args) (result value.Value) {
		a.Bind()
		result = next
		next = separator
		return result
	}}
}
