// Package re runs regular expressions in the syntax of Python, on text or on bytes.
package re

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"shevek/core/python"
)

// Flags say how a pattern is read, and where it must match.
type Flags uint8

// The flags. Without AtStart or Whole, a match may lie anywhere.
const (
	IgnoreCase Flags = 1 << iota
	Multiline
	DotAll
	Bytes   // a character is one byte, and only ASCII has letters, digits and case
	AtStart // as in re.match
	Whole   // as in re.fullmatch
	// OnNode also takes what only some of the Pythons that a node may have take: global
	// flags anywhere in the pattern, as before 3.11, and \z, as from 3.14.
	OnNode
)

// Regexp is a compiled pattern. It is safe for concurrent use. A search fails only
// when it reaches the limit on its work.
type Regexp struct {
	program *program
	// advancing finds a match that is not empty where an empty one was just found,
	// which Python looks for and regexp2 does not.
	advancing func() (*program, error)
	outline   func() outline
	plain     func() *asciiMatcher // or nil
	flags     Flags
	groups    groupTable
	searches  *sync.Pool // of *asciiSearch
}

// Compile parses a pattern.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	t := newTranslator(pattern, flags, "")
	translated, err := t.translate()
	if t.lateFlags != "" { // they hold for what came before them too
		t = newTranslator(pattern, flags, t.lateFlags)
		translated, err = t.translate()
	}
	if err != nil {
		return nil, err
	}
	switch {
	case flags&Whole != 0:
		translated = `\A(?:` + translated + `)\z`
	case flags&AtStart != 0:
		translated = `\A(?:` + translated + `)`
	}
	program, err := compileProgram(translated, t.options)
	if err != nil {
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return nil, python.Errorf("invalid regular expression %s: %s", python.Quoted(pattern), python.Data(cause))
	}
	r := &Regexp{program: program, flags: flags, groups: t.groups, searches: &sync.Pool{}}
	r.advancing = advancingProgram(translated, t.options)
	options := t.options
	tree := sync.OnceValue(func() *syntax.Regexp { return parseTree(translated, options) })
	r.outline = sync.OnceValue(func() outline { return outlineOf(tree()) })
	r.plain = sync.OnceValue(func() *asciiMatcher {
		if tree() == nil || !isASCII(translated) { // some other letters have a case that is in ASCII
			return nil
		}
		return newASCIIMatcher(tree())
	})
	return r, nil
}

func advancingProgram(translated string, options regexp2.RegexOptions) func() (*program, error) {
	return sync.OnceValues(func() (*program, error) { return compileProgram(`\G(?:`+translated+`)(?!\G)`, options) })
}

// Cache compiles each pattern once. It is safe for concurrent use.
type Cache struct{ compiled sync.Map }

// Compile is the package's Compile.
func (c *Cache) Compile(pattern string, flags Flags) (*Regexp, error) {
	type key struct {
		pattern string
		flags   Flags
	}
	if r, ok := c.compiled.Load(key{pattern, flags}); ok {
		return r.(*Regexp), nil
	}
	r, err := Compile(pattern, flags)
	if err == nil {
		c.compiled.Store(key{pattern, flags}, r)
	}
	return r, err
}

// groupTable is the groups of a pattern, which are numbered from 1.
type groupTable struct {
	count int
	names map[string]int
}

func (g groupTable) number(name string) (int, error) {
	if n, err := strconv.ParseUint(name, 10, 31); err == nil {
		if int(n) > g.count {
			return 0, python.Errorf("invalid group reference %s", python.Data(name))
		}
		return int(n), nil
	}
	n, ok := g.names[name]
	if !ok {
		return 0, python.Errorf("unknown group name %s", python.Quoted(name))
	}
	return n, nil
}

// Groups returns how many groups the pattern has.
func (r *Regexp) Groups() int { return r.groups.count }

// GroupNumber returns the number of the group with this name or number.
func (r *Regexp) GroupNumber(name string) (int, error) { return r.groups.number(name) }

// GroupName returns the name of a group, or "".
func (r *Regexp) GroupName(n int) string {
	for name, number := range r.groups.names {
		if number == n {
			return name
		}
	}
	return ""
}

// decode reads the first character of s. A byte that is not text becomes Python's
// surrogate for it, which is in no class and has no case.
func (f Flags) decode(s string) (r rune, size int) {
	if s[0] < utf8.RuneSelf || f&Bytes != 0 {
		return f.character(rune(s[0])), 1
	}
	return python.DecodeRune(s)
}

// character returns what a numeric escape stands for.
func (f Flags) character(code rune) rune {
	if f&Bytes != 0 && code >= utf8.RuneSelf {
		return python.SurrogateBase + code&0xff
	}
	return code
}

func (f Flags) runes(s string) []rune {
	out := make([]rune, 0, len(s))
	for s != "" {
		r, size := f.decode(s)
		out = append(out, r)
		s = s[size:]
	}
	return out
}

