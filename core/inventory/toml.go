package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"shevek/core/value"
)

func (f *file) readTOML() error {
	src, err := f.text()
	if err != nil {
		return err
	}
	groups, err := parseTOML(src)
	if src.Secret {
		value.AddSecrets(f.Reader.Secrets, groups)
	}
	if err != nil {
		return err
	}
	if groups.Len() == 0 {
		return fmt.Errorf("the file %w", errNothing)
	}
	if plugin, _ := groups.Get("plugin"); value.Truth(plugin) {
		return value.Problemf(f.pos(), "This TOML file defines no groups.")
	}
	for _, e := range groups.Entries() {
		if err := f.tomlGroup(e); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) tomlGroup(e value.Entry) error {
	body, ok := e.Value.(*value.Map)
	if !ok {
		f.warnf(value.PosOf(e.Key), "Skipping '%s' as this is not a valid group definition", value.Text(e.Key))
		return nil
	}
	g, err := f.namedGroup(e.Key, nil)
	if err != nil {
		return err
	}
	for key, v := range body.All() {
		switch table, isTable := v.(*value.Map); {
		case key == "children":
			err = f.childList(g, v, body.KeyPos(key))
		case key != "vars" && key != "hosts":
			err = f.skipKey(g, key, v, body.KeyPos(key))
		case !isTable:
			err = value.Problemf(body.KeyPos(key), "'%s' of the group '%s' must be a table, not a %s.", key, g.name, v.Type())
		case key == "vars":
			err = g.addVars(table)
		default:
			err = f.hostMapping(g, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parseTOML takes values from the decoder, and the order and place of keys, which
// the decoder loses, from the syntax tree.
func parseTOML(src *value.Source) (*value.Map, error) {
	var decoded map[string]any
	if err := toml.Unmarshal([]byte(src.Text), &decoded); err != nil {
		pos := &value.Pos{Source: src}
		if at := (*toml.DecodeError)(nil); errors.As(err, &at) {
			pos.Line, pos.Column = at.Position()
		}
		return nil, value.Problemf(pos, "%w", err)
	}
	c := tomlConverter{src: src, marks: value.Trusted, lineStarts: []int{0}}
	if src.Secret {
		c.marks |= value.Secret
	}
	for i := range len(src.Text) {
		if src.Text[i] == '\n' {
			c.lineStarts = append(c.lineStarts, i+1)
		}
	}
	return c.table(decoded, tomlKeys([]byte(src.Text))), nil
}

// tomlKey is where a key first appears, with the keys under it. The tables of an array share one.
type tomlKey struct {
	offset int
	under  map[string]*tomlKey
}

func tomlKeys(text []byte) *tomlKey {
	root := &tomlKey{}
	var p unstable.Parser
	p.Reset(text)
	for table := root; p.NextExpression(); {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			table.note(n)
		} else {
			table = root.descend(n.Key())
		}
	}
	return root
}

func (k *tomlKey) descend(path unstable.Iterator) *tomlKey {
	for path.Next() {
		name := string(path.Node().Data)
		if k.under == nil {
			k.under = map[string]*tomlKey{}
		}
		if k.under[name] == nil {
			k.under[name] = &tomlKey{offset: int(path.Node().Raw.Offset)}
		}
		k = k.under[name]
	}
	return k
}

func (k *tomlKey) note(n *unstable.Node) {
	if n.Kind == unstable.KeyValue {
		k.descend(n.Key()).note(n.Value())
		return
	}
	for children := n.Children(); children.Next(); {
		k.note(children.Node())
	}
}

type tomlConverter struct {
	src        *value.Source
	marks      value.Mark
	lineStarts []int
}

func (c *tomlConverter) pos(key *tomlKey) *value.Pos {
	return &value.Pos{Source: c.src, Line: sort.SearchInts(c.lineStarts, key.offset+1)}
}

func (c *tomlConverter) table(table map[string]any, key *tomlKey) *value.Map {
	under := func(name string) *tomlKey { return cmp.Or(key.under[name], key) }
	m := value.NewMap(len(table))
	for _, name := range slices.SortedFunc(maps.Keys(table), func(a, b string) int { return under(a).offset - under(b).offset }) {
		m.Put(c.convert(name, under(name)), c.convert(table[name], under(name)))
	}
	return m
}

func (c *tomlConverter) convert(v any, key *tomlKey) value.Value {
	switch v := v.(type) {
	case map[string]any:
		return c.table(v, key)
	case []any:
		list := &value.List{Pos: c.pos(key)}
		for _, item := range v {
			list.Items = append(list.Items, c.convert(item, key))
		}
		return list
	case string:
		return value.String{Text: v, Marks: c.marks, Pos: c.pos(key)}
	case bool:
		return value.Bool(v)
	case int64:
		return value.NewInt(v)
	case float64:
		return value.Float(v)
	case time.Time:
		return value.Date{Time: v, HasTime: true, HasZone: true}
	case toml.LocalDateTime:
		return value.Date{Time: v.AsTime(time.UTC), HasTime: true}
	case toml.LocalDate:
		return value.Date{Time: v.AsTime(time.UTC)}
	case toml.LocalTime:
		return c.convert(v.String(), key)
	}
	return value.Null{}
}
