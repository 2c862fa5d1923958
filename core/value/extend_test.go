package value

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestExtendingLeavesEveryEarlierStateAsItWas(t *testing.T) {
	type state struct {
		list, listCopy *List
		m, mapCopy     *Map
	}
	const keys = 3000
	random := rand.New(rand.NewPCG(1, 2))
	states := []state{{&List{}, &List{}, &Map{}, &Map{}}}
	for i := range 400 {
		from := states[len(states)-1]
		if random.IntN(20) == 0 {
			from = states[max(len(states)-1-random.IntN(5), 0)]
		}
		more := &Map{}
		more.Put(NewInt(random.IntN(keys)), NewInt(i))
		states = append(states, state{
			from.list.Extended([]Value{NewInt(i)}, Summary{}), NewList(slices.Concat(from.listCopy.Items, []Value{NewInt(i)})...),
			from.m.Extended(more, Summary{}), from.mapCopy.Clone().Update(more),
		})
	}
	changed := states[200]
	for _, m := range []*Map{changed.m, changed.mapCopy} {
		m.Put(m.Entries()[0].Key, Null{})
		m.Remove(m.Entries()[1].Key)
	}
	for i, s := range states {
		if !Equal(s.list, s.listCopy) || Repr(s.m) != Repr(s.mapCopy) {
			t.Fatalf("state %d has changed", i)
		}
		clone := s.m.Clone().Set("new", Null{})
		for _, e := range states[len(states)-1].m.Entries() {
			want, _ := s.mapCopy.Lookup(e.Key)
			got, _ := s.m.Lookup(e.Key)
			if cloned, _ := clone.Lookup(e.Key); got != want || cloned != want {
				t.Fatalf("state %d has %v for %v, and its clone %v; want %v", i, got, e.Key, cloned, want)
			}
		}
	}
}
