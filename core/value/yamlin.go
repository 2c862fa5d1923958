package value

import (
	"gopkg.in/yaml.v3"
)

// maxAliasedValues bounds how many values aliases may add to a document. An alias
// shares its value, but whatever walks the document pays for each use.
const maxAliasedValues = 5_000_000

// YAML reads the one document in src by the rules of YAML 1.1 as PyYAML has them.
// No document is Null.
func (r Reader) YAML(src *Source) (Value, error) {
	docs, err := r.YAMLAll(src)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return Null{}, nil
	case len(docs) > 1:
		pos := PosOf(docs[1])
		if pos == nil {
			pos = &Pos{Source: src}
		}
		return nil, Problemf(pos, "YAML parsing failed: Expected a single document in the stream but found another document.").
			WithRemedy("Remove the '---' line that starts the second document.")
	}
	return docs[0], nil
}

// YAMLAll reads every document in src.
func (r Reader) YAMLAll(src *Source) ([]Value, error) {
	nodes, repaired, err := parseYAML(src)
	if err != nil {
		return nil, err
	}
	b := yamlBuilder{Reader: r, src: src, repaired: repaired}
	docs := make([]Value, len(nodes))
	for i, node := range nodes {
		if docs[i], err = b.build(node, r.marksFor(src), 0); err != nil {
			return nil, err
		}
	}
	return docs, nil
}

type yamlBuilder struct {
	Reader
	src      *Source
	repaired bool
	anchors  map[*yaml.Node]anchored
	size     int // values so far, counting every use of an alias
	aliased  int
}

type anchored struct {
	value Value
	size  int
}

func (b *yamlBuilder) pos(n *yaml.Node) *Pos {
	return &Pos{Source: b.src, Line: n.Line, Column: n.Column}
}

func (b *yamlBuilder) fail(n *yaml.Node, format string, args ...any) *Problem {
	return Problemf(b.pos(n), "YAML parsing failed: "+format, args...)
}

// explicitTag returns the tag that was written on n, if any.
func explicitTag(n *yaml.Node) string {
	if n.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return n.Tag
}

func (b *yamlBuilder) build(n *yaml.Node, marks Mark, depth int) (Value, error) {
	if n.Kind == yaml.AliasNode {
		return b.alias(n, marks, depth)
	}
	if depth > maxDepth {
		return nil, b.fail(n, "Nested more than %d levels deep.", maxDepth)
	}
	before := b.size
	b.size++
	v, err := b.construct(n, marks, depth)
	if n.Anchor != "" && err == nil {
		if b.anchors == nil {
			b.anchors = map[*yaml.Node]anchored{}
		}
		b.anchors[n] = anchored{v, b.size - before}
	}
	return v, err
}

func (b *yamlBuilder) construct(n *yaml.Node, marks Mark, depth int) (Value, error) {
	tag := explicitTag(n)
	if tag == "!unsafe" {
		tag = ""
		marks = marks&^Trusted | Unsafe
	}
	switch {
	case n.Kind == yaml.ScalarNode:
		return b.scalar(n, tag, marks)
	case n.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq"):
		return b.sequence(n, marks, depth)
	case n.Kind == yaml.SequenceNode && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(n, marks, depth)
	case n.Kind == yaml.MappingNode && (tag == "" || tag == "!!map" || tag == "!!python/dict"):
		return b.mapping(n, marks, depth)
	case n.Kind == yaml.MappingNode && tag == "!!set":
		m, err := b.mapping(n, marks, depth)
		list := &List{Pos: b.pos(n)}
		for _, e := range m.Entries() {
			list.Items = append(list.Items, e.Key)
		}
		return list, err
	}
	return nil, b.fail(n, "The tag %s cannot be used here.", b.src.shown(tag))
}

func (b *yamlBuilder) alias(n *yaml.Node, marks Mark, depth int) (Value, error) {
	target, ok := b.anchors[n.Alias]
	if !ok {
		return nil, b.fail(n, "The alias *%s refers to a value that contains it.", n.Value)
	}
	b.aliased += target.size
	if b.aliased > maxAliasedValues {
		return nil, b.fail(n, "Aliases expand to more than %d values.", maxAliasedValues).OverLimit()
	}
	if marks&Unsafe != 0 { // the shared value may be trusted, and this use must not be
		return b.construct(n.Alias, marks, depth)
	}
	b.size += target.size
	return target.value, nil
}

