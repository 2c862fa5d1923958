// Package jmespath evaluates JMESPath queries. The Go libraries for it work on
// unordered maps and floats, and would lose the order of keys and large integers.
package jmespath

import (
	"strconv"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// query computes a value from the current node.
type query = func(value.Value) value.Value

var tokenPattern = value.LazyRegexp(`(?s)[A-Za-z_]\w*|-?\d+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` +
	"`(?:\\\\.|[^`\\\\])*`" + `|\[\]|\[\?|\|\||&&|[<>=!]=|\S`)

// Binding powers, as the JMESPath grammar ranks its operators.
const (
	flattenPower    = 9
	projectionLimit = 10 // a weaker operator ends a projection
	starPower       = 20
	filterPower     = 21
	dotPower        = 40
	notPower        = 45
)

func power(token string) int {
	return map[string]int{
		"|": 1, "||": 2, "&&": 3, "==": 5, "!=": 5, "<": 5, "<=": 5, ">": 5, ">=": 5,
		"[]": flattenPower, "*": starPower, "[?": filterPower, ".": dotPower, "!": notPower, "{": 50, "[": 55, "(": 60,
	}[token]
}

type parser struct {
	text   string
	tokens []string
	depth  int
}

// Search applies a query to data.
func Search(text string, data value.Value) value.Value {
	p := &parser{text: text, tokens: tokenPattern().FindAllString(text, -1)}
	py.CheckDepth(len(p.tokens) / 100)
	q := p.expression(0)
	p.expect("")
	return q(data)
}

func (p *parser) peek(n int) string {
	if n >= len(p.tokens) {
		return ""
	}
	return p.tokens[n]
}

func (p *parser) take() string {
	token := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *parser) skip(token string) bool { return p.peek(0) == token && p.take() == token }

func (p *parser) expect(token string) {
	if !p.skip(token) {
		p.unexpected(p.peek(0))
	}
}

func (p *parser) unexpected(token string) query {
	if token == "" {
		py.Fail("the JMESPath query %s is incomplete", py.Str(p.text))
	}
	panic(py.Failure("unexpected %s in the JMESPath query %s", py.Str(token), py.Str(p.text)))
}

func identity(v value.Value) value.Value { return v }

func then(first, second query) query {
	return func(v value.Value) value.Value { return second(first(v)) }
}

func constant(c value.Value) query { return func(value.Value) value.Value { return c } }

func (p *parser) expression(above int) query {
	p.depth++
	py.CheckDepth(p.depth)
	left := p.prefix(p.take())
	for power(p.peek(0)) > above {
		left = p.infix(left, p.take())
	}
	p.depth--
	return left
}

// identifier returns the name that a token spells, if it spells one.
func identifier(token string) (value.Value, bool) {
	if len(token) > 1 && token[0] == '"' {
		return py.Must(value.ParseJSON(token)), true
	}
	return py.Str(token), token != "" && token[0] > '9' && token[0] <= 'z' && py.IsWord(rune(token[0]))
}

func (p *parser) prefix(token string) query {
	if name, ok := identifier(token); ok {
		if token[0] != '"' && p.skip("(") {
			return call(token, p.list(")"))
		}
		return field(name)
	}
	switch {
	case token == "@":
		return identity
	case token == "*":
		return project(values, p.projected(starPower))
	case token == "[]" || token == "[?" || token == "[" && p.subscripting():
		return p.infix(identity, token)
	case token == "[":
		return p.multiList()
	case token == "{":
		return p.multiHash()
	case token == "(":
		inner := p.expression(0)
		p.expect(")")
		return inner
	case token == "!":
		return then(p.expression(notPower), func(v value.Value) value.Value { return py.Bool(!truthy(v)) })
	case token == "&":
		return constant(reference(p.expression(0)))
	case len(token) > 1 && token[0] == '\'':
		return constant(py.Str(strings.ReplaceAll(token[1:len(token)-1], `\'`, "'")))
	case len(token) > 1 && token[0] == '`':
		text := strings.ReplaceAll(token[1:len(token)-1], "\\`", "`")
		literal, err := value.ParseJSON(text)
		if err != nil { // the old form, a string without quotes
			literal = py.Must(value.ParseJSON(`"` + strings.TrimLeft(text, " \t\n") + `"`))
		}
		return constant(literal)
	}
	return p.unexpected(token)
}

// subscripting reports whether the bracket just read opens an index, slice or [*].
func (p *parser) subscripting() bool {
	_, err := strconv.Atoi(p.peek(0))
	return err == nil || p.peek(0) == ":" || p.peek(0) == "*" && p.peek(1) == "]"
}

func (p *parser) infix(left query, token string) query {
	switch token {
	case ".":
		if p.skip("*") {
			return project(then(left, values), p.projected(dotPower))
		}
		return then(left, p.afterDot(dotPower))
	case "|":
		return then(left, p.expression(power(token)))
	case "||", "&&":
		right := p.expression(power(token))
		return func(v value.Value) value.Value {
			if first := left(v); truthy(first) == (token == "||") {
				return first
			}
			return right(v)
		}
	case "==", "!=", "<", "<=", ">", ">=":
		right := p.expression(power(token))
		return func(v value.Value) value.Value { return compare(token, left(v), right(v)) }
	case "[]":
		return project(then(left, flatten), p.projected(flattenPower))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return project(then(left, where(condition)), p.projected(filterPower))
	case "[":
		return p.subscript(left)
	}
	return p.unexpected(token)
}

func (p *parser) subscript(left query) query {
	if p.skip("*") {
		p.expect("]")
		return project(left, p.projected(starPower))
	}
	var parts [3]value.Value
	colons := 0
	for token := p.take(); token != "]"; token = p.take() {
		if n, ok := value.ParseInt(token, 10); ok {
			parts[colons] = n
			continue
		}
		colons++
		if token != ":" || colons == len(parts) {
			p.unexpected(token)
		}
	}
	if colons == 0 {
		return then(left, onList(func(l value.Value) value.Value {
			item, _ := py.Subscript(l, parts[0])
			return py.Trip(py.Or(item, py.None()))
		}))
	}
	sliced := onList(func(l value.Value) value.Value { return py.Slice(l, parts[0], parts[1], parts[2]) })
	return project(then(left, sliced), p.projected(starPower))
}

// projected reads what is applied to each item of a projection.
func (p *parser) projected(above int) query {
	switch token := p.peek(0); {
	case power(token) < projectionLimit:
		return identity
	case token == "[" || token == "[?":
		return p.expression(above)
	}
	p.expect(".")
	return p.afterDot(above)
}

func (p *parser) afterDot(above int) query {
	if p.skip("[") {
		return p.multiList()
	}
	if p.skip("{") {
		return p.multiHash()
	}
	if _, ok := identifier(p.peek(0)); !ok && p.peek(0) != "*" {
		p.unexpected(p.peek(0))
	}
	return p.expression(above)
}

func (p *parser) list(closing string) (items []query) {
	for !p.skip(closing) {
		if items != nil {
			p.expect(",")
		}
		items = append(items, p.expression(0))
	}
	return items
}

func (p *parser) multiList() query {
	items := p.list("]")
	return unlessNull(func(v value.Value) value.Value {
		return py.List(py.Map(items, func(q query) value.Value { return q(v) }))
	})
}

func (p *parser) multiHash() query {
	var keys []value.Value
	var items []query
	for more := true; more; more = p.skip(",") {
		key, ok := identifier(p.peek(0))
		token := p.take()
		if !ok {
			p.unexpected(token)
		}
		p.expect(":")
		keys = append(keys, key)
		items = append(items, p.expression(0))
	}
	p.expect("}")
	return unlessNull(func(v value.Value) value.Value {
		m := value.NewMap(len(keys))
		for i, key := range keys {
			m.Put(key, items[i](v))
		}
		return m
	})
}
