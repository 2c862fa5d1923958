// Shevek runs Ansible playbooks, roles and inventories unchanged.
package main

import (
	"os"

	"shevek/commands"
	"shevek/core/terminal"
)

func main() {
	os.Exit(commands.Main(terminal.Process{
		Args: os.Args, Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Standalone: true,
	}))
}
