package inventory

import (
	"slices"

	"shevek/core/value"
)

// Definition is one place that sets a variable.
type Definition struct {
	Owner string // such as "group web" or "extra variables"
	Pos   *value.Pos
	Value value.Value
	// Applies is true of the winner and, under hash_behaviour=merge, of the mappings merged into it.
	Applies bool
}

// Explain returns every definition of a host's variable, lowest precedence first.
func (v View) Explain(h *Host, name string) ([]Definition, error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	s := v.newStack()
	s.owners = []owner{}
	v.fillHost(&s, h)
	var found []Definition
	for i, layer := range s.layers {
		// A folder beside both the inventory and the playbook counts at the higher place.
		if given, ok := layer.Get(name); ok && !slices.Contains(s.layers[i+1:], layer) {
			found = append(found, Definition{Owner: s.owners[i].String(), Pos: layer.KeyPos(name), Value: given})
		}
	}
	isMap := func(i int) bool {
		_, ok := found[i].Value.(*value.Map)
		return ok
	}
	for i := range slices.Backward(found) {
		found[i].Applies = i == len(found)-1 || v.mergesDeep && found[i+1].Applies && isMap(i) && isMap(i+1)
	}
	return found, s.err
}
