package py

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"shevek/core/value/pattern"
)

// RegexFlags are the flags that Ansible's filters and tests offer.
type RegexFlags struct{ IgnoreCase, Multiline bool }

// Regexes compiles each regular expression once. It is safe for concurrent use.
type Regexes struct{ compiled sync.Map }

// Regex is a compiled Python regular expression.
type Regex struct {
	re *pattern.Pattern
	// advancing finds a match that is not empty where an empty one was just found,
	// which Python looks for and regexp2 does not.
	advancing func() *pattern.Pattern
	Groups    int
	names     map[string]int
}

// Anchoring says where a match must lie.
type Anchoring uint8

// The anchorings of Python's search, match and fullmatch.
const (
	Anywhere Anchoring = iota
	AtStart
	Whole
)

// Compile returns the regular expression for a Python pattern.
func (c *Regexes) Compile(source string, flags RegexFlags, anchoring Anchoring) *Regex {
	type key struct {
		source    string
		flags     RegexFlags
		anchoring Anchoring
	}
	k := key{source, flags, anchoring}
	if r, ok := c.compiled.Load(k); ok {
		return r.(*Regex)
	}
	t := translator{scanner: scanner{source}, names: map[string]int{}, options: regexp2.None}
	if flags.IgnoreCase {
		t.options |= regexp2.IgnoreCase
	}
	if flags.Multiline {
		t.options |= regexp2.Multiline
	}
	translated := t.translate()
	if anchoring != Anywhere {
		translated = `\A(?:` + translated + `)` + map[Anchoring]string{Whole: `\z`}[anchoring]
	}
	compile := func(text string) *pattern.Pattern {
		re, err := pattern.Compile(text, t.options)
		if err != nil {
			cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
			Fail("invalid regular expression %s: %s", Str(source), Data(cause))
		}
		return re
	}
	advancing := sync.OnceValue(func() *pattern.Pattern { return compile(`\G(?:` + translated + `)(?!\G)`) })
	r := &Regex{compile(translated), advancing, t.groups, t.names}
	c.compiled.Store(k, r)
	return r
}

// Match is one match of a Regex.
type Match struct {
	regex *Regex
	match *regexp2.Match
	text  []rune
}

// runes decodes s, keeping a byte that is not UTF-8 as Python's surrogate for it.
func runes(s string) []rune {
	out := make([]rune, 0, len(s))
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			r = 0xdc00 + rune(s[i])
		}
		out = append(out, r)
	}
	return out
}

func fromRunes(text []rune) string {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		if r >= 0xdc80 && r <= 0xdcff {
			out = append(out, byte(r))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// Find returns up to limit matches in s, or all when limit is 0.
func (r *Regex) Find(s string, limit int) (matches []Match) {
	text := runes(s)
	m, err := r.re.Find(text, 0)
	for m != nil {
		if matches = append(matches, Match{r, m, text}); len(matches) == limit {
			break
		}
		m, err = r.next(m, text)
	}
	if err != nil {
		Exceeded("%s", err.Error())
	}
	return matches
}

func (r *Regex) next(m *regexp2.Match, text []rune) (*regexp2.Match, error) {
	end := m.Index + m.Length
	if m.Length == 0 {
		if end == len(text) {
			return nil, nil
		}
		if longer, err := r.advancing().Find(text, end); longer != nil || err != nil {
			return longer, err
		}
		end++
	}
	return r.re.Find(text, end)
}

// Matches reports whether s has a match.
func (r *Regex) Matches(s string) bool { return r.Find(s, 1) != nil }

// Group returns the text of a group, and whether it took part in the match.
func (m Match) Group(n int) (string, bool) {
	if n > m.regex.Groups {
		Fail("no such group")
	}
	g := m.match.GroupByNumber(n)
	return fromRunes(m.text[g.Index : g.Index+g.Length]), len(g.Captures) > 0
}

// Span returns where a group starts and ends in bytes, or -1 if it took no part.
func (m Match) Span(n int) (start, end int) {
	text, matched := m.Group(n)
	if !matched {
		return -1, -1
	}
	start = len(fromRunes(m.text[:m.match.GroupByNumber(n).Index]))
	return start, start + len(text)
}

// GroupName returns the name of a group, or "".
func (r *Regex) GroupName(n int) string {
	for name, number := range r.names {
		if number == n {
			return name
		}
	}
	return ""
}

// GroupNumber returns the number of the group with this name or number.
func (r *Regex) GroupNumber(name string) int {
	n, ok := r.names[name]
	if number, err := strconv.ParseUint(name, 10, 31); err == nil {
		n, ok = int(number), int(number) <= r.Groups
	}
	if !ok {
		Fail("invalid group reference %s", Data(name))
	}
	return n
}

// Substitute is Python's re.subn.
func (r *Regex) Substitute(s, replacement string, limit int) (string, int) {
	literals, groups := r.parseReplacement(replacement)
	if limit < 0 {
		return s, 0
	}
	matches := r.Find(s, limit)
	if matches == nil {
		return s, 0
	}
	var b strings.Builder
	text, end := matches[0].text, 0
	for _, m := range matches {
		b.WriteString(fromRunes(text[end:m.match.Index]))
		for i, group := range groups {
			captured, _ := m.Group(group)
			b.WriteString(literals[i] + captured)
			CheckText(b.Len())
		}
		b.WriteString(literals[len(groups)])
		CheckText(b.Len())
		end = m.match.Index + m.match.Length
	}
	return b.String() + fromRunes(text[end:]), len(matches)
}

// parseReplacement returns the groups that are referred to, and the text around them.
func (r *Regex) parseReplacement(replacement string) (literals []string, groups []int) {
	const letters, meanings = `\abfnrtv`, "\\\a\b\f\n\r\t\v"
	literal := ""
	for {
		before, after, found := strings.Cut(replacement, `\`)
		if literal += before; !found {
			return append(literals, literal), groups
		}
		in, group := scanner{after}, ""
		if code, ok := in.octal(); ok {
			literal += string(code)
		} else if c := in.accept(letters); c != 0 {
			literal += string(meanings[strings.IndexByte(letters, c)])
		} else if name, rest, closed := strings.Cut(after, ">"); closed && len(name) > 2 && name[:2] == "g<" {
			group, in.rest = name[2:], rest
		} else if group = in.groupDigits(); group == "" {
			if after == "" || after[0] < utf8.RuneSelf && unicode.IsLetter(rune(after[0])) {
				Fail(`bad escape \%s`, Data(after[:min(1, len(after))]))
			}
			literal += `\`
		}
		if replacement = in.rest; group != "" {
			literals, groups, literal = append(literals, literal), append(groups, r.GroupNumber(group)), ""
		}
	}
}

// octal takes an octal escape: a zero and up to two digits, or three digits.
func (s *scanner) octal() (rune, bool) {
	n := min(len(s.rest)-len(strings.TrimLeft(s.rest, "01234567")), 3)
	if n == 0 || n < 3 && s.rest[0] != '0' {
		return 0, false
	}
	code, _ := strconv.ParseInt(s.rest[:n], 8, 32)
	s.rest = s.rest[n:]
	return rune(code), true
}

func (s *scanner) groupDigits() string {
	n := min(len(s.rest)-len(strings.TrimLeft(s.rest, "0123456789")), 2)
	digits := s.rest[:n]
	s.rest = s.rest[n:]
	return digits
}

// literalRune writes one character so that it has no special meaning.
func literalRune(r rune) string {
	if r < utf8.RuneSelf && !IsWord(r) {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return string(r)
}
