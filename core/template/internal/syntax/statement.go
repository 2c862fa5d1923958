package syntax

import (
	"slices"
	"strings"
)

// statements reads up to one of the end words, which it leaves unread, or with
// none to the end of the text.
func (p *parser) statements(ends ...string) (body []Stmt) {
	defer p.restore(p.depth)
	p.descend()
	for {
		switch t := p.take(); t.kind {
		case data:
			body = append(body, &Text{t.at, t.text})
		case printBegin:
			body = append(body, &Print{t.at, p.tuple(p.expression, false)})
			p.expectKind(printEnd)
		case blockBegin:
			if slices.ContainsFunc(ends, p.peek().is) {
				return body
			}
			body = append(body, p.statement(t.at, ends)...)
			p.expectKind(blockEnd)
		default:
			if ends != nil {
				p.errorf("Unexpected end of template.%s", p.lookingFor(ends))
			}
			return body
		}
	}
}

func (p *parser) lookingFor(ends []string) string {
	if ends == nil {
		return ""
	}
	return " Jinja was looking for the following tags: '" + strings.Join(ends, "' or '") +
		"'. The innermost block that needs to be closed is '" + p.open[len(p.open)-1] + "'."
}

// body reads the end of the current tag, statements, and the word that ends them.
func (p *parser) body(ends ...string) ([]Stmt, string) {
	p.skip(":")
	p.expectKind(blockEnd)
	body := p.statements(ends...)
	return body, p.take().text
}

func (p *parser) statement(at At, ends []string) []Stmt {
	word := p.peek()
	if word.kind != name {
		p.errorf("tag name expected")
	}
	var parse func(At) Stmt
	switch word.text {
	case "if":
		parse = p.ifStatement
	case "for":
		parse = p.forStatement
	case "set":
		parse = p.setStatement
	case "with":
		parse = p.withStatement
	case "filter":
		parse = p.filterStatement
	case "autoescape":
		parse = p.autoescapeStatement
	case "macro":
		parse = p.macroStatement
	case "call":
		parse = p.callStatement
	case "include":
		parse = p.includeStatement
	case "import":
		parse = p.importStatement
	case "from":
		parse = p.fromStatement
	case "block":
		parse = p.blockStatement
	case "extends":
		parse = func(at At) Stmt { return &Extends{at, p.expression()} }
	case "do":
		p.needs(p.Extensions.Do, "do")
		parse = func(at At) Stmt { return &Do{at, p.tuple(p.expression, false)} }
	case "break", "continue":
		p.needs(p.Extensions.LoopControls, "loopcontrols")
		if !p.inLoop {
			p.errorf("'%s' outside loop", word.text)
		}
		parse = func(at At) Stmt { return &Jump{at, word.text == "break"} }
	case "print":
		return p.printStatement(at)
	default:
		p.errorf("Encountered unknown tag '%s'.%s", word.text, p.lookingFor(ends))
	}
	p.open = append(p.open, p.take().text)
	s := parse(at)
	p.open = p.open[:len(p.open)-1]
	return []Stmt{s}
}

// needs refuses the next tag unless its extension is on.
func (p *parser) needs(on bool, extension string) {
	if !on {
		p.errorf("Encountered unknown tag '%s'. It needs jinja2_extensions = jinja2.ext.%s in ansible.cfg.", p.peek().text, extension)
	}
}

// bodyInLoop is body for statements that decide whether break has a loop to leave.
func (p *parser) bodyInLoop(inLoop bool, ends ...string) ([]Stmt, string) {
	defer func(outer bool) { p.inLoop = outer }(p.inLoop)
	p.inLoop = inLoop
	return p.body(ends...)
}

func (p *parser) printStatement(at At) (prints []Stmt) {
	for p.next++; p.peek().kind != blockEnd; {
		if prints != nil {
			p.expect(",")
		}
		prints = append(prints, &Print{at, p.expression()})
	}
	return prints
}

func (p *parser) ifStatement(at At) Stmt {
	s := &If{At: at}
	for end := "elif"; end != "endif"; {
		ends := []string{"endif"}
		if end == "elif" {
			s.Tests = append(s.Tests, p.tuple(p.or, false))
			ends = []string{"elif", "else", "endif"}
		}
		var body []Stmt
		body, end = p.body(ends...)
		s.Bodies = append(s.Bodies, body)
	}
	return s
}

func (p *parser) forStatement(at At) Stmt {
	s := &For{At: at, Target: p.target(p.primary)}
	p.expect("in")
	s.Over = p.tuple(p.or, false)
	if p.skip("if") {
		s.Filter = p.expression()
	}
	s.Recursive = p.skip("recursive")
	var end string
	s.Body, end = p.bodyInLoop(true, "endfor", "else")
	if end == "else" {
		s.Else, _ = p.bodyInLoop(p.inLoop && !s.Recursive, "endfor")
	}
	return s
}

func (p *parser) target(item func() Expr) Expr {
	e := p.tuple(item, false)
	p.checkTarget(e)
	return e
}

