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
	apt    *Module
	others []*Module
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
		res, aptErr := t.runModule(b.apt, "ansible.legacy.apt", without(t.Args, "use"))
		_, wrongNode := errors.AsType[*noAptError](aptErr)
		_, wrongOptions := errors.AsType[*value.Problem](aptErr) // which may be another manager's
		if !wrongNode && !wrongOptions || manager == "apt" {
			return res, aptErr
		}
		facts, err := t.gather([]string{"distribution", "pkg_mgr"}, setupArgs{})
		if err != nil {
			return Result{}, err
		}
		if manager = textAt(facts, "pkg_mgr"); manager == "apt" {
			return res, aptErr
		}
	}
	if manager == "unknown" {
		return Result{}, failf(`Could not detect a package manager. Try using the "use" option.`)
	}
	known := []string{"apk", "dnf", "dnf5"}
	if i := slices.IndexFunc(b.others, func(m *Module) bool { return m.Name == manager }); i >= 0 && slices.Contains(known, manager) {
		return t.runModule(b.others[i], "ansible.legacy."+manager, without(t.Args, "use"))
	}
	if slices.ContainsFunc(packageManagers(), func(m packageManager) bool { return m.name == manager }) {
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
