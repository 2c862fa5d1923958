package filter

import (
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// prettyWidth is the line width of Python's pprint.
const prettyWidth = 80

func prettyPrint(v Value) string { return pretty(sortKeys(v), 0, 0, true) }

func sortKeys(v Value) Value {
	if py.IsList(v) || py.IsMap(v) {
		v, _ = py.Rewrite(v, func(item Value) (Value, bool) { return sortKeys(item), true })
	}
	m, ok := v.(*value.Map)
	if !ok {
		return v
	}
	keys := py.Elements(m)
	if py.Try(func() { keys = py.Sorted(keys, nil, false) }) != nil {
		keys = py.Sorted(keys, func(key Value) Value { return py.Tuple(py.Str(key.Type()), key) }, false)
	}
	sorted := value.NewMap(len(keys))
	for _, key := range keys {
		sorted.Put(key, py.Index(m, key))
	}
	return sorted
}

// pretty lays out v from column margin, leaving room for what follows it on its last line.
func pretty(v Value, margin, following int, top bool) string {
	line := py.Repr(v)
	if py.Len(py.Str(line)) <= prettyWidth-margin-following {
		return line
	}
	var parts []string
	closing := line[len(line)-1:]
	trailing := func(i, n int) int {
		if i == n-1 {
			return following + len(closing)
		}
		return 1
	}
	switch v := v.(type) {
	case value.String:
		return prettyString(v.Text, margin, following, top)
	case *value.List:
		if v.Tuple && len(v.Items) == 1 {
			closing = ",)"
		}
		for i, item := range v.Items {
			parts = append(parts, pretty(item, margin+1, trailing(i, len(v.Items)), false))
		}
	case *value.Map:
		for i, e := range v.Entries() {
			key := py.Repr(e.Key) + ": "
			parts = append(parts, key+pretty(e.Value, margin+1+py.Len(py.Str(key)), trailing(i, v.Len()), false))
		}
	default:
		return line
	}
	return line[:1] + strings.Join(parts, ",\n"+py.Repeat(" ", margin+1)) + closing
}

func prettyString(s string, margin, following int, top bool) string {
	if top {
		margin, following = margin+1, following+1
	}
	var chunks []string
	for rest, current := s, ""; rest != ""; {
		word := strings.TrimLeftFunc(rest, func(r rune) bool { return !syntax.IsSpace(r) })
		word = rest[:len(rest)-len(strings.TrimLeftFunc(word, syntax.IsSpace))]
		bare := py.SplitLines(word, false)[0]
		word = py.SplitLines(word, true)[0]
		room := prettyWidth - margin
		if rest = rest[len(word):]; rest == "" {
			room -= following
		}
		if current != "" && py.Len(py.Str(py.Repr(py.Str(current+word)))) > room {
			chunks, current = append(chunks, py.Repr(py.Str(current))), ""
		}
		if current += word; rest == "" || bare != word {
			chunks, current = append(chunks, py.Repr(py.Str(current))), ""
		}
	}
	if len(chunks) <= 1 {
		return py.Repr(py.Str(s))
	}
	text := strings.Join(chunks, "\n"+py.Repeat(" ", margin))
	if top {
		return "(" + text + ")"
	}
	return text
}
