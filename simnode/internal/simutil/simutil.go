// Package simutil has the small operations on words, lines and rows that the simulator's
// model and its programs share.
package simutil

import (
	"slices"
	"strconv"
	"strings"
)

// Pick is a if on, and else b.
func Pick[T any](on bool, a, b T) T {
	if on {
		return a
	}
	return b
}

// StatusOf is the exit status of a test.
func StatusOf(holds bool) int { return Pick(holds, 0, 1) }

// OneOf reports whether word is among those of a list with spaces.
func OneOf(word, list string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// SplitLines returns the lines without their line breaks.
func SplitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// JoinLines ends each line with a line break.
func JoinLines(lines []string) string {
	return strings.Join(lines, "\n") + Pick(len(lines) > 0, "\n", "")
}

// Without returns a copy of list that lacks item.
func Without(list []string, item string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return s == item })
}

// Collect maps inputs to their answers.
func Collect[In, Out any](inputs []In, answer func(In) Out) []Out {
	outputs := slices.Grow([]Out(nil), len(inputs))
	for _, input := range inputs {
		outputs = append(outputs, answer(input))
	}
	return outputs
}

// Number is 0 for text that is not one.
func Number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// IsID reports whether text is a user or group id.
func IsID(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

// Wildcard reports whether text fits a pattern in which * stands for anything.
func Wildcard(pattern, text string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, part)
	if !more {
		return ok && text == ""
	}
	for ok {
		part, pattern, more = strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}

// JoinRows is JoinLines for rows of fields.
func JoinRows(rows [][]string, separator string) string {
	return JoinLines(Collect(rows, func(row []string) string { return strings.Join(row, separator) }))
}

// RowWith returns the index of the first row that has text in a column, or -1.
func RowWith(rows [][]string, column int, text string) int {
	return slices.IndexFunc(rows, func(row []string) bool { return row[column] == text })
}

// Named is true of the rows that start with name.
func Named(name string) func([]string) bool {
	return func(row []string) bool { return row[0] == name }
}
