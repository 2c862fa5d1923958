package template

import (
	"slices"

	"shevek/core/template/internal/lookup"
	"shevek/core/value"
)

// CheckLookup returns a problem unless there is a lookup with this short or full name.
func CheckLookup(name string) *value.Problem {
	short := lookup.ShortName(name)
	names := lookup.Names()
	if slices.Contains(names, short) {
		return nil
	}
	return value.Problemf(nil, "The lookup plugin '%s' was not found.", name).WithRemedy(value.DidYouMean(short, names))
}
