package action

import (
	"slices"
	"testing"

	"shevek/core/module/all"
)

func TestJustTheModulesThatSaySoHaveAControllerHalf(t *testing.T) {
	for _, name := range all.Modules().Names() {
		m, _ := all.Modules().Lookup(name)
		hasRow := slices.ContainsFunc(ownActions(), func(a Action) bool { return a.Name == name })
		if hasRow != m.HasAction {
			t.Errorf("%s: HasAction is %v, and that it has a row is %v", name, m.HasAction, hasRow)
		}
	}
}
