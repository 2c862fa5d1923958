package module

import (
	"errors"
	"slices"

	"shevek/core/value"
)

type packageArgs struct {
	Use string `arg:"use"`
}

// packageBackends is the modules that package can hand its work to.
type packageBackends struct {
	apt *Module
}

// noAptError is how apt finds that it is on the wrong kind of node.
type noAptError struct{}

func (*noAptError) Error() string {
	return "This node has no apt-get or no readable " + dpkgStatus + ", so the apt module cannot manage its packages."
}

// run tries apt first, because its one round trip also shows whether the node
// has a dpkg database. Only if not does it find out what the node has instead.
func (b packageBackends) run(t *task, a packageArgs) (Result, error) {
	manager := ShortName(a.Use)
	if manager == "auto" || manager == "apt" {
		res, err := t.runModule(b.apt, "ansible.legacy.apt", without(t.Args, "use"))
		if _, wrongNode := errors.AsType[*noAptError](err); !wrongNode || manager == "apt" {
			return res, err
		}
		facts, err := t.gather([]string{"distribution", "pkg_mgr"}, setupArgs{})
		if err != nil {
			return Result{}, err
		}
		manager = textAt(facts, "pkg_mgr")
	}
	if manager == "unknown" {
		return Result{}, failf(`Could not detect a package manager. Try using the "use" option.`)
	}
	if manager == "dnf5" || slices.ContainsFunc(packageManagers(), func(m packageManager) bool { return m.name == manager }) {
		return Result{}, failf("Shevek has no module for the %s package manager.", manager)
	}
	return Result{}, failf(`Could not find a matching action for the "%s" package manager.`, manager)
}

func without(args *value.Map, names ...string) *value.Map {
	rest := value.NewMap(args.Len()).Update(args)
	for _, name := range names {
		rest.Delete(name)
	}
	return rest
}
