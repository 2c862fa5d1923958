package syntax

import (
	"fmt"

	"shevek/core/value"
)

// maxNesting bounds the depth of the tree, and with it the stack of all that walks it.
const maxNesting = 400

type parser struct {
	lexer
	next   int
	depth  int
	inLoop bool
	open   []string // the statements that are not closed yet
}

// Parse reads a template. Its error is an *Error.
func Parse(text string, c Config) (t *Template, err error) {
	c = c.filled()
	if err := c.check(); err != nil {
		return nil, err
	}
	p := &parser{lexer: lexer{Config: c, src: normalize(text, c.KeepTrailingNewline)}}
	defer catch(&err)
	p.document()
	p.emit(endOfText, len(p.src), "")
	return &Template{Source: p.src, Body: p.statements()}, nil
}

// ParseExpression reads a bare expression, as a template that prints it.
func ParseExpression(text string) (t *Template, err error) {
	p := &parser{lexer: lexer{Config: Config{}.filled(), src: normalize(text, false)}}
	defer catch(&err)
	p.tag(printEnd)
	p.emit(endOfText, len(p.src), "")
	e := p.expression()
	if p.peek().kind != endOfText {
		p.errorf("chunk after expression")
	}
	return &Template{Source: p.src, Body: []Stmt{&Print{0, e}}}, nil
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

func (p *parser) errorf(format string, args ...any) { p.failf(int(p.peek().at), format, args...) }

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) second() token { return p.tokens[min(p.next+1, len(p.tokens)-1)] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endOfText {
		p.next++
	}
	return t
}

// is reports whether t is the given operator or word.
func (t token) is(text string) bool { return t.text == text && (t.kind == operator || t.kind == name) }

func (p *parser) skip(text string) bool {
	found := p.peek().is(text)
	if found {
		p.next++
	}
	return found
}

func (t token) String() string {
	switch t.kind {
	case name, operator:
		return t.text
	case literal:
		return map[string]string{"str": "string", "int": "integer", "float": "float"}[t.value.Type()]
	}
	return map[kind]string{
		endOfText: "end of template", data: "template data / text",
		printBegin: "begin of print statement", printEnd: "end of print statement",
		blockBegin: "begin of statement block", blockEnd: "end of statement block",
	}[t.kind]
}

func (p *parser) expected(what any) {
	if p.peek().kind == endOfText {
		p.errorf("unexpected end of template, expected '%v'.", what)
	}
	p.errorf("expected token '%v', got %s", what, value.Repr(value.Str(fmt.Sprint(p.peek()))))
}

func (p *parser) expect(text string) {
	if !p.skip(text) {
		p.expected(text)
	}
}

func (p *parser) expectKind(k kind) token {
	if p.peek().kind != k {
		p.expected(token{kind: k, text: "name"})
	}
	return p.take()
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxNesting {
		p.errorf("nested more than %d deep", maxNesting)
	}
}

// restore undoes the descents made since the depth was read.
func (p *parser) restore(depth int) { p.depth = depth }
