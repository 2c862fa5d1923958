package filter

import (
	"slices"
	"strings"

	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
)

func wordwrap(c Call, in Value) Value {
	p := c.Bind("width?", "break_long_words?", "wrapstring?", "break_on_hyphens?")
	w := wrapper{py.IntOr(p[0], 79), py.Flag(p[1], true), py.Flag(p[3], true)}
	newline := py.StringOr(py.Given(p[2]), "\n")
	splitter := `[\t-\r ]+|[^\t-\r ]+`
	if p[3] == nil || p[3] == py.Bool(true) {
		const letter, beforeDash = `[^\d\W]`, `[\w!"'&.,?]`
		splitter = `[\t-\r ]+|(?<=` + beforeDash + `)-{2,}(?=\w)|[^\t-\r ]+?(?:-(?:(?<=` + letter + `{2}-)|(?<=` +
			letter + `-` + letter + `-))(?=` + letter + `-?` + letter + `)|(?=[\t-\r ]|\Z)|(?<=` + beforeDash + `)(?=-{2,}\w))`
	}
	words := py.Must(c.Env.Regexes().Compile(splitter, 0))
	return py.Str(py.Join(py.Map(py.SplitLines(py.AsString(in), false), func(line string) string {
		return py.Join(w.wrap(py.Map(py.Must(words.FindAll(line, 0)), func(m re.Match) []rune {
			word, _ := m.Group(0)
			return []rune(word)
		})), newline)
	}), newline))
}

// wrapper fills lines as Python's textwrap does.
type wrapper struct {
	width                   int
	breakWords, breakHyphen bool
}

func (w wrapper) wrap(chunks [][]rune) (lines []string) {
	if w.width <= 0 {
		py.Fail("invalid width %d (must be > 0)", w.width)
	}
	blank := func(chunk []rune) bool {
		return !slices.ContainsFunc(chunk, func(r rune) bool { return !syntax.IsSpace(r) })
	}
	for len(chunks) > 0 {
		if lines != nil && blank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line = append(line, chunks[0])
			room -= len(chunks[0])
			chunks = chunks[1:]
		}
		switch {
		case len(chunks) == 0 || len(chunks[0]) <= w.width:
		case w.breakWords:
			end := w.breakAt(chunks[0], room)
			line = append(line, chunks[0][:end])
			chunks[0] = chunks[0][end:]
		case line == nil:
			line = append(line, chunks[0])
			chunks = chunks[1:]
		}
		if len(line) > 0 && blank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

func (w wrapper) breakAt(word []rune, room int) int {
	for i := room - 1; i > 0 && w.breakHyphen; i-- {
		if word[i] == '-' && strings.Trim(string(word[:i]), "-") != "" {
			return i + 1
		}
	}
	return room
}
