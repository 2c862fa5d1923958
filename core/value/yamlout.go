package value

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Flow is PyYAML's default_flow_style.
type Flow uint8

// The ways to lay out lists and mappings.
const (
	FlowNever  Flow = iota // False: an item a line, as in to_nice_yaml
	FlowLeaves             // None: brackets for those that hold only scalars, as in to_yaml
	FlowAlways             // True
)

// YAML writes values byte for byte as PyYAML does on libyaml. A list or mapping
// that occurs twice gets an anchor, and a vault value stays encrypted.
type YAML struct {
	Indent                     int // 2 to 9; anything else is 2
	Width                      int // lines fold after this column; 0 is 80, and less is never
	Flow                       Flow
	Style                      byte // default_style: 0, or one of ' " | >
	SortKeys                   bool
	ExplicitStart, ExplicitEnd bool
	Canonical                  bool
	ASCII                      bool   // allow_unicode=False
	LineBreak                  string // default "\n"
	// Literal, if set, picks the strings to write as | blocks, and may change them.
	Literal func(text string) (written string, literal bool)
	// Unsafe, if set, picks the strings to tag !unsafe.
	Unsafe func(String) bool
}

// Format returns v as a YAML document. It fails on a value that YAML has no form for.
func (y YAML) Format(v Value) (string, error) {
	if y.Indent < 2 || y.Indent > 9 {
		y.Indent = 2
	}
	if y.Width < 0 {
		y.Width = math.MaxInt
	} else if y.Width <= 2*y.Indent {
		y.Width = 80
	}
	if y.LineBreak != "\r" && y.LineBreak != "\r\n" {
		y.LineBreak = "\n"
	}
	w := yamlWriter{YAML: y, indent: -1, afterSpace: true, inMargin: true, anchors: map[Value]*yamlAnchor{}}
	w.findAnchors(v)
	if y.ExplicitStart || y.Canonical {
		w.indicator("---", spaced)
	}
	if y.Canonical {
		w.newItem()
	}
	w.node(v, elsewhere)
	w.newItem()
	if y.ExplicitEnd || w.openEnded {
		w.indicator("...", spaced)
		w.newItem()
	}
	return string(w.out), w.err
}

type yamlWriter struct {
	YAML
	out        []byte
	err        error
	column     int
	indent     int
	flowDepth  int
	afterSpace bool // nothing need separate the next token from the last
	inMargin   bool // the line has only indentation and "- " so far
	openEnded  bool // the last block scalar keeps its blank lines
	anchors    map[Value]*yamlAnchor
	anchored   int
}

type yamlAnchor struct {
	name    string // empty for a container that occurs once
	written bool
}

// yamlPlace is where a node stands in its parent.
type yamlPlace uint8

const (
	elsewhere yamlPlace = iota
	inMapping
	asSimpleKey
)

func (w *yamlWriter) entries(m *Map) []Entry {
	entries := m.Entries()
	if !w.SortKeys || len(entries) < 2 {
		return entries
	}
	_, numeric := number(entries[0].Key)
	for _, e := range entries {
		if _, isNumber := number(e.Key); isNumber != numeric || !numeric && e.Key.Type() != entries[0].Key.Type() {
			return entries // Python cannot compare them
		}
	}
	return m.Sorted()
}

// findAnchors numbers containers in the order of their second occurrence.
func (w *yamlWriter) findAnchors(v Value) {
	if !isContainer(v) {
		return
	}
	list, isList := v.(*List)
	if anchor, seen := w.anchors[v]; seen {
		if anchor == nil && (!isList || !list.Tuple || len(list.Items) > 0) {
			w.anchored++
			w.anchors[v] = &yamlAnchor{name: fmt.Sprintf("id%03d", w.anchored)}
		}
		return
	}
	w.anchors[v] = nil
	if isList {
		for _, item := range list.Items {
			w.findAnchors(item)
		}
		return
	}
	for _, e := range w.entries(v.(*Map)) {
		w.findAnchors(e.Value)
	}
}

func isContainer(v Value) bool {
	switch v.(type) {
	case *List, *Map:
		return true
	}
	return false
}

func (w *yamlWriter) node(v Value, place yamlPlace) {
	if !isContainer(v) {
		w.scalar(w.represent(v), place == asSimpleKey)
		return
	}
	if anchor := w.anchors[v]; anchor != nil && anchor.written {
		w.indicator("*"+anchor.name, spaced)
		return
	} else if anchor != nil {
		anchor.written = true
		w.indicator("&"+anchor.name, spaced)
	}
	outer := w.indent
	if list, ok := v.(*List); ok {
		w.sequence(list.Items, place)
	} else {
		w.mapping(w.entries(v.(*Map)))
	}
	w.indent = outer
}

// isFlow decides the layout of n items, of which some may be more than bare scalars.
func (w *yamlWriter) isFlow(n int, anyStyled func() bool) bool {
	return n == 0 || w.flowDepth > 0 || w.Canonical || w.Flow == FlowAlways || w.Flow == FlowLeaves && w.Style == 0 && !anyStyled()
}

func isStyled(v Value) bool {
	switch v.(type) {
	case *List, *Map, Bytes, *Encrypted:
		return true
	}
	return false
}

