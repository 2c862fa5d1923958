package py

import (
	"hash/maphash"
	"math"

	"shevek/core/value"
)

// Bag holds values of any type, and finds one as a search of them all would. The zero value is empty.
type Bag struct {
	items []Value
	// The first items are hashed. Each of these is 1 more than a place in items, or 0.
	latest  map[uint64]int32 // by fingerprint
	earlier []int32          // for each item, the one before it that has the same fingerprint
	// A marker trips only if a comparison comes to it, so a bag that holds one is searched.
	hasMarker bool
}

const (
	hashFrom         = 16 // items
	fingerprintDepth = 6  // what lies deeper is left to Equal
)

// fingerprintSeed keeps a node from choosing values that collide.
var fingerprintSeed = maphash.MakeSeed()

// Add adds items, whether or not they are new.
func (b *Bag) Add(items ...Value) { b.items = append(b.items, items...) }

// Has reports whether a value equal to v was added.
func (b *Bag) Has(v Value) bool {
	if sum, ok := b.prepare(v); ok {
		return b.find(sum, v) >= 0
	}
	return IndexOf(b.items, v) >= 0
}

// place returns the index of an item equal to v, and adds v if there is none.
func (b *Bag) place(v Value) int {
	sum, hashed := b.prepare(v)
	var found int
	if hashed {
		found = b.find(sum, v)
	} else {
		found = IndexOf(b.items, v)
	}
	if found >= 0 {
		return found
	}
	b.items = append(b.items, v)
	if hashed {
		b.hashNext(sum)
	}
	return len(b.items) - 1
}

// prepare hashes the items and v. It reports false if they must be searched instead.
func (b *Bag) prepare(v Value) (sum uint64, ok bool) {
	if len(b.items) < hashFrom {
		return 0, false
	}
	if b.latest == nil {
		b.latest = make(map[uint64]int32, cap(b.items))
	}
	for len(b.earlier) < len(b.items) && !b.hasMarker {
		sum, ok := Fingerprint(b.items[len(b.earlier)])
		b.hashNext(sum)
		b.hasMarker = !ok
	}
	if b.hasMarker {
		return 0, false
	}
	return Fingerprint(v)
}

func (b *Bag) hashNext(sum uint64) {
	b.earlier = append(b.earlier, b.latest[sum])
	b.latest[sum] = int32(len(b.earlier))
}

func (b *Bag) find(sum uint64, v Value) int {
	at := b.latest[sum]
	for at > 0 && !Equal(b.items[at-1], v) {
		at = b.earlier[at-1]
	}
	return int(at) - 1
}

// Fingerprint is the same for equal values. ok is false for one that holds a marker.
func Fingerprint(v Value) (sum uint64, ok bool) { return fingerprint(v, 0) }

func fingerprint(v Value, depth int) (sum uint64, ok bool) {
	switch v := v.(type) {
	case *Marker:
		return 0, false
	case value.String:
		return maphash.String(fingerprintSeed, v.Text), true
	case value.Bytes:
		return maphash.String(fingerprintSeed, string(v)), true
	case value.Date:
		return maphash.Comparable(fingerprintSeed, v.Time.UnixNano()), true
	case value.Float:
		return numberFingerprint(float64(v)), true
	case value.Int, value.Bool:
		i, _ := Integer(v)
		return numberFingerprint(i.Float()), true
	}
	switch {
	case depth == fingerprintDepth:
	case IsList(v):
		for _, item := range Elements(v) {
			inner, ok := fingerprint(item, depth+1)
			if !ok {
				return 0, false
			}
			sum = maphash.Comparable(fingerprintSeed, [2]uint64{sum, inner})
		}
	case IsMap(v):
		for _, e := range AsMap(v).Entries() {
			key, _ := fingerprint(e.Key, depth+1)
			inner, ok := fingerprint(e.Value, depth+1)
			if !ok {
				return 0, false
			}
			sum += maphash.Comparable(fingerprintSeed, [2]uint64{key, inner}) // in any order
		}
	}
	return sum, true
}

func numberFingerprint(f float64) uint64 {
	if f == 0 || math.IsNaN(f) { // each has several forms
		return 0
	}
	return maphash.Comparable(fingerprintSeed, math.Float64bits(f))
}
