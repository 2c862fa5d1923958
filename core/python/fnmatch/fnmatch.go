// Package fnmatch matches names against wildcard patterns, as Python's fnmatch and glob do.
package fnmatch

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Match reports whether name matches pattern. A *
// matches any text, slashes too, and a [ that is never closed matches itself.
func Match(pattern, name string) bool {
	var retryPattern, retryName string
	starred := false
	for name != "" {
		if rest, ok := strings.CutPrefix(pattern, "*"); ok {
			pattern = rest
			retryPattern = rest
			retryName = name
			starred = true
			continue
		}
		r, size := utf8.DecodeRuneInString(name)
		if rest, ok := matchOne(pattern, r, name[:size]); ok {
			pattern = rest
			name = name[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = utf8.DecodeRuneInString(retryName)
		retryName = retryName[size:]
		pattern = retryPattern
		name = retryName
	}
	return strings.Trim(pattern, "*") == ""
}

// matchOne matches the first element of pattern against one character.
func matchOne(pattern string, r rune, text string) (rest string, ok bool) {
	if rest, ok := strings.CutPrefix(pattern, "?"); ok {
		return rest, true
	}
	end := ClassLen(pattern)
	if end == 0 {
		return strings.CutPrefix(pattern, text)
	}
	members, negated := strings.CutPrefix(pattern[1:end-1], "!")
	set := []rune(members)
	for i := 0; i < len(set) && !ok; i++ {
		low := set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			i += 2
		}
		ok = low <= r && r <= set[i]
	}
	return pattern[end:], ok != negated
}

// ClassLen returns the length of the [...] that pattern starts with, or 0.
func ClassLen(pattern string) int {
	if !strings.HasPrefix(pattern, "[") {
		return 0
	}
	first := 2 // a ] in first place is a member
	if strings.HasPrefix(pattern, "[!") {
		first = 3
	}
	if first > len(pattern) {
		return 0
	}
	if i := strings.IndexByte(pattern[first:], ']'); i >= 0 {
		return first + i + 1
	}
	return 0
}

// MatchAny reports whether name matches one of the patterns.
func MatchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// HasWildcard reports whether pattern may match something other than itself.
func HasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// Escape returns a pattern that matches only s.
func Escape(s string) string {
	if !HasWildcard(s) {
		return s
	}
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(s)
}

// Glob returns the paths that a pattern leads to, in the order in which list gives the names
// in a folder. A part with no wildcard is not looked for, so a path may not exist. Only a
// leading dot matches a leading dot.
func Glob(pattern string, list func(dir string) []string) []string {
	if !HasWildcard(pattern) {
		return []string{pattern}
	}
	paths := []string{""}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		name := strings.TrimSuffix(part, "/")
		var next []string
		for _, dir := range paths {
			if !HasWildcard(name) {
				next = append(next, dir+part)
				continue
			}
			for _, entry := range list(dir + ".") {
				if (entry[0] != '.' || name[0] == '.') && Match(name, entry) {
					next = append(next, dir+entry+part[len(name):])
				}
			}
		}
		paths = next
	}
	return paths
}
