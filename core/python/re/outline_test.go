package re

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func pieces(random *rand.Rand, count int, from ...string) string {
	var b strings.Builder
	for range count {
		b.WriteString(from[random.IntN(len(from))])
	}
	return b.String()
}

func spans(r *Regexp, text string) string {
	matches, err := r.FindAll(text, 0)
	found := fmt.Sprint(err)
	for _, m := range matches {
		for n := range r.Groups() + 1 {
			start, end := m.Span(n)
			if group, took := m.Group(n); took && group != text[start:end] {
				return fmt.Sprintf("group %q at %d", group, start)
			}
			found += fmt.Sprintf(" %d-%d", start, end)
		}
	}
	return found
}

func TestWindowsGiveTheMatchesOfTheWholeText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 6000 {
		pattern := pieces(random, 1+random.IntN(5), "a", "b", "ab", "é", "a?", "b+", "(a|b)", "(ab)?", "(b)+", "|", "^", "$", ".", ".*", ".*?",
			`\s`, `\s*`, `\s+?`, `\S+`, `\n`, `\n+`, `a\nb`, `[^a]`, `[^a]*`, `[Aa]`, `\b`, `\B`, `\A`, `\Z`, `(\s*a)*`, `(\s*a)?`, `(.)\1`, "b*+",
			`(?=\s*b)`, `(?!\s+a)`, `(?!b)`, `(?<=(a)\s)`, `(?<!\n)`, `(?<!b\n\n)`, `(?i:a)`, `(?s:.)`, `(?-m:^)`, `(?m:$)`, `\xff`, `\w{,2}`)
		flags := []Flags{0, Multiline, Multiline, Multiline, Multiline | Bytes, Multiline | IgnoreCase, Multiline | DotAll, AtStart}[random.IntN(8)]
		narrowed, err := Compile(pattern, flags)
		if err != nil {
			continue
		}
		whole := *narrowed
		whole.outline = func() outline { return outline{breaks: unbounded} }
		for range 8 {
			text := pieces(random, random.IntN(30), "a", "b", "A", "c", "c", "é", "\xff", " ", "\u2003", "\n", "\n", "\n", "c\n", "\r\n")
			if got, want := spans(narrowed, text), spans(&whole, text); got != want || strings.HasPrefix(got, "group") {
				t.Fatalf("%q with flags %d in %q: got %s, want %s", pattern, flags, text, got, want)
			}
		}
	}
}

func TestCommonPatternsAreNarrowedToAFewLines(t *testing.T) {
	for pattern, want := range map[string]outline{
		`^#?\s*(PermitRootLogin)\s+.*$`: {literal: "PermitRootLogin", breaks: 2},
		`\bold\.example\b`:              {literal: "old.example", breaks: 0},
		`^(?!#).*listen`:                {literal: "listen", breaks: 0},
		`begin[^;]*`:                    {literal: "begin", breaks: unbounded},
	} {
		r, err := Compile(pattern, Multiline)
		if err != nil || r.outline() != want {
			t.Errorf("%s: got %v, %v", pattern, r.outline(), err)
		}
	}
}
