//go:build containers

package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"sync"
	"testing"

	"shevek/e2e/lab"
)

var recordFaults = flag.Bool("record-faults", false, "have TestFaultsOnContainers store what real Ansible does")

func (f fault) startContainer(t *testing.T) (node *lab.Container, dir string) {
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.NodeRecipe(), Mounts: true})
	must(fleet.Nodes[0].Sh(t.Context(), f.setUp))(t)
	return fleet.Nodes[0], f.workdir(t, fleet.Access)
}

// realAnsible returns a function that runs a script in dir, with the real ansible on its PATH.
func realAnsible(t *testing.T, dir string) func(script string) lab.Output {
	reference := startReference(t, lab.Reference{Shared: []string{dir}, Loopback: true})
	return func(script string) lab.Output {
		return must(reference.Run(t.Context(), dir, "env", "LC_ALL=C.UTF-8", "bash", "-c", script))(t)
	}
}

func TestFaultsOnContainers(t *testing.T) {
	var recording sync.Mutex
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			node, dir := f.startContainer(t)
			if !*recordFaults {
				f.checkDiagnosis(t, node, dir)
				f.checkShevek(t, dir)
				return
			}
			run := realAnsible(t, dir)
			for _, trial := range f.trials() {
				got := outcomeOf(run(trial.script))
				t.Logf("%s:\n%s", trial.key, got.output)
				recording.Lock()
				outcomes := recordedFaults(t)
				outcomes[trial.key] = got
				err := os.WriteFile(faultRecord, append(must(json.MarshalIndent(outcomes, "", "  "))(t), '\n'), 0o644)
				recording.Unlock()
				check(t, err)
			}
		})
	}
}
