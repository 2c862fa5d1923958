package module

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2"

	"shevek/core/value/pattern"
)

// byteRegexp is a Python regular expression on bytes, as the modules that edit
// files use them: . is one byte, and only ASCII has letters, digits and case.
type byteRegexp struct {
	re     *pattern.Pattern
	names  map[string]int
	groups int
}

// highBytes is where bytes above ASCII go: a private-use range, which is in
// no character class.
const highBytes = 0xE000

func byteRune(b byte) rune {
	if b >= 0x80 {
		return highBytes + rune(b)
	}
	return rune(b)
}

func compileBytes(source string) (*byteRegexp, error) {
	r := &byteRegexp{names: map[string]int{}}
	var out strings.Builder
	classStart := -1 // where the members of an open [...] start
	for i := 0; i < len(source); {
		text, size, err := r.translate(source[i:], classStart >= 0)
		if err != nil {
			return nil, fmt.Errorf("%w at position %d", err, i)
		}
		switch {
		case classStart < 0 && source[i] == '[':
			classStart = i + size
		case classStart >= 0 && source[i] == ']' && i > classStart:
			classStart = -1
		}
		out.WriteString(text)
		i += size
	}
	var err error
	if r.re, err = pattern.Compile(out.String(), regexp2.None); err != nil {
		return nil, err
	}
	return r, nil
}

// translate returns regexp2's form of what rest starts with, and its length.
// Named groups become plain ones, because regexp2 would number them last.
func (r *byteRegexp) translate(rest string, inClass bool) (string, int, error) {
	switch {
	case rest[0] == '\\':
		return translateEscape(rest)
	case inClass && rest[0] == '[':
		return `\[`, 1, nil
	case inClass:
	case strings.HasPrefix(rest, "[^"):
		return "[^", 2, nil
	case strings.HasPrefix(rest, "{,"):
		if limit, _, ok := strings.Cut(rest[2:], "}"); ok && strings.Trim(limit, "0123456789") == "" {
			return "{0,", 2, nil
		}
	case strings.HasPrefix(rest, "(?P<"):
		name, _, _ := strings.Cut(rest[4:], ">")
		r.groups++
		r.names[name] = r.groups
		return "(", len(name) + 5, nil
	case strings.HasPrefix(rest, "(?P="):
		name, _, _ := strings.Cut(rest[4:], ")")
		if r.names[name] == 0 {
			return "", 0, fmt.Errorf("unknown group name '%s'", name)
		}
		return fmt.Sprintf(`(?:\%d)`, r.names[name]), len(name) + 5, nil
	case rest[0] == '(' && !strings.HasPrefix(rest, "(?"):
		r.groups++
	}
	return string(byteRune(rest[0])), 1, nil
}

func translateEscape(rest string) (string, int, error) {
	if len(rest) < 2 {
		return "", 0, errors.New("bad escape (end of pattern)")
	}
	switch c := rest[1]; {
	case c == 'Z':
		return `\z`, 2, nil
	case c == 'x' && len(rest) >= 4:
		if b, err := strconv.ParseUint(rest[2:4], 16, 8); err == nil {
			return fmt.Sprintf(`\u%04x`, byteRune(byte(b))), 4, nil
		}
	case c == '_' || c == '<' || c == '\'' || c >= 0x80:
		return string(byteRune(c)), 2, nil
	case !isLetter(c) || strings.IndexByte("AbBdDsSwWafnrtv", c) >= 0:
		return rest[:2], 2, nil
	}
	return "", 0, fmt.Errorf("bad escape %s", rest[:2])
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func (r *byteRegexp) find(text string) (*regexp2.Match, error) {
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = byteRune(text[i])
	}
	match, err := r.re.Find(runes, 0)
	if err != nil {
		return nil, failf("%v", err)
	}
	return match, nil
}

// locate returns where the first match in text starts and ends, or -1.
func (r *byteRegexp) locate(text string) (start, end int, err error) {
	match, err := r.find(text)
	if match == nil {
		return -1, -1, err
	}
	return match.Index, match.Index + match.Length, nil
}

// search returns the text of each group of the first match in text, or nil.
func (r *byteRegexp) search(text string) ([]string, error) {
	match, err := r.find(text)
	if match == nil {
		return nil, err
	}
	groups := make([]string, match.GroupCount())
	for i, group := range match.Groups() {
		groups[i] = text[group.Index : group.Index+group.Length]
	}
	return groups, nil
}

// expand is Python's Match.expand.
func (r *byteRegexp) expand(template string, groups []string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, `\`)
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		text, size, err := r.expandEscape(rest, groups)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		template = rest[size:]
	}
}

// expandEscape reads what follows a backslash in a template.
func (r *byteRegexp) expandEscape(rest string, groups []string) (text string, size int, err error) {
	group := func(name string, size int) (string, int, error) {
		n, err := strconv.Atoi(name)
		if err != nil {
			if n = r.names[name]; n == 0 {
				return "", 0, fmt.Errorf("unknown group name '%s'", name)
			}
		}
		if n < 0 || n >= len(groups) {
			return "", 0, fmt.Errorf("invalid group reference %d", n)
		}
		return groups[n], size, nil
	}
	leading := func(set string, most int) int { return min(len(rest)-len(strings.TrimLeft(rest, set)), most) }
	octals, digits := leading("01234567", 3), leading("0123456789", 2)
	switch {
	case rest == "":
		return "", 0, errors.New("bad escape (end of pattern)")
	case strings.HasPrefix(rest, "g<") && strings.Contains(rest, ">"):
		end := strings.IndexByte(rest, '>')
		return group(rest[2:end], end+1)
	case rest[0] == '0' || octals == 3:
		b, _ := strconv.ParseUint(rest[:octals], 8, 16)
		return string([]byte{byte(b)}), octals, nil
	case digits > 0:
		return group(rest[:digits], digits)
	}
	if i := strings.IndexByte(`abfnrtv\`, rest[0]); i >= 0 {
		return "\a\b\f\n\r\t\v\\"[i : i+1], 1, nil
	}
	if isLetter(rest[0]) {
		return "", 0, fmt.Errorf(`bad escape \%c`, rest[0])
	}
	return `\` + rest[:1], 1, nil
}
