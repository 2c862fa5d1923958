package template

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// program is a compiled text. It holds no state of a run, so goroutines share it.
type program struct {
	kind        textKind
	source      string
	config      syntax.Config // for the files that it includes
	headerLines int
	newlines    int // at the end of the text
	newline     string
	mutates     bool       // it may change a list or dict, or tell one from its copy
	fault       *py.Marker // why it cannot run

	only       expression  // set if the text is one expression and nothing else
	statements []statement // run in order if there are no bodies
	bodies     []body      // the document, then each block
	blocks     []*syntax.Block
}

type compiler struct {
	*program
	plugins    *filter.Registry
	blockTexts []string
	uses       map[string]int // how often each name has been seen
	jumps      int            // how many break and continue statements have been seen
	guarded    bool           // within an if, where an unknown filter may never run
	nested     bool           // within a loop, macro or block
	results    []syntax.Expr  // those whose value is that of the whole text
	// mention, if set, is told of each plugin that the text names.
	mention func(kind, name string, offset int)
}

func compile(key programKey, plugins *filter.Registry, extensions Extensions) *program {
	p := &program{kind: key.kind, source: key.text}
	tree, err := p.parse(key, extensions)
	if fault := (*syntax.Error)(nil); errors.As(err, &fault) {
		p.source = fault.Source
		p.refuse(fault.Offset, "%s", python.Data(fault.Message))
		return p
	}
	p.source = tree.Source
	c := &compiler{program: p, plugins: plugins, uses: map[string]int{}}
	if len(tree.Body) == 1 {
		if only, ok := tree.Body[0].(*syntax.Print); ok {
			c.markResults(only.Value)
			p.only = c.expression(only.Value)
			return p
		}
	}
	text := c.body(tree.Body)
	if slices.ContainsFunc(tree.Body, isStatement) {
		if p.bodies, err = nest(append([]string{text}, c.blockTexts...)); err != nil {
			p.refuse(0, "%v", err)
		}
	}
	return p
}

func isStatement(s syntax.Stmt) bool {
	switch s.(type) {
	case *syntax.Text, *syntax.Print:
		return false
	}
	return true
}

func (p *program) parse(key programKey, extensions Extensions) (*syntax.Template, error) {
	if key.kind == expressionText {
		return syntax.ParseExpression(key.text)
	}
	config := key.file
	text := key.text
	if key.kind == inlineText {
		config = syntax.Config{TrimBlocks: true, RawStrings: true}
	}
	config.Extensions = extensions
	if key.kind != includedText {
		var err error
		if config, text, err = config.Header(text); err != nil {
			return nil, err
		}
		p.headerLines = strings.Count(key.text[:len(key.text)-len(text)], "\n")
	}
	p.newlines = finalNewlines(text)
	p.newline = cmp.Or(key.file.Newline, "\n")
	p.config = config
	p.config.RawStrings = false
	return syntax.Parse(text, config)
}

// refuse records the first reason that the program cannot run.
func (p *program) refuse(offset int, format string, args ...any) {
	if p.fault != nil {
		return
	}
	p.fault = py.Failure(format, args...)
	p.fault.Offset = offset
	p.fault.During = "Syntax error in template"
	if p.kind == expressionText {
		p.fault.During = "Syntax error in expression"
		if IsTemplate(p.source) {
			p.fault.During += ". Template delimiters are not supported in expressions"
		}
	}
}

// body lowers statements to pongo2's language.
func (c *compiler) body(statements []syntax.Stmt) string {
	var b strings.Builder
	for _, s := range statements {
		run, bodies := c.statement(s)
		c.statements = append(c.statements, run)
		b.WriteString(lowered(len(c.statements)-1, bodies...))
	}
	return b.String()
}

// scoped lowers a body that has names of its own.
func (c *compiler) scoped(statements []syntax.Stmt) string {
	guarded := c.guarded
	nested := c.nested
	c.guarded = false
	c.nested = true
	text := c.body(statements)
	c.guarded = guarded
	c.nested = nested
	return text
}

