//go:build containers

package e2e

import (
	"os"
	"testing"

	"shevek/e2e/lab"
)

// needDocker skips the test where Docker is missing. In CI that is a failure.
func needDocker(t testing.TB) {
	t.Helper()
	switch err := lab.Available(t.Context()); {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatal(err)
	default:
		t.Skip(err)
	}
}

// startFleet starts node containers that last as long as the test.
func startFleet(t testing.TB, specs ...lab.NodeSpec) *lab.Fleet {
	t.Helper()
	needDocker(t)
	fleet := must(lab.StartFleet(t.Context(), specs...))(t)
	t.Cleanup(func() { check(t, fleet.Close()) })
	return fleet
}

// startReference starts real Ansible for as long as the test lasts.
func startReference(t testing.TB, how lab.Reference) *lab.Container {
	t.Helper()
	needDocker(t)
	reference := must(how.Start(t.Context()))(t)
	t.Cleanup(func() { check(t, reference.Close()) })
	return reference
}
