package secret

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// Mask returns text with Placeholder in place of each secret, and of the password in each URL.
func (s *Set) Mask(text string) string {
	return replace(text, s.allSpans(text), func(string) string { return Placeholder })
}

// MaskLines is Mask for a text whose lines must stay apart: a secret of several lines is masked in each.
func (s *Set) MaskLines(text string) string {
	return replace(text, s.allSpans(text), func(hidden string) string {
		return strings.Repeat(Placeholder+"\n", strings.Count(hidden, "\n")) + Placeholder
	})
}

// Replace returns text with placeholder in place of each secret that has been added.
func (s *Set) Replace(text, placeholder string) string {
	return replace(text, s.spans(text), func(string) string { return placeholder })
}

// FoundIn reports whether Mask would change text.
func (s *Set) FoundIn(text string) bool { return len(s.allSpans(text)) > 0 }

func replace(text string, spans []span, shown func(hidden string) string) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, at := range spans {
		b.WriteString(text[done:at.start])
		b.WriteString(shown(text[at.start:at.end]))
		done = at.end
	}
	b.WriteString(text[done:])
	return b.String()
}

func (s *Set) allSpans(text string) []span {
	if s == nil {
		return nil
	}
	spans := s.spans(text)
	more := append(urlPasswords(text), s.foldedSpans(text)...)
	if len(more) == 0 {
		return spans
	}
	spans = append(spans, more...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.start <= last.end {
			last.end = max(last.end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// foldedSpans finds the secrets in which a line break and its indentation have taken the place of a space.
func (s *Set) foldedSpans(text string) []span {
	if !s.SpansLines() || !strings.Contains(text, "\n") {
		return nil
	}
	var unfolded strings.Builder
	var starts, shifts []int // of each line in unfolded, and how much later it comes in text
	offset := 0
	for line := range strings.Lines(text) {
		words := strings.TrimLeft(line, " \t")
		offset += len(line)
		starts = append(starts, unfolded.Len())
		shifts = append(shifts, offset-len(words)-unfolded.Len())
		unfolded.WriteString(strings.TrimSuffix(words, "\n") + " ")
	}
	inText := func(at int) int { return at + shifts[sort.SearchInts(starts, at+1)-1] }
	spans := s.spans(unfolded.String())
	for i, at := range spans {
		spans[i] = span{inText(at.start), inText(at.end-1) + 1}
	}
	return spans
}

// spans finds the secrets in text, in order. Those that touch or overlap are one span, so
// that no part of either shows. A short one counts only so, or as a word of its own.
func (s *Set) spans(text string) []span {
	if s == nil || len(text) < Shortest {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.starts == nil {
		return nil
	}
	var spans []span
	current := span{-1, -1}
	counts := false
	for i := 0; i+Shortest <= len(text); i++ {
		key := startOf(text[i:])
		if s.starts[key/64]&(1<<(key%64)) == 0 {
			continue
		}
		for at := s.lengths[key.list()].next; at != 0; at = s.lengths[at].next {
			match := span{i, i + int(s.lengths[at].bytes)}
			if match.end > len(text) {
				continue
			}
			if _, ok := s.forms[text[i:match.end]]; !ok {
				continue
			}
			if i > current.end {
				if counts {
					spans = append(spans, current)
				}
				current = match
				counts = false
			}
			counts = counts || match.end > current.end || standsOut(text, match)
			current.end = max(current.end, match.end)
		}
	}
	if counts {
		spans = append(spans, current)
	}
	return spans
}

// standsOut reports whether a match is too long for chance, or is a word of its own.
func standsOut(text string, match span) bool {
	if utf8.RuneCountInString(text[match.start:match.end]) >= distinctive {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(text[:match.start])
	after, _ := utf8.DecodeRuneInString(text[match.end:])
	return !isInWord(before) && !isInWord(after)
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
