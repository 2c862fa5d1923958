package packages

import (
	_ "embed"
	"strings"

	"shevek/core/module"
)

//go:embed dpkg_selections.yml
var dpkgSelectionsDoc string

// DpkgSelections is the dpkg_selections module.
func DpkgSelections() module.Definition { return module.Define(dpkgSelectionsDoc, runDpkgSelections) }

type selectionArgs struct {
	Name      string `arg:"name"`
	Selection string `arg:"selection"`
}

func runDpkgSelections(t *module.Context, a selectionArgs) (module.Result, error) {
	out, err := t.MustProbe(module.CLocaleCommand("dpkg", "--get-selections", "--", a.Name))
	if err != nil {
		return module.Result{}, err
	}
	parts := strings.Fields(out)
	if len(parts) < 2 {
		return module.Result{}, module.Failf("Failed to find package '%s' to perform selection '%s'.", a.Name, a.Selection)
	}
	res := module.Result{Changed: parts[1] != a.Selection, Data: module.Fields("before", parts[1], "after", a.Selection)}
	if res.Changed && !t.Check {
		cmd := module.CLocaleCommand("dpkg", "--set-selections")
		cmd.Stdin = []byte(a.Name + " " + a.Selection + "\n")
		_, err = t.MustRun(cmd)
	}
	return res, err
}
