//go:build containers

package e2e

import (
	"path/filepath"
	"testing"

	"shevek/e2e/lab"
)

// TestAnsibleOnSimulatedFaults holds real Ansible on the simulator to what it did on containers.
func TestAnsibleOnSimulatedFaults(t *testing.T) {
	t.Parallel()
	all, dirs := faults(), []string{}
	for _, f := range all {
		dirs = append(dirs, f.simulate(t))
	}
	reference := startReference(t, lab.Reference{Shared: []string{filepath.Dir(dirs[0])}, Loopback: true})
	for i, f := range all {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			f.compare(t, func(script string) lab.Output {
				return must(reference.Run(t.Context(), dirs[i], "env", "LC_ALL=C.UTF-8", "bash", "-c", script))(t)
			})
		})
	}
}
