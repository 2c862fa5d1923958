package py

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"shevek/core/python"
	"shevek/core/python/codecs"
	"shevek/core/value"
)

// scanNumber takes digits, and returns -1 if there are none.
func scanNumber(s *python.Scanner) int {
	digits := s.Run("0123456789")
	if digits == "" {
		return -1
	}
	n, _ := strconv.Atoi(digits) // too large gives the largest
	CheckText(n)
	return n
}

// spec says how one value is laid out.
type spec struct {
	fill                        string
	align, sign, grouping, verb byte
	alternate                   bool
	width, precision            int
}

func (s spec) text(text string) string {
	if s.precision >= 0 {
		text = Text(Slice(Str(text), nil, Int(s.precision), nil))
	}
	return Pad(text, s.width, s.fill, s.align)
}

func character(v Value) string {
	n := AsInt(v)
	if n < 0 || n > utf8.MaxRune {
		Fail("%%c arg not in range(0x110000)")
	}
	return string(rune(n))
}

func (s spec) integer(n value.Int) string {
	base := 10
	prefix := ""
	every := 3
	if i := strings.IndexByte("boxX", s.verb); i >= 0 {
		base = [...]int{2, 8, 16, 16}[i]
		every = 4
		if s.alternate {
			prefix = "0" + string(s.verb)
		}
	}
	digits, negative := strings.CutPrefix(n.Big().Text(base), "-")
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return s.number(negative, prefix, Pad(digits, s.precision, "0", '>'), "", every)
}

func (s spec) float(f float64) string {
	text := s.magnitude(math.Abs(f))
	if s.verb >= 'A' && s.verb <= 'Z' {
		text = strings.ToUpper(text)
	}
	tail := strings.TrimLeft(text, "0123456789")
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", text[:len(text)-len(tail)], tail, 3)
}

func (s spec) magnitude(f float64) string {
	if s.verb == '%' {
		s.verb = 'f'
		return s.magnitude(f*100) + "%"
	}
	if !finite(f) || s.verb == 0 && s.precision < 0 {
		return value.FormatFloat(f)
	}
	if s.precision < 0 {
		s.precision = 6
	}
	CheckText(s.precision)
	var text string
	if verb := s.verb | 0x20; verb == 'e' || verb == 'f' {
		text = strconv.FormatFloat(f, verb, s.precision, 64)
	} else {
		text = s.general(f)
	}
	if s.alternate && !strings.Contains(text, ".") {
		end := len(text) - len(strings.TrimLeft(text, "0123456789"))
		text = text[:end] + "." + text[end:]
	}
	return text
}

// general is the g format, and with no verb its variant that keeps a fraction.
func (s spec) general(f float64) string {
	digits := max(s.precision, 1)
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	exponent = "e" + exponent
	if power >= -4 && power < digits && (s.verb != 0 || power < digits-1) {
		mantissa = strconv.FormatFloat(f, 'f', digits-1-power, 64)
		exponent = ""
	}
	if !s.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if s.verb == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}

func (s spec) number(negative bool, prefix, digits, tail string, every int) string {
	if negative {
		prefix = "-" + prefix
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign) + prefix
	}
	if s.grouping != 0 && digits != "" {
		if room := s.width - len(prefix) - len(tail); s.fill == "0" && s.align == '=' && room > 0 {
			digits = Pad(digits, room-(room-1)/(every+1), "0", '>')
		}
		var b strings.Builder
		for i := range len(digits) {
			if i > 0 && (len(digits)-i)%every == 0 {
				b.WriteByte(s.grouping)
			}
			b.WriteByte(digits[i])
		}
		digits = b.String()
	}
	if s.align == '=' {
		return prefix + Pad(digits+tail, s.width-len(prefix), s.fill, '>')
	}
	return Pad(prefix+digits+tail, s.width, s.fill, s.align)
}

func parseSpec(text string, numeric bool) spec {
	var s spec
	in := python.Scanner{Rest: text}
	if _, size := utf8.DecodeRuneInString(text); len(text) > size && strings.IndexByte("<>^=", text[size]) >= 0 {
		s.fill = text[:size]
		in.Rest = text[size:]
	}
	s.align = in.Accept("<>^=")
	s.sign = in.Accept("+- ")
	s.alternate = in.Accept("#") != 0
	if s.fill == "" {
		s.fill = " "
		if in.Accept("0") != 0 {
			s.fill = "0"
		}
	}
	switch {
	case s.align != 0:
	case !numeric:
		s.align = '<'
	case s.fill == "0":
		s.align = '='
	default:
		s.align = '>'
	}
	s.width = scanNumber(&in)
	s.grouping = in.Accept(",_")
	s.precision = -1
	if in.Accept(".") != 0 {
		s.precision = scanNumber(&in)
		if s.precision < 0 {
			Fail("Format specifier missing precision")
		}
	}
	s.verb = in.Accept("sbcdoxXneEfFgG%")
	if in.Rest != "" {
		Fail("Invalid format specifier %s", Str(text))
	}
	return s
}

