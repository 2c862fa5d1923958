package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shevek/core/engine/event"
	"shevek/core/value"
)

// Digest follows the recap with the failures grouped by cause, if several hosts have failed.
type Digest struct {
	*Console
	last map[string]hostFailure // of each host
}

type hostFailure struct{ task, cause string }

// Show implements Format.
func (d *Digest) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.ItemFinished:
		d.note(ev.Outcome)
	case event.TaskFinished:
		if !ev.Ignored && !ev.Looped {
			d.note(ev.Outcome)
		}
	case event.Recap:
		d.print(ev.Down)
	}
}

func (d *Digest) note(o event.Outcome) {
	if !o.Result.Failed && !o.Result.Unreachable {
		return
	}
	if d.last == nil {
		d.last = map[string]hostFailure{}
	}
	cause := "hidden by no_log"
	if !o.NoLog && !o.Result.Secret {
		cause = o.Result.Msg()
		if o.Result.Problem != nil {
			cause = o.Result.Problem.Message()
		}
		if lines := value.SplitLines(strings.TrimSpace(value.Field[value.String](o.Result.Data, "stderr").Text)); len(lines) > 0 {
			cause += " " + lines[len(lines)-1]
		}
	}
	d.last[o.Host] = hostFailure{o.Task.Name, strings.Join(strings.Fields(d.Secrets.Mask(cause)), " ")}
}

func (d *Digest) print(down []string) {
	down = slices.DeleteFunc(slices.Clone(down), func(host string) bool { return d.last[host] == hostFailure{} })
	if len(down) < 2 {
		return
	}
	// Hosts give one cause in their own words: with their name, an address, a port or a process id.
	numbers := regexp.MustCompile(`\d+(?:[.:-]\d+)+|\d{4,}|\.shevek-\w+`)
	var groups [][]string
	index := map[hostFailure]int{}
	for _, host := range down {
		f := d.last[host]
		f.cause = numbers.ReplaceAllString(strings.ReplaceAll(f.cause, host, ""), "")
		if _, known := index[f]; !known {
			index[f] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[f]] = append(groups[index[f]], host)
	}
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(len(b), len(a)) })
	d.Banner("FAILURES BY CAUSE")
	const maxGroups = 10
	for _, hosts := range groups[:min(len(groups), maxGroups)] {
		f := d.last[hosts[0]]
		d.Print(Failed, fmt.Sprintf("%s at [%s]: %.400s", countHosts(len(hosts)), f.task, Printable(strings.TrimPrefix(f.cause, "Task failed: "))))
		d.Print(Plain, "  "+d.someOf(hosts))
	}
	if len(groups) > maxGroups {
		d.Print(Plain, fmt.Sprintf("and %d more causes", len(groups)-maxGroups))
	}
	d.Print(Plain, "To see what sets these hosts apart, run: shevek diagnose PATTERN")
	clear(d.last)
}
