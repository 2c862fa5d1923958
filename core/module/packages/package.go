package packages

import (
	_ "embed"
	"errors"
	"slices"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/facts"
	"shevek/core/value"
)

//go:embed package.yml
var packageDoc string

// Package is the package module.
func Package() module.Definition { return module.Define(packageDoc, runPackage) }

type packageArgs struct {
	Use string `arg:"use"`
}

// noAptError is how apt finds that it is on the wrong kind of node.
type noAptError struct{}

func (*noAptError) Error() string {
	return "This node has no apt-get or no readable " + dpkgStatus + ", so the apt module cannot manage its packages."
}

// runPackage tries apt first, because its one round trip also shows whether the node
// has a dpkg database. Only if not does it find out what the node has instead.
func runPackage(t *module.Context, a packageArgs) (module.Result, error) {
	manager := t.Modules.ShortName(a.Use)
	if manager == "auto" || manager == "apt" {
		apt, _ := t.Modules.Lookup("apt")
		res, aptErr := t.RunModule(apt.Definition, "ansible.legacy.apt", argspec.Without(t.Args, "use"))
		_, wrongNode := errors.AsType[*noAptError](aptErr)
		_, wrongOptions := errors.AsType[*value.Problem](aptErr) // which may be another manager's
		if !wrongNode && !wrongOptions || manager == "apt" {
			return res, aptErr
		}
		facts, err := facts.Gather(t, []string{"distribution", "pkg_mgr"}, facts.Options{})
		if err != nil {
			return module.Result{}, err
		}
		manager = argspec.Text(facts, "pkg_mgr")
		if manager == "apt" {
			return res, aptErr
		}
	}
	if manager == "unknown" {
		return module.Result{}, module.Failf(`Could not detect a package manager. Try using the "use" option.`)
	}
	if m, ok := t.Modules.Lookup(manager); ok && m.BackendOf == "package" {
		return t.RunModule(m.Definition, "ansible.legacy."+manager, argspec.Without(t.Args, "use"))
	}
	if slices.ContainsFunc(facts.PackageManagers(), func(m facts.PackageManager) bool { return m.Name == manager }) {
		return module.Result{}, module.Failf("Shevek has no module for the %s package manager.", manager)
	}
	return module.Result{}, module.Failf(`Could not find a matching action for the "%s" package manager.`, manager)
}
