package simnode

import (
	"slices"

	"shevek/core/mock"
	"shevek/core/value"
)

// mocks reads that key of a fleet or of a node.
func (r *fleetReader) mocks(m *value.Map) *Mocks {
	return mock.Read(r.Reader, r.MappingAt(m, "mocks"))
}

func (f Fleet) refuseMocks() error {
	mocks := f.Mocks
	if i := slices.IndexFunc(f.Nodes, func(n Node) bool { return n.Mocks != nil }); i >= 0 {
		mocks = f.Nodes[i].Mocks
	}
	if mocks == nil {
		return nil
	}
	return value.Problemf(mocks.Pos, "A served fleet cannot have mocks, which answer only the tasks of --sim and shevek test.").
		WithRemedy("Leave them out. Replies can answer a simulated host's commands.")
}
