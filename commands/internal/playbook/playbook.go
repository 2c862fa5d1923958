// Package playbook is the command shevek playbook, which stands in for ansible-playbook.
package playbook

import (
	"context"
	"errors"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/inventory"
	"shevek/core/playbook"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.RunOptions
	Playbooks []string
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "playbook", Program: "ansible-playbook", Usage: "run playbooks", Operands: "PLAYBOOK...",
		Examples: []string{
			"playbook -i inventory.ini site.yml --check --diff",
			"playbook -i inventory.ini site.yml --sim-fault requiretty@old --delivery ansible",
		},
		Flags: opts.Flags(),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, len(operands), "playbook"); err != nil {
				return err
			}
			opts.Playbooks = operands
			return Run(ctx, env, opts)
		},
	}
}

// Flags returns the flags that fill in opts.
func (opts *Options) Flags() []cli.Flag {
	return append(opts.RunFlags(),
		cmdutil.ListFlag(&opts.Tags, "run only the tasks with these `TAGS`", "tags", "t"),
		cmdutil.ListFlag(&opts.SkipTags, "leave out the tasks with these `TAGS`", "skip-tags"),
		cmdutil.SwitchFlag(&opts.ForceHandlers, "run handlers even on hosts that have failed", "force-handlers"),
		cmdutil.SwitchFlag(&opts.SyntaxCheck, "load the playbooks, and run nothing", "syntax-check"),
		cmdutil.SwitchFlag(&opts.ListTasks, "list the tasks, and run nothing", "list-tasks"),
		cmdutil.SwitchFlag(&opts.ListTags, "list the tags, and run nothing", "list-tags"),
		cmdutil.TextFlag(&opts.StartAtTask, "start at the first task whose name matches `PATTERN`", "start-at-task"),
		cmdutil.SwitchFlag(&opts.Step, "ask before each task", "step"),
	)
}

// Run runs the playbooks, or lists what is in them.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{Log: true, Reveal: opts.Reveal})
	if err != nil {
		return err
	}
	output, err := env.PlaybookOutput(cfg, opts.RunOptions)
	if err != nil {
		return err
	}
	defer output.Close()
	r, err := env.NewRunner(ctx, cfg, opts.RunOptions, output, opts.Playbooks)
	if err != nil {
		return err
	}
	r.WarnOfEmptyInventory("all")
	if _, err := r.CheckLimit(inventory.ParsePattern("all")); err != nil {
		return err
	}
	playbooks, err := Load(r, opts.Playbooks)
	if err != nil {
		return cmdutil.LoadError(err)
	}
	if r.Flags.Listing {
		return cmdutil.RunError(list(ctx, env, opts, r, playbooks))
	}
	return r.RunPlaybooks(ctx, opts.Playbooks, playbooks...)
}

// Load loads all that the command names, so that no host is touched if one has a mistake.
func Load(r *cmdutil.Runner, paths []string) ([]*playbook.Playbook, error) {
	playbooks := make([]*playbook.Playbook, len(paths))
	errs := make([]error, len(paths))
	for i, path := range paths {
		playbooks[i], errs[i] = r.Loader().Load(path)
	}
	return playbooks, errors.Join(errs...)
}
