package commands

import (
	"context"
	"embed"
	"strings"

	"shevek/commands/internal/cmdutil"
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

func completionCommand() cmdutil.Command {
	return cmdutil.Command{
		Name: "completion", Usage: "print the completion script for bash, zsh or fish", Operands: "SHELL",
		Examples: []string{"completion bash"}, Run: printCompletion,
	}
}

func printCompletion(_ context.Context, env *cmdutil.Env, operands []string) error {
	if err := cmdutil.NeedOperands(operands, 0, "SHELL"); err != nil {
		return err
	}
	if err := cmdutil.NeedChoice("SHELL", operands[0], completionShells()); err != nil {
		return err
	}
	script, _ := completionScripts.ReadFile("completion/" + operands[0]) // it is embedded
	names := append([]string{"shevek"}, programNames()...)
	env.Console.Print(report.Plain, strings.Replace(string(script), "NAMES", strings.Join(names, " "), 1))
	return nil
}
