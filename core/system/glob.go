package system

import (
	"bytes"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/python/shlex"
)

// ExpandGlob answers one of Query.Globs for a file system in which list gives
// the names in a folder, and exists tells whether lstat finds a path.
func ExpandGlob(pattern string, list func(dir string) []string, exists func(path string) bool) []string {
	paths := slices.DeleteFunc(fnmatch.Glob(pattern, list), func(path string) bool { return !exists(path) })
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
			switch end := fnmatch.ClassLen(part); {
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
				word.WriteString(shlex.Quote(part[:size]))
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
			word += shlex.Quote(string(r))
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
