package inventory

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/value"
)

// Slice is one of Count parts of an inventory, counted from 1. The zero value is all of it.
type Slice struct{ Index, Count int }

// ParseSlice reads I/N.
func ParseSlice(text string) (s Slice, err error) {
	_, err = fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count)
	if err != nil || text != fmt.Sprintf("%d/%d", s.Index, s.Count) || s.Index < 1 || s.Index > s.Count {
		return Slice{}, value.Problemf(nil, "'%s' is not a slice.", text).WithRemedy("Write I/N, such as 2/5, where I is from 1 to N.")
	}
	return s, nil
}

// keepSlice deals the hosts out in the order of their names, as AWX does, and forgets those of the other slices.
func (inv *Inventory) keepSlice() {
	if inv.Slice.Count < 2 {
		return
	}
	for i, h := range slices.SortedFunc(slices.Values(inv.hosts), func(a, b *Host) int { return strings.Compare(a.Name, b.Name) }) {
		if i%inv.Slice.Count != inv.Slice.Index-1 {
			delete(inv.hostNamed, h.Name)
		}
	}
	gone := func(h *Host) bool { return inv.hostNamed[h.Name] == nil }
	inv.hosts = slices.DeleteFunc(inv.hosts, gone)
	inv.groupsVar = nil
	for _, g := range inv.groups {
		g.hosts = slices.DeleteFunc(g.hosts, gone)
	}
	if inv.localhost != nil && gone(inv.localhost) {
		inv.localhost = nil
	}
}
