package report

import (
	"strings"

	"shevek/core/value"
)

// describe lays out a problem: its message, then each cause that has a place of
// its own, with the source lines and the remedy.
func (c *Console) describe(p *value.Problem) string {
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
		sections = append(sections, c.describeOne(&section))
	}
	if len(sections) == 1 {
		return sections[0]
	}
	return p.Message() + "\n\n" + strings.Join(sections, "<<< caused by >>>\n\n")
}

func addsNoPlace(cause *value.Problem, at *value.Pos) bool {
	return at == nil || cause.Pos == nil || *cause.Pos == *at
}

func (c *Console) describeOne(p *value.Problem) string {
	if p.Pos == nil || p.Pos.Source == nil {
		return strings.TrimSpace(p.Summary + "\n" + p.Remedy)
	}
	text := p.Summary + "\nOrigin: " + p.Pos.String() + "\n\n"
	if lines := excerpt(p.Pos, c.Secrets); lines != "" {
		text += lines + "\n\n"
	}
	if p.Remedy != "" {
		text += p.Remedy + "\n\n"
	}
	return text
}
