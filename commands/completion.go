package commands

import (
	"embed"
	"strings"

	"shevek/core/report"
)

// completionScripts has a file for each shell, in which NAMES stands for the program's names.
// Each asks shevek complete, and offers files where that offers nothing.
//
//go:embed completion
var completionScripts embed.FS

func completionShells() (shells []string) {
	files, _ := completionScripts.ReadDir("completion") // it is embedded
	for _, file := range files {
		shells = append(shells, file.Name())
	}
	return shells
}

func completionCommand() command {
	return command{name: "completion", usage: "print the completion script for bash, zsh or fish", operands: "SHELL", run: printCompletion}
}

func printCompletion(inv *invocation) error {
	if err := inv.needOperands(0, "SHELL"); err != nil {
		return err
	}
	if err := needChoice("SHELL", inv.Args().First(), completionShells()); err != nil {
		return err
	}
	script, _ := completionScripts.ReadFile("completion/" + inv.Args().First()) // it is embedded
	names := []string{"shevek"}
	for _, cmd := range root().subcommands {
		if cmd.program != "" {
			names = append(names, cmd.program)
		}
	}
	inv.console.Print(report.Plain, strings.Replace(string(script), "NAMES", strings.Join(names, " "), 1))
	return nil
}
