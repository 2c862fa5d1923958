package value

import (
	"slices"
	"sync/atomic"
)

// Summary describes a container that holds nothing to evaluate, so that it need not be walked again.
type Summary struct {
	Size, Depth    int  // as the limits on a template's result count them
	Secret, Public bool // it has strings with the mark Secret, and strings without
}

// extension is what a container made by Extended keeps. A loop that adds to a variable keeps each
// state of it in a result, so those states are prefixes of one array. Only the first to extend
// a state may write past its end.
type extension struct {
	summary Summary
	items   []Value // of a list, with the room after them
	entries []Entry // of a map, likewise
	grown   bool    // Grown made the map, so it has no summary
	members Members // of a list
	taken   atomic.Bool
}

func (x *extension) takeRoom() bool { return x != nil && !x.taken.Swap(true) }

// SummaryOf returns what Extended was told of v.
func SummaryOf(v Value) (Summary, bool) {
	switch v := v.(type) {
	case *List:
		if v.extension != nil && len(v.extension.items) == len(v.Items) {
			return v.extension.summary, true
		}
	case *Map:
		if v != nil && v.extension != nil && !v.extension.grown {
			return v.extension.summary, true
		}
	}
	return Summary{}, false
}

// Extended returns a list of l's items and more, which summary describes. Extending
// the result in turn takes a time that does not depend on its length.
func (l *List) Extended(more []Value, summary Summary) *List {
	items := slices.Clip(l.Items)
	if _, intact := SummaryOf(l); intact && l.extension.takeRoom() {
		items = l.extension.items
	}
	items = append(items, more...)
	return &List{Items: slices.Clip(items), extension: &extension{summary: summary, items: items}}
}

// Members is an index of the first items of a list that is used as a set. The zero value has none.
type Members struct {
	ByKey       *Map
	IgnoresCase bool
}

// ExtendedSet is Extended for a list whose members are known.
func (l *List) ExtendedSet(more []Value, summary Summary, members Members) *List {
	extended := l.Extended(more, summary)
	extended.extension.members = members
	return extended
}

// Members returns what ExtendedSet was given when it made l.
func (l *List) Members() Members {
	if _, intact := SummaryOf(l); !intact {
		return Members{}
	}
	return l.extension.members
}

// Extended is m.Clone().Update(more), which summary describes. Extending the result in
// turn with new keys takes a time that does not depend on its length.
func (m *Map) Extended(more *Map, summary Summary) *Map {
	replaces := slices.ContainsFunc(more.Entries(), func(e Entry) bool { return m.find(keyOf(e.Key)) >= 0 })
	var extended *Map
	if !replaces && m.extension.takeRoom() {
		extended = &Map{entries: m.extension.entries, index: m.index, Pos: m.Pos}
	} else {
		extended = m.Clone()
	}
	extended.Update(more)
	extended.extension = &extension{summary: summary, entries: extended.entries}
	extended.entries = slices.Clip(extended.entries)
	return extended
}

// Grown is Extended for a map that may hold something to evaluate.
func (m *Map) Grown(more *Map) *Map {
	grown := m.Extended(more, Summary{})
	grown.extension.grown = true
	return grown
}

// IsGrown reports whether m is as Grown returned it.
func (m *Map) IsGrown() bool { return m.extension != nil && m.extension.grown }

// unshare comes before a change, which must not reach the other states of an extended map.
func (m *Map) unshare() {
	if m.extension != nil {
		*m = *m.Clone()
	}
}
