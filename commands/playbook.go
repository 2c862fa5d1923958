package commands

import (
	"errors"

	"shevek/core/playbook"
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
			textFlag("start at the first task whose name matches `PATTERN`", "start-at-task"),
			switchFlag("ask before each task", "step"),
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
	output, err := inv.playbookOutput(cfg)
	if err != nil {
		return err
	}
	defer output.Close()
	r, err := inv.newRunner(cfg, output, inv.Args().Slice())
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
	if r.Flags.Listing {
		return runError(r.list(playbooks))
	}
	return r.run(playbooks...)
}
