// Package lookup has the lookups of ansible.builtin, and a few of community.general.
package lookup

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"shevek/core/confine"
	"shevek/core/filecache"
	"shevek/core/python"
	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// Value is a value during evaluation.
type Value = value.Value

// Env is what a lookup may ask of the engine. Warn and Deprecate take their
// arguments as py.Failure does.
type Env interface {
	Context() context.Context
	Paths() Paths
	Environ() []string
	Regexes() *re.Cache
	Shared() *Shared
	// Guard is nil unless nothing may be changed.
	Guard() *confine.Guard
	// BorrowTerminal keeps the status line out of the way of a command. stderr is nil if
	// what the command says may not be shown.
	BorrowTerminal() (stderr io.Writer, giveBack func())
	// Variable returns the templated value of a variable, or nil.
	Variable(name string) Value
	VariableNames() []string
	// Read reads a file, decrypting it if it is vaulted.
	Read(path string) *value.Source
	// Reread notes that what Read has returned is used again.
	Reread(src *value.Source)
	// Render renders a template file that was asked for by name.
	Render(name string, src *value.Source, config syntax.Config, extra *value.Map) Value
	Setting(name string) (v Value, origin string, ok bool)
	MatchHosts(pattern string) []string
	// CollectionDir returns the folder of an installed collection, or "".
	CollectionDir(name string) string
	// AddSecret says that a value is in use and is secret.
	AddSecret(Value)
	Warn(format string, args ...any)
	Deprecate(format string, args ...any)
}

// Shared is what the lookups of one run share. The zero value is ready.
type Shared struct {
	Commands atomic.Int64 // how many have been run

	files filecache.Cache[*parsedFile]

	Passwords *Passwords
}

// Passwords are those whose files a Guard has held back. The zero value has none.
type Passwords struct {
	mu        sync.Mutex
	unwritten map[string]string // the content of each file, by path
}

// Call is one use of a lookup. Its positional arguments are the terms.
type Call struct {
	py.Args
	Env  Env
	Loop bool // it was called as with_NAME
}

// Plugin is a lookup.
type Plugin struct {
	Name     string
	InPython bool // it deals with undefined terms itself
	run      func(Call) []Value
}

var table = sync.OnceValue(func() map[string]func(Call) []Value {
	return map[string]func(Call) []Value{
		"config": config, "csvfile": csvFile, "dict": dict, "env": env, "file": file, "fileglob": fileGlob,
		"first_found": firstFound, "indexed_items": indexedItems, "ini": ini, "inventory_hostnames": hostNames,
		"items": items, "lines": lines, "list": list, "nested": nested, "password": password, "pipe": pipe,
		"random_choice": randomChoice, "sequence": sequence, "subelements": subelements, "template": template,
		"together": together, "unvault": unvault, "url": fetchURL, "varnames": variableNames, "vars": variables,
		"cartesian": cartesian, "filetree": fileTree, "flattened": flattened,
		general + "collection_version": collectionVersion, general + "merge_variables": mergeVariables, general + "random_string": randomString,
	}
})

// Names returns the short name of every lookup.
func Names() []string { return slices.Sorted(maps.Keys(table())) }

// Find returns the lookup with this short or full name, or fails.
func Find(name string) Plugin {
	short := ShortName(name)
	run := table()[short]
	if run == nil {
		m := py.Failure("The lookup plugin '%s' was not found.", python.Data(name))
		m.Remedy = value.DidYouMean(short, Names())
		panic(m)
	}
	return Plugin{Name: name, run: run}
}

// Python returns a lookup that is run elsewhere.
func Python(name string, run func(Call) []Value) Plugin { return Plugin{name, true, run} }

// LooksOutside reports whether the lookup may find what is not in the project's files and variables.
func (p Plugin) LooksOutside() bool {
	return p.InPython || p.IsChance() || slices.Contains([]string{"lines", "pipe", "url"}, value.PluginName(p.Name))
}

// IsChance reports whether it only draws lots, or reads what was drawn before.
func (p Plugin) IsChance() bool {
	return !p.InPython && slices.Contains([]string{"password", "random_choice", general + "random_string"}, value.PluginName(p.Name))
}

// Run returns what the lookup finds.
func (p Plugin) Run(c Call) []Value {
	defer func() {
		if r := recover(); r != nil {
			m := py.PluginFailed("The lookup plugin '"+p.Name+"' failed", r)
			if r == any(m) {
				panic(m) // errors=ignore may catch this, but not a marker that was tripped
			}
			py.Trip(m)
		}
	}()
	if !p.InPython && (!c.Loop || !strings.HasSuffix(p.Name, "first_found")) {
		py.Items(py.List(c.Positional))
	}
	return p.run(c)
}

// options are the settings of a lookup, read with Ansible's conversions. As in
// Ansible, a keyword that the lookup does not have is of no effect.
type options struct{ *value.Map }

func (c Call) options() options { return options{c.Keywords()} }

func (o options) get(name string) Value {
	v, _ := o.Get(name)
	return py.Given(v)
}

func (o options) text(name, fallback string) string {
	return py.Text(py.Or(o.get(name), py.Str(fallback)))
}

func (o options) flag(name string, fallback bool) bool {
	b, _ := value.ParseBool(py.Or(o.get(name), py.Bool(fallback)))
	return b
}

func (o options) number(name string, fallback int) int {
	v := py.Or(o.get(name), py.Int(fallback))
	if f, ok := py.ParseFloat(py.Text(v)); ok && py.IsString(v) {
		v = value.Float(f)
	}
	if !py.IsNumber(v) || !py.Equal(py.ToInt(v), v) {
		py.Fail("The option '%s' has an invalid value: %s is not an integer", name, v)
	}
	return py.AsInt(py.ToInt(v))
}

// list reads a list, or text with commas.
func (o options) list(name string) []Value {
	v := py.Or(o.get(name), py.Tuple())
	if py.IsString(v) {
		return py.Map(strings.Split(py.Text(v), ","), func(part string) Value { return py.Str(value.Unquote(py.Strip(part))) })
	}
	return py.Items(v)
}

// withInline adds the key=value words of a term to o, and returns its other words.
// refusal is the message for a key that is not known, with a %s for the key.
func (o options) withInline(term Value, refusal string, known ...string) (options, string) {
	words := py.Must(value.ParseKeyValues(value.Str(py.Text(term)), nil))
	merged := options{o.Clone()}
	rest := ""
	for key, v := range words.All() {
		switch {
		case key == value.RawParams:
			rest = py.Text(v)
		case !slices.Contains(known, key):
			py.Fail(refusal+"; the options are %s", py.Str(key), strings.Join(known, ", "))
		default:
			merged.Set(key, v)
		}
	}
	return merged, rest
}
