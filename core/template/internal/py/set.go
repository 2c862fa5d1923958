package py

import (
	"math"
	"math/big"
	"slices"

	"shevek/core/value"
)

const hashModulus = 1<<61 - 1

func intHash(n *big.Int) int64 {
	h := new(big.Int).Rem(n, big.NewInt(hashModulus)).Int64()
	if h == -1 {
		return -2
	}
	return h
}

func floatHash(f float64) int64 {
	if !finite(f) {
		return int64(math.Copysign(314159, f))
	}
	fraction, exponent := math.Frexp(f)
	mantissa := big.NewInt(int64(math.Ldexp(fraction, 53)))
	return intHash(mantissa.Lsh(mantissa, uint(((exponent-53)%61+61)%61)))
}

// hash returns Python's hash of a number or None. The hash of text changes with
// every Python process.
func hash(v Value) (h int64, fixed bool) {
	if i, ok := Integer(v); ok {
		if n, fits := i.Int64(); fits && n >= 0 {
			return n % hashModulus, true
		}
		return intHash(i.Big()), true
	}
	if f, ok := v.(value.Float); ok {
		return floatHash(float64(f)), !math.IsNaN(float64(f))
	}
	return 0xfca86420, value.IsNull(v)
}

// set is an open-addressed table with the layout of Python's set, since the order
// in which Python lists a set of numbers is the order of its slots.
type set struct {
	slots      []Value
	used, fill int
}

// removed is what a slot holds after its item is taken out.
type removed struct{ Omit }

func newSet(items []Value) *set {
	s := &set{slots: make([]Value, 8)}
	for _, item := range items {
		s.add(item)
	}
	return s
}

// find returns the slot that holds v, or else the one where it belongs.
func (s *set) find(v Value) (slot int, found bool) {
	const linearProbes = 9
	h, _ := hash(v)
	mask := uint64(len(s.slots) - 1)
	perturb := uint64(h)
	reusable := -1
	for i := perturb & mask; ; i = (i*5 + 1 + perturb) & mask {
		last := i
		if i+linearProbes <= mask {
			last += linearProbes
		}
		for j := int(i); j <= int(last); j++ {
			switch held := s.slots[j]; {
			case held == nil && reusable >= 0:
				return reusable, false
			case held == nil:
				return j, false
			case held == Value(removed{}):
				reusable = j
			case Equal(held, v):
				return j, true
			}
		}
		perturb >>= 5
	}
}

func (s *set) has(v Value) bool {
	_, found := s.find(v)
	return found
}

func (s *set) add(v Value) {
	slot, found := s.find(v)
	if found {
		return
	}
	fresh := s.slots[slot] == nil
	s.slots[slot] = v
	s.used++
	if !fresh {
		return
	}
	s.fill++
	if s.fill*5 >= (len(s.slots)-1)*3 {
		if s.used > 50000 {
			s.resize(s.used * 2)
		} else {
			s.resize(s.used * 4)
		}
	}
}

func (s *set) discard(v Value) bool {
	slot, found := s.find(v)
	if found {
		s.slots[slot] = removed{}
		s.used--
	}
	return found
}

func (s *set) items() []Value {
	return slices.DeleteFunc(slices.Clone(s.slots), func(v Value) bool { return v == nil || v == Value(removed{}) })
}

func (s *set) resize(above int) {
	size := 8
	items := s.items()
	for size <= above {
		size *= 2
	}
	s.slots = make([]Value, size)
	s.fill = s.used
	for _, item := range items {
		slot, _ := s.find(item)
		s.slots[slot] = item
	}
}

func (s *set) merge(other *set) *set {
	if (s.fill+other.used)*5 >= (len(s.slots)-1)*3 {
		s.resize((s.used + other.used) * 2)
	}
	if s.fill == 0 && len(s.slots) == len(other.slots) {
		*s = set{slices.Clone(other.slots), other.used, other.fill}
		return s
	}
	for _, item := range other.items() {
		s.add(item)
	}
	return s
}

func (s *set) combine(op byte, other *set) *set {
	switch {
	case op == '|':
		return newSet(nil).merge(s).merge(other)
	case op == '&':
		if other.used > s.used {
			s, other = other, s
		}
		return newSet(slices.DeleteFunc(other.items(), func(v Value) bool { return !s.has(v) }))
	case op == '^':
		result := newSet(nil).merge(other)
		for _, item := range s.items() {
			if !result.discard(item) {
				result.add(item)
			}
		}
		return result
	case s.used/4 <= other.used:
		return newSet(slices.DeleteFunc(s.items(), other.has))
	}
	result := newSet(nil).merge(s)
	for _, item := range other.items() {
		result.discard(item)
	}
	if result.fill-result.used > (len(result.slots)-1)/4 {
		result.resize(result.used * 4)
	}
	return result
}

// SetOperation is list(set(a) op set(b)) for op one of | & - ^. Numbers come in
// Python's order. Where Python's order is random, items keep the order of a and b.
func SetOperation(op byte, a, b []Value) []Value {
	all := slices.Concat(a, b)
	if !slices.ContainsFunc(all, func(v Value) bool { _, fixed := hash(v); return !fixed }) {
		return newSet(a).combine(op, newSet(b)).items()
	}
	type presence struct{ inA, inB bool }
	var seen Seen
	var presences []presence
	distinct := all[:0]
	for i, item := range all {
		place := seen.place(item)
		if place == len(distinct) {
			distinct = append(distinct, item)
			presences = append(presences, presence{inA: i < len(a)})
		}
		presences[place].inB = i >= len(a)
	}
	kept := distinct[:0]
	for i, p := range presences {
		if op == '|' || op == '&' && p.inA && p.inB || op == '-' && !p.inB || op == '^' && p.inA != p.inB {
			kept = append(kept, distinct[i])
		}
	}
	return kept
}

// Seen is a set that also takes lists and dicts. The zero value is empty.
type Seen struct {
	hashed value.Map
	others Bag
	// The place of each among all that have been added.
	ofHashed, ofOthers []int
}

// Has reports whether a value equal to v was added.
func (s *Seen) Has(v Value) bool {
	if IsList(v) || !Hashable(v) {
		return s.others.Has(v)
	}
	_, found := s.hashed.Lookup(v)
	return found
}

// Add adds v and reports whether it is new.
func (s *Seen) Add(v Value) bool {
	count := s.count()
	return s.place(v) == count
}

func (s *Seen) count() int { return len(s.ofHashed) + len(s.ofOthers) }

// place adds v, and returns how many others were added before the first that is equal to it.
func (s *Seen) place(v Value) int {
	var at int
	places := &s.ofOthers
	if IsList(v) || !Hashable(v) {
		at = s.others.place(v)
	} else {
		at = s.hashed.Place(v)
		places = &s.ofHashed
	}
	if at == len(*places) {
		*places = append(*places, s.count())
	}
	return (*places)[at]
}
