// Package value is the one data model of Shevek, with YAML and JSON in and out.
//
// It mirrors the Python values that Ansible content sees. Values are shared
// between hosts and goroutines without locks, so a List or Map must not be
// changed once it has been handed to other code: Clone it first.
package value

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"time"
)

// Value is a piece of user data. The implementations in this package are Null,
// Bool, Int, Float, String, Bytes, Date, *List, *Map and *Encrypted.
type Value interface {
	// Type is the name of the matching Python type, as error messages give it.
	Type() string
}

// Null is Python's None.
type Null struct{}

// Bool is a boolean.
type Bool bool

// Float is a 64-bit floating-point number.
type Float float64

// Bytes is binary data. It is never templated.
type Bytes string

// Int is an integer of any size. The zero value is 0.
type Int struct {
	small int64
	big   *big.Int // set only when the number does not fit in small
}

// Mark is a set of facts about where a string came from.
type Mark uint8

const (
	// Trusted text came from a playbook, role, inventory or the command line,
	// and may be evaluated as a template. Text from a node never is.
	Trusted Mark = 1 << iota
	// Secret text came from a vault and stays out of error messages.
	Secret
	// Unsafe text was tagged !unsafe. It is untrusted, and keeps its tag on export.
	Unsafe
)

// String is text with its provenance.
type String struct {
	Text  string
	Marks Mark
	Pos   *Pos // where the text was written, or nil
}

// Date is a calendar date, or a date with a time of day.
type Date struct {
	Time    time.Time
	HasTime bool // Python's datetime rather than its date
	HasZone bool // false for a naive datetime, whose Time is in UTC
}

// List is a sequence.
type List struct {
	Items []Value
	Tuple bool // prints in parentheses
	Pos   *Pos

	extension *extension // nil unless Extended made it
}

// Type implements Value.
func (Null) Type() string { return "NoneType" }

// Type implements Value.
func (Bool) Type() string { return "bool" }

// Type implements Value.
func (Int) Type() string { return "int" }

// Type implements Value.
func (Float) Type() string { return "float" }

// Type implements Value.
func (String) Type() string { return "str" }

// Type implements Value.
func (Bytes) Type() string { return "bytes" }

// Type implements Value.
func (d Date) Type() string {
	if d.HasTime {
		return "datetime"
	}
	return "date"
}

// Type implements Value.
func (l *List) Type() string {
	if l.Tuple {
		return "tuple"
	}
	return "list"
}

// Str returns text that is never evaluated as a template.
func Str(text string) String { return String{Text: text} }

// TrustedStr returns text that may be evaluated as a template.
func TrustedStr(text string) String { return String{Text: text, Marks: Trusted} }

// Is reports whether s carries mark m.
func (s String) Is(m Mark) bool { return s.Marks&m != 0 }

// NewList returns a list of the given items.
func NewList(items ...Value) *List { return &List{Items: items} }

// Strs returns a list of untrusted strings.
func Strs(texts []string) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = Str(text)
	}
	return &List{Items: items}
}

// NewInt returns n as an Int.
func NewInt[T ~int | ~int32 | ~int64 | ~uint16 | ~uint32](n T) Int { return Int{small: int64(n)} }

// NewBigInt returns n as an Int. The caller must not change n afterwards.
func NewBigInt(n *big.Int) Int {
	if n.IsInt64() {
		return Int{small: n.Int64()}
	}
	return Int{big: n}
}

// MaxIntBits is the size of the largest integer that is read or worked out.
const MaxIntBits = 1 << 20

// ParseInt reads optionally signed digits in the given base. It refuses more of them than
// MaxIntBits allows, since they take the square of their number to read.
func ParseInt(digits string, base int) (Int, bool) {
	if n, err := strconv.ParseInt(digits, base, 64); err == nil {
		return Int{small: n}, true
	}
	const signAndPrefix = 4
	if float64(len(digits)-signAndPrefix)*math.Log2(float64(cmp.Or(base, 10))) > MaxIntBits {
		return Int{}, false
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return Int{}, false
	}
	return NewBigInt(n), true
}

// Int64 returns the number, and whether it fits.
func (i Int) Int64() (int64, bool) { return i.small, i.big == nil }

// Big returns the number as a big.Int, which the caller must not change.
func (i Int) Big() *big.Int {
	if i.big != nil {
		return i.big
	}
	return big.NewInt(i.small)
}

// Float returns the nearest float.
func (i Int) Float() float64 {
	if i.big == nil {
		return float64(i.small)
	}
	f, _ := new(big.Float).SetInt(i.big).Float64()
	return f
}

func (i Int) String() string {
	if i.big != nil {
		return i.big.String()
	}
	return strconv.FormatInt(i.small, 10)
}

// PosOf returns where v was written, or nil. Only strings, containers and vault
// values carry a position; for other scalars use the position of their key.
func PosOf(v Value) *Pos {
	switch v := v.(type) {
	case String:
		return v.Pos
	case *List:
		return v.Pos
	case *Map:
		return v.Pos
	case *Encrypted:
		return v.Pos
	}
	return nil
}

// IsNull reports whether v is absent or None.
func IsNull(v Value) bool {
	_, null := v.(Null)
	return null || v == nil
}

// Items returns the items of a list, a lone value as one item, and none for nil.
func Items(v Value) []Value {
	if list, ok := v.(*List); ok {
		return list.Items
	}
	if v == nil {
		return nil
	}
	return []Value{v}
}

// Texts returns the text of each of v's Items.
func Texts(v Value) (texts []string) {
	for _, item := range Items(v) {
		texts = append(texts, Text(item))
	}
	return texts
}
