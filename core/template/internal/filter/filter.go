// Package filter has the filters and tests of Jinja and ansible.builtin, and a few
// that are widely used from collections.
package filter

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"shevek/core/python"
	"shevek/core/python/re"
	"shevek/core/python/timefmt"
	"shevek/core/secret"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Value is a value during evaluation.
type Value = value.Value

// Env is what a filter may ask of the engine. Warn and Deprecate take their
// arguments as py.Failure does.
type Env interface {
	Plugins() *Registry
	Regexes() *re.Cache
	Searcher() *py.Searcher
	Environ() []string
	// Volatile says that the result may differ next time.
	Volatile()
	// Chance returns what a filter has drawn, or in a replay what it drew in the recording.
	Chance(name string, args py.Args, drawn Value) Value
	Secrets() *secret.Set
	// AddSecret says that a value is in use and is secret.
	AddSecret(Value)
	// Vaulted opens a vault value.
	Vaulted(*value.Encrypted) Value
	// RunPython runs a plugin that is not in the Registry's own tables. Its input is the first argument.
	RunPython(k Kind, name string, args py.Args) Value
	Warn(format string, args ...any)
	Deprecate(format string, args ...any)
}

// Call is one use of a filter or test, without its input.
type Call struct {
	py.Args
	Env Env
	// Result is set for a call of combine or union that gives the result of its template.
	Result Extender
}

// Extender is a template whose result may be a py.Extension.
type Extender interface {
	// Extends reports whether it may be one of base, in which no item is then a marker.
	Extends(base Value) bool
	// Union returns the one that is the union of base and more, or nil.
	Union(base, more Value) Value
}

type function = func(c Call, in Value) Value

// byChance is for a filter whose result may come from chance or the clock.
func byChance(run function) function {
	return func(c Call, in Value) Value {
		args := py.Args{Positional: append([]Value{in}, c.Positional...), Names: slices.Clone(c.Names), Named: slices.Clone(c.Named)}
		return c.Env.Chance(c.Func, args, run(c, in))
	}
}

// Plugin is a filter or test.
type Plugin struct {
	name, failed string
	run          function
	takesMarkers bool
	IsPython     bool
}

// Kind tells filters from tests.
type Kind string

// The kinds of plugin.
const (
	Filters Kind = "filter"
	Tests   Kind = "test"
)

const builtin = "ansible.builtin."

// Registry finds plugins by name. The zero value is ready, and safe for concurrent use.
type Registry struct {
	// HasPython, if set, reports whether there is such a plugin beside or in place of a native one.
	HasPython func(kind, name string, native bool) bool

	timeFormats timefmt.Formats

	once   sync.Once
	tables map[Kind]map[string]*Plugin
}

func (r *Registry) table(k Kind) map[string]*Plugin {
	r.once.Do(func() {
		filters := map[string]*Plugin{}
		tests := map[string]*Plugin{}
		Filters.add(filters, builtin, textFilters(), htmlFilters(), numberFilters(), sequenceFilters(), mappingFilters(),
			combinatoricFilters(), regexFilters(), pathFilters(), dataFilters(), digestFilters(), secretFilters(), valueFilters(&r.timeFormats))
		Filters.add(filters, "community.general.", generalFilters(), recordFilters(), conversionFilters())
		Filters.add(filters, "ansible.utils.", addressFilters())
		filters[builtin+"json_query"] = filters["community.general.json_query"]
		filters[builtin+"random_mac"] = filters["community.general.random_mac"]
		Tests.add(tests, builtin, valueTests(), resultTests(), pathTests(), textTests())
		Tests.add(tests, "ansible.utils.", addressTests())
		r.tables = map[Kind]map[string]*Plugin{Filters: filters, Tests: tests}
	})
	return r.tables[k]
}

// add lists functions under their full names. A key holds a name and its aliases,
// and starts with ? if the function deals with undefined arguments itself.
func (k Kind) add(table map[string]*Plugin, collection string, groups ...map[string]function) {
	for _, group := range groups {
		for key, run := range group {
			names, takesMarkers := strings.CutPrefix(key, "?")
			for name := range strings.FieldsSeq(names) {
				failed := "The " + string(k) + " plugin '" + collection + name + "' failed"
				table[collection+name] = &Plugin{name: name, failed: failed, run: run, takesMarkers: takesMarkers}
			}
		}
	}
}

// Find returns the plugin with this short or full name, or nil.
func (r *Registry) Find(k Kind, name string) *Plugin {
	full := strings.TrimPrefix(name, "ansible.legacy.")
	if !strings.Contains(full, ".") {
		full = builtin + full
	}
	native := r.table(k)[full]
	if r.HasPython == nil || !r.HasPython(string(k), name, native != nil) {
		return native
	}
	return &Plugin{name: name, failed: "The " + string(k) + " plugin '" + name + "' failed", takesMarkers: true, IsPython: true, run: func(c Call, in Value) Value {
		c.Positional = append([]Value{in}, c.Positional...)
		return c.Env.RunPython(k, name, c.Args)
	}}
}

// Names returns the full name of every plugin of a kind, in order.
func (r *Registry) Names(k Kind) []string { return slices.Sorted(maps.Keys(r.table(k))) }

// Suggest returns a remedy for a name that Find does not know.
func (r *Registry) Suggest(k Kind, name string) string {
	names := r.Names(k)
	for i, full := range names {
		if strings.HasSuffix(full, "."+name) {
			return "Use its full name, '" + full + "'."
		}
		if !strings.Contains(name, ".") {
			names[i] = strings.TrimPrefix(full, builtin)
		}
	}
	return value.DidYouMean(name, names)
}

// Unknown returns the failure of using a name that Find does not know.
func (r *Registry) Unknown(k Kind, name string) *py.Marker {
	m := py.Failure("No %s named '%s'.", string(k), python.Data(name))
	m.Remedy = r.Suggest(k, name)
	return m
}

func (r *Registry) must(k Kind, name Value) *Plugin {
	p := r.Find(k, py.AsString(name))
	if p == nil {
		panic(r.Unknown(k, py.AsString(name)))
	}
	return p
}

// Apply runs the plugin. A failure gives a marker, as does an undefined value that
// the plugin cannot do without.
func (p *Plugin) Apply(c Call, in Value) (result Value) {
	if !p.takesMarkers {
		if m, ok := in.(*py.Marker); ok {
			return m
		}
		if m := c.Marker(); m != nil {
			return m
		}
	}
	defer func() {
		if r := recover(); r != nil {
			result = py.PluginFailed(p.failed, r)
		}
	}()
	c.Func = p.name
	return p.run(c, in)
}

// plain makes a function that takes no arguments.
func plain(run func(Value) Value) function {
	return func(c Call, in Value) Value {
		c.Bind()
		return run(in)
	}
}

// onText makes a filter of str(input) that keeps Markup.
func onText(convert func(string) string) function {
	return plain(func(in Value) Value { return like(in, convert(py.Text(in))) })
}

// like returns text, as Markup if model is.
func like(model Value, text string) Value {
	if py.IsMarkup(model) {
		return py.MarkupStr(text)
	}
	return py.Str(text)
}
