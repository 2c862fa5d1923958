// Shevek runs Ansible playbooks, roles and inventories unchanged.
package main

import (
	"os"

	"shevek/commands"
)

func main() {
	os.Exit(commands.Main(commands.Process{
		Args: os.Args, Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}))
}
