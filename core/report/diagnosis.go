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
		return Printable(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more (-v lists them)", Printable(strings.Join(names[:few], ", ")), len(names)-few)
}

func countHosts(n int) string {
	if n == 1 {
		return "1 host"
	}
	return fmt.Sprintf("%d hosts", n)
}

func summarise(r diagnose.Report) string {
	if r.CutShort {
		return fmt.Sprintf("%s recorded, in a run that did not finish. A task had failed on %d, and none yet on %d.", countHosts(len(r.Hosts)), len(r.Hosts)-len(r.Unfinished), len(r.Unfinished))
	}
	if r.Recording != "" {
		return fmt.Sprintf("%s recorded. No task failed on %d, and one did on %d.", countHosts(len(r.Hosts)), len(r.Working), len(r.Hosts)-len(r.Working))
	}
	return fmt.Sprintf("%s probed. Ansible would work on %d, and fail on %d.", countHosts(len(r.Hosts)), len(r.Working), len(r.Hosts)-len(r.Working))
}

const autoCopes = "Shevek's own delivery, auto, works around this."

// Diagnosis prints what is wrong with a fleet.
func (c *Console) Diagnosis(r diagnose.Report) {
	c.Print(Plain, summarise(r))
	for _, o := range r.Failing {
		c.Print(Failed, fmt.Sprintf("\nFAILING on %s: %s", countHosts(len(o.Hosts)), Printable(o.Title)))
		c.outcome(o)
	}
	for _, o := range r.Warnings {
		c.Print(Changed, fmt.Sprintf("\nWARNING on %s: %s", countHosts(len(o.Hosts)), o.Title))
		c.outcome(o)
	}
	if len(r.Unfinished) > 0 {
		c.Print(Changed, fmt.Sprintf("\nUNFINISHED on %s", countHosts(len(r.Unfinished))))
		c.Print(Plain, "  "+c.someOf(r.Unfinished))
	}
	if len(r.Working) > 0 {
		c.Print(OK, fmt.Sprintf("\nWORKING on %s", countHosts(len(r.Working))))
		c.Print(Plain, "  "+c.someOf(r.Working))
	}
}

// othersIn returns what the hosts are called that the failing ones are compared with.
func othersIn(o diagnose.Outcome) string {
	if o.Task != "" {
		return "passed"
	}
	return "working"
}

func (c *Console) outcome(o diagnose.Outcome) {
	c.Print(Plain, "  "+c.someOf(o.Hosts))
	if o.Effect != "" {
		c.Print(Plain, "  "+Printable(o.Effect))
	}
	if o.Message != "" {
		c.Print(Plain, fmt.Sprintf("  %s: %s", Printable(o.Hosts[0]), Printable(strings.Join(strings.Fields(o.Message), " "))))
	}
	c.separators(o.Separators, othersIn(o))
	if o.Remedy != "" {
		c.Print(Plain, "\n  Remedy: "+o.Remedy)
	}
	if len(o.Edits) > 0 {
		var files []string
		for _, edit := range o.Edits {
			files = append(files, edit.File)
		}
		c.Print(Plain, fmt.Sprintf("  For just these hosts, add to %s:\n      %s", c.someOf(files), o.Edits[0].Line))
	}
	if o.AutoCopes {
		c.Print(Plain, "  "+autoCopes)
	}
}
