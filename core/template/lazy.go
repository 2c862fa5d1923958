package template

import (
	"slices"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// lazy is what lazy lists and maps share. They stand in front of raw data, which
// they never change, and evaluate each item once, when it is first read.
type lazy struct {
	scope *Scope // nil if the items need no templating, only copying
	// private containers may be changed, so Open gives a copy even if no item differs.
	private bool
}

func (l lazy) item(raw value.Value) (v value.Value, changed bool) {
	switch s := raw.(type) {
	case value.String:
		if l.scope == nil || !s.Is(value.Secret) && !needsTemplating(s) {
			return raw, false
		}
	case value.Int, value.Bool, value.Float, value.Null:
		return raw, false
	}
	if l.scope != nil {
		raw = l.scope.evaluate(raw)
	}
	if l.private {
		raw = privateCopy(raw)
	}
	return raw, true
}

// own returns v as a running template may have it. Ansible copies a plain container
// whenever it enters or leaves a call, which shows if the template changes it.
func (e *evaluation) own(v value.Value) value.Value {
	if e.private {
		return privateCopy(v)
	}
	return v
}

func privateCopy(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		return &lazyList{lazy: lazy{private: true}, raw: &value.List{Items: slices.Clip(v.Items), Tuple: v.Tuple}}
	case *value.Map:
		return &lazyMap{lazy: lazy{private: true}, raw: v.Clone()}
	case *lazyList:
		if !v.private {
			return privateCopy(v.Open())
		}
	case *lazyMap:
		if !v.private {
			return privateCopy(v.Open())
		}
	}
	return v
}

type lazyList struct {
	lazy
	raw    *value.List
	read   map[int]value.Value
	opened *value.List
}

func (l *lazyList) Type() string { return l.raw.Type() }

func (l *lazyList) Len() int {
	if l.opened != nil {
		return len(l.opened.Items)
	}
	return len(l.raw.Items)
}

func (l *lazyList) At(i int) value.Value {
	if l.opened != nil {
		return l.opened.Items[i]
	}
	if v, ok := l.read[i]; ok {
		return v
	}
	v, changed := l.item(l.raw.Items[i])
	if changed {
		if l.read == nil {
			l.read = map[int]value.Value{}
		}
		l.read[i] = v
	}
	return v
}

func (l *lazyList) Open() *value.List {
	if l.opened != nil {
		return l.opened
	}
	i := -1
	opened, copied := py.Rewrite(l.raw, func(raw value.Value) (value.Value, bool) {
		i++
		if l.read != nil && l.read[i] != nil {
			return l.read[i], true
		}
		return l.item(raw)
	})
	l.opened = opened.(*value.List)
	if l.private && !copied {
		l.opened = &value.List{Items: slices.Clone(l.raw.Items), Tuple: l.raw.Tuple}
	}
	return l.opened
}

type lazyMap struct {
	lazy
	raw    *value.Map
	read   value.Map
	opened *value.Map
}

func (*lazyMap) Type() string { return "dict" }

func (m *lazyMap) current() *value.Map {
	if m.opened != nil {
		return m.opened
	}
	return m.raw
}

func (m *lazyMap) Len() int { return m.current().Len() }

func (m *lazyMap) Keys() []value.Value { return py.Elements(m.current()) }

func (m *lazyMap) Has(key value.Value) bool {
	_, ok := m.current().Lookup(key)
	return ok
}

func (m *lazyMap) Item(key value.Value) (value.Value, bool) {
	if m.opened != nil {
		return m.opened.Lookup(key)
	}
	if v, ok := m.read.Lookup(key); ok {
		return v, true
	}
	raw, ok := m.raw.Lookup(key)
	if !ok {
		return nil, false
	}
	v, changed := m.item(raw)
	if changed {
		m.read.Put(key, v)
	}
	return v, true
}

func (m *lazyMap) Open() *value.Map {
	if m.opened != nil {
		return m.opened
	}
	i := -1
	opened, copied := py.Rewrite(m.raw, func(raw value.Value) (value.Value, bool) {
		i++
		if v, ok := m.read.Lookup(m.raw.Entries()[i].Key); ok {
			return v, true
		}
		return m.item(raw)
	})
	m.opened = opened.(*value.Map)
	if m.private && !copied {
		m.opened = m.raw.Clone()
	}
	return m.opened
}
