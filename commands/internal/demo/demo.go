// Package demo is the command shevek demo.
package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/playbook"
	"shevek/core/report"
	"shevek/core/value"
	"shevek/examples"
)

// Options are the command's flags and operands.
type Options struct {
	Dir string // "" for a temporary one
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "demo", Usage: "set up three simulated web servers; with DIR, keep the example's files there", Operands: "[DIR]",
		Examples: []string{
			"demo",
			"demo first-steps",
		},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Dir = cmdutil.Operand(operands, 0)
			return Run(ctx, env, opts)
		},
	}
}

// Run writes the example and plays it.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) (err error) {
	dir := opts.Dir
	if dir == "" {
		if dir, err = os.MkdirTemp("", "shevek-demo"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if err := os.CopyFS(dir, examples.Web); err != nil {
		return value.Problemf(nil, "Cannot write the example: %w.", err).WithRemedy("Name a new folder.")
	}
	web := filepath.Join(dir, "web")
	run := playbook.Options{Playbooks: []string{web + "/site.yml"}}
	run.Inventory = []string{web + "/inventory.ini"}
	run.Sim = cmdutil.Optional[string]{Value: web + "/fleet.yml", Given: true}
	next := "To keep its files, run: shevek demo DIR"
	if opts.Dir != "" {
		next = fmt.Sprintf("To run it again: shevek playbook %s -i %s --sim %s", run.Playbooks[0], run.Inventory[0], run.Sim.Value)
	}
	env.Console.Verbosity = 0 // the flags of demo are not the playbook's
	if err := playbook.Run(ctx, env, run); err != nil {
		return err
	}
	env.Console.Print(report.Plain, "That was an ordinary Ansible playbook, on hosts that were simulated in this process.\n"+next)
	return nil
}
