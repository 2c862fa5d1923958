package e2e

import (
	"testing"

	"shevek/simnode"
)

// simulate returns the folder from which the fault's trials run against a simulated node.
func (f fault) simulate(t *testing.T) string {
	node := labNode("n1")
	node.Packages = []string{"nginx"}
	node.Paths = map[string]simnode.Path{"/opt": {Directory: true, Mode: 0o777}, "/opt/probe": {Content: "old\n", Owner: "dev"}}
	if f.sim != "" {
		node.Faults, f.access = []simnode.Fault{f.sim}, nil
	}
	return f.workdir(t, serve(t, simnode.Fleet{Nodes: []simnode.Node{node}}))
}

func TestFaultsOnSimulator(t *testing.T) {
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			f.checkShevek(t, f.simulate(t))
		})
	}
}
