package template

import (
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"github.com/flosch/pongo2/v6"

	"shevek/core/value"
)

// A template is lowered to a pongo2 document with no text and only these tags.
// Their one operand is an index into program.statements.
const (
	leafTag = "shevek_do"   // a statement with no body
	openTag = "shevek_open" // a statement with bodies, which nextTag divides
	nextTag = "shevek_next"
	endTag  = "shevek_end"
)

// body is a run of statements.
type body = *pongo2.NodeWrapper

// statement runs one statement, given its bodies.
type statement func(f *frame, bodies []body)

// tag is the pongo2 node of a statement.
type tag struct {
	index  int
	bodies []body
}

// rootKey is where the outermost tag leaves its bodies.
const rootKey = "bodies"

// Execute implements pongo2.INode. The frame travels as the writer. Without one,
// this is the outermost tag, run once to hand over the bodies that pongo2 nested.
func (t *tag) Execute(ctx *pongo2.ExecutionContext, w pongo2.TemplateWriter) *pongo2.Error {
	if f, ok := w.(*frame); ok {
		f.unit.statements[t.index](f, t.bodies)
	} else {
		*ctx.Public[rootKey].(*[]body) = t.bodies
	}
	return nil
}

func (f *frame) walk(b body) {
	_ = b.Execute(nil, f) // our tags fail by panicking, so there is no error
}

// Write implements pongo2.TemplateWriter.
func (f *frame) Write(p []byte) (int, error) { return f.WriteString(string(p)) }

// WriteString implements pongo2.TemplateWriter.
func (f *frame) WriteString(s string) (int, error) {
	f.out.add(value.Str(s))
	return len(s), nil
}

func parseTag(doc *pongo2.Parser, start *pongo2.Token, arguments *pongo2.Parser) (pongo2.INodeTag, *pongo2.Error) {
	index, err := strconv.Atoi(arguments.Current().Val)
	if err != nil {
		return nil, arguments.Error(err.Error(), nil)
	}
	t := &tag{index: index}
	for more := start.Val == openTag; more; {
		b, _, err := doc.WrapUntilTag(nextTag, endTag)
		if err != nil {
			return nil, err
		}
		t.bodies = append(t.bodies, b)
		more = b.Endtag == nextTag
	}
	return t, nil
}

// noFiles is the loader that pongo2 insists on. Files are searched for in inherit.go.
type noFiles struct{}

func (noFiles) Abs(_, name string) string     { return name }
func (noFiles) Get(string) (io.Reader, error) { return nil, fs.ErrNotExist }

// templateSet registers our tags. pongo2's registry is global, so that happens once.
var templateSet = sync.OnceValues(func() (*pongo2.TemplateSet, error) {
	return pongo2.NewSet("shevek", noFiles{}), errors.Join(pongo2.RegisterTag(leafTag, parseTag), pongo2.RegisterTag(openTag, parseTag))
})

// lowered spells a statement and its lowered bodies in pongo2's language.
func lowered(index int, bodies ...string) string {
	operand := " " + strconv.Itoa(index) + " %}"
	if len(bodies) == 0 {
		return "{% " + leafTag + operand
	}
	return "{% " + openTag + operand + strings.Join(bodies, "{% "+nextTag+" %}") + "{% " + endTag + " %}"
}

// nest has pongo2 parse lowered bodies.
func nest(texts []string) (bodies []body, err error) {
	set, err := templateSet()
	if err != nil {
		return nil, err
	}
	document, err := set.FromString(lowered(0, texts...))
	if err != nil {
		return nil, err
	}
	err = document.ExecuteWriterUnbuffered(pongo2.Context{rootKey: &bodies}, io.Discard)
	return bodies, err
}
