package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/value"
)

// FormatTOML lays out a document as tomli-w, which Ansible uses, does. TOML has
// no null, no binary data and no vault values, so those are errors. It has no
// !unsafe either, so such text is written as a template that gives it.
func FormatTOML(document *value.Map) (string, error) {
	var w tomlWriter
	w.table(document, "", false)
	return w.text.String(), w.err
}

type tomlWriter struct {
	text strings.Builder
	err  error
}

func (w *tomlWriter) table(m *value.Map, name string, inArray bool) {
	type subtable struct {
		name    string
		content *value.Map
		inArray bool
	}
	var lines []string
	var tables []subtable
	for _, e := range m.Entries() {
		key := w.key(e.Key)
		if content, ok := e.Value.(*value.Map); ok {
			tables = append(tables, subtable{key, content, false})
		} else if list, ok := e.Value.(*value.List); ok && w.needsTables(list) {
			for _, item := range list.Items {
				tables = append(tables, subtable{key, item.(*value.Map), true})
			}
		} else {
			lines = append(lines, key+" = "+w.literal(e.Value, 0)+"\n")
		}
	}
	started := len(lines) > 0
	if inArray {
		w.text.WriteString("[[" + name + "]]\n")
		started = true
	} else if name != "" && (started || len(tables) == 0) {
		w.text.WriteString("[" + name + "]\n")
		started = true
	}
	w.text.WriteString(strings.Join(lines, ""))
	for i, t := range tables {
		if started || i > 0 {
			w.text.WriteString("\n")
		}
		w.table(t.content, strings.TrimPrefix(name+"."+t.name, "."), t.inArray)
	}
}

// needsTables reports whether list holds only mappings, of which one does not fit on a line.
func (w *tomlWriter) needsTables(list *value.List) bool {
	const longestLine = 100
	if slices.ContainsFunc(list.Items, func(v value.Value) bool { return v.Type() != "dict" }) {
		return false
	}
	return slices.ContainsFunc(list.Items, func(v value.Value) bool {
		line := "    " + w.literal(v, 0) + ","
		return len([]rune(line)) > longestLine || strings.Contains(line, "\n")
	})
}

func (w *tomlWriter) key(key value.Value) string {
	text, ok := key.(value.String)
	if !ok {
		w.err = cmp.Or(w.err, error(value.Problemf(nil, "TOML cannot have %s as a key.", value.Repr(key))))
	}
	if text.Is(value.Unsafe) && wouldBecomeTemplate(text) {
		w.err = cmp.Or(w.err, error(value.Problemf(text.Pos, "TOML cannot keep the key %s from being a template.", value.Repr(key)).WithRemedy("Use --yaml.")))
	}
	if text.Text == "" || strings.ContainsFunc(text.Text, func(r rune) bool { return r > 'z' || r != '-' && !isWordRune(r) }) {
		return tomlString(text.Text)
	}
	return text.Text
}

func (w *tomlWriter) literal(v value.Value, depth int) string {
	var parts []string
	switch v := v.(type) {
	case value.Bool, value.Int, value.Float:
		return strings.ToLower(value.Text(v))
	case value.Date:
		return v.Format(" ")
	case value.String:
		if wouldBecomeTemplate(v) {
			return tomlString(quoteTemplate(v.Text))
		}
		return tomlString(v.Text)
	case *value.List:
		if len(v.Items) == 0 {
			return "[]"
		}
		margin := strings.Repeat("    ", depth)
		for _, item := range v.Items {
			parts = append(parts, margin+"    "+w.literal(item, depth+1)+",\n")
		}
		return "[\n" + strings.Join(parts, "") + margin + "]"
	case *value.Map:
		if v.Len() == 0 {
			return "{}"
		}
		for _, e := range v.Entries() {
			parts = append(parts, w.key(e.Key)+" = "+w.literal(e.Value, 0))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	w.err = cmp.Or(w.err, error(value.Problemf(value.PosOf(v), "TOML cannot hold a value of type %s.", v.Type()).WithRemedy("Use --yaml or JSON.")))
	return ""
}

func tomlString(text string) string {
	const plain, escapes = "\b\n\f\r\"\\", `bnfr"\`
	b := []byte{'"'}
	for _, c := range []byte(text) {
		if i := strings.IndexByte(plain, c); i >= 0 {
			b = append(b, '\\', escapes[i])
		} else if c < ' ' && c != '\t' || c == 0x7f {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			b = append(b, c)
		}
	}
	return string(b) + `"`
}
