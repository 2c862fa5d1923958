package py

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// Open returns a lazy container as a plain one, one level deep, and anything else
// as it is. A marker trips.
func Open(v Value) Value {
	switch v := v.(type) {
	case value.String, value.Int, value.Bool, *value.List, *value.Map:
	case LazyList:
		return v.Open()
	case LazyMap:
		return v.Open()
	case *Marker:
		Trip(v)
	}
	return v
}

// Deep opens v to any depth. What needs no change is shared.
func Deep(v Value) Value {
	v, _ = deep(v, 0, new(Size))
	return v
}

// Size is the least length that a value has as text, as far as it has been walked. A list
// that holds one item many times is small until it is printed.
type Size int

// Add counts a value without its items, and enforces MaxText.
func (s *Size) Add(v Value) { s.Grow(SizeOf(v)) }

// Grow counts so many bytes, and enforces MaxText.
func (s *Size) Grow(n int) {
	*s += Size(n)
	CheckText(int(*s))
}

// SizeOf is what Size counts for a value without its items.
func SizeOf(v Value) (size int) {
	switch v := v.(type) {
	case value.String:
		return len(v.Text)
	case value.Bytes:
		return len(v)
	case value.Int:
		if _, small := v.Int64(); !small {
			return v.Big().BitLen() / 4
		}
	case *value.List:
		return 3 * len(v.Items)
	case *value.Map:
		for _, e := range v.Entries() {
			size += EntrySize(e.Key)
		}
	}
	return size
}

// EntrySize is what Size counts for an entry of a mapping, without its value.
func EntrySize(key Value) int { return 5 + SizeOf(key) }

func deep(v Value, depth int, size *Size) (Value, bool) {
	size.Add(v)
	switch v := v.(type) {
	case value.String, value.Int, value.Bool:
	case *value.List, *value.Map:
		CheckDepth(depth)
		return Rewrite(v, func(item Value) (Value, bool) { return deep(item, depth+1, size) })
	case LazyList, LazyMap, *Marker:
		opened, _ := deep(Open(v), depth, size)
		return opened, true
	}
	return v, false
}

// Rewrite applies f to the items of a *value.List or the values of a *value.Map.
// f reports whether it changed the item, and drops it by returning nil. The
// container is copied only if something changed.
func Rewrite(container Value, f func(Value) (Value, bool)) (Value, bool) {
	if l, ok := container.(*value.List); ok {
		var out *value.List
		for i, item := range l.Items {
			item, changed := f(item)
			if changed && out == nil {
				out = &value.List{Items: append(make([]Value, 0, len(l.Items)), l.Items[:i]...), Tuple: l.Tuple, Pos: l.Pos}
			}
			if out != nil && item != nil {
				out.Items = append(out.Items, item)
			}
		}
		if out == nil {
			return l, false
		}
		return out, true
	}
	m := container.(*value.Map)
	out := m
	dropped := 0
	for _, e := range m.Entries() {
		item, changed := f(e.Value)
		if !changed {
			continue
		}
		if out == m {
			out = m.Clone()
		}
		if item == nil {
			dropped++
		}
		out.Put(e.Key, item)
	}
	if dropped == 0 {
		return out, out != m
	}
	kept := value.NewMap(out.Len() - dropped)
	kept.Pos = m.Pos
	for _, e := range out.Entries() {
		if e.Value != nil {
			kept.Put(e.Key, e.Value)
		}
	}
	return kept, true
}

// Text is Python's str(v).
func Text(v Value) string {
	switch v := v.(type) {
	case value.String:
		return v.Text
	case value.Int:
		return v.String()
	case Blank:
		return ""
	case TimeDelta:
		return v.text()
	}
	return value.Text(Deep(v))
}

// Repr is Python's repr(v).
func Repr(v Value) string { return value.Repr(Deep(v)) }

// Decoded is str(v), except that bytes are taken as UTF-8.
func Decoded(v Value) string {
	if b, ok := v.(value.Bytes); ok {
		return string(b)
	}
	return Text(v)
}

// Truth is Python's bool(v).
func Truth(v Value) bool {
	switch v := v.(type) {
	case value.Bool:
		return bool(v)
	case Blank:
		return false
	case LazyList, LazyMap, Range:
		return Len(v) > 0
	case TimeDelta:
		return v != 0
	}
	return value.Truth(Trip(v))
}

// AsString returns the text of v, which must be a string.
func AsString(v Value) string {
	s, ok := v.(value.String)
	if !ok {
		Fail("expected a string, not %s", Trip(v).Type())
	}
	return s.Text
}

