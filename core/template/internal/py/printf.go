package py

import (
	"strings"

	"shevek/core/python"
	"shevek/core/value"
)

// Printf is Python's format % operand.
func Printf(format string, operand Value) string { return printf(format, operand, false) }

type printer struct {
	python.Scanner
	operand Value
	args    []Value
	escape  bool
}

func printf(format string, operand Value, escape bool) string {
	p := printer{Scanner: python.Scanner{Rest: format}, operand: operand, args: []Value{operand}, escape: escape}
	isTuple := IsList(operand) && operand.Type() != "list"
	if isTuple {
		p.args = Elements(operand)
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(p.Rest, "%")
		b.WriteString(before)
		p.Rest = after
		if !found {
			break
		}
		if p.Accept("%") != 0 {
			b.WriteByte('%')
		} else {
			b.WriteString(p.directive())
		}
		CheckText(b.Len())
	}
	_, isMarker := operand.(*Marker)
	if subscriptable := isMarker || IsIterable(operand) && !IsString(operand); len(p.args) > 0 && (isTuple || !subscriptable) {
		Fail("not all arguments converted during string formatting")
	}
	return b.String()
}

func (p *printer) next() Value {
	if len(p.args) == 0 {
		Fail("not enough arguments for format string")
	}
	v := p.args[0]
	p.args = p.args[1:]
	return v
}

func (p *printer) size() int {
	if p.Accept("*") != 0 {
		return AsInt(p.next())
	}
	return max(scanNumber(&p.Scanner), 0)
}

func (p *printer) directive() string {
	if p.Accept("(") != 0 {
		key, rest, closed := strings.Cut(p.Rest, ")")
		if !IsMap(Trip(p.operand)) || !closed {
			Fail("format requires a mapping and a whole key")
		}
		p.Rest = rest
		p.args = []Value{Index(p.operand, Str(key))}
	}
	s := spec{fill: " ", align: '>', precision: -1}
	flags := p.Run("-+ #0")
	s.width = p.size()
	if s.width < 0 || strings.Contains(flags, "-") {
		s.width = max(s.width, -s.width)
		s.align = '<'
	}
	if p.Accept(".") != 0 {
		s.precision = max(p.size(), 0)
	}
	p.Accept("hlL")
	if p.Rest == "" {
		Fail("incomplete format")
	}
	s.verb = p.Rest[0]
	p.Rest = p.Rest[1:]
	v := p.next()
	if strings.IndexByte("srac", s.verb) >= 0 {
		return p.text(s, v)
	}
	s.alternate = strings.Contains(flags, "#")
	if strings.Contains(flags, "+") {
		s.sign = '+'
	} else if strings.Contains(flags, " ") {
		s.sign = ' '
	}
	if strings.Contains(flags, "0") && s.align == '>' {
		s.fill = "0"
		s.align = '='
	}
	return printfNumber(s, v)
}

func (p *printer) text(s spec, v Value) string {
	var text string
	switch {
	case s.verb != 'c':
		text = convertField(v, s.verb)
	case IsString(v) && Len(v) == 1:
		text = Text(v)
		s.precision = -1
	default:
		text = character(v)
		s.precision = -1
	}
	if p.escape && !IsMarkup(v) {
		text = Text(Escape(Str(text)))
	}
	return s.text(text)
}

func printfNumber(s spec, v Value) string {
	switch s.verb {
	case 'd', 'i', 'u':
		if !IsNumber(Trip(v)) {
			Fail("%%%c format: a real number is required, not %s", s.verb, v.Type())
		}
		s.verb = 'd'
		return s.integer(ToInt(v))
	case 'o', 'x', 'X':
		if _, ok := Integer(v); !ok {
			Fail("%%%c format: an integer is required, not %s", s.verb, v.Type())
		}
		return s.integer(ToInt(v))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return s.float(AsFloat(v))
	}
	Fail("unsupported format character %s", value.Str(string(rune(s.verb))))
	return ""
}
