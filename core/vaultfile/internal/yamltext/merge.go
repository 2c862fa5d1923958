package yamltext

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"shevek/core/value"
)

type merger struct {
	resolve   func(Versions[string]) (string, bool)
	conflicts []Path
}

// Merge joins the changes of both sides: by key in the mappings of a YAML file, and by line in lists and
// in any other text. A conflict is marked as git does, and its key is returned, which may be empty.
// resolve is offered the lines of each key whose one value both sides have changed.
func Merge(v Versions[string], resolve func(Versions[string]) (string, bool)) (merged string, conflicts []Path) {
	if text, ok := Changed(v); ok {
		return text, nil
	}
	savedAs := Each(v, formOf)
	v = Versions[string]{savedAs.Base.undo(v.Base), savedAs.Ours.undo(v.Ours), savedAs.Theirs.undo(v.Theirs)}
	m := merger{resolve: resolve}
	merged = m.merge(nil, Each(v, wholeSection))
	if m.conflicts == nil && isValid(v.Ours) && isValid(v.Theirs) && !isValid(merged) {
		merged = m.mergeWhole(nil, v) // such as a new alias of an anchor that is gone
	}
	var result form
	result.bom, _ = Changed(Each(savedAs, func(f form) bool { return f.bom }))
	result.crlf, _ = Changed(Each(savedAs, func(f form) bool { return f.crlf }))
	result.unended, _ = Changed(Each(savedAs, func(f form) bool { return f.unended }))
	return result.apply(merged), m.conflicts
}

func isValid(text string) bool {
	_, err := value.Reader{RefuseDuplicates: true}.YAMLAll(&value.Source{Text: text})
	return err == nil
}

// form is how an editor has saved a file. A change to it merges with changes to the content.
type form struct{ bom, crlf, unended bool }

func formOf(text string) form {
	breaks := strings.Count(text, "\n")
	return form{
		bom:     strings.HasPrefix(text, bom),
		crlf:    breaks > 0 && strings.Count(text, "\r\n") == breaks,
		unended: text != "" && !strings.HasSuffix(text, "\n"),
	}
}

func (f form) undo(text string) string {
	if f.crlf {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if f.unended {
		text += "\n"
	}
	return strings.TrimPrefix(text, bom)
}

func (f form) apply(text string) string {
	if f.unended {
		text = strings.TrimSuffix(text, "\n")
	}
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if f.bom {
		text = bom + text
	}
	return text
}

// section is whole lines: a file, or a key with its value and the comments above it.
type section struct {
	text   string
	head   string // up to the first key of a mapping, or to the line of its own key for a single value
	tail   string // after the last value of a file
	single bool   // its value is a scalar

	keys    []string // nil unless its value is a mapping with a key a line
	entries map[string]section
	indent  int
}

func wholeSection(text string) section {
	d, err := Parse(value.Source{Text: text})
	if err != nil || len(d.roots) != 1 {
		return section{text: text}
	}
	return d.section(Leaf{node: d.roots[0]}, 0, len(text))
}

func (d *Document) section(at Leaf, from, to int) section {
	text := d.src.Text
	s := section{text: text[from:to]}
	if at.node.Kind != yaml.MappingNode || isFlow(at.node) {
		return s
	}
	s.entries = map[string]section{}
	next := lineStart(text, d.start(at.node.Content[0]))
	if next < from {
		return section{text: s.text}
	}
	s.head = text[from:next]
	s.indent = at.node.Content[0].Column - 1
	for pair := range slices.Chunk(at.node.Content, 2) {
		name := pair[0].Value
		keyStart := d.start(pair[0])
		keyLine := lineStart(text, keyStart)
		child := at.child(name, pair[1])
		end := min(lineEnd(text, d.Place(child).end)+1, to)
		_, isDuplicate := s.entries[name]
		if isDuplicate || keyLine < next || end <= keyStart || strings.TrimSpace(text[keyLine:keyStart]) != "" {
			return section{text: s.text}
		}
		entry := d.section(child, next, end)
		if pair[1].Kind == yaml.ScalarNode {
			entry.single = true
			entry.head = text[next:keyLine]
		}
		s.keys = append(s.keys, name)
		s.entries[name] = entry
		next = end
	}
	s.tail = text[next:to]
	return s
}

func (m *merger) merge(path Path, v Versions[section]) string {
	texts := Each(v, func(s section) string { return s.text })
	if text, ok := Changed(texts); ok {
		return text
	}
	heads := Each(v, func(s section) string { return s.head })
	isNew := v.Base.text == ""
	switch {
	case v.Ours.keys != nil && v.Theirs.keys != nil && v.Ours.indent == v.Theirs.indent && (isNew || v.Base.keys != nil):
		var b strings.Builder
		b.WriteString(m.mergeLines(path, heads))
		for _, key := range mergedOrder(v) {
			b.WriteString(m.merge(append(slices.Clip(path), key), Each(v, func(s section) section { return s.entries[key] })))
		}
		return b.String() + m.mergeLines(path, Each(v, func(s section) string { return s.tail }))
	case v.Ours.single && v.Theirs.single && (isNew || v.Base.single):
		values := Each(v, func(s section) string { return s.text[len(s.head):] })
		text, ok := Changed(values)
		if !ok {
			text, ok = m.resolve(values)
		}
		if !ok {
			text = m.mergeWhole(path, values)
		}
		return m.mergeLines(path, heads) + text
	case v.Ours.single || v.Theirs.single || v.Ours.text == "" || v.Theirs.text == "":
		return m.mergeWhole(path, texts)
	}
	return m.mergeLines(path, texts)
}

// mergedOrder returns the keys of both sides. Those that only one side has follow the key that they follow there.
func mergedOrder(v Versions[section]) []string {
	lead := v.Ours
	other := v.Theirs
	if slices.Equal(sharedKeys(v.Ours, v.Base), sharedKeys(v.Base, v.Ours)) && !slices.Equal(sharedKeys(v.Theirs, v.Base), sharedKeys(v.Base, v.Theirs)) {
		lead = v.Theirs // only they have moved keys
		other = v.Ours
	}
	followers := map[string][]string{}
	var order []string
	previous := -1
	for i, key := range other.keys {
		if _, shared := lead.entries[key]; shared {
			previous = i
		} else if previous < 0 {
			order = append(order, key)
		} else {
			followers[other.keys[previous]] = append(followers[other.keys[previous]], key)
		}
	}
	var waiting []string
	for _, key := range lead.keys {
		if _, shared := other.entries[key]; shared {
			order = append(order, waiting...)
			waiting = followers[key]
		}
		order = append(order, key)
	}
	return append(order, waiting...)
}

func sharedKeys(s, with section) []string {
	return slices.DeleteFunc(slices.Clone(s.keys), func(key string) bool { return with.entries[key].text == "" })
}
