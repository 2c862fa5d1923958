package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"shevek/core/python"
)

// Text is Python's str(v).
func Text(v Value) string {
	switch v := v.(type) {
	case String:
		return v.Text
	case Date:
		return v.Format(" ")
	}
	return Repr(v)
}

// Repr is Python's repr(v). A Value from another package prints through its
// String method, if it has one.
func Repr(v Value) string { return string(appendRepr(nil, v)) }

func appendRepr(b []byte, v Value) []byte {
	switch v := v.(type) {
	case nil, Null:
		return append(b, "None"...)
	case Bool:
		if v {
			return append(b, "True"...)
		}
		return append(b, "False"...)
	case Float:
		return append(b, FormatFloat(float64(v))...)
	case String:
		return python.AppendRepr(b, v.Text, false)
	case Bytes:
		return python.AppendRepr(append(b, 'b'), string(v), true)
	case Date:
		return append(b, v.repr()...)
	case *List:
		return appendListRepr(b, v)
	case *Map:
		b = append(b, '{')
		for i, e := range v.Entries() {
			if i > 0 {
				b = append(b, ", "...)
			}
			b = appendRepr(append(appendRepr(b, e.Key), ": "...), e.Value)
		}
		return append(b, '}')
	case fmt.Stringer:
		return append(b, v.String()...)
	}
	return append(b, "<"+v.Type()+">"...)
}

func appendListRepr(b []byte, l *List) []byte {
	brackets := "[]"
	if l.Tuple {
		brackets = "()"
	}
	b = append(b, brackets[0])
	for i, item := range l.Items {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = appendRepr(b, item)
	}
	if l.Tuple && len(l.Items) == 1 {
		b = append(b, ',')
	}
	return append(b, brackets[1])
}

// FormatFloat is Python's repr of a float.
func FormatFloat(f float64) string {
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case abs != 0 && (abs < 1e-4 || abs >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	s := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}

// Format is Python's isoformat, with sep between the date and the time.
func (d Date) Format(sep string) string {
	s := d.Time.Format("2006-01-02")
	if !d.HasTime {
		return s
	}
	s += sep + d.Time.Format("15:04:05")
	if micro := d.Time.Nanosecond() / 1000; micro != 0 {
		s += fmt.Sprintf(".%06d", micro)
	}
	if d.HasZone {
		s += d.Time.Format("-07:00")
	}
	return s
}

func (d Date) repr() string {
	t := d.Time
	if !d.HasTime {
		return fmt.Sprintf("datetime.date(%d, %d, %d)", t.Year(), t.Month(), t.Day())
	}
	s := fmt.Sprintf("datetime.datetime(%d, %d, %d, %d, %d", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute())
	if micro := t.Nanosecond() / 1000; micro != 0 {
		s += fmt.Sprintf(", %d, %d", t.Second(), micro)
	} else if t.Second() != 0 {
		s += fmt.Sprintf(", %d", t.Second())
	}
	const day = 24 * 60 * 60
	switch _, offset := t.Zone(); {
	case !d.HasZone:
	case offset == 0:
		s += ", tzinfo=datetime.timezone.utc"
	case offset > 0:
		s += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(seconds=%d))", offset)
	default:
		s += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=%d))", day+offset)
	}
	return s + ")"
}

// SplitLines is Python's str.splitlines.
func SplitLines(text string) (lines []string) {
	for text != "" {
		var line string
		line, _, text = CutLine(text)
		lines = append(lines, line)
	}
	return lines
}

// CutLine cuts text around the first of what Python takes for the end of a line.
func CutLine(text string) (line, ending, rest string) {
	at := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
	if at < 0 {
		return text, "", ""
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	if strings.HasPrefix(text[at:], "\r\n") {
		size = 2
	}
	return text[:at], text[at : at+size], text[at+size:]
}
