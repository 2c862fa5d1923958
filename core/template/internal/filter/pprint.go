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
		rest = rest[len(word):]
		if rest == "" {
			room -= len(")")
		}
		if current != "" && !fits(current+word, room) {
			chunks = append(chunks, py.Repr(py.Str(current)))
			current = ""
		}
		current += word
		if rest == "" || py.SplitLines(word, false)[0] != word {
			chunks = append(chunks, py.Repr(py.Str(current)))
			current = ""
		}
	}
	if len(chunks) == 1 {
		return py.Str(chunks[0])
	}
	return py.Str("(" + strings.Join(chunks, "\n ") + ")")
}
