package template

import (
	"errors"
	"slices"
	"strings"

	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// Mention is a place where a template names a plugin.
type Mention struct {
	Kind, Name string // the kind is filter, test or lookup
	Native     bool   // Shevek has one of that name
	Pos        *value.Pos
}

// Mentions returns the plugins that an Inline or Expression text names, without evaluating it. Names that are
// given to map, select and their kind count too. The error is one of syntax.
func (e *Engine) Mentions(text value.String, form Form) ([]Mention, error) {
	return e.mentions(programKey{text: text.Text, kind: textKind(form)}, &unit{origin: text.Pos})
}

// FileMentions is Mentions for a template file.
func (e *Engine) FileMentions(src *value.Source, o FileOptions) ([]Mention, error) {
	return e.mentions(programKey{src.Text, fileText, o.config()}, &unit{file: src})
}

func (e *Engine) mentions(key programKey, u *unit) (found []Mention, err error) {
	u.program = &program{kind: key.kind}
	tree, err := u.parse(key, e.options.Extensions)
	if fault := (*syntax.Error)(nil); errors.As(err, &fault) {
		u.source = fault.Source
		pos, _ := u.Locate(fault.Offset)
		if pos != nil && pos.Source.Secret {
			return nil, value.Problemf(pos, "Syntax error in template.")
		}
		return nil, value.Problemf(pos, "Syntax error in template: %s", fault.Message)
	}
	u.source = tree.Source
	c := &compiler{program: u.program, plugins: &e.natives, uses: map[string]int{}, mention: func(kind, name string, offset int) {
		pos, _ := u.Locate(offset)
		native := kind == "lookup" && CheckLookup(name) == nil || kind != "lookup" && e.natives.Find(filter.Kind(kind), name) != nil
		found = append(found, Mention{Kind: kind, Name: name, Native: native, Pos: pos})
	}}
	c.body(tree.Body)
	return found, nil
}

// Suggest returns a remedy for the name of a filter, test or lookup that does not exist, or "".
func (e *Engine) Suggest(kind, name string) string {
	if kind != "lookup" {
		return e.natives.Suggest(filter.Kind(kind), name)
	} else if problem := CheckLookup(name); problem != nil {
		return problem.Remedy
	}
	return ""
}

func (c *compiler) mentionFilter(kind filter.Kind, e *syntax.Filter) {
	if c.mention == nil {
		return
	}
	c.mention(string(kind), e.Name, e.Offset())
	switch name := strings.TrimPrefix(e.Name, "ansible.builtin."); {
	case e.Test:
	case name == "map":
		c.mentionArgument("filter", e.Args, 0)
	case name == "select" || name == "reject":
		c.mentionArgument("test", e.Args, 0)
	case name == "selectattr" || name == "rejectattr":
		c.mentionArgument("test", e.Args, 1)
	}
}

func (c *compiler) mentionLookup(e *syntax.Call) {
	if callee, ok := e.Of.(*syntax.Name); ok && c.mention != nil && slices.Contains([]string{"lookup", "query", "q"}, callee.Name) {
		c.mentionArgument("lookup", e.Args, 0)
	}
}

// mentionArgument reports the plugin that a positional argument names, if that is a literal.
func (c *compiler) mentionArgument(kind string, args syntax.Args, at int) {
	if at < len(args.Positional) {
		if literal, ok := args.Positional[at].(*syntax.Const); ok {
			c.mention(kind, value.Text(literal.Value), literal.Offset())
		}
	}
}
