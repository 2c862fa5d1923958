// Package strs holds the small helpers for text and lists that several families of modules use.
package strs

import (
	"slices"
	"strconv"
	"strings"
)

// Unescape reads the backslash escapes of a Python bytes literal, and keeps unknown ones.
func Unescape(text string) string {
	var out []byte
	for text != "" {
		c := rune(text[0])
		rest := text[1:]
		if c == '\\' && rest != "" && !strings.ContainsAny(rest[:1], "uU") {
			if escaped, _, tail, err := strconv.UnquoteChar(text, rest[0]); err == nil {
				c = escaped
				rest = tail
			}
		}
		out = append(out, byte(c))
		text = rest
	}
	return string(out)
}

// UnixNewlines ends each line with a line feed alone.
func UnixNewlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Settings reads lines of a key, a separator and a value that may be quoted.
func Settings(text, separator string) map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(text) {
		if key, setting, ok := strings.Cut(line, separator); ok && line[0] != '#' {
			all[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(setting), `"'`)
		}
	}
	return all
}

// First returns the first item, or the zero value.
func First[T any](list []T) (first T) {
	if len(list) > 0 {
		first = list[0]
	}
	return first
}

// Except returns the items of list that others lacks.
func Except[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(others, item) })
}

// JoinLines ends each line with a newline, and joins them.
func JoinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// Lines splits text at newlines only.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// YesNo returns "yes" or "no".
func YesNo(on bool) string {
	if on {
		return "yes"
	}
	return "no"
}

// If returns flag if on is true, and else "".
func If(on bool, flag string) string {
	if on {
		return flag
	}
	return ""
}

// SingleQuoted quotes a word for a shell, even one that needs no quotes.
func SingleQuoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'" }

// ContainsAny reports whether text holds any of parts.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// Number reads a whole number, and gives 0 for anything else.
func Number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