func (w *yamlWriter) sequence(items []Value, place yamlPlace) {
	if w.isFlow(len(items), func() bool { return slices.ContainsFunc(items, isStyled) }) {
		w.flow("!!seq", "[]", len(items), func(i int) { w.node(items[i], elsewhere) })
		return
	}
	if place == elsewhere || w.inMargin { // a list under a key is not indented
		w.deepen(0)
	}
	for _, item := range items {
		w.newItem()
		w.indicator("-", spaced|margin)
		w.node(item, elsewhere)
	}
}

func (w *yamlWriter) mapping(entries []Entry) {
	anyStyled := func() bool {
		return slices.ContainsFunc(entries, func(e Entry) bool { return isStyled(e.Key) || isStyled(e.Value) })
	}
	if w.isFlow(len(entries), anyStyled) {
		w.flow("!!map", "{}", len(entries), func(i int) { w.entry(entries[i], spaced, w.foldFlow) })
		return
	}
	w.deepen(0)
	for _, e := range entries {
		w.newItem()
		w.entry(e, spaced|margin, w.newItem)
	}
}

// entry writes "key: value", or "? key" and ": value" for a key that is long or has several lines.
func (w *yamlWriter) entry(e Entry, how indicatorStyle, beforeValue func()) {
	const longestSimpleKey = 128
	var key yamlScalar
	if !isContainer(e.Key) {
		key = w.represent(e.Key)
	}
	if !w.Canonical && !isContainer(e.Key) && len(key.text) <= longestSimpleKey && !strings.ContainsFunc(key.text, isYAMLBreak) {
		w.scalar(key, true)
		w.indicator(":", 0)
	} else {
		w.indicator("?", how)
		w.node(e.Key, inMapping)
		beforeValue()
		w.indicator(":", how)
	}
	w.node(e.Value, inMapping)
}

func (w *yamlWriter) flow(tag, brackets string, n int, item func(int)) {
	if w.Canonical {
		w.indicator(tag, spaced)
	}
	w.indicator(brackets[:1], spaced|opening)
	outer := w.indent
	w.deepen(w.Indent)
	w.flowDepth++
	for i := range n {
		if i > 0 {
			w.indicator(",", 0)
		}
		w.foldFlow()
		item(i)
	}
	w.flowDepth--
	w.indent = outer
	if w.Canonical && n > 0 {
		w.indicator(",", 0)
		w.newItem()
	}
	w.indicator(brackets[1:], 0)
}

func (w *yamlWriter) foldFlow() {
	if w.Canonical || w.column > w.Width {
		w.newItem()
	}
}

// deepen goes in one level, or from outside the document to atRoot.
func (w *yamlWriter) deepen(atRoot int) {
	if w.indent < 0 {
		w.indent = atRoot
	} else {
		w.indent += w.Indent
	}
}

// newItem moves to the current indentation, on a new line unless this one has only a margin.
func (w *yamlWriter) newItem() {
	indent := max(w.indent, 0)
	if !w.inMargin || w.column > indent || w.column == indent && !w.afterSpace {
		w.lineBreak()
	}
	for w.column < indent {
		w.put(" ")
	}
	w.afterSpace = true
	w.inMargin = true
}

func (w *yamlWriter) lineBreak() {
	w.out = append(w.out, w.LineBreak...)
	w.column = 0
}

// put writes ASCII text.
func (w *yamlWriter) put(text string) {
	w.out = append(w.out, text...)
	w.column += len(text)
}

type indicatorStyle uint8

const (
	spaced  indicatorStyle = 1 << iota // needs a space before it
	opening                            // needs none after it
	margin                             // counts as indentation
)

func (w *yamlWriter) indicator(text string, how indicatorStyle) {
	if how&spaced != 0 && !w.afterSpace {
		w.put(" ")
	}
	w.put(text)
	w.afterSpace = how&opening != 0
	w.inMargin = w.inMargin && how&margin != 0
}

func (w *yamlWriter) represent(v Value) yamlScalar {
	s := yamlScalar{style: w.Style}
	switch v := v.(type) {
	case String:
		s.tag = "!!str"
		s.text = v.Text
		s.unsafe = w.Unsafe != nil && w.Unsafe(v)
		if w.Literal != nil {
			if text, literal := w.Literal(v.Text); literal {
				s.text = text
				s.style = '|'
			}
		}
	case nil, Null:
		s.tag = "!!null"
		s.text = "null"
	case Bool:
		s.tag = "!!bool"
		s.text = strings.ToLower(Repr(v))
	case Int:
		s.tag = "!!int"
		s.text = v.String()
	case Float:
		s.tag = "!!float"
		s.text = yamlFloatText(float64(v))
	case Date:
		s.tag = "!!timestamp"
		s.text = v.Format(" ")
	case Bytes:
		s.tag = "!!binary"
		s.style = '|'
		for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(v))), 76) {
			s.text += string(line) + "\n"
		}
	case *Encrypted:
		s.tag = "!vault"
		s.text = v.Envelope
		s.style = '|'
	default:
		w.err = fmt.Errorf("cannot represent an object of type %s in YAML", v.Type())
	}
	return s
}

func yamlFloatText(f float64) string {
	switch text := FormatFloat(f); {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 0):
		return strings.Replace(text, "inf", ".inf", 1)
	case !strings.Contains(text, "."): // YAML 1.1 has no 1e+20
		return strings.Replace(text, "e", ".0e", 1)
	default:
		return text
	}
}
