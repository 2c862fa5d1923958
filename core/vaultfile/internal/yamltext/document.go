// Package yamltext changes single values of a YAML or JSON file, and merges two versions of one,
// on the text itself. Every other byte stays as it was.
package yamltext

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"shevek/core/value"
)

const bom = "\ufeff"

// The tags that Ansible adds to YAML.
const (
	VaultTag  = "!vault"
	UnsafeTag = "!unsafe"
)

// Document is parsed text. It is not safe for concurrent use.
type Document struct {
	// JSON says that values are written in JSON's forms.
	JSON bool

	src   value.Source
	roots []*yaml.Node
	lines []int  // the offset of each
	last  cursor // spares a walk from the start of a long line
}

type cursor struct{ line, column, offset int }

// Scalar is a value as it is written.
type Scalar struct {
	Tag  string // "" unless it has one
	Text string
}

// Leaf is a value that holds no other: a scalar, an alias, or an empty list or mapping.
type Leaf struct {
	Scalar
	Path Path

	node, parent *yaml.Node
	inFlow       bool
}

// Parse reads src, which may start with a byte order mark.
func Parse(src value.Source) (*Document, error) {
	body := strings.TrimPrefix(src.Text, bom)
	if value.DecodeText(src.Text) != body {
		return nil, value.Problemf(nil, "%s is in UTF-16.", src.Name).WithRemedy("Save it as UTF-8.")
	}
	roots, err := value.YAMLNodes(&value.Source{Name: src.Name, Text: body, Secret: src.Secret})
	if err != nil {
		return nil, err
	}
	d := &Document{src: src, roots: roots, lines: []int{len(src.Text) - len(body)}, JSON: json.Valid([]byte(body))}
	for at, r := range src.Text {
		if strings.ContainsRune("\n\u0085\u2028\u2029", r) || r == '\r' && !strings.HasPrefix(src.Text[at:], "\r\n") {
			d.lines = append(d.lines, at+utf8.RuneLen(r))
		}
	}
	return d, nil
}

// Text returns what was parsed.
func (d *Document) Text() string { return d.src.Text }

// Leaves returns the values of the document, in order.
func (d *Document) Leaves() []Leaf {
	var leaves []Leaf
	for _, root := range d.roots {
		leaves = appendLeaves(leaves, Leaf{node: root})
	}
	return leaves
}

func appendLeaves(leaves []Leaf, at Leaf) []Leaf {
	scalar, isLeaf := scalarOf(at.node)
	if isLeaf {
		at.Scalar = scalar
		return append(leaves, at)
	}
	for i, child := range at.node.Content {
		switch {
		case at.node.Kind == yaml.SequenceNode:
			leaves = appendLeaves(leaves, at.child(strconv.Itoa(i), child))
		case i%2 == 1:
			leaves = appendLeaves(leaves, at.child(at.node.Content[i-1].Value, child))
		}
	}
	return leaves
}

func (l Leaf) child(step string, node *yaml.Node) Leaf {
	return Leaf{Path: append(slices.Clip(l.Path), step), node: node, parent: l.node, inFlow: l.inFlow || isFlow(l.node)}
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// jsonKey is the key of the one-entry object that stands for a tag in JSON.
func jsonKey(tag string) string { return "__ansible_" + strings.TrimPrefix(tag, "!") }

func scalarOf(n *yaml.Node) (s Scalar, isLeaf bool) {
	if n.Kind == yaml.MappingNode && isFlow(n) && len(n.Content) == 2 {
		for _, tag := range []string{VaultTag, UnsafeTag} {
			if n.Content[0].Value == jsonKey(tag) {
				return Scalar{tag, n.Content[1].Value}, true
			}
		}
	}
	s.Text = n.Value
	if n.Style&yaml.TaggedStyle != 0 {
		s.Tag = n.Tag
	}
	if s.Tag == "!vault-encrypted" {
		s.Tag = VaultTag
	}
	return s, len(n.Content) == 0
}

// Line is where the value starts.
func (l Leaf) Line() int { return l.node.Line }

// IsScalar is false for an alias, and for an empty list or mapping.
func (l Leaf) IsScalar() bool { return l.node.Kind == yaml.ScalarNode }

// IsAlias reports whether the value is another's, by name.
func (l Leaf) IsAlias() bool { return l.node.Kind == yaml.AliasNode }

// Pos is where a value of d starts.
func (d *Document) Pos(l Leaf) *value.Pos {
	return &value.Pos{Source: &d.src, Line: l.node.Line, Column: l.node.Column}
}

// start returns the offset of a node, or of its anchor or tag.
func (d *Document) start(n *yaml.Node) int {
	if n.Line > len(d.lines) {
		return len(d.src.Text)
	}
	if d.last.line != n.Line || d.last.column > n.Column {
		d.last = cursor{n.Line, 1, d.lines[n.Line-1]}
	}
	for ; d.last.column < n.Column; d.last.column++ {
		_, size := utf8.DecodeRuneInString(d.src.Text[d.last.offset:])
		d.last.offset += size
	}
	return d.last.offset
}

func (d *Document) lineBreak() string {
	if first, _, _ := strings.Cut(d.src.Text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}
