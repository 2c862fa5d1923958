package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"shevek/core/engine/event"
	"shevek/core/playbook"
)

// Timer is the ansible.posix.timer callback.
type Timer struct {
	*Console
	Started time.Time
}

// Show implements Format.
func (t Timer) Show(ev event.Event) {
	if _, ok := ev.(event.Recap); ok {
		s := int(time.Since(t.Started).Seconds())
		t.Banner("PLAYBOOK RECAP")
		t.Print(Plain, fmt.Sprintf("Playbook run took %d days, %d hours, %d minutes, %d seconds\n\r", s/86400, s/3600%24, s/60%60, s%60))
	}
}

// span is the time that some tasks have taken.
type span struct {
	name, path string
	took       time.Duration
}

// stopwatch gives the time from each task's start to the next one's to a span.
type stopwatch[K comparable] struct {
	spans   []*span // in the order in which they were first met
	byKey   map[K]*span
	current *span
	last    time.Time
}

// lap ends the current span, and returns the line that says when.
func (w *stopwatch[K]) lap(started time.Time) string {
	now := time.Now()
	took := now.Sub(cmp.Or(w.last, started))
	if w.current != nil {
		w.current.took += took
	}
	w.current = nil
	w.last = now
	text := fmt.Sprintf("%s (%s)       %s ", now.Format("Monday 02 January 2006  15:04:05 -0700"), clockFace(took), clockFace(now.Sub(started)))
	return text + strings.Repeat("*", max(defaultWidth-len(text), 3)) + " "
}

func (w *stopwatch[K]) begin(key K, s span) {
	if w.byKey == nil {
		w.byKey = map[K]*span{}
	}
	if w.byKey[key] == nil {
		w.spans = append(w.spans, &s)
		w.byKey[key] = &s
	}
	w.current = w.byKey[key]
}

func (w *stopwatch[K]) sorted(order Order) []*span {
	direction := map[Order]int{Ascending: 1, Descending: -1}[order]
	return slices.SortedStableFunc(slices.Values(w.spans), func(a, b *span) int { return direction * cmp.Compare(a.took, b.took) })
}

func clockFace(d time.Duration) string {
	ms := d.Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000)
}

func dashes(text string, width int) string {
	return strings.Repeat("-", max(width-utf8.RuneCountInString(text), 0))
}

func (s *span) line(width int) string {
	const timeWidth = 9
	name := s.name + " "
	seconds := fmt.Sprintf(" %.2fs", s.took.Seconds())
	return name + dashes(name, width-timeWidth) + dashes(seconds, timeWidth) + seconds
}

func (c *Console) rule(of string) { c.Print(Plain, strings.Repeat(of, defaultWidth)+" ") }

// Order is the order of the tasks in a profile's summary.
type Order string

// The orders. Any other leaves the tasks as they ran.
const (
	Ascending  Order = "ascending"
	Descending Order = "descending"
)

// TaskProfile is the ansible.posix.profile_tasks callback.
type TaskProfile struct {
	*Console
	Started     time.Time
	SummaryOnly bool
	Order       Order
	Limit       int // of the tasks in the summary

	watch stopwatch[*playbook.Task]
}

// Show implements Format.
func (p *TaskProfile) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.TaskStarted:
		line := p.watch.lap(p.Started)
		if !p.SummaryOnly {
			p.Print(Plain, line)
		}
		p.watch.begin(ev.Task.Loaded, span{name: ev.Task.Name, path: pathOf(ev.Task.Pos)})
	case event.Recap:
		p.Banner("TASKS RECAP")
		p.Print(Plain, p.watch.lap(p.Started))
		p.rule("=")
		spans := p.watch.sorted(p.Order)
		for _, s := range spans[:min(p.Limit, len(spans))] {
			line := s.line(p.columns())
			path := s.path + " "
			if p.Verbosity >= 2 {
				line += "\n" + path + dashes(path, p.columns())
			}
			p.Print(Plain, line)
		}
	}
}

// RoleProfile is the ansible.posix.profile_roles callback. A task outside any role
// counts under the name of its action.
type RoleProfile struct {
	*Console
	Started     time.Time
	SummaryOnly bool

	watch stopwatch[string]
}

// Show implements Format.
func (p *RoleProfile) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.TaskStarted:
		line := p.watch.lap(p.Started)
		if !p.SummaryOnly {
			p.Print(Plain, line)
		}
		name := ev.Task.Loaded.Written
		if role := ev.Task.Loaded.Role; role != nil {
			name = role.Name
		}
		p.watch.begin(name, span{name: name})
	case event.Recap:
		p.Banner("ROLES RECAP")
		p.Print(Plain, p.watch.lap(p.Started))
		p.rule("=")
		total := span{name: "total"}
		for _, s := range p.watch.sorted(Descending) {
			total.took += s.took
			p.Print(Plain, s.line(defaultWidth))
		}
		p.rule("~")
		p.Print(Plain, total.line(defaultWidth))
	}
}
