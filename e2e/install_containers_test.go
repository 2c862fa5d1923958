//go:build containers

package e2e

import (
	"testing"

	"shevek/e2e/lab"
)

// Containers often run as a user who has no account, no home and no environment.
func TestDemoNeedsNoAccount(t *testing.T) {
	t.Parallel()
	bare := startReference(t, lab.Reference{Recipe: lab.BareNodeRecipe(), Shared: []string{binDir}})
	out := must(bare.Run(t.Context(), "/", "setpriv", "--reuid=4242", "--regid=4242", "--clear-groups", "env", "-i", program("shevek"), "demo"))(t)
	checkOutput(t, "shevek demo", out, 0, "ok=5", "changed=4")
}
