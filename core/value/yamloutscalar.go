package value

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"shevek/core/python"
)

type yamlScalar struct {
	tag, text string
	style     byte // as asked for; 0 is plain
	unsafe    bool
}

func isYAMLBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029
}

// isYAMLBlank takes 0 as the edge of the text.
func isYAMLBlank(r rune) bool { return r == ' ' || r == '\t' || r == 0 || isYAMLBreak(r) }

// needsEscape follows libyaml, which escapes tabs and all beyond the basic plane.
func (w *yamlWriter) needsEscape(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '\n' && (r < ' ' || r == 0x7f)
	}
	return w.ASCII || r < 0xa0 || r >= 0xd800 && r < 0xe000 || r == 0xfeff || r > 0xfffd
}

// runes is text with its edges readable as 0.
type runes []rune

func (t runes) at(i int) rune {
	if i < 0 || i >= len(t) {
		return 0
	}
	return t[i]
}

// scalarStyles is which styles can hold a text, beside double quotes, which hold any.
type scalarStyles struct{ plain, single, block bool }

func (w *yamlWriter) analyse(text runes) scalarStyles {
	inFlow := w.flowDepth > 0
	if len(text) == 0 {
		return scalarStyles{single: true}
	}
	first := text[0]
	last := text[len(text)-1]
	marker := (first == '-' || first == '.') && text.at(1) == first && text.at(2) == first
	can := scalarStyles{single: true, block: last != ' '}
	can.plain = !marker && last != ' ' && !strings.ContainsRune(" #,[]{}&*!|>'\"%@`", first) &&
		(first != '-' && first != '?' || !isYAMLBlank(text.at(1)))
	for i, r := range text {
		switch {
		case w.needsEscape(r), r == ' ' && isYAMLBreak(text.at(i+1)):
			return scalarStyles{}
		case isYAMLBreak(r):
			can.plain = false
			can.single = can.single && text.at(i+1) != ' '
		case r == ':' && isYAMLBlank(text.at(i+1)), r == '#' && isYAMLBlank(text.at(i-1)), inFlow && strings.ContainsRune(",?[]{}:", r):
			can.plain = false
		}
	}
	return can
}

func (w *yamlWriter) chooseStyle(s yamlScalar, text runes, simpleKey bool) byte {
	can := w.analyse(text)
	readsBack := s.tag != "!!str" || PlainTag(s.text) == "!!str" && s.text != "<<" && s.text != "="
	switch {
	case w.Canonical:
	case s.style == 0 && can.plain && readsBack:
		return 0
	case (s.style == 0 || s.style == '\'') && can.single:
		return '\''
	case (s.style == '|' || s.style == '>') && can.block && w.flowDepth == 0 && !simpleKey:
		return s.style
	}
	return '"'
}

func (w *yamlWriter) scalar(s yamlScalar, simpleKey bool) {
	text := make(runes, 0, 64)
	for rest := s.text; rest != ""; {
		r, size := python.DecodeRune(rest)
		text = append(text, r)
		rest = rest[size:]
	}
	style := w.chooseStyle(s, text, simpleKey)
	if s.unsafe {
		w.indicator("!unsafe", spaced)
	} else if w.Canonical || s.tag == "!!binary" || s.tag == "!vault" {
		w.indicator(s.tag, spaced)
	} else if style != 0 && s.tag != "!!str" {
		w.indicator("!", spaced)
	}
	outer := w.indent
	w.deepen(w.Indent)
	switch style {
	case 0:
		w.indicator("", spaced)
		w.folded(text, 0, !simpleKey)
	case '\'':
		w.indicator("'", spaced)
		w.folded(text, '\'', !simpleKey)
		w.indicator("'", 0)
	case '"':
		w.indicator(`"`, spaced)
		w.escaped(text, !simpleKey)
		w.indicator(`"`, 0)
	default:
		w.block(text, style)
	}
	w.indent = outer
}

func (w *yamlWriter) putRune(r rune) {
	w.out = utf8.AppendRune(w.out, r)
	w.column++
}

func (w *yamlWriter) putBreak(r rune) {
	if r == '\n' {
		w.lineBreak()
	} else {
		w.out = utf8.AppendRune(w.out, r)
		w.column = 0
	}
	w.inMargin = true
}

// canFold reports whether the character at i is a first space, inside the text and past the width.
func (w *yamlWriter) canFold(text runes, i int) bool {
	return text[i] == ' ' && w.column > w.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

// folded writes plain or single-quoted text, in which a line break is written twice.
func (w *yamlWriter) folded(text runes, quote rune, fold bool) {
	for i, r := range text {
		switch afterBreak := isYAMLBreak(text.at(i - 1)); {
		case fold && w.canFold(text, i) && text[i+1] != ' ':
			w.newItem()
		case isYAMLBreak(r):
			if r == '\n' && !afterBreak {
				w.lineBreak()
			}
			w.putBreak(r)
		default:
			if afterBreak {
				w.newItem()
			}
			if r == quote {
				w.putRune(r)
			}
			w.putRune(r)
			w.inMargin = false
		}
	}
	if isYAMLBreak(text.at(len(text) - 1)) {
		w.newItem()
	}
	w.afterSpace = false
	w.inMargin = false
}

func (w *yamlWriter) escaped(text runes, fold bool) {
	const names = `0abtnvfre"\N_LP`
	named := []rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u00a0\u2028\u2029")
	for i, r := range text {
		switch {
		case fold && w.canFold(text, i):
			w.newItem()
			if text[i+1] == ' ' {
				w.put(`\`)
			}
		case !w.needsEscape(r) && !isYAMLBreak(r) && r != '"' && r != '\\':
			w.putRune(r)
		case slices.Contains(named, r):
			w.put(`\` + string(names[slices.Index(named, r)]))
		case r <= 0xff:
			w.put(fmt.Sprintf(`\x%02X`, r))
		case r <= 0xffff:
			w.put(fmt.Sprintf(`\u%04X`, r))
		default:
			w.put(fmt.Sprintf(`\U%08X`, r))
		}
	}
}

func (w *yamlWriter) blockHeader(text runes, style byte) {
	w.indicator(string(style), spaced)
	if text[0] == ' ' || isYAMLBreak(text[0]) {
		w.put(fmt.Sprint(w.Indent))
	}
	last := len(text) - 1
	w.openEnded = isYAMLBreak(text[last]) && (last == 0 || isYAMLBreak(text[last-1]))
	if w.openEnded {
		w.put("+")
	} else if !isYAMLBreak(text[last]) {
		w.put("-")
	}
	w.lineBreak()
	w.afterSpace = true
	w.inMargin = true
}

// block writes a literal (|) or folded (>) scalar.
func (w *yamlWriter) block(text runes, style byte) {
	w.blockHeader(text, style)
	indented := true // the line starts with a space, so the break after it is not folded away
	for i, r := range text {
		lineStart := i == 0 || isYAMLBreak(text[i-1])
		switch {
		case isYAMLBreak(r):
			if style == '>' && r == '\n' && !lineStart && !indented {
				next := slices.IndexFunc(text[i:], func(r rune) bool { return !isYAMLBreak(r) })
				if next > 0 && text[i+next] != ' ' {
					w.lineBreak()
				}
			}
			w.putBreak(r)
			continue
		case lineStart:
			w.newItem()
			w.putRune(r)
			indented = r == ' '
		case style == '>' && r == ' ' && text.at(i+1) != ' ' && w.column > w.Width:
			w.newItem()
		default:
			w.putRune(r)
		}
		w.inMargin = false
	}
}
