package commands

// root is the table of commands.
func root() command {
	return command{
		name:  "shevek",
		usage: "run Ansible content unchanged, in a fraction of the time",
		subcommands: []command{
			runCommand(),
			playbookCommand(),
			checkCommand(),
			inventoryCommand(),
			vaultCommand(),
			configCommand(),
			docCommand(),
			galaxyCommand(),
			pullCommand(),
			linkCommand(),
			payloadCommand(),
			simCommand(),
			diagnoseCommand(),
			demoCommand(),
			completionCommand(),
			completeCommand(),
			manCommand(),
			agentCommand(),
		},
	}
}
