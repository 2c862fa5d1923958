package mock

import (
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
)

// readFacts names each fact as setup returns it.
func readFacts(written *value.Map) *value.Map {
	facts := &value.Map{}
	for name, v := range written.All() {
		facts.Set("ansible_"+strings.TrimPrefix(name, "ansible_"), v)
	}
	return facts
}

// Facts returns what setup has gathered on a host, with the mocks merged in. If setup had a
// filter, no fact is added.
func (h *Hosts) Facts(host string, gathered *value.Map, filtered bool) *value.Map {
	for _, set := range slices.Backward(h.of(host)) {
		mocked := asFromHost(set.facts)
		for _, name := range mocked.Names() {
			if filtered && !gathered.Has(name) {
				mocked.Delete(name)
			}
		}
		gathered = inventory.Merge([]*value.Map{gathered, mocked}, true)
	}
	return gathered
}
