package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
)

// list prints what the --list-* flags ask for.
func (r *runner) list(playbooks []*playbook.Playbook) error {
	var parts []string
	for _, book := range playbooks {
		parts = append(parts, "\nplaybook: "+book.Path)
		for i, play := range book.Plays {
			plan, err := r.Plan(r.inv.Context.Context, play)
			if err != nil {
				return err
			}
			if !r.inv.lists() {
				continue
			}
			text, err := r.listPlay(i+1, plan)
			if err != nil {
				return err
			}
			parts = append(parts, text)
		}
	}
	for _, text := range parts { // only now, because an error leaves no listing
		r.inv.console.Print(report.Plain, text)
	}
	return nil
}

func (r *runner) listPlay(number int, plan *engine.Plan) (string, error) {
	ctx := r.inv.Context.Context
	tags, err := r.Tags(ctx, plan, &plan.Context)
	var b, tasks strings.Builder
	fmt.Fprintf(&b, "\n  play #%d (%s): %s\tTAGS: [%s]\n", number, strings.Join(plan.Patterns, ","), plan.Title, strings.Join(tags, ","))
	if r.inv.Bool("list-hosts") {
		fmt.Fprintf(&b, "    pattern: %s\n%s", value.Repr(value.Strs(plan.Patterns)), hostList("    ", plan.Matched))
	}
	var all []string
	playbook.Walk(slices.Concat(plan.Sections[:]...), playbook.BlockOnly, func(task *playbook.Task) {
		tags, tagsErr := r.Tags(ctx, plan, &task.Context)
		if err = cmp.Or(err, tagsErr); r.Selected(tags) {
			all = append(all, tags...)
			fmt.Fprintf(&tasks, "      %s\tTAGS: [%s]\n", task.Title(), strings.Join(tags, ", "))
		}
	})
	if r.inv.Bool("list-tasks") {
		b.WriteString("    tasks:\n" + tasks.String())
	}
	if r.inv.Bool("list-tags") {
		slices.Sort(all)
		fmt.Fprintf(&b, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(all), ", "))
	}
	return b.String(), err
}