func (c *compiler) statement(s syntax.Stmt) (statement, []string) {
	switch s := s.(type) {
	case *syntax.Text:
		text := py.Str(s.Text)
		return func(f *frame, _ []body) { f.out.add(text) }, nil
	case *syntax.Print:
		return c.print(s), nil
	case *syntax.If:
		return c.ifStatement(s)
	case *syntax.For:
		return c.forStatement(s)
	case *syntax.Do:
		return c.doStatement(s), nil
	case *syntax.Jump:
		return c.jumpStatement(s), nil
	case *syntax.Set:
		assign := c.target(s.Target)
		v := c.expression(s.Value)
		return func(f *frame, _ []body) { assign(f, v(f)) }, nil
	case *syntax.Capture:
		return c.capture(s), []string{c.scoped(s.Body)}
	case *syntax.With:
		return c.with(s), []string{c.scoped(s.Body)}
	case *syntax.Autoescape: // Ansible's native output never escapes
		return func(f *frame, bodies []body) { f.inner().walk(bodies[0]) }, []string{c.scoped(s.Body)}
	case *syntax.Macro:
		return c.macro(s)
	case *syntax.Block:
		return c.block(s), nil
	}
	c.mutates = true // the other file may change what this one has read
	switch s := s.(type) {
	case *syntax.Include:
		return c.include(s), nil
	case *syntax.Import:
		return c.importStatement(s), nil
	}
	return c.extends(s.(*syntax.Extends)), nil
}

func (c *compiler) print(s *syntax.Print) statement {
	v := c.expression(s.Value)
	return func(f *frame, _ []body) {
		if f.out != nil {
			f.out.add(v(f))
		}
	}
}

func (c *compiler) ifStatement(s *syntax.If) (statement, []string) {
	guarded := c.guarded
	c.guarded = true
	tests := py.Map(s.Tests, c.expression)
	texts := py.Map(s.Bodies, c.body)
	c.guarded = guarded
	return func(f *frame, bodies []body) {
		for i, b := range bodies {
			if i == len(tests) || py.Truth(tests[i](f)) {
				f.walk(b)
				return
			}
		}
	}, texts
}

func (c *compiler) capture(s *syntax.Capture) statement {
	filter := func(f *frame) value.Value { return f.input }
	if s.Filter != nil {
		filter = c.expression(s.Filter)
	}
	use := func(f *frame, v value.Value) { f.out.add(v) }
	if s.Target != nil {
		use = c.target(s.Target)
	}
	return func(f *frame, bodies []body) {
		inner := f.inner()
		inner.input = inner.capture(bodies[0])
		use(f, filter(inner))
	}
}

func (c *compiler) with(s *syntax.With) statement {
	targets := py.Map(s.Targets, c.target)
	values := py.Map(s.Values, c.expression)
	return func(f *frame, bodies []body) {
		inner := f.inner()
		for i, assign := range targets {
			assign(inner, values[i](f))
		}
		inner.walk(bodies[0])
	}
}

// assignment stores a value under a name, several names or a namespace attribute.
type assignment = func(*frame, value.Value)

func (c *compiler) target(e syntax.Expr) assignment {
	switch e := e.(type) {
	case *syntax.Name:
		return func(f *frame, v value.Value) { f.locals.set(e.Name, v) }
	case *syntax.Attr:
		of := c.expression(e.Of)
		return func(f *frame, v value.Value) {
			ns, ok := of(f).(*namespace)
			if !ok {
				f.at(e.Offset())
				py.Fail("cannot assign attribute on non-namespace object")
			}
			ns.attributes.Set(e.Name, v)
		}
	}
	parts := py.Map(e.(*syntax.List).Items, c.target)
	return func(f *frame, v value.Value) {
		f.at(e.Offset())
		for i, item := range py.Unpack(v, len(parts)) {
			parts[i](f, item)
		}
	}
}
