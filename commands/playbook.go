package commands

import (
	"errors"

	"shevek/core/inventory"
	"shevek/core/playbook"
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
	if err := inv.needOperands(inv.NArg(), "playbook"); err != nil {
		return err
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
	playbooks, err := r.loadPlaybooks()
	if err != nil {
		return loadError(err)
	}
	if r.Flags.Listing {
		return runError(r.list(playbooks))
	}
	return r.run(playbooks...)
}

// loadPlaybooks loads all that the command names, so that no host is touched if one has a mistake.
func (r *runner) loadPlaybooks() ([]*playbook.Playbook, error) {
	playbooks, errs := make([]*playbook.Playbook, r.inv.NArg()), make([]error, r.inv.NArg())
	for i, path := range r.inv.Args().Slice() {
		playbooks[i], errs[i] = r.Loader().Load(path)
	}
	return playbooks, errors.Join(errs...)
}
