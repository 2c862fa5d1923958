package value

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strings"
)

// Entry is one key of a Map with its value.
type Entry struct {
	Key, Value Value
}

// Map is a mapping that keeps insertion order. Keys compare as in Python, so 1,
// 1.0 and true are one key. The zero value is empty, and a nil *Map reads as empty.
type Map struct {
	entries []Entry
	index   mapIndex // nil while a linear search is faster
	Pos     *Pos

	extension *extension // nil unless Extended made it
}

const indexAbove = 8

// mapKey is equal for keys that Python finds equal.
type mapKey struct {
	kind byte
	text string
}

const stringKey = 's'

func keyOf(v Value) mapKey {
	switch v := v.(type) {
	case String:
		return mapKey{stringKey, v.Text}
	case Int:
		return mapKey{'n', v.String()}
	case Bool:
		if v {
			return mapKey{'n', "1"}
		}
		return mapKey{'n', "0"}
	case Float:
		if f := float64(v); f == math.Trunc(f) && !math.IsInf(f, 0) {
			n, _ := big.NewFloat(f).Int(nil)
			return mapKey{'n', n.String()}
		}
	}
	return mapKey{'r', Repr(v)}
}

func (k mapKey) matches(v Value) bool {
	if s, ok := v.(String); ok {
		return k.kind == stringKey && s.Text == k.text
	}
	return k.kind != stringKey && keyOf(v) == k
}

// NewMap returns an empty map with room for size entries.
func NewMap(size int) *Map { return &Map{entries: make([]Entry, 0, size)} }

// Type implements Value.
func (*Map) Type() string { return "dict" }

// Len returns the number of entries.
func (m *Map) Len() int { return len(m.Entries()) }

// Entries returns the entries in order. The caller must not change the slice.
func (m *Map) Entries() []Entry {
	if m == nil {
		return nil
	}
	return m.entries
}

// All yields each key, as text, with its value.
func (m *Map) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, e := range m.Entries() {
			if !yield(Text(e.Key), e.Value) {
				return
			}
		}
	}
}

// Names returns the keys as text.
func (m *Map) Names() []string {
	names := make([]string, m.Len())
	for i, e := range m.Entries() {
		names[i] = Text(e.Key)
	}
	return names
}

func (m *Map) find(key mapKey) int {
	if m == nil {
		return -1
	}
	if m.index != nil {
		return m.index.find(key, m.entries)
	}
	for i := range m.entries {
		if key.matches(m.entries[i].Key) {
			return i
		}
	}
	return -1
}

func (m *Map) at(i int) (Value, bool) {
	if i < 0 {
		return nil, false
	}
	return m.entries[i].Value, true
}

// Get returns the value of a string key.
func (m *Map) Get(name string) (Value, bool) { return m.at(m.find(mapKey{stringKey, name})) }

// Lookup returns the value of any key.
func (m *Map) Lookup(key Value) (Value, bool) { return m.at(m.find(keyOf(key))) }

// Has reports whether the string key is present.
func (m *Map) Has(name string) bool { return m.find(mapKey{stringKey, name}) >= 0 }

// KeyPos returns where a string key was written, or nil.
func (m *Map) KeyPos(name string) *Pos {
	if i := m.find(mapKey{stringKey, name}); i >= 0 {
		return PosOf(m.entries[i].Key)
	}
	return nil
}

// Set stores v under a string key and returns m, so that calls can be chained.
func (m *Map) Set(name string, v Value) *Map {
	m.Put(Str(name), v)
	return m
}

// Put stores v under key. A key that is present keeps its place.
func (m *Map) Put(key, v Value) {
	m.unshare()
	k := keyOf(key)
	if i := m.find(k); i >= 0 {
		m.entries[i].Value = v
		return
	}
	m.add(k, Entry{key, v})
}

// Place returns the index of a key among the entries. One that is not there is added, with the value Null.
func (m *Map) Place(key Value) int {
	k := keyOf(key)
	if i := m.find(k); i >= 0 {
		return i
	}
	m.unshare()
	m.add(k, Entry{key, Null{}})
	return len(m.entries) - 1
}

func (m *Map) add(k mapKey, e Entry) {
	m.entries = append(m.entries, e)
	if 2*len(m.entries) <= len(m.index) {
		m.index.add(k, len(m.entries)-1)
	} else if len(m.entries) > indexAbove {
		m.reindex()
	}
}

// Update stores every entry of other in m and returns m.
func (m *Map) Update(other *Map) *Map {
	for _, e := range other.Entries() {
		m.Put(e.Key, e.Value)
	}
	return m
}

// Delete removes a string key, if it is present.
func (m *Map) Delete(name string) { m.Remove(Str(name)) }

// Remove removes any key, and reports whether it was present.
func (m *Map) Remove(key Value) bool {
	i := m.find(keyOf(key))
	if i < 0 {
		return false
	}
	m.unshare()
	m.entries = slices.Delete(m.entries, i, i+1)
	m.reindex()
	return true
}

func (m *Map) reindex() {
	m.index = nil
	if len(m.entries) > indexAbove {
		m.index = newIndex(m.entries, cap(m.entries))
	}
}

// Clone returns a copy that may be changed. The values are shared.
func (m *Map) Clone() *Map {
	if m == nil {
		return &Map{}
	}
	if m.extension != nil {
		return &Map{entries: slices.Clone(m.entries), index: m.index.first(len(m.entries)), Pos: m.Pos}
	}
	return &Map{entries: slices.Clone(m.entries), index: slices.Clone(m.index), Pos: m.Pos}
}

// Sorted returns the entries by key: numbers by size, then the rest by text.
func (m *Map) Sorted() []Entry {
	entries := slices.Clone(m.Entries())
	slices.SortStableFunc(entries, func(a, b Entry) int {
		x, xNumber := number(a.Key)
		y, yNumber := number(b.Key)
		switch {
		case xNumber && yNumber:
			return x.Cmp(y)
		case xNumber:
			return -1
		case yNumber:
			return 1
		}
		return strings.Compare(Text(a.Key), Text(b.Key))
	})
	return entries
}

// Field returns the value of a string key, or the zero value if that is missing or not a T.
func Field[T Value](m *Map, name string) T {
	v, _ := m.Get(name)
	typed, _ := v.(T)
	return typed
}
