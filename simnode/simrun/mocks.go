package simrun

import (
	"slices"

	"shevek/core/mock"
	"shevek/simnode"
)

// TakeMocks returns the fleet without its mocks, and those, which may be nil.
func TakeMocks(fleet simnode.Fleet) (_ simnode.Fleet, mocks *mock.Hosts) {
	mocks = mocks.Add("", fleet.Mocks)
	fleet.Mocks = nil
	fleet.Nodes = slices.Clone(fleet.Nodes)
	for i, node := range fleet.Nodes {
		mocks = mocks.Add(node.Name, node.Mocks)
		fleet.Nodes[i].Mocks = nil
	}
	return fleet, mocks
}