func isStrayByte(r rune) bool {
	return r >= python.SurrogateBase+0x80 && r <= python.SurrogateBase+0xff
}

func fromRunes(text []rune) string {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		if isStrayByte(r) {
			out = append(out, byte(r))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// Matches reports whether s has a match.
func (r *Regexp) Matches(s string) (found bool, err error) {
	if !strings.Contains(s, r.outline().literal) {
		return false, nil
	}
	err = r.each(s, func(Match) bool {
		found = true
		return false
	})
	return found, err
}

// Find returns the first match in s, or nil.
func (r *Regexp) Find(s string) (*Match, error) {
	matches, err := r.FindAll(s, 1)
	if len(matches) == 0 {
		return nil, err
	}
	return &matches[0], nil
}

// FindAll returns up to limit matches in s, or all when limit is 0.
func (r *Regexp) FindAll(s string, limit int) (matches []Match, err error) {
	err = r.each(s, func(m Match) bool {
		m.spans = slices.Clone(m.spans)
		matches = append(matches, m)
		return len(matches) != limit
	})
	return matches, err
}

// each gives use the matches in s, until it returns false. A match is valid only until then.
func (r *Regexp) each(s string, use func(Match) bool) (err error) {
	search := r.newSearch()
	defer r.searches.Put(search)
	plain := r.plain()
	r.outline().windows(s, func(start, end int) (goOn bool) {
		m := Match{regexp: r, text: s[start:end], offset: start, spans: search.spans}
		used := 0
		if plain != nil && isASCII(m.text) {
			for search.start(m.text); plain.next(search); used++ {
				if !use(m) {
					return false
				}
			}
			if search.allowance >= 0 {
				return true
			}
		}
		goOn, err = r.eachInRunes(m, used, use)
		return goOn
	})
	search.text = ""
	return err
}

func (r *Regexp) newSearch() *asciiSearch {
	if search, ok := r.searches.Get().(*asciiSearch); ok {
		return search
	}
	return &asciiSearch{spans: make([]int, 2*(r.groups.count+1))}
}

// eachInRunes has regexp2 search the text of m, and gives use m with each match but the first skip.
func (r *Regexp) eachInRunes(m Match, skip int, use func(Match) bool) (goOn bool, err error) {
	text := r.flags.runes(m.text)
	var at position
	found, err := r.program.find(text, 0)
	for ; found != nil; found, err = r.next(found, text) {
		at = at.movedTo(found.Index, text)
		for n := range r.groups.count + 1 {
			m.spans[2*n] = -1
			m.spans[2*n+1] = -1
			if g := found.GroupByNumber(n); len(g.Captures) > 0 {
				start := at.movedTo(g.Index, text)
				m.spans[2*n] = start.bytes
				m.spans[2*n+1] = start.movedTo(g.Index+g.Length, text).bytes
			}
		}
		skip--
		if skip < 0 && !use(m) {
			return false, nil
		}
	}
	return err == nil, err
}

// position is a place in a text, as runes and as bytes.
type position struct{ runes, bytes int }

func (p position) movedTo(i int, text []rune) position {
	if i < p.runes {
		return position{i, p.bytes - byteLength(text[i:p.runes])}
	}
	return position{i, p.bytes + byteLength(text[p.runes:i])}
}

func byteLength(text []rune) (length int) {
	for _, r := range text {
		if r < utf8.RuneSelf || isStrayByte(r) {
			length++
		} else {
			length += utf8.RuneLen(r)
		}
	}
	return length
}

func (r *Regexp) next(m *regexp2.Match, text []rune) (*regexp2.Match, error) {
	end := m.Index + m.Length
	if m.Length > 0 {
		return r.program.find(text, end)
	}
	if end == len(text) {
		return nil, nil
	}
	advancing, err := r.advancing()
	if err != nil {
		return nil, err
	}
	if longer, err := advancing.find(text, end); longer != nil || err != nil {
		return longer, err
	}
	return r.program.find(text, end+1)
}

// Match is one match of a Regexp. Its group 0 is the whole, and its methods take no
// group that the pattern lacks.
type Match struct {
	regexp *Regexp
	text   string // the part that was searched
	offset int    // of that in the whole
	spans  []int  // where each group starts and ends in text, or -1
}

// Group returns the text of a group, and whether it took part in the match.
func (m Match) Group(n int) (string, bool) {
	if m.spans[2*n] < 0 {
		return "", false
	}
	return m.text[m.spans[2*n]:m.spans[2*n+1]], true
}

// Span returns where a group starts and ends in bytes, or -1 if it took no part.
func (m Match) Span(n int) (start, end int) {
	if m.spans[2*n] < 0 {
		return -1, -1
	}
	return m.offset + m.spans[2*n], m.offset + m.spans[2*n+1]
}
