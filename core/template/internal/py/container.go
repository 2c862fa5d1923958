package py

import (
	"math"
	"strings"
	"unicode/utf8"

	"shevek/core/value"
)

// IsList reports whether v is a list or tuple.
func IsList(v Value) bool {
	switch v.(type) {
	case *value.List, LazyList:
		return true
	}
	return false
}

// IsSequence reports whether v is a list, tuple or range.
func IsSequence(v Value) bool {
	_, isRange := v.(Range)
	return isRange || IsList(v)
}

// IsMap reports whether v is a mapping.
func IsMap(v Value) bool {
	switch v.(type) {
	case *value.Map, LazyMap:
		return true
	}
	return false
}

// IsIterable reports whether Items accepts v.
func IsIterable(v Value) bool {
	switch v.(type) {
	case value.String, value.Bytes, Blank:
		return true
	}
	return IsSequence(v) || IsMap(v)
}

// Len is Python's len(v).
func Len(v Value) int {
	switch v := v.(type) {
	case value.String:
		return utf8.RuneCountInString(v.Text)
	case value.Bytes:
		return len(v)
	case *value.List:
		return len(v.Items)
	case interface{ Len() int }:
		return v.Len()
	case LazyMap:
		return len(v.Keys())
	case Blank:
		return 0
	}
	Fail("object of type '%s' has no len()", Trip(v).Type())
	return 0
}

// Elements returns what iterating over v gives, markers included. The caller must
// not change the slice.
func Elements(v Value) []Value {
	switch v := v.(type) {
	case *value.List:
		return v.Items
	case LazyList:
		return v.Open().Items
	case LazyMap:
		return v.Keys()
	case *value.Map:
		return Map(v.Entries(), func(e value.Entry) Value { return e.Key })
	case value.String:
		return Map(Chars(v.Text), Str)
	case value.Bytes:
		return Map([]byte(v), func(b byte) Value { return Int(int(b)) })
	case Range:
		CheckItems(v.Len())
		items := make([]Value, v.Len())
		for i := range items {
			items[i] = v.At(i)
		}
		return items
	case Blank:
		return nil
	}
	Fail("'%s' object is not iterable", Trip(v).Type())
	return nil
}

// Items is Elements, except that a marker among them trips.
func Items(v Value) []Value {
	items := Elements(v)
	for _, item := range items {
		Trip(item)
	}
	return items
}

// AsMap opens v, which must be a mapping. The caller must not change the result.
func AsMap(v Value) *value.Map {
	m, ok := Open(v).(*value.Map)
	if !ok {
		Fail("'%s' object is not a mapping", v.Type())
	}
	return m
}

// Entries returns the entries of a mapping. A marker among the values trips.
func Entries(v Value) []value.Entry {
	entries := AsMap(v).Entries()
	for _, e := range entries {
		Trip(e.Value)
	}
	return entries
}

// Pairs is Python's list(v.items()).
func Pairs(v Value) []Value {
	return Map(Entries(v), func(e value.Entry) Value { return Tuple(e.Key, e.Value) })
}

// Unpack returns the items of v, which must number n.
func Unpack(v Value, n int) []Value {
	if !IsIterable(Trip(v)) {
		Fail("cannot unpack non-iterable %s object", v.Type())
	}
	items := Elements(v)
	if len(items) > n {
		Fail("too many values to unpack (expected %d)", n)
	} else if len(items) < n {
		Fail("not enough values to unpack (expected %d, got %d)", n, len(items))
	}
	return items
}

// Map returns f of each item, in a new slice.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Chars splits s into characters.
func Chars(s string) []string { return strings.Split(s, "") }

// Hashable reports whether v can be a key.
func Hashable(v Value) bool {
	if !IsList(v) {
		return !IsMap(Trip(v))
	}
	if v.Type() == "list" {
		return false
	}
	for _, item := range Elements(v) {
		if !Hashable(item) {
			return false
		}
	}
	return true
}

// Key returns v, which must be hashable.
func Key(v Value) Value {
	if _, ok := v.(value.String); !ok && !Hashable(v) {
		Fail("unhashable type: '%s'", v.Type())
	}
	return v
}

// Get returns the value of a key in a mapping.
func Get(mapping, key Value) (Value, bool) {
	if m, ok := mapping.(LazyMap); ok {
		return m.Item(Key(key))
	}
	return AsMap(mapping).Lookup(Key(key))
}

// Field returns the value of a string key in a mapping, or nil. A marker trips.
func Field(mapping Value, name string) Value {
	v, _ := Get(mapping, Str(name))
	return Trip(v)
}

