package playbook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
)

// list prints what the --list-* flags ask for.
func list(ctx context.Context, env *cmdutil.Env, opts Options, r *cmdutil.Runner, playbooks []*playbook.Playbook) error {
	var parts []string
	for _, book := range playbooks {
		parts = append(parts, "\nplaybook: "+book.Path)
		for i, play := range book.Plays {
			plan, err := r.Plan(ctx, play)
			if err != nil {
				return err
			}
			if !opts.Lists() {
				continue
			}
			text, err := listPlay(ctx, opts, r, i+1, plan)
			if err != nil {
				return err
			}
			parts = append(parts, text)
		}
	}
	for _, text := range parts { // only now, because an error leaves no listing
		env.Console.Print(report.Plain, text)
	}
	return nil
}

func listPlay(ctx context.Context, opts Options, r *cmdutil.Runner, number int, plan *engine.Plan) (string, error) {
	tags, err := r.Tags(ctx, plan, &plan.Context)
	var b, tasks strings.Builder
	fmt.Fprintf(&b, "\n  play #%d (%s): %s\tTAGS: [%s]\n", number, strings.Join(plan.Patterns, ","), plan.Title, strings.Join(tags, ","))
	if opts.ListHosts {
		fmt.Fprintf(&b, "    pattern: %s\n%s", value.Repr(value.Strs(plan.Patterns)), cmdutil.HostList("    ", plan.Matched))
	}
	var all []string
	walk := playbook.Walk
	if opts.ListTasks {
		walk = playbook.WalkEveryUse
	}
	walk(slices.Concat(plan.Sections[:]...), playbook.BlockOnly, func(task *playbook.Task) {
		tags, tagsErr := r.Tags(ctx, plan, &task.Context)
		err = cmp.Or(err, tagsErr)
		if r.Selected(tags) {
			all = append(all, tags...)
			fmt.Fprintf(&tasks, "      %s\tTAGS: [%s]\n", task.Title(), strings.Join(tags, ", "))
		}
	})
	if opts.ListTasks {
		b.WriteString("    tasks:\n" + tasks.String())
	}
	if opts.ListTags {
		slices.Sort(all)
		fmt.Fprintf(&b, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(all), ", "))
	}
	return b.String(), err
}

// Tags returns the tags of the playbooks' tasks, for completion.
func Tags(ctx context.Context, env *cmdutil.Env, opts Options) (all []string, err error) {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return nil, err
	}
	r, err := env.NewRunner(ctx, cfg, opts.RunOptions, env.BareOutput(), opts.Playbooks)
	if err != nil {
		return nil, err
	}
	playbooks, err := Load(r, opts.Playbooks)
	if err != nil {
		return nil, err
	}
	for _, book := range playbooks {
		for _, play := range book.Plays {
			plan, err := r.Plan(ctx, play)
			if err != nil {
				continue
			}
			playbook.Walk(slices.Concat(plan.Sections[:]...), playbook.WithAlways, func(task *playbook.Task) {
				tags, _ := r.Tags(ctx, plan, &task.Context)
				all = append(all, tags...)
			})
		}
	}
	return all, nil
}