func (p *parser) checkTarget(e Expr) {
	switch e := e.(type) {
	case *Name, *Attr:
		return
	case *List:
		if e.Tuple {
			for _, item := range e.Items {
				p.checkTarget(item)
			}
			return
		}
	}
	p.failf(e.Offset(), "can't assign to this expression")
}

func (p *parser) nameOrNamespace() Expr {
	e := p.primary()
	if _, isName := e.(*Name); isName && p.skip(".") {
		return &Attr{p.peek().at, e, p.expectKind(name).text}
	}
	return e
}

func (p *parser) identifier() string {
	if p.peek().kind != name {
		p.expected("name")
	}
	n, ok := p.primary().(*Name)
	if !ok {
		p.errorf("can't assign to 'name'")
	}
	return n.Name
}

func (p *parser) setStatement(at At) Stmt {
	target := p.target(p.nameOrNamespace)
	if p.skip("=") {
		return &Set{at, target, p.tuple(p.expression, false)}
	}
	s := &Capture{At: at, Target: target, Filter: p.filterChain(nil)}
	s.Body, _ = p.body("endset")
	return s
}

func (p *parser) filterChain(e Expr) Expr {
	defer p.restore(p.depth)
	for p.skip("|") {
		p.descend()
		e = p.filter(e)
	}
	return e
}

func (p *parser) filterStatement(at At) Stmt {
	s := &Capture{At: at, Filter: p.filterChain(p.filter(nil))}
	s.Body, _ = p.body("endfilter")
	return s
}

func (p *parser) withStatement(at At) Stmt {
	s := &With{At: at}
	for p.peek().kind != blockEnd {
		if s.Targets != nil {
			p.expect(",")
		}
		s.Targets = append(s.Targets, p.target(p.primary))
		p.expect("=")
		s.Values = append(s.Values, p.expression())
	}
	s.Body, _ = p.body("endwith")
	return s
}

func (p *parser) autoescapeStatement(at At) Stmt {
	s := &Autoescape{At: at, On: p.expression()}
	s.Body, _ = p.body("endautoescape")
	return s
}

func (p *parser) signature() (s Signature) {
	p.expect("(")
	for !p.skip(")") {
		if s.Params != nil {
			p.expect(",")
		}
		s.Params = append(s.Params, p.identifier())
		if p.skip("=") {
			s.Defaults = append(s.Defaults, p.expression())
		} else if s.Defaults != nil {
			p.errorf("non-default argument follows default argument")
		}
	}
	return s
}

func (p *parser) macroStatement(at At) Stmt {
	s := &Macro{At: at, Name: p.identifier(), Signature: p.signature()}
	s.Body, _ = p.bodyInLoop(false, "endmacro")
	return s
}

func (p *parser) callStatement(at At) Stmt {
	s := &Macro{At: at, Name: "caller"}
	if p.peek().is("(") {
		s.Signature = p.signature()
	}
	var ok bool
	if s.Call, ok = p.expression().(*Call); !ok {
		p.failf(int(at), "expected call")
	}
	s.Body, _ = p.bodyInLoop(false, "endcall")
	return s
}

// context reads "with context" or "without context", if one comes next.
func (p *parser) context(with *bool) bool {
	t := p.peek()
	if !t.is("with") && !t.is("without") || !p.second().is("context") {
		return false
	}
	p.next += 2
	*with = t.is("with")
	return true
}

func (p *parser) includeStatement(at At) Stmt {
	s := &Include{At: at, Name: p.expression(), WithContext: true}
	if p.peek().is("ignore") && p.second().is("missing") {
		p.next += 2
		s.IgnoreMissing = true
	}
	p.context(&s.WithContext)
	return s
}

func (p *parser) importStatement(at At) Stmt {
	s := &Import{At: at, Name: p.expression()}
	p.expect("as")
	s.As = p.identifier()
	p.context(&s.WithContext)
	return s
}

func (p *parser) fromStatement(at At) Stmt {
	s := &Import{At: at, Name: p.expression()}
	p.expect("import")
	for !p.context(&s.WithContext) {
		imported := p.identifier()
		if strings.HasPrefix(imported, "_") {
			p.errorf("names starting with an underline can not be imported")
		}
		s.Names = append(s.Names, imported)
		if p.skip("as") {
			imported = p.identifier()
		}
		s.Aliases = append(s.Aliases, imported)
		if p.context(&s.WithContext) || !p.skip(",") {
			break
		}
	}
	return s
}

func (p *parser) blockStatement(at At) Stmt {
	s := &Block{At: at, Name: p.expectKind(name).text, Scoped: p.skip("scoped"), Required: p.skip("required")}
	s.Body, _ = p.bodyInLoop(false, "endblock")
	for _, inner := range s.Body {
		if t, isText := inner.(*Text); s.Required && (!isText || strings.TrimSpace(t.Text) != "") {
			p.failf(inner.Offset(), "Required blocks can only contain comments or whitespace")
		}
	}
	p.skip(s.Name)
	return s
}
