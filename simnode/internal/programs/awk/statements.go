package awk

import (
	"maps"
	"slices"

	"shevek/simnode/internal/simutil"
)

// statement runs, and says what is to follow.
type statement func() flow

type flow uint8

const (
	onward flow = iota
	breaking
	continuing
	nextRecord
	exiting
)

type program struct{ begin, main, end []statement }

func sequence(statements []statement) statement {
	return func() flow {
		for _, s := range statements {
			if f := s(); f != onward {
				return f
			}
		}
		return onward
	}
}

func plain(do func()) statement {
	return func() flow {
		do()
		return onward
	}
}

func parse(r *run, source string) (parsed program) {
	const longest = 64 << 10 // which also bounds how deep the parser goes
	if len(source) > longest {
		refuse()
	}
	p := &parser{run: r, tokens: tokens(source)}
	for p.skipBreaks(); p.peek(0) != ""; p.skipBreaks() {
		switch {
		case p.take("BEGIN"):
			parsed.begin = append(parsed.begin, p.block())
		case p.take("END"):
			parsed.end = append(parsed.end, p.block())
		case p.peek(0) == "{":
			parsed.main = append(parsed.main, p.block())
		default:
			parsed.main = append(parsed.main, p.rule())
		}
	}
	return parsed
}

// rule reads a pattern or a range, and its action if it has one.
func (p *parser) rule() statement {
	starts := p.expression()
	stops := constant(truth(true))
	if p.take(",") {
		stops = p.expression()
	}
	action := plain(func() { p.write(p.Stdout, p.fields[0]+p.variables["ORS"].String()) })
	if p.peek(0) == "{" {
		action = p.block()
	} else if !p.atEnd() {
		refuse()
	}
	open := false
	return func() flow {
		if !open && !starts.eval().holds() {
			return onward
		}
		open = !stops.eval().holds()
		return action()
	}
}

func (p *parser) block() statement {
	var statements []statement
	p.expect("{")
	for p.skipBreaks(); !p.take("}"); p.skipBreaks() {
		statements = append(statements, p.statement())
	}
	return sequence(statements)
}

func (p *parser) statement() statement {
	switch {
	case p.take("\n"):
		return p.statement()
	case p.take(";"):
		return sequence(nil)
	case p.peek(0) == "{":
		return p.block()
	case p.take("if"):
		return p.conditional()
	case p.take("while"):
		condition := p.condition()
		return p.loop(func() bool { return condition.eval().holds() }, p.statement(), sequence(nil))
	case p.take("for"):
		return p.forLoop()
	}
	s := p.simple()
	if !p.atEnd() {
		refuse()
	}
	return s
}

func (p *parser) simple() statement {
	if f, jumps := map[string]flow{"break": breaking, "continue": continuing, "next": nextRecord}[p.peek(0)]; jumps {
		p.next()
		return func() flow { return f }
	}
	switch {
	case p.peek(0) == "print" || p.peek(0) == "printf":
		return p.print(p.next() == "printf")
	case p.take("exit"):
		status := expression{eval: func() value { return number(p.status) }}
		if !p.atEnd() {
			status = p.expression()
		}
		return func() flow {
			p.status = int(status.eval().number()) & 0xff
			return exiting
		}
	case p.take("delete"):
		name := p.name()
		if !p.take("[") {
			return plain(func() { clear(p.array(name)) })
		}
		key := p.subscript()
		return plain(func() { delete(p.array(name), key()) })
	}
	e := p.expression()
	return plain(func() { e.eval() })
}

func (p *parser) condition() expression {
	p.expect("(")
	e := p.expression()
	p.expect(")")
	return e
}

func (p *parser) conditional() statement {
	condition := p.condition()
	then := p.statement()
	otherwise := sequence(nil)
	after := p.tokens
	p.skipBreaks()
	if p.take("else") {
		otherwise = p.statement()
	} else {
		p.tokens = after
	}
	return func() flow { return simutil.Pick(condition.eval().holds(), then, otherwise)() }
}

func (p *parser) loop(more func() bool, body, step statement) statement {
	return func() flow {
		for ; more(); step() {
			p.stopIfKilled()
			switch f := body(); f {
			case breaking:
				return onward
			case nextRecord, exiting:
				return f
			}
		}
		return onward
	}
}

func (p *parser) forLoop() statement {
	p.expect("(")
	if p.peek(1) == "in" && p.peek(3) == ")" {
		return p.forEach()
	}
	clause := func(end string) expression {
		e := constant(truth(true))
		if p.peek(0) != end {
			e = p.expression()
		}
		p.expect(end)
		return e
	}
	first := clause(";")
	condition := clause(";")
	step := clause(")")
	loop := p.loop(func() bool { return condition.eval().holds() }, p.statement(), plain(func() { step.eval() }))
	return sequence([]statement{plain(func() { first.eval() }), loop})
}

// forEach takes the keys in order. A real awk has some other order of its own.
func (p *parser) forEach() statement {
	variable := p.variable(p.name())
	p.expect("in")
	name := p.name()
	p.expect(")")
	body := p.statement()
	return func() flow {
		keys := slices.Sorted(maps.Keys(p.array(name)))
		more := func() bool {
			if len(keys) > 0 {
				variable.set(text(keys[0]))
			}
			return len(keys) > 0
		}
		return p.loop(more, body, plain(func() { keys = keys[1:] }))()
	}
}

func (p *parser) print(formatted bool) statement {
	items := p.printed()
	out := p.Stdout
	if p.take(">") {
		p.expect(`"/dev/stderr"`)
		out = p.Stderr
	}
	return plain(func() {
		if formatted {
			p.write(out, format(evalAll(items)))
		} else {
			p.write(out, join(simutil.Collect(evalAll(items), value.String), p.variables["OFS"].String())+p.variables["ORS"].String())
		}
	})
}

// printed reads what print is given, with or without parentheses around all of it.
func (p *parser) printed() []expression {
	if p.atEnd() || p.peek(0) == ">" {
		return []expression{p.record()}
	}
	start := p.tokens
	if p.take("(") {
		items := p.list(")")
		if p.atEnd() || p.peek(0) == ">" {
			return items
		}
		p.tokens = start
	}
	p.printing = true
	items := []expression{p.expression()}
	for p.take(",") {
		items = append(items, p.expression())
	}
	p.printing = false
	return items
}
