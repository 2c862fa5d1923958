package commands

import (
	"shevek/commands/internal/agent"
	"shevek/commands/internal/check"
	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/config"
	"shevek/commands/internal/console"
	"shevek/commands/internal/demo"
	"shevek/commands/internal/diagnose"
	"shevek/commands/internal/doc"
	"shevek/commands/internal/galaxy"
	"shevek/commands/internal/inventory"
	"shevek/commands/internal/link"
	"shevek/commands/internal/payload"
	"shevek/commands/internal/playbook"
	"shevek/commands/internal/pull"
	"shevek/commands/internal/run"
	"shevek/commands/internal/sim"
	"shevek/commands/internal/test"
	"shevek/commands/internal/vault"
)

// root is the table of commands.
func root() cmdutil.Command {
	return cmdutil.Command{
		Name:  "shevek",
		Usage: "run Ansible content unchanged, in a fraction of the time",
		Subcommands: []cmdutil.Command{
			run.Command(),
			playbook.Command(),
			check.Command(),
			inventory.Command(),
			vault.Command(),
			config.Command(),
			doc.Command(),
			galaxy.Command(),
			pull.Command(),
			console.Command(),
			link.Command(programNames),
			payload.Command(),
			test.Command(dispatch),
			sim.Command(),
			diagnose.Command(),
			demo.Command(),
			completionCommand(),
			helpCommand(),
			versionCommand(),
			completeCommand(),
			manCommand(),
			agent.Command(),
			keeperCommand(),
		},
	}
}

// programNames returns the Ansible programs that commands stand in for.
func programNames() (names []string) {
	for _, cmd := range root().Subcommands {
		if cmd.Program != "" {
			names = append(names, cmd.Program)
		}
	}
	return names
}