// FormatValue is Python's format(v, text).
func FormatValue(v Value, text string) string {
	if text == "" {
		return Text(v)
	}
	if d, ok := v.(value.Date); ok {
		return Strftime(d, text)
	}
	s := parseSpec(text, IsNumber(v))
	verbIn := func(set string) bool { return s.verb == 0 || strings.IndexByte(set, s.verb) >= 0 }
	n, isInteger := Integer(v)
	switch {
	case IsString(v) && verbIn("s") && s.sign == 0 && s.grouping == 0 && !s.alternate && s.align != '=':
		return s.text(Text(v))
	case isInteger && s.verb == 'c':
		return s.text(character(v))
	case isInteger && verbIn("bdoxXn"):
		if s.precision < 0 && (s.grouping != ',' || verbIn("d")) {
			return s.integer(n)
		}
	case IsNumber(v) && verbIn("eEfFgGn%"):
		return s.float(AsFloat(v))
	}
	Fail("Invalid format specifier %s for object of type '%s'", Str(text), Trip(v).Type())
	return ""
}

func convertField(v Value, conversion byte) string {
	switch conversion {
	case 's':
		return Text(v)
	case 'r':
		return Repr(v)
	case 'a':
		return codecs.EscapeASCII(Repr(v))
	}
	Fail("Unknown conversion specifier %c", conversion)
	return ""
}

// Format is Python's str.format. named is a mapping.
func Format(format string, positional []Value, named Value) string {
	return (&formatter{positional: positional, named: named}).expand(format, 0)
}

type formatter struct {
	positional []Value
	named      Value
	automatic  int
	manual     bool
}

func (f *formatter) expand(format string, depth int) string {
	if depth > 2 {
		Fail("Max string recursion exceeded")
	}
	var b strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return b.String() + format
		}
		b.WriteString(format[:i])
		brace := format[i]
		end := i + 1
		if end < len(format) && format[end] == brace {
			b.WriteByte(brace)
			format = format[end+1:]
			continue
		}
		open := 1
		for ; open > 0 && end < len(format); end++ {
			open += strings.Count(format[end:end+1], "{") - strings.Count(format[end:end+1], "}")
		}
		if open > 0 || brace == '}' {
			Fail("Single '%c' encountered in format string", brace)
		}
		b.WriteString(f.field(format[i+1:end-1], depth))
		CheckText(b.Len())
		format = format[end:]
	}
}

func (f *formatter) field(field string, depth int) string {
	path, layout, _ := strings.Cut(field, ":")
	path, conversion, converted := strings.Cut(path, "!")
	v := f.resolve(path)
	if converted {
		if len(conversion) != 1 {
			Fail("expected ':' after conversion specifier")
		}
		v = Str(convertField(v, conversion[0]))
	}
	return FormatValue(v, f.expand(layout, depth+1))
}

func (f *formatter) resolve(path string) Value {
	next := func(stops string) string {
		end := strings.IndexAny(path+stops, stops)
		part := path[:end]
		path = path[end:]
		return part
	}
	key := func(text string) Value {
		if n, err := strconv.ParseUint(text, 10, 31); err == nil {
			return Int(int(n))
		}
		return Str(text)
	}
	var v Value
	switch first := key(next(".[")); {
	case !IsString(first):
		v = Index(Tuple(f.positional...), first)
		f.manual = true
	case Truth(first):
		v = Index(f.named, first)
	default:
		v = Index(Tuple(f.positional...), Int(f.automatic))
		f.automatic++
	}
	if f.manual && f.automatic > 0 {
		Fail("cannot switch between manual and automatic field numbering")
	}
	for path != "" {
		opening := path[0]
		path = path[1:]
		if opening == '.' {
			name := next(".[")
			found, ok := Attribute(v, name)
			if !ok {
				Fail("'%s' object has no attribute %s", v.Type(), Str(name))
			}
			v = found
		} else {
			v = Index(v, key(next("]")))
			path = strings.TrimPrefix(path, "]")
		}
	}
	return v
}
