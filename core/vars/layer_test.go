package vars

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"shevek/core/value"
)

func TestEveryVersionOfAPileStays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	piles, models := []*Pile{nil}, []map[string]value.Value{{}}
	for step := range 300 {
		more, model := &value.Map{}, maps.Clone(models[step])
		for range random.IntN(4) {
			name := fmt.Sprint("x", random.IntN(200))
			model[name] = value.NewInt(step)
			more.Set(name, model[name])
		}
		piles, models = append(piles, piles[step].With(more)), append(models, model)
	}
	for step, pile := range piles {
		if names := slices.Compact(slices.Sorted(slices.Values(pile.Names()))); !slices.Equal(names, slices.Sorted(maps.Keys(models[step]))) {
			t.Fatalf("step %d has the names %v", step, names)
		}
		for name, want := range models[step] {
			if got, _ := pile.Get(name); got != want {
				t.Fatalf("step %d: %s is %v, want %v", step, name, got, want)
			}
		}
	}
}
