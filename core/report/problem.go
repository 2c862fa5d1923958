package report

import (
	"fmt"
	"strconv"
	"strings"

	"shevek/core/value"
)

const (
	contextLines = 2   // shown above the line at fault
	excerptWidth = 120 // longer source lines are cut
)

// describe lays out a problem: its message, then each cause that has a place of
// its own, with the source lines and the remedy.
func describe(p *value.Problem) string {
	var sections []string
	for link := p; link != nil; {
		section := *link
		for link = link.Cause; link != nil && addsNoPlace(link, section.Pos); link = link.Cause {
			section.Summary = strings.TrimRight(section.Summary, ". ") + ": " + link.Summary
			section.Remedy = strings.TrimSpace(section.Remedy + "\n" + link.Remedy)
			if section.Pos == nil {
				section.Pos = link.Pos
			}
		}
		sections = append(sections, describeOne(&section))
	}
	if len(sections) == 1 {
		return sections[0]
	}
	return p.Message() + "\n\n" + strings.Join(sections, "<<< caused by >>>\n\n")
}

func addsNoPlace(cause *value.Problem, at *value.Pos) bool {
	return at == nil || cause.Pos == nil || *cause.Pos == *at
}

func describeOne(p *value.Problem) string {
	if p.Pos == nil || p.Pos.Source == nil {
		return strings.TrimSpace(p.Summary + "\n" + p.Remedy)
	}
	text := p.Summary + "\nOrigin: " + p.Pos.String() + "\n\n"
	if lines := excerpt(p.Pos); lines != "" {
		text += lines + "\n\n"
	}
	if p.Remedy != "" {
		text += p.Remedy + "\n\n"
	}
	return text
}

// excerpt returns the numbered lines that lead up to pos, and a mark under it.
func excerpt(pos *value.Pos) string {
	if pos.Line == 0 || pos.Source.Text == "" {
		return ""
	}
	if pos.Source.Secret {
		return "(source not shown: the file is vaulted)"
	}
	lines := strings.SplitN(pos.Source.Text, "\n", pos.Line+1)
	if len(lines) < pos.Line {
		return ""
	}
	digits := len(strconv.Itoa(pos.Line))
	room := excerptWidth - digits - 1
	var b strings.Builder
	var line []rune
	for n := max(pos.Line-contextLines, 1); n <= pos.Line; n++ {
		line = []rune(strings.ReplaceAll(strings.TrimSuffix(lines[n-1], "\r"), "\t", " "))
		if len(line) > room {
			line = append(line[:room-3], '.', '.', '.')
		}
		fmt.Fprintf(&b, "%*d%s\n", digits, n, strings.TrimRight(" "+string(line), " "))
	}
	indent, label := digits+pos.Column, "column "+strconv.Itoa(pos.Column)
	switch {
	case pos.Column == 0:
		return b.String() + strings.Repeat(" ", digits+1) + strings.Repeat("^", len(line))
	case pos.Column > room:
		return strings.TrimSuffix(b.String(), "\n")
	case indent+2+len(label) > excerptWidth:
		return b.String() + strings.Repeat(" ", indent-len(label)-1) + label + " ^"
	}
	return b.String() + strings.Repeat(" ", indent) + "^ " + label
}
