package value

import (
	"hash/maphash"
	"math/bits"
	"sync/atomic"
)

// mapIndex finds the entries of a Map that is too large to search. A run holds several maps of
// facts for each host, and Go's own map would take eight times the memory for each.
//
// It is a hash table with linear probing, at most half full. A slot is 0, or has 1 more
// than the place of an entry in its low bits and part of the key's hash in the rest.
//
// The states of an extended map share one, so it may gain places beyond a reader's entries at any time.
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

// hash returns the first slot for a key, the rest of its hash, and the mask of the low bits.
func (x mapIndex) hash(key mapKey) (slot, rest, low uint32) {
	sum := uint32(maphash.String(indexSeed, key.text))
	low = uint32(len(x) - 1)
	return sum & low, sum &^ low, low
}

func (x mapIndex) add(key mapKey, place int) {
	slot, rest, low := x.hash(key)
	for x[slot] != 0 {
		slot = (slot + 1) & low
	}
	atomic.StoreUint32(&x[slot], rest|uint32(place+1))
}

func (x mapIndex) find(key mapKey, entries []Entry) int {
	for slot, rest, low := x.hash(key); ; slot = (slot + 1) & low {
		held := atomic.LoadUint32(&x[slot])
		if held == 0 {
			return -1
		}
		if place := int(held&low - 1); held&^low == rest && place < len(entries) && key.matches(entries[place].Key) {
			return place
		}
	}
}

// first returns a copy of the index as it was with count entries.
func (x mapIndex) first(count int) mapIndex {
	if x == nil {
		return nil
	}
	index := make(mapIndex, len(x))
	for slot := range x {
		if held := atomic.LoadUint32(&x[slot]); int(held&uint32(len(x)-1)) <= count {
			index[slot] = held
		}
	}
	return index
}
