package py

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"shevek/core/value"
)

// Random gives the sequence of Python's random.Random: the Mersenne Twister
// MT19937 with Python's seeding. Without a seed it reads the system's generator.
type Random struct {
	state []uint32 // nil when there is no seed
	next  int
}

const stateWords = 624

// NewRandom returns a generator. seed is nil or None for none.
func NewRandom(seed Value) *Random {
	if value.IsNull(seed) {
		return &Random{}
	}
	n := seedNumber(seed)
	data := n.FillBytes(make([]byte, max((n.BitLen()+31)/32, 1)*4))
	var key []uint32
	for word := range slices.Chunk(data, 4) {
		key = append(key, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(key)
	return &Random{state: seedState(key), next: stateWords}
}

func seedNumber(seed Value) *big.Int {
	switch s := seed.(type) {
	case value.String, value.Bytes:
		text := []byte(Decoded(s))
		digest := sha512.Sum512(text)
		return new(big.Int).SetBytes(append(text, digest[:]...))
	case value.Float:
		return new(big.Int).SetUint64(uint64(floatHash(float64(s))))
	}
	i, ok := Integer(seed)
	if !ok {
		Fail("The only supported seed types are: None, int, float, str, bytes, and bytearray.")
	}
	return new(big.Int).Abs(i.Big())
}

func seedState(key []uint32) []uint32 {
	s := make([]uint32, stateWords)
	s[0] = 19650218
	for i := 1; i < stateWords; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	mix := func(multiplier, addend uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*multiplier) + addend
		i++
		if i == stateWords {
			s[0] = s[stateWords-1]
			i = 1
		}
	}
	for k := range max(stateWords, len(key)) {
		j := k % len(key)
		mix(1664525, key[j]+uint32(j))
	}
	for range stateWords - 1 {
		mix(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return s
}

func (r *Random) word() uint32 {
	s := r.state
	if s == nil {
		var b [4]byte
		rand.Read(b[:])
		return binary.BigEndian.Uint32(b[:])
	}
	if r.next == stateWords {
		for i := range s {
			y := s[i]&(1<<31) | s[(i+1)%stateWords]&math.MaxInt32
			s[i] = s[(i+397)%stateWords] ^ y>>1 ^ (y&1)*0x9908b0df
		}
		r.next = 0
	}
	y := s[r.next]
	r.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// BelowBig returns a number from 0 up to but not including n, which is positive.
func (r *Random) BelowBig(n *big.Int) *big.Int {
	for {
		drawn := new(big.Int)
		for done := 0; done < n.BitLen(); done += 32 {
			word := big.NewInt(int64(r.word() >> max(32-(n.BitLen()-done), 0)))
			drawn.Or(drawn, word.Lsh(word, uint(done)))
		}
		if drawn.Cmp(n) < 0 {
			return drawn
		}
	}
}

// Below is BelowBig for an int.
func (r *Random) Below(n int) int { return int(r.BelowBig(big.NewInt(int64(n))).Int64()) }

// Shuffle reorders items in place.
func (r *Random) Shuffle(items []Value) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
