package python

import "strings"

// Scanner reads a format or a pattern from its start.
type Scanner struct{ Rest string }

// Accept takes the next byte if it is in set, and otherwise returns 0.
func (s *Scanner) Accept(set string) byte {
	if s.Rest == "" || strings.IndexByte(set, s.Rest[0]) < 0 {
		return 0
	}
	c := s.Rest[0]
	s.Rest = s.Rest[1:]
	return c
}

// Run takes all the next characters that are in set.
func (s *Scanner) Run(set string) string { return s.RunUpTo(set, len(s.Rest)) }

// RunUpTo is Run for at most limit bytes.
func (s *Scanner) RunUpTo(set string, limit int) string {
	n := min(len(s.Rest)-len(strings.TrimLeft(s.Rest, set)), limit)
	run := s.Rest[:n]
	s.Rest = s.Rest[n:]
	return run
}

// Prefix takes text if it comes next.
func (s *Scanner) Prefix(text string) (found bool) {
	s.Rest, found = strings.CutPrefix(s.Rest, text)
	return found
}
