// Package secret keeps the secrets that a command has met, and finds them in text.
//
// Nothing is changed where it is used. Whatever shows or logs text asks the Set to
// mask it on the way out.
package secret

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Placeholder is shown in place of a secret.
const Placeholder = "$REDACTED$"

const (
	// Shortest is the number of characters below which a text cannot be told from chance.
	Shortest = 4
	// distinctive is the number from which a secret is masked even inside a word.
	distinctive = 7
	// longest is the number of bytes of one text that are kept.
	longest = 128 << 10
	blanks  = " \t\r\n"
)

// Set is safe for concurrent use. The zero value is empty, and a nil Set keeps and masks nothing.
type Set struct {
	mu    sync.RWMutex
	order []string // the secrets themselves, oldest first
	// forms has all the texts that give one away, with true for a secret itself.
	forms map[string]bool
	// lengths has lists of the lengths of the forms that begin alike, longest first. The
	// first 1<<listBits entries are only the heads of those lists.
	lengths []length
	// starts has a bit set for the start of each form, which spares most bytes a look at lengths.
	starts *[1 << (startBits - 6)]uint64

	spansLines atomic.Bool
}

// start is a hash of the first bytes of a text.
type start uint32

const (
	startBits = 18
	listBits  = 13
)

// list returns the head of its list in Set.lengths.
func (s start) list() int32 { return int32(s >> (startBits - listBits)) }

// length is an entry of a linked list, which ends where next is 0.
type length struct{ bytes, next int32 }

func startOf(text string) start {
	const spread = 2654435761
	return start(binary.LittleEndian.Uint32([]byte(text[:Shortest])) * spread >> (32 - startBits))
}

// CanMask reports whether a text is long enough to be found in others.
func CanMask(text string) bool {
	return utf8.RuneCountInString(strings.Trim(text, blanks)) >= Shortest
}

// Add makes texts secret, with their longer lines and their usual encodings.
// It passes over those that cannot be masked.
func (s *Set) Add(texts ...string) {
	for _, text := range texts {
		if s != nil && len(text) >= Shortest && !s.Has(text) && CanMask(text) && !isOwnWord(text) {
			s.add(kept(text))
		}
	}
}

// Since returns the secrets that were added after the first n.
func (s *Set) Since(n int) []string {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clip(s.order[n:])
}

// isOwnWord reports whether a text is one that programs read in Shevek's output, and nobody's secret.
func isOwnWord(text string) bool {
	return slices.Contains([]string{"true", "false", "null", "changed", "failed", "failures", "skipped", "unreachable", "rescued", "ignored"}, text)
}

// kept returns the part of a text that counts.
func kept(text string) string {
	text = strings.Trim(text, blanks)
	return text[:min(len(text), longest)]
}

func (s *Set) add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.forms == nil {
		s.forms = map[string]bool{}
		s.lengths = make([]length, 1<<listBits, 2<<listBits)
		s.starts = new([1 << (startBits - 6)]uint64)
	}
	s.order = append(s.order, text)
	eachForm(text, s.index)
	s.forms[text] = true
	if strings.ContainsAny(text, " \n") {
		s.spansLines.Store(true)
	}
}

func (s *Set) index(form string) {
	if !s.forms[form] {
		s.forms[form] = false
	}
	key := startOf(form)
	s.starts[key/64] |= 1 << (key % 64)
	size := int32(len(form))
	before := key.list()
	for next := s.lengths[before].next; next != 0 && s.lengths[next].bytes >= size; next = s.lengths[next].next {
		before = next
	}
	if s.lengths[before].bytes != size {
		s.lengths = append(s.lengths, length{size, s.lengths[before].next})
		s.lengths[before].next = int32(len(s.lengths) - 1)
	}
}

// Has reports whether text as a whole has been added.
func (s *Set) Has(text string) bool {
	if s == nil {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.forms[kept(text)]
}

// SpansLines reports whether any secret has several lines, or words at which a line may break.
func (s *Set) SpansLines() bool { return s != nil && s.spansLines.Load() }
