package edits

import "testing"

// In a group, a text is searched for as a pattern.
func TestASectionBetweenTextsIsThatBetweenPatterns(t *testing.T) {
	const text = "é a.b\nend a.b [x]\nend \xff"
	grouped := func(pattern string) string {
		if pattern == "" {
			return ""
		}
		return "(?:" + pattern + ")"
	}
	patterns := []string{"", "é", `a\.b`, "a.b", `b\nend`, "end", `\[x[]]`, "absent", "^end"}
	for _, after := range patterns {
		for _, before := range patterns {
			start, end, err := replaceArgs{After: after, Before: before}.section(text)
			wantStart, wantEnd, _ := replaceArgs{After: grouped(after), Before: grouped(before)}.section(text)
			if start != wantStart || end != wantEnd || err != nil {
				t.Errorf("after %q, before %q: got %d to %d, %v; want %d to %d", after, before, start, end, err, wantStart, wantEnd)
			}
		}
	}
}
