package re

import (
	"encoding/binary"
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// asciiMatcher searches ASCII text for a plain pattern: one that repeats only single characters, and
// has no lookaround and no reference to a group. It backtracks as regexp2 does, but on the text as it
// is and with no memory for each match, which makes it about ten times as fast.
type asciiMatcher struct {
	first step
	// A match can start only at the start of the text or of a line, or with one of some characters.
	anchor  syntax.Op
	leading *charSet // nil for any
}

// step matches the rest of a pattern from a place in the text.
type step func(s *asciiSearch, at int) bool

// asciiSearch is the state of a search.
type asciiSearch struct {
	text      string
	spans     []int // as a Match has them
	notEndAt  int   // where a match may not end, or -1
	allowance int   // of characters to look at; the search has given up if it is negative
}

type charSet [256]bool

// newASCIIMatcher returns nil for a pattern that is not plain.
func newASCIIMatcher(tree *syntax.Regexp) *asciiMatcher {
	first := compileStep(tree, func(s *asciiSearch, at int) bool {
		s.spans[1] = at
		return at != s.notEndAt
	})
	if first == nil {
		return nil
	}
	for tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus {
		tree = tree.Sub[0]
	}
	m := &asciiMatcher{first: first, anchor: tree.Op, leading: singleCharacter(tree)}
	if tree.Op == syntax.OpLiteral {
		m.leading = literalSet(tree, tree.Rune[0])
	}
	return m
}

// start prepares s for a text. Past its allowance a search is left to regexp2, which has a limit.
func (s *asciiSearch) start(text string) {
	const least, perCharacter = 4096, 64
	s.text = text
	s.notEndAt = -1
	s.allowance = least + perCharacter*len(text)
	s.spans[1] = 0
}

// next finds the match after the last one, if there is one and the allowance lasts.
func (m *asciiMatcher) next(s *asciiSearch) bool {
	at := s.spans[1]
	for i := range s.spans {
		s.spans[i] = -1
	}
	for at = m.candidate(s.text, at); at <= len(s.text) && s.allowance >= 0; at = m.candidate(s.text, at+1) {
		if m.first(s, at) && s.allowance >= 0 {
			s.spans[0] = at
			if s.spans[1] == at { // the next may start here too, but not be empty
				s.notEndAt = at
			}
			return true
		}
	}
	return false
}

// candidate returns the first place from at on where a match may start, or one past the end.
func (m *asciiMatcher) candidate(text string, at int) int {
	switch {
	case at > len(text):
	case m.anchor == syntax.OpBeginText && at > 0:
		return len(text) + 1
	case m.anchor == syntax.OpBeginLine && at > 0:
		return lineEnd(text, at-1) + 1
	case m.leading != nil:
		for at < len(text) && !m.leading[text[at]] {
			at++
		}
	}
	return at
}

// compileStep returns a step that matches tree and then next. It is nil if tree is not plain, or next is nil.
func compileStep(tree *syntax.Regexp, next step) step {
	if next == nil {
		return nil
	}
	if set := singleCharacter(tree); set != nil {
		return repeatStep(set, 1, 1, next)
	}
	switch tree.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return literalStep(tree, next)
	case syntax.OpConcat:
		for _, sub := range slices.Backward(tree.Sub) {
			next = compileStep(sub, next)
		}
		return next
	case syntax.OpCapture:
		if tree.Name == lookaround {
			return nil
		}
		return markStep(2*tree.Cap, compileStep(tree.Sub[0], markStep(2*tree.Cap+1, next)))
	case syntax.OpAlternate:
		var choices []step
		for _, sub := range tree.Sub {
			choices = append(choices, compileStep(sub, next))
		}
		return choiceStep(choices...)
	case syntax.OpQuest:
		if tree.Flags&syntax.NonGreedy != 0 {
			return choiceStep(next, compileStep(tree.Sub[0], next))
		}
		return choiceStep(compileStep(tree.Sub[0], next), next)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return compileRepeat(tree, next)
	default:
		return assertionStep(tree, next)
	}
}

// singleCharacter returns the ASCII characters that tree matches, or nil if it matches anything else than one character.
func singleCharacter(tree *syntax.Regexp) *charSet {
	var ranges []rune
	switch tree.Op {
	case syntax.OpLiteral:
		if len(tree.Rune) > 1 {
			return nil
		}
		return literalSet(tree, tree.Rune[0])
	case syntax.OpCharClass:
		ranges = tree.Rune
	case syntax.OpAnyCharNotNL:
		ranges = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxASCII}
	case syntax.OpAnyChar:
		ranges = []rune{0, unicode.MaxASCII}
	default:
		return nil
	}
	var set charSet
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= min(bounds[1], unicode.MaxASCII); r++ {
			set[r] = true
		}
	}
	return &set
}

