package yamltext

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"shevek/core/value"
)

// Find returns the value at path. If there is none, it returns the mapping or null that the rest
// of the path can be added to, with no Scalar.
func (d *Document) Find(path Path) (Leaf, error) {
	if len(d.roots) > 1 {
		return Leaf{}, value.Problemf(nil, "%s holds several YAML documents.", d.src.Name)
	}
	if len(d.roots) == 0 {
		return Leaf{}, nil
	}
	at := Leaf{node: d.roots[0]}
	for i, step := range path {
		next := childNamed(at.node, step)
		if next == nil {
			has := func(key string) bool { return childNamed(at.node, key) != nil }
			return at, cmp.Or(path.CheckDots(i, d.src.Name, has), d.checkAddable(at, step))
		}
		at = at.child(step, next)
	}
	scalar, isLeaf := scalarOf(at.node)
	if !isLeaf {
		return at, value.Problemf(nil, "'%s' in %s holds other values.", path, d.src.Name).WithRemedy("Name one of them.")
	}
	at.Scalar = scalar
	return at, nil
}

// childNamed takes the last of duplicate keys, as Ansible does.
func childNamed(n *yaml.Node, step string) *yaml.Node {
	if place, err := strconv.Atoi(step); n.Kind == yaml.SequenceNode && err == nil && place >= 0 && place < len(n.Content) {
		return n.Content[place]
	}
	for i := len(n.Content) - 2; n.Kind == yaml.MappingNode && i >= 0; i -= 2 {
		if n.Content[i].Value == step {
			return n.Content[i+1]
		}
	}
	return nil
}

func (d *Document) checkAddable(at Leaf, step string) error {
	name := "'" + at.Path.String() + "' in " + d.src.Name
	if len(at.Path) == 0 {
		name = d.src.Name
	}
	scalar, _ := scalarOf(at.node)
	switch {
	case at.IsAlias():
		return value.Problemf(nil, "%s is an alias.", name).WithRemedy("Set the value where its anchor is.")
	case at.node.Kind == yaml.SequenceNode:
		return value.Problemf(nil, "%s is a list with no item '%s'.", name, step)
	case at.node.Tag == "!!null":
	case at.node.Kind != yaml.MappingNode || scalar.Tag == VaultTag:
		return value.Problemf(nil, "%s is not a mapping, so it cannot have the key '%s'.", name, step)
	}
	return nil
}

// Set returns the text with s at path. A key that is missing is added at the end of its mapping.
func (d *Document) Set(path Path, s Scalar) (string, error) {
	at, err := d.Find(path)
	if err != nil {
		return "", err
	}
	rest := path[len(at.Path):]
	if len(rest) == 0 {
		return d.Replace([]Change{{Leaf: at, To: s}})
	}
	if len(rest) > 1 && at.node != nil && childNamed(at.node, "<<") != nil {
		return "", value.Problemf(nil, "A new '%s' in %s could hide one that is merged with <<.", path[:len(at.Path)+1], d.src.Name).
			WithRemedy("Add that key in an editor first.")
	}
	return d.checked(d.leavesWith(at, Leaf{Path: path, Scalar: s}), func(blocks bool) string {
		if at.node != nil && (at.inFlow || isFlow(at.node)) {
			return d.addInFlow(at, rest, s)
		}
		return d.addInBlock(at, rest, s, blocks)
	})
}

// leavesWith returns the leaves that there are once one has been added to a mapping or a null.
func (d *Document) leavesWith(at, added Leaf) []Leaf {
	leaves := d.Leaves()
	if at.node == nil {
		return []Leaf{added}
	}
	own := appendLeaves(nil, at)
	last := slices.IndexFunc(leaves, func(l Leaf) bool { return l.node == own[len(own)-1].node })
	if len(at.node.Content) == 0 {
		return slices.Replace(leaves, last, last+1, added)
	}
	return slices.Insert(leaves, last+1, added)
}

func (d *Document) addInBlock(at Leaf, keys Path, s Scalar, blocks bool) string {
	text := d.src.Text
	var before, after string
	indent := 0
	if at.node != nil && (at.parent != nil || at.node.Value != "" || len(at.node.Content) > 0) {
		p := d.Place(at)
		end := lineEnd(text, p.end)
		before = text[:end]
		after = text[end:]
		if len(at.node.Content) > 0 {
			indent = at.node.Content[0].Column - 1
		} else {
			before = strings.TrimRight(text[:p.start], " ") + p.comment
			indent = min(len(at.Path), 1) * (p.outerIndent + 2)
		}
	} else { // nothing but comments
		before = strings.TrimSuffix(text, d.lineBreak())
		after = d.lineBreak()
	}
	var b strings.Builder
	b.WriteString(before)
	for i, key := range keys {
		if i > 0 {
			indent += 2
		}
		if i > 0 || strings.TrimPrefix(before, bom) != "" {
			b.WriteString(d.lineBreak())
		}
		b.WriteString(strings.Repeat(" ", indent) + Key(key) + ":")
	}
	return b.String() + " " + d.written(s, Place{setting: setting{outerIndent: indent}}, blocks) + after
}

func (d *Document) addInFlow(at Leaf, keys Path, s Scalar) string {
	text := d.src.Text
	entry := d.written(s, Place{setting: setting{inFlow: true}}, false)
	for i, key := range slices.Backward(keys) {
		entry = jsonText(key) + ": " + entry
		if i > 0 {
			entry = "{" + entry + "}"
		}
	}
	if len(at.node.Content) == 0 {
		p := d.Place(at)
		return text[:p.start] + "{" + entry + "}" + p.comment + text[p.end:]
	}
	separator := ", "
	lastKey := d.start(at.node.Content[len(at.node.Content)-2])
	if indent := text[lineStart(text, lastKey):lastKey]; strings.TrimSpace(indent) == "" {
		separator = "," + d.lineBreak() + indent
	}
	end := d.Place(at.lastChild()).end
	return text[:end] + separator + entry + text[end:]
}
