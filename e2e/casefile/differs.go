package casefile

import (
	"fmt"
	"strings"
)

// Wanted returns what Shevek must do: what real Ansible did, with the edits of the
// case's section "differs", if it has one.
func (c *Case) Wanted() (Outcome, error) {
	want := c.Expected()
	if !c.has(differsSection) {
		return want, nil
	}
	reason, edits, _ := strings.Cut(c.section(differsSection), "\n")
	if reason == "" || strings.ContainsAny(reason[:1], "-+ ") || edits == "" {
		return want, fmt.Errorf("%s: the section %s needs a line that says why, and then edits", c.Path, differsSection)
	}
	for edit := range strings.SplitSeq(edits, "\n\n") {
		if err := want.apply(edit); err != nil {
			return want, fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	return want, nil
}

// ParseEdit reads the lines of a unified diff, and returns the text that they replace and what takes its place.
func ParseEdit(edit string) (before, after string, err error) {
	for line := range strings.Lines(strings.Trim(edit, "\n") + "\n") {
		if !strings.ContainsAny(line[:1], "-+ ") {
			return "", "", fmt.Errorf("%q starts with none of -, + and a space", line)
		}
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after, nil
}

// apply makes one edit wherever it fits.
func (o *Outcome) apply(edit string) error {
	before, after, err := ParseEdit(edit)
	if err != nil {
		return err
	}
	if before == "" {
		return fmt.Errorf("an edit that only adds lines needs a line before or after them:\n%s", after)
	}
	edited := Outcome{Output: replaceLines(o.Output, before, after), Files: replaceLines(o.Files, before, after)}
	if edited == *o {
		return fmt.Errorf("the recording does not have these lines:\n%s", before)
	}
	*o = edited
	return nil
}

func replaceLines(text, before, after string) string {
	var b strings.Builder
	for text != "" {
		if rest, ok := strings.CutPrefix(text, before); ok {
			b.WriteString(after)
			text = rest
			continue
		}
		line, rest, _ := strings.Cut(text, "\n")
		b.WriteString(line + "\n")
		text = rest
	}
	return b.String()
}
