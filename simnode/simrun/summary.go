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
	return func() {
		for _, summary := range Summaries(n.server) {
			run.Notify(event.Warning{Problem: summary})
		}
	}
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
	const shown = 10
	total := 0
	parts := []string{}
	for i, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		total += counts[name]
		if i < shown {
			parts = append(parts, fmt.Sprintf("%s (%d)", strings.Trim(fmt.Sprintf("%q", name), `"`), counts[name]))
		} else if i == shown {
			parts = append(parts, "and more")
		}
	}
	if total == 0 {
		return nil
	}
	noun := "commands were"
	if total == 1 {
		noun = "command was"
	}
	return &value.Problem{
		Summary: fmt.Sprintf("%d %s not modelled by the simulator, and failed: %s.", total, noun, strings.Join(parts, ", ")),
		Remedy:  "A fleet file can give replies for them.",
	}
}
