package py

import (
	"slices"

	"shevek/core/value"
)

// Mutates reports whether a list or dict method of this name changes its receiver.
func Mutates(method string) bool {
	switch method {
	case "append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update", "setdefault", "popitem":
		return true
	}
	return false
}

// mutable is a method that changes its receiver. Attribute hands it out only
// through Mutator, so that shared data is out of its reach.
func mutable(name string) func(Args) Value {
	return func(Args) Value {
		Fail("the method %s must be called by its name, as in x.%[1]s(...)", name)
		return nil
	}
}

// Mutator returns the method of a list or dict that Mutates names. The caller must
// have made sure that v is its own to change.
func Mutator(v Value, name string) (Value, bool) {
	switch v.Type() {
	case "list":
		if listMethod(v, name) != nil {
			return bound(name, func(a Args) Value { return changeList(Open(v).(*value.List), name, a) })
		}
	case "dict":
		if mapMethod(v, name) != nil {
			return bound(name, func(a Args) Value { return changeMap(AsMap(v), name, a) })
		}
	}
	return nil, false
}

func listMethod(v Value, name string) func(Args) Value {
	switch name {
	case "count":
		return func(a Args) Value {
			wanted := a.Unnamed("value")[0]
			return Int(len(slices.DeleteFunc(slices.Clone(Items(v)), func(item Value) bool { return !Equal(item, wanted) })))
		}
	case "index":
		return func(a Args) Value {
			p := a.Unnamed("value", "start?", "stop?")
			items := Elements(v)
			r := SliceRange(len(items), p[1], p[2], nil)
			i := IndexOf(pick(items, r), p[0])
			if i < 0 {
				Fail("%s is not in list", p[0])
			}
			return Int(r.Start + i)
		}
	case "copy":
		if v.Type() == "list" {
			return constant(func() Value { return List(slices.Clone(Elements(v))) })
		}
	case "append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse":
		if v.Type() == "list" {
			return mutable(name)
		}
	}
	return nil
}

// changeList never writes over an item in place, since other lists and running
// loops may hold the same array.
func changeList(l *value.List, method string, a Args) Value {
	without := func(i int) []Value {
		if i == 0 {
			return l.Items[1:]
		}
		return append(slices.Clip(l.Items[:i]), l.Items[i+1:]...)
	}
	switch method {
	case "append":
		l.Items = append(l.Items, a.Unnamed("object")[0])
	case "extend":
		l.Items = append(l.Items, Items(a.Unnamed("iterable")[0])...)
	case "insert":
		p := a.Unnamed("index", "object")
		i := SliceRange(len(l.Items), Int(AsInt(p[0])), nil, nil).Start
		l.Items = slices.Concat(l.Items[:i], p[1:], l.Items[i:])
	case "remove":
		i := IndexOf(l.Items, a.Unnamed("value")[0])
		if i < 0 {
			Fail("list.remove(x): x not in list")
		}
		l.Items = without(i)
	case "pop":
		i := IntOr(a.Unnamed("index?")[0], -1)
		if i < 0 {
			i += len(l.Items)
		}
		if i < 0 || i >= len(l.Items) {
			Fail("pop index out of range")
		}
		item := l.Items[i]
		l.Items = without(i)
		return item
	case "clear":
		a.Bind()
		l.Items = nil
	case "reverse":
		a.Bind()
		l.Items = slices.Clone(l.Items)
		slices.Reverse(l.Items)
	case "sort":
		key := Given(a.Take("key"))
		reverse := Flag(a.Take("reverse"), false)
		a.Bind()
		l.Items = Sorted(l.Items, func(item Value) Value {
			if key == nil {
				return item
			}
			return Call(key, Args{Positional: []Value{item}})
		}, reverse)
	}
	CheckItems(len(l.Items))
	return None()
}

func mapMethod(v Value, name string) func(Args) Value {
	switch name {
	case "get":
		return func(a Args) Value {
			p := a.Bind("key", "default?")
			if found, ok := Get(v, p[0]); ok {
				return found
			}
			return Or(p[1], None())
		}
	case "keys":
		return constant(func() Value { return List(slices.Clone(Elements(v))) })
	case "values", "items":
		return constant(func() Value {
			if _, lazy := v.(LazyMap); lazy {
				Entries(v) // a marker trips
			}
			return List(Map(AsMap(v).Entries(), func(e value.Entry) Value {
				if name == "values" {
					return e.Value
				}
				return Tuple(e.Key, e.Value)
			}))
		})
	case "copy":
		return constant(func() Value { return AsMap(v).Clone() })
	case "fromkeys":
		return func(a Args) Value {
			p := a.Unnamed("iterable", "value?")
			m := &value.Map{}
			for _, key := range Items(p[0]) {
				m.Put(Key(key), Or(p[1], None()))
			}
			return m
		}
	case "update", "setdefault", "pop", "popitem", "clear":
		if v.Type() == "dict" {
			return mutable(name)
		}
	}
	return nil
}

func changeMap(m *value.Map, method string, a Args) Value {
	switch method {
	case "update":
		m.Update(Dict(a))
	case "setdefault":
		p := a.Unnamed("key", "default?")
		if _, found := Get(m, p[0]); !found {
			m.Put(p[0], Or(p[1], None()))
		}
		return Index(m, p[0])
	case "pop":
		p := a.Unnamed("key", "default?")
		found, ok := Get(m, p[0])
		if !ok && p[1] == nil {
			Fail("%s", p[0])
		}
		m.Remove(p[0])
		return Or(found, p[1])
	case "popitem":
		a.Bind()
		if m.Len() == 0 {
			Fail("popitem(): dictionary is empty")
		}
		last := m.Entries()[m.Len()-1]
		m.Remove(last.Key)
		return Tuple(last.Key, last.Value)
	case "clear":
		a.Bind()
		*m = value.Map{}
	}
	return None()
}

// Dict is Python's dict(...).
func Dict(a Args) *value.Map {
	m := &value.Map{}
	switch source := (Args{Func: a.Func, Positional: a.Positional}).Bind("iterable?")[0]; {
	case source == nil:
	case IsMap(source):
		for _, e := range Entries(source) {
			m.Put(e.Key, e.Value)
		}
	default:
		for _, item := range Items(source) {
			pair := Unpack(item, 2)
			m.Put(Key(pair[0]), Trip(pair[1]))
		}
	}
	return m.Update(a.Keywords())
}
