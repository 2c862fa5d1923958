package simrun

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/engine"
	"shevek/core/engine/event"
	"shevek/core/value"
	"shevek/simnode"
)

// watch follows a run on the nodes. report must be called at its end.
func (n *Nodes) watch(run *engine.Engine) (report func()) {
	d := n.newDoubter(run.Flags.ExpectNoChanges)
	run.Doubt(d)
	return func() {
		d.handOn()
		for _, summary := range d.summaries() {
			run.Notify(event.Warning{Problem: summary})
		}
	}
}

// summaries names the run's doubts. The nodes' own counts know nothing of no_log, and so serve
// only a command that runs no task.
func (d *doubter) summaries() []*value.Problem {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.followed {
		return Summaries(d.nodes.server)
	} else if len(d.results) == 0 {
		return nil
	}
	return []*value.Problem{{
		Summary: "The simulator cannot vouch for some results: " + strings.Join(commonest(d.results, "%[1]s"), "; ") + ".",
		Remedy:  "A fleet file can describe packages and files, give replies to commands and mocks to modules, or give a node an image.",
	}}
}

// commonest formats the texts with the highest counts, each with its count.
func commonest(counts map[string]int, format string) (parts []string) {
	const shown = 10
	texts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, text := range texts[:min(len(texts), shown)] {
		parts = append(parts, fmt.Sprintf(format, strings.Trim(fmt.Sprintf("%q", text), `"`), counts[text]))
	}
	if len(texts) > shown {
		parts = append(parts, "and more")
	}
	return parts
}

// Summaries says where a run on the simulator proves less than it seems to.
func Summaries(server *simnode.Server) (summaries []*value.Problem) {
	if assumed := server.Assumed(); len(assumed) > 0 {
		summaries = append(summaries, &value.Problem{
			Summary: "The simulator assumed that these exist: " + strings.Join(assumed, ", ") + ".",
			Remedy:  "A fleet file can describe packages and files.",
		})
	}
	if summary := unmodelledSummary(server.Unmodelled()); summary != nil {
		summaries = append(summaries, summary)
	}
	return summaries
}

// unmodelledSummary names the commonest commands that were not modelled, or is nil.
func unmodelledSummary(counts map[string]int) *value.Problem {
	total := 0
	for _, count := range counts {
		total += count
	}
	if total == 0 {
		return nil
	}
	noun := "commands were"
	if total == 1 {
		noun = "command was"
	}
	return &value.Problem{
		Summary: fmt.Sprintf("%d %s not modelled by the simulator, and failed: %s.", total, noun, strings.Join(commonest(counts, "%s (%d)"), ", ")),
		Remedy:  "A fleet file can give replies for them.",
	}
}
