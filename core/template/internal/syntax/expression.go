package syntax

import (
	"slices"

	"shevek/core/value"
)

func (p *parser) expression() Expr {
	defer p.restore(p.depth)
	p.descend()
	e := p.or()
	for p.skip("if") {
		p.descend()
		c := &Cond{At: At(e.Offset()), Then: e, Test: p.or()}
		if p.skip("else") {
			c.Else = p.expression()
		}
		e = c
	}
	return e
}

// binary reads operands joined by any of ops, grouping from the left.
func (p *parser) binary(operand func() Expr, ops ...string) Expr {
	defer p.restore(p.depth)
	e := operand()
	for slices.ContainsFunc(ops, p.peek().is) {
		p.descend()
		op := p.take()
		e = &Binary{op.at, op.text, e, operand()}
	}
	return e
}

func (p *parser) or() Expr      { return p.binary(p.and, "or") }
func (p *parser) and() Expr     { return p.binary(p.not, "and") }
func (p *parser) sum() Expr     { return p.binary(p.concat, "+", "-") }
func (p *parser) product() Expr { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() Expr   { return p.binary(p.filtered, "**") }

func (p *parser) not() Expr {
	if !p.peek().is("not") {
		return p.compare()
	}
	defer p.restore(p.depth)
	p.descend()
	return &Unary{p.take().at, "not", p.not()}
}

func (p *parser) compare() Expr {
	first := p.sum()
	c := &Compare{At: p.peek().at, Operands: []Expr{first}}
	for {
		switch t := p.peek(); {
		case slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, t.is):
			c.Ops = append(c.Ops, p.take().text)
		case t.is("not") && p.second().is("in"):
			p.next += 2
			c.Ops = append(c.Ops, "not in")
		case c.Ops == nil:
			return first
		default:
			return c
		}
		c.Operands = append(c.Operands, p.sum())
	}
}

