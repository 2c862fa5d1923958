package py

import (
	"hash/maphash"
	"math"

	"shevek/core/value"
)

// Bag holds values of any type, and finds one as a search of them all would. The zero value is empty.
type Bag struct {
	items   []Value
	seed    maphash.Seed
	buckets map[uint64][]Value // the first hashed of items, by fingerprint
	hashed  int
	// A marker trips only if a comparison comes to it, so a bag that holds one is searched.
	hasMarker bool
}

const (
	hashFrom         = 16 // items
	fingerprintDepth = 6  // what lies deeper is left to Equal
)

// Add adds items, whether or not they are new.
func (b *Bag) Add(items ...Value) { b.items = append(b.items, items...) }

// Has reports whether a value equal to v was added.
func (b *Bag) Has(v Value) bool {
	if len(b.items) >= hashFrom && b.hashAll() {
		if sum, ok := b.fingerprint(v, 0); ok {
			return IndexOf(b.buckets[sum], v) >= 0
		}
	}
	return IndexOf(b.items, v) >= 0
}

func (b *Bag) hashAll() bool {
	if b.buckets == nil {
		b.buckets = map[uint64][]Value{}
		b.seed = maphash.MakeSeed()
	}
	for ; b.hashed < len(b.items) && !b.hasMarker; b.hashed++ {
		item := b.items[b.hashed]
		sum, ok := b.fingerprint(item, 0)
		b.buckets[sum] = append(b.buckets[sum], item)
		b.hasMarker = !ok
	}
	return !b.hasMarker
}

// fingerprint is the same for equal values. ok is false for one that holds a marker.
func (b *Bag) fingerprint(v Value, depth int) (sum uint64, ok bool) {
	switch v := v.(type) {
	case *Marker:
		return 0, false
	case value.String:
		return maphash.String(b.seed, v.Text), true
	case value.Bytes:
		return maphash.String(b.seed, string(v)), true
	case value.Date:
		return maphash.Comparable(b.seed, v.Time.UnixNano()), true
	case value.Float:
		return b.ofNumber(float64(v)), true
	case value.Int, value.Bool:
		i, _ := Integer(v)
		return b.ofNumber(i.Float()), true
	}
	switch {
	case depth == fingerprintDepth:
	case IsList(v):
		for _, item := range Elements(v) {
			inner, ok := b.fingerprint(item, depth+1)
			if !ok {
				return 0, false
			}
			sum = maphash.Comparable(b.seed, [2]uint64{sum, inner})
		}
	case IsMap(v):
		for _, e := range AsMap(v).Entries() {
			key, _ := b.fingerprint(e.Key, depth+1)
			inner, ok := b.fingerprint(e.Value, depth+1)
			if !ok {
				return 0, false
			}
			sum += maphash.Comparable(b.seed, [2]uint64{key, inner}) // in any order
		}
	}
	return sum, true
}

func (b *Bag) ofNumber(f float64) uint64 {
	if f == 0 || math.IsNaN(f) { // each has several forms
		return 0
	}
	return maphash.Comparable(b.seed, math.Float64bits(f))
}
