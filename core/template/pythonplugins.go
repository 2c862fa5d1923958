package template

import (
	"cmp"
	"context"
	"slices"

	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/lookup"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// PythonPlugins runs the filters, tests and lookups that are not Shevek's own. It must be safe for
// concurrent use.
type PythonPlugins interface {
	// Has reports whether it has a "filter", "test" or "lookup". If native is set, Shevek has one
	// of that name, and the question is whether the user's takes its place.
	Has(kind, name string, native bool) bool
	Run(ctx context.Context, call PluginCall) (value.Value, error)
	// CollectionDir returns the folder of an installed collection, or "".
	CollectionDir(name string) string
}

// PluginCall is one use of a plugin. The input of a filter or test is the first of Args.
type PluginCall struct {
	Kind, Name string
	Args       []value.Value
	Keywords   *value.Map
	Vars       Vars
	Paths      Paths
	Secret     bool // the arguments may hold text from a vault
	Free       bool // it is not to be held back
}

// Absent stands for an undefined value, or for omit, within a PluginCall's arguments. It may come back
// within the result.
type Absent struct{ Omitted bool }

// Type implements value.Value.
func (Absent) Type() string { return "undefined" }

// RunPython implements filter.Env.
func (e *evaluation) RunPython(kind filter.Kind, name string, args py.Args) value.Value {
	return e.callPlugin(string(kind), name, args, e.vars)
}

func (e *evaluation) callPlugin(kind, name string, args py.Args, vars Vars) value.Value {
	e.Volatile()
	if m := args.Marker(); m != nil && (!m.Undefined || slices.Contains(args.Named, value.Value(m))) {
		return m
	}
	x := &exporter{run: e}
	call := PluginCall{Kind: kind, Name: name, Args: py.Map(args.Positional, x.export), Keywords: &value.Map{}, Vars: vars, Paths: e.paths}
	for i, key := range args.Names {
		call.Keywords.Set(key, x.export(args.Named[i]))
	}
	call.Free = e.Guard() == nil
	call.Secret = e.secret || e.hidesOutput()
	result, err := e.engine.options.PythonPlugins.Run(e.ctx, call)
	if err != nil {
		m := py.FailureOf(err)
		m.Fatal = e.ctx.Err() != nil
		panic(m)
	}
	result, _ = x.restore(result)
	return result
}

// exporter turns the values of a template into those that a plugin can be given, and back.
type exporter struct {
	run       *evaluation
	depth     int
	size      py.Size
	undefined *py.Marker // the first that it has met
}

func (x *exporter) export(v value.Value) value.Value {
	x.size.Add(v)
	switch v := v.(type) {
	case *py.Marker:
		if !v.Undefined {
			return py.Trip(v)
		}
		x.undefined = cmp.Or(x.undefined, v)
		return Absent{}
	case py.Omit:
		return Absent{Omitted: true}
	case py.Range:
		return py.List(py.Elements(v))
	case py.LazyList, py.LazyMap:
		return x.export(py.Open(v))
	case *value.List, *value.Map:
		x.depth++
		defer func() { x.depth-- }()
		py.CheckDepth(x.depth)
		exported, _ := py.Rewrite(v, func(item value.Value) (value.Value, bool) { return x.export(item), true })
		if list, ok := v.(*value.List); ok && list.Tuple {
			return py.Tuple(value.Items(exported)...)
		}
		return exported
	}
	plain, _ := (&finalizer{storing: true, run: x.run}).value(v, 0)
	return plain
}

func (x *exporter) restore(v value.Value) (value.Value, bool) {
	switch v := v.(type) {
	case Absent:
		if v.Omitted || x.undefined == nil {
			return py.Omit{}, true
		}
		return x.undefined, true
	case *value.List, *value.Map:
		return py.Rewrite(v, x.restore)
	}
	return v, false
}

// findLookup returns the lookup with this name, or fails.
func (s *Scope) findLookup(name string) lookup.Plugin {
	if plugins := s.run.engine.options.PythonPlugins; plugins == nil || !plugins.Has("lookup", name, CheckLookup(name) == nil) {
		return lookup.Find(name)
	}
	return lookup.Python(name, func(c lookup.Call) []value.Value {
		found := s.run.callPlugin("lookup", name, c.Args, s.vars)
		if value.IsNull(py.Trip(found)) {
			return nil
		}
		return value.Items(found)
	})
}

func (e lookupEnv) CollectionDir(name string) string {
	if e.engine.options.PythonPlugins == nil {
		py.Fail("collections are not available here")
	}
	return e.engine.options.PythonPlugins.CollectionDir(name)
}

// HostsOf returns what stands behind the value of hostvars, or nil for any other value.
func HostsOf(v value.Value) Hosts {
	if h, ok := v.(*hostVars); ok {
		return h.hosts
	}
	return nil
}
