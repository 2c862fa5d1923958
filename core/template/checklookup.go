package template

import (
	"slices"
	"strings"

	"shevek/core/template/internal/lookup"
	"shevek/core/value"
)

// CheckLookup returns a problem unless there is a lookup with this short or full name.
func CheckLookup(name string) *value.Problem {
	short, names := strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy."), lookup.Names()
	if slices.Contains(names, short) {
		return nil
	}
	return value.Problemf(nil, "The lookup plugin '%s' was not found.", name).WithRemedy(value.DidYouMean(short, names))
}
