package report

import (
	"fmt"
	"strings"

	"shevek/core/diagnose"
)

// someOf lists the first few names, or all under -v.
func (c *Console) someOf(names []string) string {
	const few = 12
	if len(names) <= few || c.Verbosity > 0 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more (-v lists them)", strings.Join(names[:few], ", "), len(names)-few)
}

func countHosts(n int) string {
	if n == 1 {
		return "1 host"
	}
	return fmt.Sprintf("%d hosts", n)
}

func summarise(r diagnose.Report) string {
	return fmt.Sprintf("%s probed. Ansible would work on %d, and fail on %d.", countHosts(len(r.Hosts)), len(r.Working), len(r.Hosts)-len(r.Working))
}

const autoCopes = "Shevek's own delivery, auto, works around this."

// Diagnosis prints what is wrong with a fleet.
func (c *Console) Diagnosis(r diagnose.Report) {
	c.Print(Plain, summarise(r))
	for _, o := range r.Failing {
		c.Print(Failed, fmt.Sprintf("\nFAILING on %s: %s", countHosts(len(o.Hosts)), o.Title))
		c.outcome(o)
	}
	for _, o := range r.Warnings {
		c.Print(Changed, fmt.Sprintf("\nWARNING on %s: %s", countHosts(len(o.Hosts)), o.Title))
		c.outcome(o)
	}
	if len(r.Working) > 0 {
		c.Print(OK, fmt.Sprintf("\nWORKING on %s", countHosts(len(r.Working))))
		c.Print(Plain, "  "+c.someOf(r.Working))
	}
}

func (c *Console) outcome(o diagnose.Outcome) {
	var b strings.Builder
	fmt.Fprintf(&b, "  %s\n  %s\n", c.someOf(o.Hosts), o.Effect)
	if o.Message != "" {
		fmt.Fprintf(&b, "  %s: %s\n", o.Hosts[0], Printable(strings.Join(strings.Fields(o.Message), " ")))
	}
	if len(o.Separators) > 0 {
		fmt.Fprintf(&b, "\n  %-42s %9s %9s\n", "What sets them apart", "these", "working")
	}
	for _, t := range o.Separators {
		fmt.Fprintf(&b, "    %-40s %9s %9s\n", Printable(t.Name+": "+t.Value), fmt.Sprintf("%d/%d", t.Affected, len(o.Hosts)), fmt.Sprintf("%d/%d", t.Others, t.OthersOf))
	}
	fmt.Fprintf(&b, "\n  Remedy: %s\n", o.Remedy)
	if len(o.Edits) > 0 {
		var files []string
		for _, edit := range o.Edits {
			files = append(files, edit.File)
		}
		fmt.Fprintf(&b, "  For just these hosts, add to %s:\n      %s\n", c.someOf(files), o.Edits[0].Line)
	}
	if o.AutoCopes {
		fmt.Fprintf(&b, "  %s\n", autoCopes)
	}
	c.Print(Plain, b.String())
}
