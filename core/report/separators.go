package report

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/diagnose"
	"shevek/core/diagnose/finding"
)

// ShownDiagnosis returns a report as any format may show it: with its secrets masked, its long
// values cut, and a diff in place of those that have several lines.
func (c *Console) ShownDiagnosis(r diagnose.Report) diagnose.Report {
	r.Failing = slices.Clone(r.Failing)
	for i, o := range r.Failing {
		r.Failing[i] = c.shownOutcome(o)
	}
	r.Hosts = slices.Clone(r.Hosts)
	for i := range r.Hosts {
		checks := slices.Clone(r.Hosts[i].Checks)
		for j, check := range checks {
			checks[j].Name = c.Secrets.Mask(check.Name)
			checks[j].Value = c.shownValue(check.Value)
		}
		r.Hosts[i].Checks = checks
	}
	return r
}

func (c *Console) shownOutcome(o diagnose.Outcome) diagnose.Outcome {
	const maxMessage = 2000
	o.Task = c.Secrets.Mask(o.Task)
	o.Title = c.Secrets.Mask(o.Title)
	o.Message = cut(c.Secrets.Mask(o.Message), maxMessage)
	o.Separators = slices.Clone(o.Separators)
	for i, t := range o.Separators {
		o.Separators[i] = c.shownTrait(t)
	}
	return o
}

func cut(text string, length int) string {
	if short := fmt.Sprintf("%.*s", length, text); short != text {
		return short + "…"
	}
	return text
}

func (c *Console) shownValue(text string) string {
	const maxValue = 200
	return cut(finding.MaskLine(c.Secrets, strings.TrimSuffix(text, "\n")), maxValue)
}

func (c *Console) shownTrait(t diagnose.Trait) diagnose.Trait {
	const maxLines, maxCompared = 20, 128 << 10
	t.Name = c.shownValue(t.Name)
	t.Alike = slices.Clone(t.Alike)
	for i, name := range t.Alike {
		t.Alike[i] = c.shownValue(name)
	}
	if !strings.Contains(strings.TrimSuffix(t.Value, "\n")+strings.TrimSuffix(t.Usual, "\n"), "\n") {
		t.Value = c.shownValue(t.Value)
		t.Usual = c.shownValue(t.Usual)
		return t
	}
	var lines []string
	if len(t.Usual)+len(t.Value) <= maxCompared {
		lines = hunks(strings.TrimSuffix(t.Usual, "\n")+"\n", strings.TrimSuffix(t.Value, "\n")+"\n", 1, c.Secrets)
	}
	for i, line := range lines[:min(len(lines), maxLines)] {
		lines[i] = c.shownValue(line) + "\n"
	}
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("@@ and %d more lines @@\n", len(lines)-maxLines))
	}
	t.Diff = strings.Join(lines, "")
	t.Value = "differs"
	t.Usual = ""
	return t
}

const privateNote = "it may be private; --reveal shows it"

// separators prints the table of what sets the hosts of an outcome apart from the others, which have a title.
func (c *Console) separators(traits []diagnose.Trait, others string) {
	if len(traits) == 0 {
		return
	}
	c.Print(Plain, fmt.Sprintf("\n  %-42s %9s %9s", "What sets them apart", "these", others))
	for _, t := range traits {
		c.Print(Plain, fmt.Sprintf("    %-40s %9s %9s", Printable(t.Name+": "+t.Value), fmt.Sprintf("%d/%d", t.Affected, t.AffectedOf), fmt.Sprintf("%d/%d", t.Others, t.OthersOf)))
		if t.Usual != "" {
			c.Print(Plain, "      elsewhere: "+Printable(t.Usual))
		}
		if t.Private {
			c.Print(Plain, "      "+privateNote)
		}
		for line := range strings.Lines(t.Diff) {
			c.Print(diffColour(line), "      "+Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
		}
	}
}
