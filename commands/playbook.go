package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
)

func playbookCommand() command {
	return command{
		name: "playbook", program: "ansible-playbook", usage: "run playbooks", operands: "PLAYBOOK...",
		flags: append(runFlags(),
			listFlag("run only the tasks with these `TAGS`", "tags", "t"),
			listFlag("leave out the tasks with these `TAGS`", "skip-tags"),
			switchFlag("run handlers even on hosts that have failed", "force-handlers"),
			switchFlag("load the playbooks, and run nothing", "syntax-check"),
			switchFlag("list the tasks, and run nothing", "list-tasks"),
			switchFlag("list the tags, and run nothing", "list-tags"),
			refused(textFlag("", "start-at-task")), refused(switchFlag("", "step")),
		),
		run: runPlaybooks,
	}
}

func runPlaybooks(inv *invocation) error {
	if inv.NArg() == 0 {
		return usageErrorf("the following arguments are required: playbook")
	}
	cfg, err := inv.loadRunConfig()
	if err != nil {
		return err
	}
	output := &report.Playbook{
		Console: inv.console, DiffContext: cfg.Int(config.DiffContext),
		HideOK: !cfg.Bool(config.CallbackDisplayOKHosts), HideSkipped: !cfg.Bool(config.CallbackDisplaySkippedHosts),
		FailuresToStderr: cfg.Bool(config.CallbackDisplayFailedStderr), CheckMarkers: cfg.Bool(config.CallbackCheckModeMarkers),
	}
	r, err := inv.newRunner(cfg, output.Show, true)
	if err != nil {
		return err
	}
	r.warnOfEmptyInventory("all")
	if _, err := r.checkLimit(inventory.ParsePattern("all")); err != nil {
		return err
	}
	// Every playbook is loaded before any host is touched.
	playbooks, errs := make([]*playbook.Playbook, inv.NArg()), make([]error, inv.NArg())
	for i, path := range inv.Args().Slice() {
		playbooks[i], errs[i] = r.Loader().Load(path)
	}
	if err := errors.Join(errs...); err != nil {
		return loadError(err)
	}
	if slices.ContainsFunc([]string{"syntax-check", "list-hosts", "list-tasks", "list-tags"}, inv.Bool) {
		return runError(r.list(playbooks))
	}
	return r.run(playbooks...)
}

// list prints what the --list-* flags ask for.
func (r *runner) list(playbooks []*playbook.Playbook) error {
	for _, book := range playbooks {
		r.inv.console.Print(report.Plain, "\nplaybook: "+book.Path)
		for i, play := range book.Plays {
			plan, err := r.Plan(r.inv.Context.Context, play)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc([]string{"list-hosts", "list-tasks", "list-tags"}, r.inv.Bool) {
				continue
			}
			text, err := r.listPlay(i+1, plan)
			if err != nil {
				return err
			}
			r.inv.console.Print(report.Plain, text)
		}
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
	playbook.Walk(slices.Concat(plan.Sections[:]...), false, func(task *playbook.Task) {
		tags, tagsErr := r.Tags(ctx, plan, &task.Context)
		if err = cmp.Or(err, tagsErr); r.Selected(tags) {
			all = append(all, tags...)
			fmt.Fprintf(&tasks, "      %s\tTAGS: [%s]\n", engine.Title(task), strings.Join(tags, ", "))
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
