package commands

import (
	_ "embed"

	"shevek/core/module"
)

//go:embed shell.yml
var shellDoc string

// Shell is the shell module.
func Shell() module.Definition { return module.Define(shellDoc, runShell) }

func runShell(t *module.Context, a Args) (module.Result, error) {
	if a.ExpandVars != nil {
		return module.Result{}, module.Failf("Unsupported parameters for (shell) module: expand_argument_vars")
	}
	a.UsesShell = true
	return runCommand(t, a)
}
