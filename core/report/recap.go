package report

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/engine/event"
	"shevek/core/value"
)

func (p *Playbook) showRecap(tallies []event.Tally) {
	p.Banner("PLAY RECAP")
	hostWidth := 26
	if p.Colour {
		hostWidth += len("\x1b[0;32m\x1b[0m") // whatever the length of the sequence in use
	}
	count := func(name string, n int, colour Colour) string {
		if n == 0 {
			colour = Plain
		}
		return " " + p.paint(colour, fmt.Sprintf("%s=%-4d", name, n))
	}
	for _, t := range tallies {
		colour := OK
		if t.Failed+t.Unreachable > 0 {
			colour = Failed
		} else if t.Changed > 0 {
			colour = Changed
		}
		p.Print(Plain, fmt.Sprintf("%-*s :", hostWidth, p.paint(colour, t.Host))+count("ok", t.OK, OK)+count("changed", t.Changed, Changed)+
			count("unreachable", t.Unreachable, Unreachable)+count("failed", t.Failed, Failed)+count("skipped", t.Skipped, Skipped)+
			count("rescued", t.Rescued, OK)+count("ignored", t.Ignored, Warned))
	}
	p.blankLine()
}

func (p *Playbook) showCustom(stats *value.Map) {
	if !p.CustomStats || stats.Len() == 0 {
		return
	}
	flattened := func(owner string) string {
		data, _ := stats.Get(owner)
		return strings.ReplaceAll(p.formatResult(p.Style, data, 1), "\n", "")
	}
	p.Banner("CUSTOM STATS: ")
	for _, host := range slices.Sorted(slices.Values(stats.Names())) {
		if host != event.RunStats {
			p.Print(Plain, "\t"+host+": "+flattened(host))
		}
	}
	if stats.Has(event.RunStats) {
		p.blankLine()
		p.Print(Plain, "\tRUN: "+flattened(event.RunStats))
	}
	p.blankLine()
}