// IsString reports whether v is a string.
func IsString(v Value) bool {
	_, ok := v.(value.String)
	return ok
}

// Integer returns an int or bool as an int.
func Integer(v Value) (value.Int, bool) {
	switch v := v.(type) {
	case value.Int:
		return v, true
	case value.Bool:
		if v {
			return value.NewInt(1), true
		}
		return value.Int{}, true
	}
	return value.Int{}, false
}

// AsInt returns v, which must be an integer that fits a machine word.
func AsInt(v Value) int {
	i, ok := Integer(v)
	if !ok {
		Fail("'%s' object cannot be interpreted as an integer", Trip(v).Type())
	}
	n, fits := i.Int64()
	if !fits {
		Fail("cannot fit 'int' into an index-sized integer")
	}
	return int(n)
}

// IsNumber reports whether v is a bool, int or float.
func IsNumber(v Value) bool {
	switch v.(type) {
	case value.Int, value.Float, value.Bool:
		return true
	}
	return false
}

// AsFloat returns v, which must be a number.
func AsFloat(v Value) float64 {
	if f, ok := v.(value.Float); ok {
		return float64(f)
	}
	i, ok := Integer(v)
	if !ok {
		Fail("must be real number, not %s", Trip(v).Type())
	}
	f := i.Float()
	if math.IsInf(f, 0) {
		Fail("int too large to convert to float")
	}
	return f
}

// ToFloat is Python's float(v).
func ToFloat(v Value) float64 {
	switch v.(type) {
	case value.String, value.Bytes:
		f, ok := ParseFloat(Decoded(v))
		if !ok {
			Fail("could not convert string to float: %s", v)
		}
		return f
	}
	return AsFloat(v)
}

// ToInt is Python's int(v).
func ToInt(v Value) value.Int {
	switch v := v.(type) {
	case value.String, value.Bytes:
		n, ok := ParseInt(Decoded(v), 10)
		if !ok {
			Fail("invalid literal for int() with base 10: %s", v)
		}
		return n
	case value.Float:
		return FloatToInt(float64(v))
	}
	n, ok := Integer(v)
	if !ok {
		Fail("int() argument must be a string, a bytes-like object or a real number, not '%s'", Trip(v).Type())
	}
	return n
}

// FloatToInt drops the fraction of f.
func FloatToInt(f float64) value.Int {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		Fail("cannot convert float %s to integer", value.FormatFloat(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return value.NewBigInt(n)
}

// Strip removes white space from both ends of s.
func Strip(s string) string { return strings.TrimFunc(s, syntax.IsSpace) }

// numeral trims s, gives its digits in ASCII, and removes the underscores between digits.
func numeral(s string, isDigit func(rune) bool) (string, bool) {
	runes := []rune(strings.ToLower(Strip(s)))
	for i, r := range runes {
		if r >= utf8.RuneSelf && unicode.IsDigit(r) {
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			runes[i] = '0' + (r-zero)%10
		}
		if r == '_' && (i == 0 || i == len(runes)-1 || !isDigit(runes[i-1]) || !isDigit(runes[i+1])) {
			return "", false
		}
	}
	return string(slices.DeleteFunc(runes, func(r rune) bool { return r == '_' })), true
}

// ParseFloat reads text as Python's float does.
func ParseFloat(text string) (float64, bool) {
	s, ok := numeral(text, unicode.IsDigit)
	if s == "-nan" || s == "+nan" {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, ok && !strings.Contains(s, "x") && (err == nil || math.IsInf(f, 0))
}

// ParseInt reads text as Python's int does. Base 0 takes the base from a prefix.
func ParseInt(text string, base int) (value.Int, bool) {
	s, ok := numeral(text, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsLetter(r) })
	sign := ""
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		sign = s[:1]
		s = s[1:]
	}
	if len(s) > 2 && s[0] == '0' {
		if i := strings.IndexByte("box", s[1]); i >= 0 && (base == 0 || base == [...]int{2, 8, 16}[i]) {
			s = s[2:]
			base = [...]int{2, 8, 16}[i]
		}
	}
	if base == 0 && (!strings.HasPrefix(s, "0") || strings.Trim(s, "0") == "") {
		base = 10
	}
	if !ok || base < 2 || base > 36 || strings.ContainsAny(s, "+-") {
		return value.Int{}, false
	}
	return value.ParseInt(sign+s, base)
}
