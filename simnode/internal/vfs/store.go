package vfs

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"

	"shevek/core/system"
)

// Store is the memory that the file systems of a fleet draw on. It holds one copy of
// content that many have, and gives ENOSPC at its limit.
type Store struct {
	mu          sync.Mutex
	limit, used int64
	seed        maphash.Seed
	blobs       map[uint64]*blob
}

// NewStore returns a store of limit bytes.
func NewStore(limit int64) *Store {
	return &Store{limit: limit, seed: maphash.MakeSeed(), blobs: map[uint64]*blob{}}
}

// Used returns how many bytes are taken.
func (s *Store) Used() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used
}

// blob is content that any number of files have.
type blob struct {
	data  []byte
	sum   uint64
	files int
}

// content is a file's bytes, and what they cost the store.
type content struct {
	data []byte
	lent bool  // others hold data, so it may only be added to or replaced
	cost int64 // of data that is the file's alone
	blob *blob // or else where it is counted, unless it came with a fork
}

func (c *content) lend() []byte {
	c.lent = true
	return slices.Clip(c.data)
}

// take counts bytes as used, or with a negative number as free.
func (s *Store) take(bytes int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes > 0 && s.used+bytes > s.limit {
		return system.ENOSPC
	}
	s.used += bytes
	return nil
}

// own counts size bytes as c's alone, in place of what it had.
func (s *Store) own(c *content, size int64) error {
	if err := s.take(size - c.cost); err != nil {
		return err
	}
	c.cost = size
	if c.blob == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c.blob.files--
	if c.blob.files == 0 {
		s.used -= int64(len(c.blob.data))
		delete(s.blobs, c.blob.sum)
	}
	c.blob = nil
	return nil
}

// share lets c use the copy of its content that other files do.
func (s *Store) share(c *content) {
	const worthSharing = 1024
	if c.cost < worthSharing {
		return
	}
	sum := maphash.Bytes(s.seed, c.data)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch b := s.blobs[sum]; {
	case b == nil:
		s.blobs[sum] = &blob{data: c.lend(), sum: sum}
	case bytes.Equal(b.data, c.data):
		s.used -= c.cost
	default:
		return
	}
	b := s.blobs[sum]
	b.files++
	*c = content{data: b.data, lent: true, blob: b}
}