func (p *parser) concat() Expr {
	parts := []Expr{p.product()}
	for p.skip("~") {
		parts = append(parts, p.product())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &Concat{At(parts[0].Offset()), parts}
}

func (p *parser) filtered() Expr {
	defer p.restore(p.depth)
	e := p.unary()
	for ; ; p.descend() {
		switch t := p.peek(); {
		case p.skip("|"):
			e = p.filter(e)
		case p.skip("is"):
			e = p.test(e)
		case t.is("("):
			e = &Call{t.at, e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) unary() Expr {
	t := p.peek()
	if p.skip("-") || p.skip("+") {
		p.descend()
		return p.postfix(&Unary{t.at, t.text, p.unary()})
	}
	return p.postfix(p.primary())
}

func (p *parser) primary() Expr {
	t := p.peek()
	switch {
	case t.kind == name:
		p.next++
		switch t.text {
		case "true", "True", "false", "False":
			return &Const{t.at, value.Bool(len(t.text) == len("true"))}
		case "none", "None":
			return &Const{t.at, value.Null{}}
		}
		return &Name{t.at, t.text}
	case t.kind == literal:
		return &Const{t.at, p.joinedLiteral()}
	case p.skip("("):
		e := p.tuple(p.expression, true)
		p.expect(")")
		return e
	case p.skip("["):
		l := &List{At: t.at}
		p.commaList("]", func() { l.Items = append(l.Items, p.expression()) })
		return l
	case p.skip("{"):
		d := &Dict{At: t.at}
		p.commaList("}", func() {
			d.Keys = append(d.Keys, p.expression())
			p.expect(":")
			d.Values = append(d.Values, p.expression())
		})
		return d
	}
	p.errorf("unexpected '%v'", t)
	return nil
}

// joinedLiteral reads a number, or adjacent strings as one.
func (p *parser) joinedLiteral() value.Value {
	v := p.take().value
	for {
		s, isString := v.(value.String)
		more, another := p.peek().value.(value.String)
		if !isString || !another {
			return v
		}
		p.next++
		v = value.Str(s.Text + more.Text)
	}
}

// commaList reads items up to and including the closing bracket.
func (p *parser) commaList(closing string, item func()) {
	for first := true; !p.skip(closing); first = false {
		if !first {
			p.expect(",")
		}
		if !p.peek().is(closing) {
			item()
		}
	}
}

// tuple reads one item, or several with commas as a tuple.
func (p *parser) tuple(item func() Expr, parenthesised bool) Expr {
	l := &List{At: p.peek().at, Tuple: true}
	for {
		if t := p.peek(); t.kind == printEnd || t.kind == blockEnd || t.is(")") {
			break
		}
		e := item()
		if !p.peek().is(",") && l.Items == nil {
			return e
		}
		l.Items = append(l.Items, e)
		if !p.skip(",") {
			break
		}
	}
	if l.Items == nil && !parenthesised {
		p.errorf("Expected an expression, got '%v'", p.peek())
	}
	return l
}

func (p *parser) postfix(e Expr) Expr {
	defer p.restore(p.depth)
	for ; ; p.descend() {
		switch t := p.peek(); {
		case p.skip("."):
			e = p.attribute(e)
		case p.skip("["):
			e = p.subscript(t.at, e)
		case t.is("("):
			e = &Call{t.at, e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) attribute(of Expr) Expr {
	t := p.peek()
	if _, integer := t.value.(value.Int); integer {
		p.next++
		return &Index{t.at, of, &Const{t.at, t.value}}
	}
	if t.kind != name {
		p.errorf("expected name or number")
	}
	return &Attr{t.at, of, p.take().text}
}

func (p *parser) subscript(at At, of Expr) Expr {
	var keys []Expr
	for !p.skip("]") {
		if keys != nil {
			p.expect(",")
		}
		var start Expr
		if !p.peek().is(":") {
			start = p.expression()
		}
		if keys == nil && p.skip(":") {
			s := &Slice{At: at, Of: of, Start: start, Stop: p.bound()}
			if p.skip(":") {
				s.Step = p.bound()
			}
			p.expect("]")
			return s
		}
		if start == nil {
			p.expected("]")
		}
		keys = append(keys, start)
	}
	if len(keys) == 1 {
		return &Index{at, of, keys[0]}
	}
	return &Index{at, of, &List{at, keys, true}}
}

func (p *parser) bound() Expr {
	if t := p.peek(); t.is(":") || t.is("]") {
		return nil
	}
	return p.expression()
}

func (p *parser) arguments() (a Args) {
	p.expect("(")
	p.commaList(")", func() {
		valid := a.StarStar == nil
		switch {
		case p.skip("*"):
			valid = valid && a.Star == nil
			a.Star = p.expression()
		case p.skip("**"):
			a.StarStar = p.expression()
		case p.peek().kind == name && p.second().is("="):
			if slices.Contains(a.Names, p.peek().text) {
				p.errorf("keyword argument repeated: %s", p.peek().text)
			}
			a.Names = append(a.Names, p.take().text)
			p.next++
			a.Named = append(a.Named, p.expression())
		default:
			valid = valid && a.Star == nil && a.Names == nil
			a.Positional = append(a.Positional, p.expression())
		}
		if !valid {
			p.errorf("invalid syntax for function call expression")
		}
	})
	return a
}

func (p *parser) dottedName() string {
	text := p.expectKind(name).text
	for p.skip(".") {
		text += "." + p.expectKind(name).text
	}
	return text
}

func (p *parser) filter(of Expr) *Filter {
	f := &Filter{At: p.peek().at, Of: of}
	f.Name = p.dottedName()
	if p.peek().is("(") {
		f.Args = p.arguments()
	}
	return f
}

func (p *parser) test(of Expr) Expr {
	negated := p.skip("not")
	f := &Filter{At: p.peek().at, Of: of, Test: true}
	f.Name = p.dottedName()
	switch t := p.peek(); {
	case t.is("("):
		f.Args = p.arguments()
	case t.is("is"):
		p.errorf("You cannot chain multiple tests with is")
	case t.is("else") || t.is("or") || t.is("and"):
	case t.kind == name || t.kind == literal || t.is("[") || t.is("{"):
		f.Args.Positional = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{f.At, "not", f}
	}
	return f
}
