package awk

import (
	"errors"
	"math"
	"strings"

	"shevek/simnode/internal/simutil"
)

// expression is a part of a program that has a value.
type expression struct {
	eval    func() value
	locate  func() place // if it can be assigned to
	name    string       // if it is a variable
	literal value        // if it is a pattern between slashes
}

func constant(v value) expression { return expression{eval: func() value { return v }} }

func assignable(locate func() place) expression {
	return expression{eval: func() value { return locate().get() }, locate: locate}
}

// asPattern is eval for where a pattern stands for itself, and not for a test of the record.
func (e expression) asPattern() value {
	if e.literal.kind == isPattern {
		return e.literal
	}
	return e.eval()
}

func evalAll(items []expression) []value {
	return simutil.Collect(items, func(e expression) value { return e.eval() })
}

func (p *parser) record() expression { return assignable(func() place { return p.field(0) }) }

// list reads expressions with commas between them, and the token that closes them.
func (p *parser) list(end string) (items []expression) {
	printing := p.printing
	p.printing = false
	for !p.take(end) {
		if items != nil {
			p.expect(",")
		}
		items = append(items, p.expression())
	}
	p.printing = printing
	return items
}

func (p *parser) subscript() func() string {
	items := p.list("]")
	return func() string {
		return join(simutil.Collect(evalAll(items), value.String), p.variables["SUBSEP"].String())
	}
}

func (p *parser) expression() expression {
	left := p.binary(0)
	if p.take("?") {
		then := p.expression()
		p.expect(":")
		otherwise := p.expression()
		return expression{eval: func() value { return simutil.Pick(left.eval().holds(), then, otherwise).eval() }}
	} else if left.locate == nil || !simutil.OneOf(p.peek(0), "= += -= *= /= %= ^=") {
		return left
	}
	operator := strings.TrimSuffix(p.next(), "=")
	right := p.expression()
	return expression{eval: func() value {
		v := right.eval()
		target := left.locate()
		if operator != "" {
			v = arithmetic(operator, target.get().number(), v.number())
		}
		target.set(v)
		return v
	}}
}

// binary reads the operators from a level of precedence up. "" is concatenation.
func (p *parser) binary(level int) expression {
	levels := []string{"||", "&&", "in", "~ !~", "< <= == != >= >", "", "+ -", "* / %"}
	if level == len(levels) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		switch token := p.peek(0); {
		case levels[level] == "" && startsOperand(token):
			left = p.combine("", left, p.binary(level+1))
		case !simutil.OneOf(token, levels[level]) || token == ">" && p.printing:
			return left
		case p.take("in"):
			left = p.member(left, p.name())
		default:
			left = p.combine(p.next(), left, p.binary(level+1))
		}
	}
}

func startsOperand(token string) bool {
	return isName(token) || isNumeral(token) || strings.HasPrefix(token, `"`) || token == "$" || token == "("
}

func (p *parser) member(key expression, array string) expression {
	return expression{eval: func() value {
		_, exists := p.array(array)[key.eval().String()]
		return truth(exists)
	}}
}

func (p *parser) combine(operator string, a, b expression) expression {
	return expression{eval: func() value {
		left := a.eval()
		switch operator {
		case "||":
			return truth(left.holds() || b.eval().holds())
		case "&&":
			return truth(left.holds() && b.eval().holds())
		case "~", "!~":
			return truth(p.pattern(b.asPattern().String()).MatchString(left.String()) == (operator == "~"))
		case "":
			return text(join([]string{left.String(), b.eval().String()}, ""))
		case "<", "<=", "==", "!=", ">=", ">":
			order := "<=>"[compare(left, b.eval())+1]
			return truth(strings.IndexByte(strings.Replace(operator, "!=", "<>", 1), order) >= 0)
		}
		return arithmetic(operator, left.number(), b.eval().number())
	}}
}

func arithmetic(operator string, a, b float64) value {
	switch {
	case operator == "+":
		return number(a + b)
	case operator == "-":
		return number(a - b)
	case operator == "*":
		return number(a * b)
	case operator == "^":
		return number(math.Pow(a, b))
	case b == 0: // gawk fails, and mawk goes on
		panic(halt{errors.ErrUnsupported})
	case operator == "/":
		return number(a / b)
	}
	return number(math.Mod(a, b))
}

func (p *parser) unary() expression {
	switch {
	case p.take("!"):
		e := p.unary()
		return expression{eval: func() value { return truth(!e.eval().holds()) }}
	case p.peek(0) == "-" || p.peek(0) == "+":
		return p.combine(p.next(), constant(number(0)), p.unary())
	case p.peek(0) == "++" || p.peek(0) == "--":
		return increment(p.next(), p.primary(), true)
	}
	e := p.primary()
	if e.locate != nil && (p.peek(0) == "++" || p.peek(0) == "--") {
		e = increment(p.next(), e, false)
	}
	if p.take("^") {
		return p.combine("^", e, p.unary())
	}
	return e
}

func increment(operator string, e expression, prefix bool) expression {
	if e.locate == nil {
		refuse()
	}
	return expression{eval: func() value {
		target := e.locate()
		old := target.get().number()
		now := arithmetic(operator[:1], old, 1)
		target.set(now)
		return simutil.Pick(prefix, now, number(old))
	}}
}

func (p *parser) primary() expression {
	token := p.next()
	switch {
	case isNumeral(token):
		return constant(number(text(token).number()))
	case token[0] == '"':
		return constant(text(unescape(token[1 : len(token)-1])))
	case isRegexp(token):
		source := token[1 : len(token)-1]
		pattern := p.pattern(source)
		return expression{eval: func() value { return truth(pattern.MatchString(p.fields[0])) }, literal: value{kind: isPattern, text: source}}
	case token == "$":
		index := p.primary()
		return assignable(func() place { return p.field(int(index.eval().number())) })
	case token == "(":
		if items := p.list(")"); len(items) == 1 {
			return expression{eval: items[0].eval}
		}
	case isName(token):
		return p.named(token)
	}
	panic(halt{errors.ErrUnsupported})
}

// named reads a call, an element or a variable.
func (p *parser) named(name string) expression {
	switch {
	case p.take("("):
		return p.call(name, p.list(")"))
	case name == "length":
		return p.call(name, nil)
	}
	variable := p.variable(name)
	if p.take("[") {
		key := p.subscript()
		return assignable(func() place { return p.element(name, key()) })
	}
	e := assignable(func() place { return variable })
	e.name = name
	return e
}
