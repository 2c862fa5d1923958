package py

import "shevek/core/value"

// Searcher is Contains for a template that may search one list many times. It makes a set of
// each of the last few long lists that were searched often. The zero value is ready.
type Searcher struct {
	known *[4]searchedList
	next  int
}

// searchedList is known by its array, since no item is ever written over.
type searchedList struct {
	items    []Value
	searches int
	gathered int       // how many of items have been looked at for scalars
	scalars  value.Map // those that can equal text or an integer
}

// Contains is the package's Contains.
func (s *Searcher) Contains(container, item Value) bool {
	if found, known := s.Find(container, item); known {
		return found
	}
	return Contains(container, item)
}

// Find looks for text or an integer in a list. If known is true, the list holds no marker.
// If it is false, the caller must search.
func (s *Searcher) Find(container, item Value) (found, known bool) {
	const shortest, oftenFrom = 32, 8
	switch item.(type) {
	case value.String, value.Int:
	default:
		return false, false
	}
	if !IsList(container) || Len(container) < shortest {
		return false, false
	}
	if list, ok := container.(TextList); ok && IsString(item) {
		if texts := list.Texts(); texts != nil {
			return texts[Text(item)], true
		}
	}
	list := s.recall(Elements(container))
	list.searches++
	if list.searches < oftenFrom || !list.gather() {
		return false, false
	}
	_, found = list.scalars.Lookup(item)
	return found, true
}

// recall returns what is known of items, or of the list that has grown into them.
func (s *Searcher) recall(items []Value) *searchedList {
	if s.known == nil {
		s.known = new([4]searchedList)
	}
	for i := range s.known {
		list := &s.known[i]
		if len(list.items) > 0 && len(list.items) <= len(items) && &list.items[0] == &items[0] {
			list.items = items
			return list
		}
	}
	s.next = (s.next + 1) % len(s.known)
	s.known[s.next] = searchedList{items: items}
	return &s.known[s.next]
}

// gather brings scalars up to date, and reports whether it did. It stops at a marker.
func (l *searchedList) gather() bool {
	for ; l.gathered < len(l.items); l.gathered++ {
		switch item := l.items[l.gathered]; item.(type) {
		case *Marker:
			return false
		case value.String, value.Int, value.Bool, value.Float:
			l.scalars.Put(item, item)
		}
	}
	return true
}
