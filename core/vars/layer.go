package vars

import (
	"maps"
	"slices"

	"shevek/core/value"
)

// layer is one level of precedence. A *value.Map is one.
type layer interface {
	Get(name string) (value.Value, bool)
	Names() []string
}

func appendUsed(layers []layer, more Layers) []layer {
	for _, m := range more {
		if m.Len() > 0 {
			layers = append(layers, m)
		}
	}
	return layers
}

// Lazy is variables that cost too much to make unless they are read. Each function must
// always give the same value, and be safe for concurrent use.
type Lazy map[string]func() value.Value

// Get returns a variable.
func (l Lazy) Get(name string) (value.Value, bool) {
	if get := l[name]; get != nil {
		return get(), true
	}
	return nil, false
}

// Names returns the names of the variables, in no order.
func (l Lazy) Names() []string { return slices.Collect(maps.Keys(l)) }

// Pile is variables that grow a few at a time. Adding to one leaves it as it was, and does
// not copy it all: it is a few maps, each less than half the size of the one beneath.
type Pile struct {
	top     *value.Map
	beneath *Pile
}

// With returns a pile in which more replace the variables of p, which may be nil.
func (p *Pile) With(more *value.Map) *Pile {
	if more.Len() == 0 {
		return p
	}
	const small = 7
	for ; p != nil && p.top.Len() <= max(2*more.Len(), small); p = p.beneath {
		more = p.top.Clone().Update(more)
	}
	return &Pile{more, p}
}

// Get returns a variable.
func (p *Pile) Get(name string) (value.Value, bool) {
	for ; p != nil; p = p.beneath {
		if v, ok := p.top.Get(name); ok {
			return v, true
		}
	}
	return nil, false
}

// Names returns the names of the variables, in no order, and some more than once.
func (p *Pile) Names() (names []string) {
	for ; p != nil; p = p.beneath {
		names = append(names, p.top.Names()...)
	}
	return names
}
