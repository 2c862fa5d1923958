package system

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Match reports whether name matches pattern as Python's fnmatch has it: *
// matches any text, slashes too, and a [ that is never closed matches itself.
func Match(pattern, name string) bool {
	var retryPattern, retryName string
	starred := false
	for name != "" {
		if rest, ok := strings.CutPrefix(pattern, "*"); ok {
			pattern, retryPattern, retryName, starred = rest, rest, name, true
			continue
		}
		r, size := utf8.DecodeRuneInString(name)
		if rest, ok := matchOne(pattern, r, name[:size]); ok {
			pattern, name = rest, name[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = utf8.DecodeRuneInString(retryName)
		retryName = retryName[size:]
		pattern, name = retryPattern, retryName
	}
	return strings.Trim(pattern, "*") == ""
}

// matchOne matches the first element of pattern against one character.
func matchOne(pattern string, r rune, text string) (rest string, ok bool) {
	if rest, ok := strings.CutPrefix(pattern, "?"); ok {
		return rest, true
	}
	end := classEnd(pattern)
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

// classEnd returns the length of the [...] that pattern starts with, or 0.
func classEnd(pattern string) int {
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

// ExpandGlob answers one of Query.Globs for a file system in which list gives
// the names in a folder, and exists tells whether lstat finds a path.
func ExpandGlob(pattern string, list func(dir string) []string, exists func(path string) bool) []string {
	paths := []string{""}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		name := strings.TrimSuffix(part, "/")
		var next []string
		for _, dir := range paths {
			if !strings.ContainsAny(name, "*?[") {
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
	paths = slices.DeleteFunc(paths, func(path string) bool { return !exists(path) })
	slices.Sort(paths)
	return paths
}

// shellPattern writes a pattern as a shell word in which only the pattern
// characters are active.
func shellPattern(pattern string) string {
	var word strings.Builder
	for part := range strings.SplitAfterSeq(pattern, "/") {
		for part != "" {
			size := strings.IndexAny(part, "*?[")
			switch end := classEnd(part); {
			case end > 0:
				word.WriteString(shellClass(part[1 : end-1]))
				size = end
			case size == 0 && part[0] != '[':
				word.WriteByte(part[0])
				size = 1
			default:
				if size < 0 {
					size = len(part)
				}
				size = max(size, 1)
				word.WriteString(Quote(part[:size]))
			}
			part = part[size:]
		}
	}
	return word.String()
}

func shellClass(members string) string {
	word := "["
	for i, r := range members {
		if r == '-' || r == '!' && i == 0 {
			word += string(r)
		} else {
			word += Quote(string(r))
		}
	}
	return word + "]"
}

// KeepStanzas narrows data as PathQuery.Stanzas describes.
func KeepStanzas(data []byte, firstLines []string) []byte {
	kept := []byte{}
	inside := false
	for line := range bytes.Lines(data) {
		text := bytes.TrimSuffix(line, []byte("\n"))
		if inside || slices.ContainsFunc(firstLines, func(first string) bool { return first == string(text) }) {
			kept = append(kept, line...)
			inside = len(text) > 0
		}
	}
	return kept
}
