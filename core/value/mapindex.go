package value

import (
	"hash/maphash"
	"math/bits"
)

// mapIndex finds the entries of a Map that is too large to search. A run holds several maps of
// facts for each host, and Go's own map would take eight times the memory for each.
//
// It is a hash table with linear probing, at most half full. A slot has 1 more than the
// place of an entry, or 0.
type mapIndex []uint32

// indexSeed keeps a node from choosing keys that collide.
var indexSeed = maphash.MakeSeed()

func newIndex(entries []Entry, room int) mapIndex {
	index := make(mapIndex, 1<<bits.Len(uint(2*room-1)))
	for i, e := range entries {
		index.add(keyOf(e.Key), i)
	}
	return index
}

func (x mapIndex) first(key mapKey) int {
	return int(maphash.String(indexSeed, key.text) & uint64(len(x)-1))
}

func (x mapIndex) next(slot int) int { return (slot + 1) & (len(x) - 1) }

func (x mapIndex) add(key mapKey, place int) {
	slot := x.first(key)
	for x[slot] != 0 {
		slot = x.next(slot)
	}
	x[slot] = uint32(place + 1)
}

func (x mapIndex) find(key mapKey, entries []Entry) int {
	for slot := x.first(key); x[slot] != 0; slot = x.next(slot) {
		if place := int(x[slot] - 1); key.matches(entries[place].Key) {
			return place
		}
	}
	return -1
}
