package re

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"shevek/core/python"
)

// Substitute replaces up to limit matches in s, or all when limit is 0, and says how many
// it replaced. The replacement may have escapes, and refer to groups.
func (r *Regexp) Substitute(s, replacement string, limit int) (string, int, error) {
	t, err := r.parseTemplate(replacement)
	if err != nil || limit < 0 {
		return s, 0, err
	}
	var b strings.Builder
	count := 0
	done := 0
	var tooLong error
	err = r.each(s, func(m Match) bool {
		if count == 0 {
			b.Grow(len(s) + len(s)/16)
		}
		start, end := m.Span(0)
		b.WriteString(s[done:start])
		tooLong = t.write(&b, m)
		done = end
		count++
		return tooLong == nil && count != limit
	})
	if err = cmp.Or(err, tooLong); err != nil || count == 0 {
		return s, 0, err
	}
	b.WriteString(s[done:])
	return b.String(), count, nil
}

// Expand returns what Substitute would put in the place of the match.
func (m Match) Expand(replacement string) (string, error) {
	t, err := m.regexp.parseTemplate(replacement)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = t.write(&b, m)
	return b.String(), err
}

// template is a parsed replacement: the groups that it refers to, and the text around them.
type template struct {
	literals []string
	groups   []int
}

func (t template) write(b *strings.Builder, m Match) error {
	for i, literal := range t.literals {
		b.WriteString(literal)
		if i < len(t.groups) {
			captured, _ := m.Group(t.groups[i])
			b.WriteString(captured)
		}
		if err := python.CheckLength(b.Len()); err != nil {
			return err
		}
	}
	return nil
}

func (r *Regexp) parseTemplate(replacement string) (template, error) {
	var t template
	literal := ""
	for {
		before, after, found := strings.Cut(replacement, `\`)
		literal += before
		if !found {
			t.literals = append(t.literals, literal)
			return t, nil
		}
		in := python.Scanner{Rest: after}
		text, group, err := r.templateEscape(&in)
		if err != nil {
			return t, err
		}
		literal += text
		replacement = in.Rest
		if group == "" {
			continue
		}
		n, err := r.GroupNumber(group)
		if err != nil {
			return t, err
		}
		t.literals = append(t.literals, literal)
		t.groups = append(t.groups, n)
		literal = ""
	}
}

// templateEscape reads what follows a backslash: some text, or the name or number of a group.
func (r *Regexp) templateEscape(in *python.Scanner) (text, group string, err error) {
	if in.Rest == "" {
		return "", "", python.Errorf("bad escape (end of pattern)")
	}
	if code, ok := scanOctal(in); ok {
		return fromRunes([]rune{r.flags.character(code)}), "", nil
	}
	if c := in.Accept(controlLetters); c != 0 {
		return string(control(c)), "", nil
	}
	if name, rest, closed := strings.Cut(in.Rest, ">"); closed && len(name) > 2 && name[:2] == "g<" {
		in.Rest = rest
		return "", name[2:], nil
	}
	if number := in.RunUpTo(digits, 2); number != "" {
		return "", number, nil
	}
	if c := rune(in.Rest[0]); c < utf8.RuneSelf && unicode.IsLetter(c) {
		return "", "", python.Errorf(`bad escape \%s`, python.Data(in.Rest[:1]))
	}
	in.Accept(`\`)
	return `\`, "", nil
}
