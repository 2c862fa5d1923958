package yamltext

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"shevek/core/value"
)

// Place is the text that a value takes up. The parser says only where it starts.
type Place struct {
	start, end int
	written    string
	setting
	indent int // of the lines of a block; 0 for another value
}

// setting is what the text of a value must fit.
type setting struct {
	anchor      string
	comment     string // on its line, with the blanks before it
	outerIndent int    // of its key or dash
	inFlow      bool
}

var (
	properties  = value.LazyRegexp(`^(?:(?:\s|#.*)*[&!][^\s,\[\]{}]*)*`)
	gap         = value.LazyRegexp(`^(?:\s|#.*)*`)
	flowEnd     = value.LazyRegexp(`^(?:[\s,]|#.*)*[\]}]`)
	emptyFlow   = value.LazyRegexp(`^[\[{](?:\s|#.*)*[\]}]`)
	quoted      = value.LazyRegexp(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	blockHeader = value.LazyRegexp(`^[|>][-+]?([1-9]?)[-+]?([ \t]+#[^\r\n]*)?[ \t]*`)
	lineComment = value.LazyRegexp(`^[ \t]+#[^\r\n]*`)
)

// Place finds the text of a value, with the comment on its line.
func (d *Document) Place(l Leaf) Place {
	p := Place{start: d.start(l.node), setting: setting{anchor: l.node.Anchor, inFlow: l.inFlow}}
	p.outerIndent = d.outerIndent(l, p.start)
	text := d.src.Text
	at := p.start
	if l.node.Anchor != "" || l.node.Style&yaml.TaggedStyle != 0 {
		at += len(properties().FindString(text[at:]))
	}
	body := at + len(gap().FindString(text[at:]))
	switch {
	case isBlockScalar(l.node):
		p.readBlock(text, body)
	case l.IsAlias():
		p.end = at + len("*"+l.node.Value)
	case len(l.node.Content) > 0:
		p.end = d.Place(l.lastChild()).end
		if isFlow(l.node) {
			p.end += len(flowEnd().FindString(text[p.end:]))
		}
	case l.node.Kind != yaml.ScalarNode:
		p.end = body + len(emptyFlow().FindString(text[body:]))
	case l.node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		p.end = body + len(quoted().FindString(text[body:]))
	default:
		p.end = plainEnd(text, at, l.node.Value)
	}
	if _, isLeaf := scalarOf(l.node); isLeaf && !l.inFlow && !isBlockScalar(l.node) {
		p.comment = lineComment().FindString(text[p.end:])
		p.end += len(p.comment)
	}
	p.written = text[p.start:p.end]
	return p
}

func (l Leaf) lastChild() Leaf { return l.child("", l.node.Content[len(l.node.Content)-1]) }

func (d *Document) outerIndent(l Leaf, start int) int {
	switch {
	case l.parent == nil || l.inFlow:
		return 0
	case l.parent.Kind == yaml.MappingNode:
		return l.parent.Content[0].Column - 1
	}
	dash := max(strings.LastIndexByte(d.src.Text[:start], '-'), 0)
	return dash - max(lineStart(d.src.Text, dash), d.lines[0])
}

func lineStart(text string, at int) int { return strings.LastIndexAny(text[:at], "\r\n") + 1 }

// lineEnd returns the offset of the next line break, or of the end.
func lineEnd(text string, at int) int {
	if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(text)
}

// plainEnd passes over the words of an unquoted scalar, whose lines the parser has folded.
func plainEnd(text string, at int, scalar string) int {
	for _, word := range strings.Fields(scalar) {
		at += max(strings.Index(text[at:], word), 0)
		for range word {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
		}
	}
	return at
}

// readBlock finds the last line that is not blank of the | or > scalar at an offset.
func (p *Place) readBlock(text string, at int) {
	header := blockHeader().FindStringSubmatch(text[at:lineEnd(text, at)])
	p.end = at
	if header == nil {
		return
	}
	p.end += len(header[0])
	p.comment = header[2]
	if header[1] != "" {
		p.indent = p.outerIndent + int(header[1][0]-'0')
	}
	for {
		next := len(text) - len(strings.TrimLeft(text[p.end:], " \r\n"))
		indent := next - lineStart(text, next)
		if next == len(text) || indent <= p.outerIndent || indent < p.indent {
			return
		}
		if p.indent == 0 {
			p.indent = indent
		}
		p.end = lineEnd(text, next)
	}
}
