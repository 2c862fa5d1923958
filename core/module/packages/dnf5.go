package packages

import (
	_ "embed"

	"shevek/core/module"
)

//go:embed dnf5.yml
var dnf5Doc string

// Dnf5 is the dnf5 module.
func Dnf5() module.Definition { return module.Define(dnf5Doc, runDnf5) }

func runDnf5(t *module.Context, a dnfArgs) (module.Result, error) {
	a.Backend = "dnf5"
	return runDnf(t, a)
}
