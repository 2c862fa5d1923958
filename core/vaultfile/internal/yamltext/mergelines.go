package yamltext

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// Versions are the two sides of a merge, and what they both come from.
type Versions[T any] struct{ Base, Ours, Theirs T }

// Each converts all three.
func Each[T, U any](v Versions[T], convert func(T) U) Versions[U] {
	return Versions[U]{convert(v.Base), convert(v.Ours), convert(v.Theirs)}
}

// Changed returns the side that differs from the base. It is false if both do, in different ways.
func Changed[T comparable](v Versions[T]) (T, bool) {
	if v.Ours == v.Base {
		return v.Theirs, true
	}
	return v.Ours, v.Theirs == v.Base || v.Theirs == v.Ours
}

// keptLines says for each line of base where it is in side, or -1.
func keptLines(base, side []string) []int {
	kept := slices.Repeat([]int{-1}, len(base))
	for _, match := range difflib.NewMatcher(base, side).GetMatchingBlocks() {
		for i := range match.Size {
			kept[match.A+i] = match.B + i
		}
	}
	return kept
}

// mergeLines merges each stretch between two lines that both sides have kept.
func (m *merger) mergeLines(path Path, v Versions[string]) string {
	if text, ok := Changed(v); ok {
		return text
	}
	lines := Each(v, func(text string) []string { return append(slices.Collect(strings.Lines(text)), "") })
	inOurs := keptLines(lines.Base, lines.Ours)
	inTheirs := keptLines(lines.Base, lines.Theirs)
	inOurs[len(inOurs)-1] = len(lines.Ours) - 1
	inTheirs[len(inTheirs)-1] = len(lines.Theirs) - 1
	var b strings.Builder
	var from Versions[int]
	for i, line := range lines.Base {
		if inOurs[i] < 0 || inTheirs[i] < 0 {
			continue
		}
		stretch := Versions[string]{
			strings.Join(lines.Base[from.Base:i], ""),
			strings.Join(lines.Ours[from.Ours:inOurs[i]], ""),
			strings.Join(lines.Theirs[from.Theirs:inTheirs[i]], ""),
		}
		b.WriteString(m.mergeWhole(path, stretch) + line)
		from = Versions[int]{i + 1, inOurs[i] + 1, inTheirs[i] + 1}
	}
	return b.String()
}

// mergeWhole takes one side, or marks a conflict.
func (m *merger) mergeWhole(path Path, v Versions[string]) string {
	if text, ok := Changed(v); ok {
		return text
	}
	m.conflicts = append(m.conflicts, path)
	return "<<<<<<< ours\n" + v.Ours + "=======\n" + v.Theirs + ">>>>>>> theirs\n"
}

// HasConflict reports whether text still has the marks of a conflict.
func HasConflict(text string) bool {
	return strings.Contains("\n"+strings.TrimPrefix(text, bom), "\n<<<<<<< ") || strings.Contains(text, "\n>>>>>>> ")
}
