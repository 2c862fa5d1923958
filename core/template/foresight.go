package template

import (
	"context"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

type foresightKey struct{}

// WithForesight returns a context whose scopes evaluate what will be evaluated again in
// earnest, and leave no trace. They warn of nothing, and fail at whatever could have an
// effect or give another result next time: a lookup, a Python plugin, a test of a file, chance or the clock.
func WithForesight(ctx context.Context) context.Context {
	return context.WithValue(ctx, foresightKey{}, true)
}

func (e *evaluation) foresees() bool { return e.ctx.Value(foresightKey{}) != nil }

// Volatile implements filter.Env.
func (e *evaluation) Volatile() {
	e.volatile++
	if e.foresees() {
		m := py.Failure("the result cannot be known beforehand")
		m.Fatal = true
		panic(m)
	}
}

// onlyRearranges reports whether a lookup makes its result of its terms alone. One in Python that
// has such a name is Volatile for being in Python.
func onlyRearranges(lookup string) bool {
	switch strings.TrimPrefix(value.PluginName(lookup), "community.general.") {
	case "cartesian", "dict", "flattened", "indexed_items", "items", "list", "nested", "sequence", "subelements", "together":
		return true
	}
	return false
}
