package inventory

import (
	"strings"

	"shevek/core/value"
)

// FormatYAML lays out v as ansible-inventory does, but tags the text that must not become a template.
func FormatYAML(v value.Value) (string, error) {
	return value.YAML{SortKeys: true, Unsafe: wouldBecomeTemplate}.Format(v)
}

// tree builds the documents that give a host's variables at its first appearance.
type tree struct {
	*listing
	shared     map[*value.Map]*value.Map
	seenHosts  map[*Host]bool
	seenGroups map[*group]bool
}

func (v View) tree(build func(t *tree, into *value.Map) error) (*value.Map, error) {
	l, err := v.list()
	if err != nil {
		return nil, err
	}
	defer v.mu.RUnlock()
	document := &value.Map{}
	return document, build(&tree{l, map[*value.Map]*value.Map{}, map[*Host]bool{}, map[*group]bool{}}, document)
}

// YAMLDocument returns the inventory in the shape of a YAML source.
func (v View) YAMLDocument() (*value.Map, error) {
	return v.tree(func(t *tree, into *value.Map) error { return t.nested(into, v.all) })
}

// TOMLDocument returns the inventory in the shape of a TOML source.
func (v View) TOMLDocument() (*value.Map, error) {
	return v.tree(func(t *tree, into *value.Map) error { return t.flat(into, v.all) })
}

func (t *tree) nested(into *value.Map, g *group) error {
	children := &value.Map{}
	for _, child := range g.children {
		if t.seenGroups[child] {
			children.Set(child.name, &value.Map{})
		} else if err := t.nested(children, child); err != nil {
			return err
		}
		t.seenGroups[child] = true
	}
	body := value.NewMap(3)
	setIfAny(body, "children", children)
	err := t.fill(body, g)
	setIfAny(into, g.name, body)
	return err
}

func (t *tree) flat(into *value.Map, g *group) error {
	if t.seenGroups[g] || g == t.ungrouped && len(g.members()) == 0 {
		return nil
	}
	t.seenGroups[g] = true
	body := value.NewMap(3)
	into.Set(g.name, body)
	for _, child := range g.children {
		if err := t.flat(into, child); err != nil {
			return err
		}
	}
	if g != t.all {
		setIfAny(body, "children", value.Strs(namesOf(g.children)))
	}
	err := t.fill(body, g)
	if body.Len() == 0 {
		into.Delete(g.name)
	}
	return err
}

func (t *tree) fill(body *value.Map, g *group) error {
	hosts := &value.Map{}
	for _, h := range t.hostsOf(g) {
		vars := &value.Map{}
		if !t.seenHosts[h] {
			var err error
			if vars, err = t.hostVars(h, t.shared); err != nil {
				return err
			}
		}
		hosts.Set(h.Name, vars)
		t.seenHosts[h] = true
	}
	setIfAny(body, "hosts", hosts)
	return t.setExported(body, g, t.shared)
}

// Graph returns what --graph prints for a group, or "" if there is no such group.
func (v View) Graph(name string, withVars bool) (string, error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	w := graphWriter{View: v, withVars: withVars}
	if g := v.groupNamed[name]; g != nil {
		w.group(g, 0)
	}
	return strings.TrimSuffix(w.text.String(), "\n"), w.err
}

type graphWriter struct {
	View
	withVars bool
	text     strings.Builder
	err      error
}

func (w *graphWriter) line(depth int, text string) {
	if depth > 0 {
		w.text.WriteString(strings.Repeat("  |", depth) + "--")
	}
	w.text.WriteString(text + "\n")
}

func (w *graphWriter) group(g *group, depth int) {
	w.line(depth, "@"+g.name+":")
	for _, child := range g.children {
		w.group(child, depth+1)
	}
	for i := 0; g != w.all && i < len(g.hosts); i++ {
		w.line(depth+1, g.hosts[i].Name)
		w.vars(depth+2, func() (*value.Map, error) { return w.hostVars(g.hosts[i], nil) })
	}
	w.vars(depth+1, func() (*value.Map, error) { return w.groupVars(g, nil) })
}

func (w *graphWriter) vars(depth int, get func() (*value.Map, error)) {
	if !w.withVars || w.err != nil {
		return
	}
	var vars *value.Map
	vars, w.err = get()
	for _, e := range vars.Sorted() {
		if sealed, ok := e.Value.(*value.Encrypted); ok && w.err == nil {
			e.Value, w.err = sealed.Open()
		}
		w.line(depth, "{"+value.Text(e.Key)+" = "+value.Text(e.Value)+"}")
	}
}