func (b *yamlBuilder) sequence(n *yaml.Node, marks Mark, depth int) (*List, error) {
	list := &List{Items: make([]Value, len(n.Content)), Pos: b.pos(n)}
	for i, child := range n.Content {
		var err error
		if list.Items[i], err = b.build(child, marks, depth+1); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (b *yamlBuilder) pairs(n *yaml.Node, marks Mark, depth int) (*List, error) {
	list, err := b.sequence(n, marks, depth)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		m, _ := item.(*Map)
		if m.Len() != 1 {
			return nil, b.fail(n.Content[i], "Each item of %s must be a mapping with one key.", n.Tag)
		}
		list.Items[i] = &List{Items: []Value{m.entries[0].Key, m.entries[0].Value}, Tuple: true}
	}
	return list, nil
}

func isMergeKey(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!merge" }

func (b *yamlBuilder) mapping(n *yaml.Node, marks Mark, depth int) (*Map, error) {
	own := NewMap(len(n.Content) / 2)
	var merged *Map
	for i := 0; i < len(n.Content); i += 2 {
		keyNode := n.Content[i]
		key, err := b.key(keyNode, marks, depth)
		if err != nil {
			return nil, err
		}
		v, err := b.build(n.Content[i+1], marks, depth+1)
		if err != nil {
			return nil, err
		}
		if isMergeKey(keyNode) {
			if merged, err = b.merge(merged, v, n.Content[i+1]); err != nil {
				return nil, err
			}
			continue
		}
		count := own.Len()
		own.Put(key, v)
		if own.Len() == count && b.RefuseDuplicates {
			return nil, b.fail(keyNode, "Found duplicate mapping key %s.", Repr(key))
		} else if own.Len() == count && b.Warn != nil {
			b.Warn(Problemf(b.pos(keyNode), "Found duplicate mapping key %s.", Repr(key)).WithRemedy("Using last defined value only."))
		}
	}
	if merged != nil {
		own = merged.Update(own)
	}
	own.Pos = b.pos(n)
	return own, nil
}

func (b *yamlBuilder) key(n *yaml.Node, marks Mark, depth int) (Value, error) {
	key, err := b.build(n, marks, depth+1)
	switch key.(type) {
	case *Map, *List, *Encrypted:
		if err == nil {
			err = b.fail(n, "A mapping key must be a scalar.").WithRemedy(quoteTemplateRemedy)
		}
	}
	return key, err
}

// merge adds what a << key names to into. Of several mappings the first wins.
func (b *yamlBuilder) merge(into *Map, v Value, n *yaml.Node) (*Map, error) {
	if into == nil {
		into = &Map{}
	}
	sources := []Value{v}
	if list, ok := v.(*List); ok {
		sources = list.Items
	}
	for i := len(sources) - 1; i >= 0; i-- {
		m, ok := sources[i].(*Map)
		if !ok {
			return nil, b.fail(n, "Only a mapping or a list of mappings can be merged with <<.")
		}
		into.Update(m)
	}
	return into, nil
}

func (b *yamlBuilder) scalar(n *yaml.Node, tag string, marks Mark) (Value, error) {
	text := n.Value
	if b.repaired {
		text = restoreRepairs.Replace(text)
	}
	if tag == "" && n.Style&^yaml.TaggedStyle == 0 {
		tag = PlainTag(text)
	}
	switch tag {
	case "", "!!str", "!!python/unicode":
		return String{Text: text, Marks: marks, Pos: b.pos(n)}, nil
	case "!vault", "!vault-encrypted":
		return NewEncrypted(text, b.pos(n), b.SecretKeys()), nil
	}
	construct, known := scalarConstructors[tag]
	if !known {
		return nil, b.fail(n, "The tag %s is not known.", b.src.shown(tag)).WithRemedy("Put quotes around a value that starts with '!'.")
	}
	v, ok := construct(text)
	if ok && b.KeepNumerals && (tag == "!!int" || tag == "!!float") && Text(v) != text {
		return String{Text: text, Marks: marks, Pos: b.pos(n)}, nil
	}
	if !ok {
		return nil, b.fail(n, "This value is not a valid %s.", tag[2:]).WithRemedy("Put quotes around it to make it a string.")
	}
	return v, nil
}
