//go:build containers

package jinja

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"shevek/core/template/templatetest"
	"shevek/e2e/lab"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of the random expressions")
	count = flag.Int("expressions", 5000, "how many random expressions to compare")
)

func startAnsible(t *testing.T) *Ansible {
	t.Helper()
	if err := lab.Available(t.Context()); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir, err := filepath.Abs("../../core/template/testdata/fixture")
	if err != nil {
		t.Fatal(err)
	}
	ansible, err := Start(t.Context(), dir, lab.ReferenceRecipe())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ansible.Close() })
	return ansible
}

func TestRandomExpressionsMatchAnsible(t *testing.T) {
	time.Local = time.UTC
	ansible := startAnsible(t)
	fixture, err := templatetest.Open(ansible.fixture)
	if err != nil {
		t.Fatal(err)
	}
	const batchSize = 2500
	for i, batch := range slices.Collect(slices.Chunk(Generate(*seed, *count), batchSize)) {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			want, err := ansible.Outcomes(t.Context(), batch)
			if err != nil {
				t.Fatal(err)
			}
			failing := 0
			for n, source := range batch {
				if got, err := fixture.Outcome(t.Context(), source); got != want[n] {
					t.Errorf("%s\nAnsible: %s\n    got: %s\n  error: %v", source, want[n], got, err)
				}
				if strings.HasPrefix(want[n], "! ") {
					failing++
				}
			}
			t.Logf("%d compared, of which Ansible refuses %d", len(batch), failing)
		})
	}
}
