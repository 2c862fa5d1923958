package filter

import (
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
)

// prettyPrint is Python's pprint, which in Ansible does not recognise lists and
// dicts, and so folds only a long string.
func prettyPrint(in Value) Value {
	const width = 80
	fits := func(s string, room int) bool { return py.Len(py.Str(py.Repr(py.Str(s)))) <= room }
	if !py.IsString(in) || fits(py.Text(in), width) {
		return py.Str(py.Repr(in))
	}
	var chunks []string
	for rest, current := py.Text(in), ""; rest != ""; {
		word := strings.TrimLeftFunc(rest, func(r rune) bool { return !syntax.IsSpace(r) })
		word = py.SplitLines(rest[:len(rest)-len(strings.TrimLeftFunc(word, syntax.IsSpace))], true)[0]
		room := width - len("(")
		if rest = rest[len(word):]; rest == "" {
			room -= len(")")
		}
		if current != "" && !fits(current+word, room) {
			chunks, current = append(chunks, py.Repr(py.Str(current))), ""
		}
		if current += word; rest == "" || py.SplitLines(word, false)[0] != word {
			chunks, current = append(chunks, py.Repr(py.Str(current))), ""
		}
	}
	if len(chunks) == 1 {
		return py.Str(chunks[0])
	}
	return py.Str("(" + strings.Join(chunks, "\n ") + ")")
}