// literalSet returns what one of a literal's characters matches.
func literalSet(literal *syntax.Regexp, r rune) *charSet {
	var set charSet
	if r > unicode.MaxASCII {
		return &set
	}
	set[r] = true
	if !isText(literal) {
		set[unicode.ToLower(r)] = true
		set[unicode.ToUpper(r)] = true
	}
	return &set
}

func literalStep(tree *syntax.Regexp, next step) step {
	text := fromRunes(tree.Rune)
	if isText(tree) {
		return func(s *asciiSearch, at int) bool {
			return strings.HasPrefix(s.text[at:], text) && next(s, at+len(text))
		}
	}
	return func(s *asciiSearch, at int) bool {
		end := at + len(text)
		return end <= len(s.text) && strings.EqualFold(s.text[at:end], text) && next(s, end)
	}
}

// markStep notes where a group starts or ends.
func markStep(slot int, next step) step {
	if next == nil {
		return nil
	}
	return func(s *asciiSearch, at int) bool {
		s.spans[slot] = at
		if next(s, at) {
			return true
		}
		s.spans[slot] = -1 // no group is repeated, so it had none
		return false
	}
}

func choiceStep(choices ...step) step {
	if slices.ContainsFunc(choices, func(choice step) bool { return choice == nil }) {
		return nil
	}
	return func(s *asciiSearch, at int) bool {
		for _, choice := range choices {
			s.allowance--
			if s.allowance >= 0 && choice(s, at) {
				return true
			}
		}
		return false
	}
}

func compileRepeat(tree *syntax.Regexp, next step) step {
	const endless = math.MaxInt
	least := tree.Min
	most := tree.Max
	if tree.Op == syntax.OpPlus {
		least = 1
	}
	if tree.Op == syntax.OpStar {
		least = 0
	}
	if tree.Op != syntax.OpRepeat || most < 0 {
		most = endless
	}
	switch set := singleCharacter(tree.Sub[0]); {
	case set == nil:
		return nil
	case tree.Flags&syntax.NonGreedy != 0:
		return lazyStep(set, least, most, next)
	default:
		return repeatStep(set, least, most, next)
	}
}

func repeatStep(set *charSet, least, most int, next step) step {
	return func(s *asciiSearch, at int) bool {
		rest := s.text[at:]
		count := 0
		for count < len(rest) && count < most && set[rest[count]] {
			count++
		}
		s.allowance -= count
		for ; count >= least && s.allowance >= 0; count-- {
			if next(s, at+count) {
				return true
			}
		}
		return false
	}
}

func lazyStep(set *charSet, least, most int, next step) step {
	return func(s *asciiSearch, at int) bool {
		for count := 0; s.allowance >= 0; count++ {
			if count >= least && next(s, at+count) {
				return true
			}
			if count == most || at+count == len(s.text) || !set[s.text[at+count]] {
				break
			}
			s.allowance--
		}
		return false
	}
}

// assertionStep is nil unless tree is a test of a place.
func assertionStep(tree *syntax.Regexp, next step) step {
	switch tree.Op {
	case syntax.OpBeginText:
		return func(s *asciiSearch, at int) bool { return at == 0 && next(s, at) }
	case syntax.OpBeginLine:
		return func(s *asciiSearch, at int) bool { return (at == 0 || s.text[at-1] == '\n') && next(s, at) }
	case syntax.OpEndLine:
		return func(s *asciiSearch, at int) bool { return (at == len(s.text) || s.text[at] == '\n') && next(s, at) }
	case syntax.OpEndText:
		isDollar := tree.Flags&syntax.WasDollar != 0
		return func(s *asciiSearch, at int) bool {
			return (at == len(s.text) || isDollar && s.text[at:] == "\n") && next(s, at)
		}
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		wanted := tree.Op == syntax.OpWordBoundary
		return func(s *asciiSearch, at int) bool {
			isEdge := isWordAt(s.text, at-1) != isWordAt(s.text, at)
			return isEdge == wanted && next(s, at)
		}
	default:
		return nil
	}
}

func isWordAt(text string, i int) bool {
	return i >= 0 && i < len(text) && syntax.IsWordChar(rune(text[i]))
}

func isASCII(text string) bool {
	const highBits = 0x8080808080808080
	for ; len(text) >= 8; text = text[8:] {
		if binary.LittleEndian.Uint64([]byte(text[:8]))&highBits != 0 {
			return false
		}
	}
	for i := range len(text) {
		if text[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}
