package report

import (
	"fmt"
	"strconv"
	"strings"

	"shevek/core/check"
)

// Check prints what shevek check has found. Paths within dir are given from there.
func (c *Console) Check(found check.Report, dir string) {
	text := &checkText{dir: strings.TrimSuffix(dir, "/") + "/", everyPlace: c.Verbosity > 0}
	text.table("Native", check.Native, found.Uses)
	text.table("Bridged", check.Bridged, found.Uses)
	text.notes("Not checked", found.Unchecked)
	text.unsupported(found)
	text.notes("Errors", found.Errors)
	fmt.Fprintf(text, "native=%d bridged=%d unsupported=%d unchecked=%d errors=%d", found.Count(check.Native), found.Count(check.Bridged),
		found.Count(check.Unsupported), len(found.Unchecked), len(found.Errors))
	if found.Ignored > 0 {
		fmt.Fprintf(text, " ignored=%d", found.Ignored)
	}
	c.Print(Plain, text.String())
}

// checkText lays out a report, with what matters most at the end.
type checkText struct {
	strings.Builder
	dir        string
	everyPlace bool
}

func (t *checkText) place(p check.Place) string {
	if p.Line == 0 {
		return strings.TrimPrefix(p.File, t.dir)
	}
	return strings.TrimPrefix(p.File, t.dir) + ":" + strconv.Itoa(p.Line)
}

// places lists the first few places.
func (t *checkText) places(all []check.Place, few int) string {
	if len(all) == 0 {
		return "by default"
	} else if t.everyPlace {
		few = len(all)
	}
	var shown []string
	for _, p := range all[:min(few, len(all))] {
		shown = append(shown, t.place(p))
	}
	if len(all) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(all)-few)
	}
	return strings.Join(shown, ", ")
}

func (t *checkText) table(heading string, support check.Support, uses []check.Use) {
	if (check.Report{Uses: uses}).Count(support) == 0 {
		return
	}
	fmt.Fprintln(t, heading)
	table := NewTable(t)
	for _, use := range uses {
		if use.Support == support {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", use.Kind, use.Name, t.places(use.Places, 1))
		}
	}
	_ = table.Flush() // a strings.Builder cannot fail
	fmt.Fprintln(t)
}

func (t *checkText) explain(lines ...string) {
	for _, line := range lines {
		if line != "" {
			fmt.Fprintf(t, "    %s\n", strings.ReplaceAll(line, "\n", "\n    "))
		}
	}
}

func (t *checkText) unsupported(found check.Report) {
	n := found.Count(check.Unsupported)
	if n == 0 {
		return
	}
	fmt.Fprintln(t, "Unsupported")
	for _, use := range found.Uses[:n] {
		fmt.Fprintf(t, "  %s %s: %s\n", use.Kind, use.Name, t.places(use.Places, 3))
		t.explain(use.Why, use.Remedy)
	}
	fmt.Fprintln(t)
}

func (t *checkText) notes(heading string, notes []check.Note) {
	if len(notes) == 0 {
		return
	}
	fmt.Fprintln(t, heading)
	for _, note := range notes {
		fmt.Fprintf(t, "  %s\n", strings.TrimPrefix(t.place(note.Place)+": "+note.Message, ": "))
		t.explain(note.Remedy)
	}
	fmt.Fprintln(t)
}
