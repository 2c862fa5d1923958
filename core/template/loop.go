package template

import (
	"fmt"
	"math"

	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// forLoop is a compiled for statement.
type forLoop struct {
	offset    int
	assign    assignment
	filter    expression // nil if every item is taken
	recursive bool
	named     bool // the body may read `loop`
	jumps     bool // the body has a break or continue
}

func (c *compiler) forStatement(s *syntax.For) (statement, []string) {
	l := &forLoop{offset: s.Over.Offset(), assign: c.target(s.Target), recursive: s.Recursive}
	over := c.expression(s.Over)
	if s.Filter != nil {
		l.filter = c.expression(s.Filter)
	}
	before := c.uses["loop"]
	jumps := c.jumps
	text := c.scoped(s.Body)
	l.named = s.Recursive || c.uses["loop"] > before
	l.jumps = c.jumps > jumps
	return func(f *frame, bodies []body) {
		if l.recursive {
			f.out.add(l.captured(f, bodies, over(f), 0))
		} else {
			l.run(f, bodies, over(f), 0)
		}
	}, []string{text, c.scoped(s.Else)}
}

func (l *forLoop) captured(f *frame, bodies []body, over value.Value, depth int) value.Value {
	inner := f.inner()
	inner.out = &output{}
	l.run(inner, bodies, over, depth)
	return inner.out.result(f.run)
}

func (l *forLoop) run(f *frame, bodies []body, over value.Value, depth int) {
	f.at(l.offset)
	state := &loop{forLoop: l, frame: f, bodies: bodies, over: over, source: py.Elements(over), depth: depth}
	inner := f.inner()
	finishedOne := false
	for ; state.has(state.index); state.index++ {
		f.run.step()
		inner.locals.names = inner.locals.names[:0]
		l.assign(inner, state.items[state.index])
		if l.named {
			inner.locals.set("loop", state)
		}
		if !l.jumps {
			inner.walk(bodies[0])
		} else if made := inner.walkToJump(bodies[0]); made != nil && made.breaks {
			break
		} else if made != nil {
			continue
		}
		finishedOne = true
	}
	state.index--
	if !finishedOne { // as in Jinja, a round that a jump cut short does not count
		inner.locals.names = inner.locals.names[:0]
		inner.walk(bodies[1])
	}
}

// loop is the `loop` variable. It tests an item against the loop's filter only when
// it needs to, since the body may change what the filter reads.
type loop struct {
	*forLoop
	frame  *frame
	bodies []body
	over   value.Value
	source []value.Value
	tested int
	items  []value.Value // those of source that passed
	index  int
	depth  int
	last   value.Value // the arguments of the last call of changed
}

func (l *loop) has(i int) bool {
	if l.frame.run.private && py.IsList(l.over) {
		l.source = py.Elements(l.over) // the body may have changed the list
	}
	if l.filter == nil {
		l.items = l.source
	}
	for l.filter != nil && i >= len(l.items) && l.tested < len(l.source) {
		item := l.source[l.tested]
		test := l.frame.inner()
		l.tested++
		test.run.step()
		l.assign(test, item)
		if py.Truth(l.filter(test)) {
			l.items = append(l.items, item)
		}
	}
	return i < len(l.items)
}

func (l *loop) Len() int {
	l.has(math.MaxInt)
	return len(l.items)
}

func (*loop) Type() string { return "LoopContext" }

func (l *loop) String() string { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len()) }

func (l *loop) Attr(name string) (value.Value, bool) {
	switch name {
	case "index":
		return py.Int(l.index + 1), true
	case "index0":
		return py.Int(l.index), true
	case "revindex":
		return py.Int(l.Len() - l.index), true
	case "revindex0":
		return py.Int(l.Len() - l.index - 1), true
	case "length":
		return py.Int(l.Len()), true
	case "depth":
		return py.Int(l.depth + 1), true
	case "depth0":
		return py.Int(l.depth), true
	case "first":
		return py.Bool(l.index == 0), true
	case "last":
		return py.Bool(!l.has(l.index + 1)), true
	case "previtem":
		return l.neighbour(l.index-1, "previous"), true
	case "nextitem":
		return l.neighbour(l.index+1, "next"), true
	case "cycle":
		return &py.Func{Name: name, Run: l.cycle}, true
	case "changed":
		return &py.Func{Name: name, Run: l.changed}, true
	}
	return nil, false
}

func (l *loop) neighbour(i int, which string) value.Value {
	if i < 0 || !l.has(i) {
		return py.Undefined("there is no %s item", which)
	}
	return l.items[i]
}

func (l *loop) cycle(a py.Args) value.Value {
	options := a.Rest()
	if len(options) == 0 {
		py.Fail("no items for cycling given")
	}
	return options[l.index%len(options)]
}

func (l *loop) changed(a py.Args) value.Value {
	previous := l.last
	l.last = py.Tuple(a.Rest()...)
	return py.Bool(previous == nil || !py.Equal(previous, l.last))
}

// Call runs a recursive loop over other items.
func (l *loop) Call(a py.Args) value.Value {
	if !l.recursive {
		py.Fail("The loop must have the 'recursive' marker to be called recursively.")
	}
	a.Func = "loop"
	return l.frame.run.nested(func() value.Value { return l.captured(l.frame, l.bodies, a.Bind("iterable")[0], l.depth+1) })
}