// Subscript is Python's v[key], with false where Python raises an error.
func Subscript(v, key Value) (Value, bool) {
	switch v := v.(type) {
	case *value.Map, LazyMap:
		if !IsString(key) && !Hashable(key) {
			return nil, false
		}
		return Get(v, key)
	case value.String:
		return charactersOf(v.Text).item(v, key)
	case *value.List, LazyList, Range, value.Bytes:
	default:
		return nil, false
	}
	i, ok := place(key, Len(v))
	if !ok {
		return nil, false
	}
	switch v := v.(type) {
	case interface{ At(int) Value }:
		return v.At(i), true
	case value.Bytes:
		return Int(int(v[i])), true
	}
	return Elements(v)[i], true
}

// place returns the item that key stands for in a sequence of some length.
func place(key Value, length int) (int, bool) {
	index, isInteger := Integer(key)
	n, fits := index.Int64()
	i := int(n)
	if i < 0 {
		i += length
	}
	return i, isInteger && fits && i >= 0 && i < length
}

// Index is Python's v[key].
func Index(v, key Value) Value {
	item, ok := Subscript(Trip(v), key)
	if !ok {
		Fail("'%s' object has no item %s", v.Type(), key)
	}
	return Trip(item)
}

// Slice is Python's v[start:stop:step]. Absent parts are nil or None.
func Slice(v, start, stop, step Value) Value {
	switch v := v.(type) {
	case *Marker:
		return v
	case Blank:
		v.trip()
	case Range:
		r := SliceRange(v.Len(), start, stop, step)
		return Range{v.Start + r.Start*v.Step, v.Start + r.Stop*v.Step, v.Step * r.Step}
	case value.String:
		return charactersOf(v.Text).slice(v, start, stop, step)
	case value.Bytes:
		return value.Bytes(pick([]byte(v), SliceRange(len(v), start, stop, step)))
	case *value.List, LazyList:
		l := Open(v).(*value.List)
		return &value.List{Items: pick(l.Items, SliceRange(len(l.Items), start, stop, step)), Tuple: l.Tuple}
	}
	Fail("'%s' object cannot be sliced", v.Type())
	return nil
}

func pick[T any](items []T, r Range) []T {
	out := make([]T, r.Len())
	for i := range out {
		out[i] = items[r.Start+i*r.Step]
	}
	return out
}

// SliceRange returns the indices that a slice takes from a sequence of the given length.
func SliceRange(length int, start, stop, step Value) Range {
	r := Range{Step: sliceIndex(step, 1)}
	if r.Step == 0 {
		Fail("slice step cannot be zero")
	}
	low := 0
	high := length
	first := 0
	last := length
	if r.Step < 0 {
		low = -1
		high = length - 1
		first = length
		last = -length - 1
	}
	clamp := func(i int) int {
		if i < 0 {
			i += length
		}
		return min(max(i, low), high)
	}
	r.Start = clamp(sliceIndex(start, first))
	r.Stop = clamp(sliceIndex(stop, last))
	return r
}

func sliceIndex(v Value, fallback int) int {
	if value.IsNull(v) {
		return fallback
	}
	i, ok := Integer(v)
	if !ok {
		Fail("slice indices must be integers or None or have an __index__ method")
	}
	if n, fits := i.Int64(); fits {
		return int(n)
	}
	return i.Big().Sign() * math.MaxInt
}

// Contains is Python's `item in container`.
func Contains(container, item Value) bool {
	switch c := container.(type) {
	case value.String:
		s, ok := item.(value.String)
		if !ok {
			Fail("'in <string>' requires string as left operand, not %s", item.Type())
		}
		return strings.Contains(c.Text, s.Text)
	case value.Bytes:
		if b, ok := item.(value.Bytes); ok {
			return strings.Contains(string(c), string(b))
		}
		AsInt(item)
	case *value.Map:
		_, found := c.Lookup(Key(item))
		return found
	case LazyMap:
		return c.Has(Key(item))
	case Range:
		if i, ok := item.(value.Int); ok {
			n, fits := i.Int64()
			offset := int(n) - c.Start
			return fits && offset%c.Step == 0 && offset/c.Step >= 0 && offset/c.Step < c.Len()
		}
	}
	if !IsIterable(Trip(container)) {
		Fail("argument of type '%s' is not iterable", container.Type())
	}
	return IndexOf(Elements(container), item) >= 0
}

// IndexOf returns the place of the first item that equals v, or -1.
func IndexOf(items []Value, v Value) int {
	for i, item := range items {
		if Equal(item, v) {
			return i
		}
	}
	return -1
}
