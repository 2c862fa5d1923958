package report

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
)

func TestHunksAreThoseOfDifflib(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		kinds := 1 + random.IntN(1+random.IntN(400))
		line := func() string { return strconv.Itoa(random.IntN(1+random.IntN(kinds))) + "\n" }
		before := make([]string, random.IntN(1+random.IntN(600)))
		for i := range before {
			before[i] = line()
		}
		after := slices.Clone(before)
		for range random.IntN(40) {
			at := random.IntN(len(after) + 1)
			from := random.IntN(len(before) + 1)
			put := [][]string{nil, {line()}, before[from:min(from+random.IntN(30), len(before))]}[random.IntN(3)]
			after = slices.Replace(after, at, min(at+random.IntN(3), len(after)), put...)
		}
		context := random.IntN(5) - 1
		want, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: before, B: after, Context: context})
		if got := strings.Join(hunks(strings.Join(before, ""), strings.Join(after, ""), context, nil), ""); got != want {
			t.Fatalf("from %q to %q with %d lines of context:\n%s\nwant:\n%s", before, after, context, got, want)
		}
	}
}
