package report

import (
	"strings"
	"unicode"

	"shevek/core/value"
)

// Notation is the language in which a result is written.
type Notation int

// The notations.
const (
	AsJSON        Notation = iota
	AsYAML                 // callback_result_format=yaml
	AsGeneralYAML          // the community.general.yaml callback
)

// Pretty is the setting callback_format_pretty.
type Pretty int

// Unless it is set, YAML is pretty and JSON is so only where more is asked for.
const (
	PrettyUnset Pretty = iota
	PrettyOn
	PrettyOff
)

// Style is how results are written for people. The zero value is Ansible's default.
type Style struct {
	Notation Notation
	Pretty   Pretty
	Indent   int // of a result that is spread over lines; 0 is the usual
	Width    int // as value.YAML has it
}

// layout is the indentation that a format asks for: a number of spaces, or oneLine.
type layout int

const (
	oneLine    layout = -1
	unindented layout = 0
	indented   layout = 4
)

// expanded returns the layout of a result that is loud, or is shown at -vvv.
func (l layout) expanded(loud bool, verbosity int) layout {
	if l <= unindented && (loud || verbosity >= fullVerbosity) {
		return indented
	}
	return l
}

// formatResult writes a result's fields, with their secrets masked.
func (c *Console) formatResult(s Style, fields value.Value, l layout) string {
	return s.format(value.Masked(c.Secrets, rebuild(fields, redact)), l)
}

// format may change fields. YAML starts on a new line.
func (s Style) format(fields value.Value, l layout) string {
	switch {
	case s.Notation == AsGeneralYAML:
		return generalYAML(fields)
	case s.Pretty == PrettyOff:
		l = oneLine
	case l <= unindented && (s.Pretty == PrettyOn || s.Notation == AsYAML):
		l = indented
	}
	if l == indented && s.Indent > 0 {
		l = layout(s.Indent)
	}
	if s.Notation == AsJSON {
		return toJSON(fields, l)
	}
	format := value.YAML{Indent: int(l), Width: s.Width, SortKeys: true, Literal: exactLiteral}
	if s.Pretty != PrettyOff {
		omitLines(fields)
		format.Literal = tidyLiteral
	}
	if l == oneLine {
		l = indented
	}
	return "\n" + indentLines(toYAML(fields, format), strings.Repeat(" ", int(l)))
}

// toJSON formats a value with sorted keys.
func toJSON(v value.Value, l layout) string {
	format := value.JSON{SortKeys: true, SortAsText: true, Lines: l != oneLine, Indent: strings.Repeat(" ", max(int(l), 0))}
	text, err := format.Format(v)
	if err != nil {
		return value.Repr(v)
	}
	return text
}

func toYAML(v value.Value, format value.YAML) string {
	text, err := format.Format(v)
	if err != nil {
		return value.Repr(v)
	}
	return text
}

// omitLines drops the second copy of a command's output.
func omitLines(result value.Value) {
	fields, _ := result.(*value.Map)
	for _, stream := range []string{"stdout", "stderr"} {
		if fields.Has(stream) && fields.Has(stream+"_lines") {
			fields.Set(stream+"_lines", value.Str("<omitted>"))
		}
	}
}

func generalYAML(result value.Value) string {
	fields, _ := result.(*value.Map)
	if fields.Has("censored") {
		return toJSON(value.NewMap(1).Set("censored", value.Str("T"+censoredResult[1:])), oneLine)
	}
	var text string
	if changed, ok := fields.Get("changed"); ok {
		text = "changed=" + strings.ToLower(value.Text(changed)) + " "
		fields.Delete("changed")
	}
	omitLines(fields)
	if fields.Len() > 0 {
		text += "\n" + toYAML(fields, value.YAML{SortKeys: true, Width: -1, Literal: generalLiteral})
	}
	return strings.TrimRightFunc(strings.ReplaceAll(text, "\n", "\n  "), unicode.IsSpace)
}

const yamlBreaks = "\n\u0085\u2028\u2029"

// indentLines puts prefix before each line that is not blank.
func indentLines(text, prefix string) string {
	var b strings.Builder
	for text != "" {
		line := text
		if at := strings.IndexAny(text, yamlBreaks); at >= 0 {
			line = text[:at]
		}
		if strings.TrimSpace(line) != "" {
			b.WriteString(prefix)
		}
		rest := strings.TrimLeft(text[len(line):], yamlBreaks)
		b.WriteString(text[:len(text)-len(rest)])
		text = rest
	}
	return b.String()
}

func exactLiteral(text string) (string, bool) { return text, strings.ContainsAny(text, yamlBreaks) }

func tidyLiteral(text string) (string, bool) {
	if !strings.ContainsAny(text, yamlBreaks) {
		return text, false
	}
	return tidy(text, func(r rune) bool { return unicode.IsControl(r) && r != '\u0085' || r == '\ufeff' }), true
}

func generalLiteral(text string) (string, bool) {
	if !strings.ContainsAny(text, yamlBreaks+"\r\x1c\x1d\x1e") {
		return text, false
	}
	return tidy(text, unicode.IsControl), true
}

// tidy takes out of text what a literal block cannot hold: unwanted characters,
// tabs, and space at the ends of lines.
func tidy(text string, unwanted func(rune) bool) string {
	const tabStop = 8
	var out []rune
	lineStart := 0
	for _, r := range strings.TrimRightFunc(text, unicode.IsSpace) {
		switch {
		case r == '\n':
			for len(out) > lineStart && out[len(out)-1] == ' ' {
				out = out[:len(out)-1]
			}
			out = append(out, r)
			lineStart = len(out)
		case r == '\t':
			out = append(out, []rune(strings.Repeat(" ", tabStop-(len(out)-lineStart)%tabStop))...)
		case !unwanted(r):
			out = append(out, r)
		}
	}
	return string(out)
}
