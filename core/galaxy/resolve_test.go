package galaxy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// shelf is a catalogue in memory, with each collection's versions newest first.
type shelf struct {
	versions map[string][]*candidate
	tried    int
}

func (*shelf) expect(string) {}

func (s *shelf) offer(needs []need, try func(*candidate) bool) error {
	for _, c := range s.versions[needs[0].name] {
		if s.tried++; !slices.ContainsFunc(needs, func(n need) bool { return !n.versions.allows(c.version) }) && try(c) {
			break
		}
	}
	return nil
}

func (s *shelf) add(name string, version int, needs map[string]Range) {
	s.versions[name] = append(s.versions[name], &candidate{identity: identity{name, fmt.Sprint(version, ".0.0"), needs}})
}

// sound reports whether a set has the first collection, and all that its members need.
func sound(set []*candidate) bool {
	has := func(name string, versions Range) bool {
		return slices.ContainsFunc(set, func(c *candidate) bool { return c.name == name && versions.allows(c.version) })
	}
	for _, c := range set {
		for name, versions := range c.needs {
			if !has(name, versions) {
				return false
			}
		}
	}
	return has("a", "*")
}

// solvable tries every set.
func (s *shelf) solvable(names []string, set []*candidate) bool {
	if len(names) == 0 {
		return sound(set)
	}
	return s.solvable(names[1:], set) || slices.ContainsFunc(s.versions[names[0]], func(c *candidate) bool { return s.solvable(names[1:], append(set, c)) })
}

func TestResolverFindsASetWheneverThereIsOne(t *testing.T) {
	names, random, outcomes := []string{"a", "b", "c", "d", "e"}, rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for round := range 400 {
		s := &shelf{versions: map[string][]*candidate{}}
		for _, name := range names {
			for version := 3; version > 0; version-- {
				needs := map[string]Range{}
				for range 3 {
					needs[names[random.IntN(5)]] = Range(fmt.Sprint([]string{"==", ">=", "<", "!="}[random.IntN(4)], 1+random.IntN(3), ".0.0"))
				}
				s.add(name, version, needs)
			}
		}
		set, err := resolve(s, []need{{name: "a", versions: "*"}})
		if outcomes[err == nil]++; (err == nil) != s.solvable(names, nil) || err == nil && !sound(set) {
			t.Fatalf("round %d: got %v, %v", round, set, err)
		}
	}
	if outcomes[true] < 40 || outcomes[false] < 40 {
		t.Errorf("the rounds are too alike: %v", outcomes)
	}
}

func TestResolverLeavesUnrelatedChoicesAlone(t *testing.T) {
	s := &shelf{versions: map[string][]*candidate{}}
	var needs []need
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		for version := 6; version > 0; version-- {
			s.add(name, version, nil)
		}
		needs = append(needs, need{name: name, versions: "*"})
	}
	s.add("z", 1, map[string]Range{"a": "<2.0.0"})
	set, err := resolve(s, append(needs, need{name: "z", versions: "*"}))
	if check(t, err); set[0].version != "1.0.0" || set[1].version != "6.0.0" || s.tried > 50 {
		t.Errorf("got %v after %d tries", set, s.tried)
	}
}

func TestVersionOrder(t *testing.T) {
	order := []string{"0.9", "1.0.0-2", "1.0.0-10", "1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-beta", "1.0.0+build-1", "v1.2", "1.10.0"}
	for i, a := range order {
		for _, b := range order[i+1:] {
			if compareVersions(a, b) >= 0 || compareVersions(b, a) <= 0 {
				t.Errorf("%s should come before %s", a, b)
			}
		}
	}
}
