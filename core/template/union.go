package template

import (
	"slices"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Union returns `base | union(more)` as a py.Extension of base, or nil. A set of nothing but
// numbers has none, because it comes in Python's order.
func (f *frame) Union(base, more value.Value) value.Value {
	if base.Type() != "list" || !f.Extends(base) {
		return nil
	}
	members := membersOf(sharedData(base).(*value.List))
	if members == nil {
		return nil
	}
	var added []value.Value
	for _, item := range py.Items(more) {
		key, ok := memberKey(item)
		if !ok {
			return nil
		}
		if member, found := members.Lookup(key); !found {
			added = append(added, item)
		} else if !py.Equal(member, item) {
			return nil
		}
	}
	py.CheckItems(py.Len(base) + len(added))
	var seen py.Seen
	added = slices.DeleteFunc(added, func(item value.Value) bool { return !seen.Add(item) })
	return py.Extension{Base: base, More: py.List(added), Members: members}
}

// membersOf returns a list's items by their keys, or nil unless each has one of its own. Only those are
// looked at that the last union has added.
func membersOf(list *value.List) *value.Map {
	known := list.Members()
	added := value.NewMap(0)
	for _, item := range list.Items[known.Len():] {
		key, ok := memberKey(item)
		_, isKnown := known.Lookup(key)
		_, isAdded := added.Lookup(key)
		if !ok || isKnown || isAdded {
			return nil
		}
		added.Put(key, item)
	}
	if known == nil {
		return added
	}
	return known.Extended(added, value.Summary{})
}

// memberKey is the same for equal items. ok is false unless the item is text or a container, with no marker.
func memberKey(item value.Value) (key value.Value, ok bool) {
	if py.IsList(item) || py.IsMap(item) {
		sum, ok := py.Fingerprint(item)
		return value.NewInt(int64(sum)), ok
	}
	if text, isText := item.(value.String); isText {
		return text, true
	}
	return value.Null{}, false
}
