package template

import (
	"context"
	"slices"

	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/lookup"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Foreign runs the filters, tests and lookups that are not Shevek's own. It must be safe for
// concurrent use.
type Foreign interface {
	// Has reports whether it has a "filter", "test" or "lookup". If native is set, Shevek has one
	// of that name, and the question is whether the user's takes its place.
	Has(kind, name string, native bool) bool
	Run(ctx context.Context, call ForeignCall) (value.Value, error)
}

// ForeignCall is one use of a plugin. The input of a filter or test is the first of Args.
type ForeignCall struct {
	Kind, Name string
	Args       []value.Value
	Keywords   *value.Map
	Vars       Vars
	Paths      Paths
	Secret     bool // the arguments may hold text from a vault
}

// Undefined stands for an undefined value among a ForeignCall's Args. It may come back as the result, or as an item of it.
type Undefined struct{}

// Type implements value.Value.
func (Undefined) Type() string { return "undefined" }

// Foreign implements filter.Env.
func (e *evaluation) Foreign(kind filter.Kind, name string, args py.Args) value.Value {
	return e.foreign(string(kind), name, args, e.vars)
}

func (e *evaluation) foreign(kind, name string, args py.Args, vars Vars) value.Value {
	e.Volatile()
	marker := args.Marker()
	if marker != nil && (!marker.Undefined || slices.Contains(args.Named, value.Value(marker))) {
		return marker
	}
	plain := func(v value.Value) value.Value {
		if m, ok := v.(*py.Marker); ok && m.Undefined {
			return Undefined{}
		}
		v, _ = finalizer{run: e}.value(v, 0)
		return py.Or(v, py.None())
	}
	call := ForeignCall{Kind: kind, Name: name, Args: py.Map(args.Positional, plain), Keywords: &value.Map{}, Vars: vars, Paths: e.paths}
	for i, key := range args.Names {
		call.Keywords.Set(key, plain(args.Named[i]))
	}
	call.Secret = e.secret
	result, err := e.engine.options.Foreign.Run(e.ctx, call)
	if m := py.Try(func() { py.Check(err) }); m != nil {
		m.Fatal = e.ctx.Err() != nil
		panic(m)
	}
	restore := func(v value.Value) value.Value {
		if v == (Undefined{}) {
			return marker
		}
		return v
	}
	if list, ok := result.(*value.List); ok && marker != nil {
		list.Items = py.Map(list.Items, restore)
	}
	return restore(result)
}

// findLookup returns the lookup with this name, or fails.
func (s *Scope) findLookup(name string) lookup.Plugin {
	if foreign := s.run.engine.options.Foreign; foreign == nil || !foreign.Has("lookup", name, CheckLookup(name) == nil) {
		return lookup.Find(name)
	}
	return lookup.Foreign(name, func(c lookup.Call) []value.Value {
		found := s.run.foreign("lookup", name, c.Args, s.vars)
		if value.IsNull(py.Trip(found)) {
			return nil
		}
		return value.Items(found)
	})
}

// HostsOf returns what stands behind the value of hostvars, or nil for any other value.
func HostsOf(v value.Value) Hosts {
	if h, ok := v.(*hostVars); ok {
		return h.hosts
	}
	return nil
}
