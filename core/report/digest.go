package report

import (
	"fmt"

	"shevek/core/diagnose"
	"shevek/core/engine/event"
	"shevek/core/python/shlex"
)

// Digest follows the recap with the failures grouped by cause, and with what sets their hosts
// apart. It says nothing of a lone failure that nothing sets apart.
type Digest struct {
	*Console
	Watch     diagnose.Watch
	Recording string // the file that the run writes or replays, if any
}

// Show implements Format.
func (d *Digest) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.ItemFinished:
		d.note(&ev.Outcome, false, true)
	case event.TaskFinished:
		d.note(&ev.Outcome, true, !ev.Ignored && !ev.Looped)
	case event.Recap:
		d.print(ev.Down)
	}
}

func (d *Digest) note(o *event.Outcome, ended, counts bool) {
	d.Watch.Note(o, ended)
	if counts && (o.Result.Failed || o.Result.Unreachable) {
		d.Watch.NoteFailure(o)
	}
}

func (d *Digest) print(down []string) {
	const maxGroups, maxSeparators = 10, 3
	groups := d.Watch.Explain(down, maxGroups)
	if len(groups) == 0 || len(groups) == 1 && len(groups[0].Hosts) == 1 && len(groups[0].Separators) == 0 {
		return
	}
	d.Banner("FAILURES BY CAUSE")
	for _, o := range groups[:min(len(groups), maxGroups)] {
		o = d.shownOutcome(o)
		d.Print(Failed, fmt.Sprintf("%s at [%s]: %.400s", countHosts(len(o.Hosts)), Printable(o.Task), Printable(o.Message)))
		d.Print(Plain, "  "+d.someOf(o.Hosts))
		d.separators(o.Separators[:min(len(o.Separators), maxSeparators)], othersIn(o))
		if len(o.Separators) > 0 {
			d.blankLine()
		}
	}
	if len(groups) > maxGroups {
		d.Print(Plain, fmt.Sprintf("and %d more causes", len(groups)-maxGroups))
	}
	if d.Recording != "" {
		d.Print(Plain, "To see all that sets these hosts apart, run: shevek diagnose --from "+shlex.Quote(d.Recording))
	} else {
		d.Print(Plain, "To compare their files, mounts, locks and more, run again with --record FILE, and then: shevek diagnose --from FILE")
	}
}
