package template

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// document runs the frame's template, and then those that it extends.
func (f *frame) document() {
	if f.unit.bodies == nil {
		if f.unit.only != nil {
			f.out.add(f.unit.only(f))
		}
		for _, run := range f.unit.statements {
			run(f, nil)
		}
		return
	}
	if f.blocks == nil && f.unit.blocks != nil {
		f.addBlocks(f.unit)
	}
	out := f.out
	f.walk(f.unit.bodies[0])
	f.out = out
	if f.parent != nil {
		parent := *f
		parent.unit = f.parent
		f.parent = nil
		parent.start()
		parent.document()
	}
}

// load finds the first of the named templates. It fails unless optional.
func (f *frame) load(offset int, names value.Value, optional bool) *unit {
	f.at(offset)
	candidates := []value.Value{py.Trip(names)}
	if py.IsList(names) {
		candidates = py.Elements(names)
	}
	search := f.search
	if search == nil {
		search = []string{f.run.paths.Base}
	}
	for _, candidate := range candidates {
		name, ok := candidate.(value.String)
		if !ok || slices.Contains(strings.Split(name.Text, "/"), "..") {
			continue
		}
		for _, dir := range search {
			path := filepath.Join(dir, name.Text)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				src := f.run.Read(path)
				return &unit{program: f.run.engine.program(programKey{src.Text, includedText, f.unit.config}), file: src}
			}
		}
	}
	if !optional {
		py.Fail("%s not found in search path: '%s'", names, strings.Join(search, "', '"))
	}
	return nil
}

// other runs an included or imported template, and returns its top-level names.
func (f *frame) other(u *unit, withContext bool, out *output) *locals {
	r := &render{scope: f.scope, loaded: f.loaded, search: f.search, isolated: f.isolated || !withContext}
	if withContext {
		r.top.outer = f.locals
	}
	inner := &frame{render: r, run: f.run, unit: u, locals: &r.top, out: out}
	depth := f.run.depth
	inner.start()
	inner.document()
	f.run.depth = depth
	return &r.top
}

func (c *compiler) include(s *syntax.Include) statement {
	name := c.expression(s.Name)
	return func(f *frame, _ []body) {
		if u := f.load(s.Offset(), name(f), s.IgnoreMissing); u != nil {
			f.other(u, s.WithContext, f.out)
		}
	}
}

// module is an imported template.
type module struct {
	exports locals
	output  output
	run     *evaluation
}

func (*module) Type() string { return "TemplateModule" }

func (m *module) String() string { return py.Text(py.Or(py.Given(m.output.result(m.run)), py.Str(""))) }

func (m *module) Attr(name string) (value.Value, bool) {
	v := m.exports.get(name)
	return v, v != nil && !strings.HasPrefix(name, "_")
}

func (c *compiler) importStatement(s *syntax.Import) statement {
	name := c.expression(s.Name)
	return func(f *frame, _ []body) {
		m := &module{run: f.run}
		file := name(f)
		m.exports.names = f.other(f.load(s.Offset(), file, false), s.WithContext, &m.output).names
		if s.As != "" {
			f.locals.set(s.As, m)
		}
		for i, exported := range s.Names {
			v, ok := m.Attr(exported)
			if !ok {
				v = f.placed(py.Undefined("the template %s does not export the requested name '%s'", file, exported), s.Offset())
			}
			f.locals.set(s.Aliases[i], v)
		}
	}
}

func (c *compiler) extends(s *syntax.Extends) statement {
	if c.nested {
		c.refuse(s.Offset(), "cannot use extend from a non top-level scope")
	}
	name := c.expression(s.Name)
	return func(f *frame, _ []body) {
		f.at(s.Offset())
		if f.parent != nil {
			py.Fail("extended multiple times")
		}
		f.parent = f.load(s.Offset(), name(f), false)
		f.out = nil
		f.addBlocks(f.parent)
	}
}

// blockSource is one template's version of a block.
type blockSource struct {
	*syntax.Block
	unit *unit
	body body
}

func (r *render) addBlocks(u *unit) {
	if r.blocks == nil {
		r.blocks = map[string][]blockSource{}
	}
	for i, b := range u.blocks {
		r.blocks[b.Name] = append(r.blocks[b.Name], blockSource{b, u, u.bodies[1+i]})
	}
}

func (c *compiler) block(s *syntax.Block) statement {
	text := c.scoped(s.Body)
	if slices.ContainsFunc(c.blocks, func(b *syntax.Block) bool { return b.Name == s.Name }) {
		c.refuse(s.Offset(), "block '%s' defined twice", s.Name)
	}
	c.blocks = append(c.blocks, s)
	c.blockTexts = append(c.blockTexts, text)
	if s.Scoped {
		c.uses["loop"]++
	}
	return func(f *frame, _ []body) {
		if f.out == nil {
			return
		}
		versions := f.blocks[s.Name]
		visible := &f.top
		f.at(s.Offset())
		if s.Required && len(versions) == 1 {
			py.Fail("Required block '%s' not found", s.Name)
		}
		if s.Scoped {
			visible = f.locals
		}
		depth := f.run.depth
		f.run.descend()
		(&blockReference{f, versions, visible}).enter().walk(versions[0].body)
		f.run.depth = depth
	}
}

// blockReference is `super`, or an attribute of `self`.
type blockReference struct {
	frame    *frame
	versions []blockSource // the one referred to, then those that it replaced
	visible  *locals
}

func (b *blockReference) enter() *frame {
	f := b.frame.inner()
	f.unit = b.versions[0].unit
	f.locals.outer = b.visible
	super, _ := b.Attr("super")
	f.locals.set("super", super)
	return f
}

func (*blockReference) Type() string { return "BlockReference" }

func (b *blockReference) Attr(name string) (value.Value, bool) {
	if len(b.versions) == 1 {
		return py.Undefined("there is no parent block called '%s'.", b.versions[0].Name), name == "super"
	}
	return &blockReference{b.frame, b.versions[1:], b.visible}, name == "super"
}

func (b *blockReference) Call(a py.Args) value.Value {
	a.Func = b.versions[0].Name
	a.Bind()
	return b.frame.run.nested(func() value.Value { return b.enter().capture(b.versions[0].body) })
}

// templateReference is `self`.
type templateReference struct{ frame *frame }

func (templateReference) Type() string { return "TemplateReference" }

func (t templateReference) Attr(name string) (value.Value, bool) {
	versions, ok := t.frame.blocks[name]
	return &blockReference{t.frame, versions, &t.frame.top}, ok
}
