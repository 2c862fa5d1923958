package re

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func withoutASCIIMatcher(r *Regexp) *Regexp {
	general := *r
	general.plain = func() *asciiMatcher { return nil }
	return &general
}

func TestPlainPatternsMatchAsRegexp2Does(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	plain := 0
	for range 12000 {
		pattern := pieces(random, 1+random.IntN(7), "a", "b", "A", "ab", "aB", "k", "1", "_", "(", ")", "(", ")", "(?:", "(?i:", "(?-i:", "(?s:", "(?m:",
			"|", "|", "?", "??", "*", "*?", "+", "+?", "{2}", "{0}", "{1,2}", "{,2}?", "{2,}", "^", "$", ".", "(a|ab)", "(b|)", "(a*)", "(a)?",
			`\s`, `\S`, `\w`, `\W`, `\d`, `\D`, `\n`, `\b`, `\B`, `\A`, `\Z`, `\xff`, "[^a]", "[Aa]", "[a-k]", "[Z-a]", `[^\s1]`, "[^B]")
		flags := []Flags{0, Multiline, Bytes, Multiline | Bytes, IgnoreCase, Multiline | DotAll, AtStart, Whole | IgnoreCase}[random.IntN(8)]
		r, err := Compile(pattern, flags)
		if err != nil || r.plain() == nil {
			continue
		}
		plain++
		for range 12 {
			text := pieces(random, random.IntN(14), "a", "a", "b", "ab", "A", "B", "k", "K", "z", "1", "_", "[", " ", "\v", "\x1c", "\r", "\n", "\n")
			if got, want := spans(r, text), spans(withoutASCIIMatcher(r), text); got != want {
				t.Fatalf("%q with flags %d in %q: got %s, want %s", pattern, flags, text, got, want)
			}
		}
	}
	if plain < 2000 {
		t.Errorf("only %d patterns were plain", plain)
	}
}

func TestALongSearchGoesOnInRegexp2(t *testing.T) {
	r, err := Compile(`(a*)b|c`, 0)
	if err != nil || r.plain() == nil {
		t.Fatal("the pattern is not plain", err)
	}
	text := "c ab " + strings.Repeat("a", 1000) + " c ab"
	if got, want := spans(r, text), spans(withoutASCIIMatcher(r), text); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
