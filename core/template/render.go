package template

import (
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// render is one run of one template, with the templates that it extends.
type render struct {
	scope       *Scope
	top         locals
	loaded      *locals // the variables read so far, which includes share
	isolated    bool    // imported without context: it sees no variables
	conditional bool
	stored      bool     // its result goes straight to be finalized, and so may be a py.Extension
	search      []string // where included files are
	blocks      map[string][]blockSource
	parent      *unit // set by extends
}

// locals is one level of the names that a template has set.
type locals struct {
	outer *locals
	names []binding
}

type binding struct {
	name  string
	value value.Value
}

func (l *locals) get(name string) value.Value {
	for ; l != nil; l = l.outer {
		for i := range l.names {
			if l.names[i].name == name {
				return l.names[i].value
			}
		}
	}
	return nil
}

func (l *locals) set(name string, v value.Value) {
	for i := range l.names {
		if l.names[i].name == name {
			l.names[i].value = v
			return
		}
	}
	l.names = append(l.names, binding{name, v})
}

// frame is where a statement or expression runs.
type frame struct {
	*render
	run    *evaluation
	unit   *unit
	locals *locals
	out    *output     // nil once extends has silenced the template
	input  value.Value // the content of a filter or set block, for its filters
}

// inner returns a frame for a nested scope.
func (f *frame) inner() *frame {
	both := &struct {
		frame
		own locals
	}{*f, locals{outer: f.locals}}
	both.locals = &both.own
	return &both.frame
}

// at says which place a failure is to be blamed on.
func (f *frame) at(offset int) {
	f.run.unit = f.unit
	f.run.offset = offset
}

// placed gives a new marker its place.
func (f *frame) placed(v value.Value, offset int) value.Value {
	if m, ok := v.(*py.Marker); ok && m.Source == nil {
		m.Source = f.unit
		m.Offset = offset
	}
	return v
}

// capture runs b in a nested scope of f and returns what it printed.
func (f *frame) capture(b body) value.Value {
	f.out = &output{}
	f.walk(b)
	return f.out.result(f.run)
}

// resolve returns the value of a name, or nil.
func (f *frame) resolve(name string) value.Value {
	if v := f.locals.get(name); v != nil {
		return v
	}
	if !f.isolated {
		if v := f.loaded.get(name); v != nil {
			return v
		}
		if v := f.scope.variable(name); v != nil {
			f.loaded.names = append(f.loaded.names, binding{name, v})
			return v
		}
	}
	return f.global(name)
}

// render runs a template. A failure that is not fatal gives a marker.
func (s *Scope) render(u *unit, r *render) (result value.Value) {
	parts := &struct {
		frame
		variables locals
		printed   output
	}{}
	r.scope = s
	r.loaded = &parts.variables
	f := &parts.frame
	*f = frame{render: r, run: s.run, unit: u, locals: &r.top, out: &parts.printed}
	e := s.run
	outerUnit := e.unit
	offset := e.offset
	depth := e.depth
	private := e.private
	outerVars := e.vars
	e.vars = s.vars
	defer func() {
		m := py.Recovered(recover())
		if m != nil {
			e.blame(m)
		}
		e.unit = outerUnit
		e.offset = offset
		e.depth = depth
		e.private = private
		e.vars = outerVars
		if m != nil {
			result = u.cutShort(m, &parts.printed, e)
		}
	}()
	f.start()
	if u.only != nil {
		return u.withNewlines(u.only(f))
	}
	f.document()
	return u.withNewlines(parts.printed.result(e))
}

// cutShort gives the result of a template that failed. An undefined value that was
// printed before the failure comes first.
func (u *unit) cutShort(m *py.Marker, printed *output, e *evaluation) value.Value {
	if m.Fatal {
		panic(m)
	}
	if u.kind == expressionText {
		return m
	}
	printed.add(m)
	if u.fault == nil {
		printed.add(py.Undefined("template potentially truncated"))
	}
	return printed.result(e)
}

// start checks that the frame's program can run.
func (f *frame) start() {
	f.at(0)
	f.run.descend()
	f.run.private = f.run.private || f.unit.mutates
	if fault := f.unit.fault; fault != nil {
		m := *fault
		m.Source = f.unit
		panic(&m)
	}
}

// withNewlines gives a text result as many final newlines as the template has.
func (p *program) withNewlines(result value.Value) value.Value {
	if text, ok := result.(value.String); ok && p.newlines > 0 {
		if missing := p.newlines - finalNewlines(text.Text); missing > 0 {
			return value.Str(text.Text + strings.Repeat(p.newline, missing))
		}
	}
	return result
}

func finalNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }
