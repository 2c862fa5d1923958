package py

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// IsASCII reports whether s has only ASCII characters.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Upper is Python's str.upper.
func Upper(s string) string {
	if IsASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// Lower is Python's str.lower.
func Lower(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Capitalize is Python's str.capitalize.
func Capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	if size <= 1 {
		return Upper(s[:size]) + Lower(s)[size:]
	}
	return cases.Title(language.Und).String(s[:size]) + Lower(s)[len(Lower(s[:size])):]
}

func isCased(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsTitle(r) }

func title(s string) string {
	var b strings.Builder
	for s != "" {
		word := strings.TrimLeftFunc(s, func(r rune) bool { return !isCased(r) })
		rest := strings.TrimLeftFunc(word, isCased)
		b.WriteString(s[:len(s)-len(word)] + Capitalize(word[:len(word)-len(rest)]))
		s = rest
	}
	return b.String()
}

func swapCase(s string) string {
	return strings.Join(Map(Chars(s), func(c string) string {
		if IsUpper(c) {
			return Lower(c)
		}
		return Upper(c)
	}), "")
}

// IsUpper is Python's str.isupper.
func IsUpper(s string) bool {
	return strings.ContainsFunc(s, unicode.IsUpper) && !strings.ContainsFunc(s, unicode.IsLower)
}

// IsLower is Python's str.islower.
func IsLower(s string) bool {
	return strings.ContainsFunc(s, unicode.IsLower) && !strings.ContainsFunc(s, unicode.IsUpper)
}

// IsWord reports whether a regular expression's \w matches r.
func IsWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// Pad fills s to width characters. align is one of < > ^, or c for Python's str.center.
func Pad(s string, width int, fill string, align byte) string {
	gap := width - utf8.RuneCountInString(s)
	if gap <= 0 || width < 0 {
		return s
	}
	left := 0
	switch align {
	case '>':
		left = gap
	case '^':
		left = gap / 2
	case 'c':
		left = gap/2 + gap&width&1
	}
	return Repeat(fill, left) + s + Repeat(fill, gap-left)
}

// Replace is Python's str.replace.
func Replace(s, old, replacement string, count int) string {
	if grows := len(replacement) - len(old); grows > 0 && count < 0 {
		CheckText(len(s) + strings.Count(s, old)*grows)
	}
	return strings.Replace(s, old, replacement, count)
}

// Fields is Python's str.split with no arguments.
func Fields(s string) []string { return strings.FieldsFunc(s, syntax.IsSpace) }

// Split is Python's str.split. sep is nil for white space, and limit is negative for none.
func Split(s string, sep Value, limit int) []string {
	if limit < 0 || limit > len(s) {
		limit = len(s) + 1
	}
	if sep != nil {
		return strings.SplitN(s, separator(sep), limit+1)
	}
	var parts []string
	for {
		s = strings.TrimLeftFunc(s, syntax.IsSpace)
		if s == "" {
			return parts
		}
		end := strings.IndexFunc(s, syntax.IsSpace)
		if end < 0 || len(parts) == limit {
			return append(parts, s)
		}
		parts = append(parts, s[:end])
		s = s[end:]
	}
}

func separator(sep Value) string {
	text := AsString(sep)
	if text == "" {
		Fail("empty separator")
	}
	return text
}

// Reversed returns the characters of s from last to first.
func Reversed(s string) string {
	chars := Chars(s)
	slices.Reverse(chars)
	return strings.Join(chars, "")
}

func splitFromRight(s string, sep Value, limit int) []string {
	if sep != nil {
		sep = Str(Reversed(AsString(sep)))
	}
	parts := Map(Split(Reversed(s), sep, limit), Reversed)
	slices.Reverse(parts)
	return parts
}

// SplitLines is Python's str.splitlines.
func SplitLines(s string, keepEnds bool) (lines []string) {
	for s != "" {
		line, ending, rest := value.CutLine(s)
		if keepEnds {
			line += ending
		}
		lines = append(lines, line)
		s = rest
	}
	return lines
}

// ExpandTabs is Python's str.expandtabs.
func ExpandTabs(s string, size int) string {
	var b strings.Builder
	column := 0
	for _, c := range Chars(s) {
		switch {
		case c == "\n" || c == "\r":
			column = 0
		case c != "\t":
			column++
		case size > 0:
			c = Repeat(" ", size-column%size)
			column = 0
		default:
			c = ""
		}
		b.WriteString(c)
		CheckText(b.Len())
	}
	return b.String()
}

// Join is strings.Join within MaxText.
func Join(parts []string, sep string) string {
	size := len(sep) * len(parts)
	for _, part := range parts {
		size += len(part)
	}
	CheckText(size)
	return strings.Join(parts, sep)
}
