package bridge

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/value"
)

// Callback is a callback plugin, as its text shows it.
type Callback struct {
	Name, Path string
	Automatic  bool // it runs without being enabled
	// MeddlesAt is the first line that would change the run and not only report on it, or 0.
	MeddlesAt int
}

var (
	needsEnabling = value.LazyRegexp(`CALLBACK_NEEDS_(?:ENABLED|WHITELIST) *= *True|CALLBACK_TYPE *= *['"]stdout`)
	meddling      = sync.OnceValue(func() *regexp.Regexp {
		const target = `\b(?:host|play|task|group|\w+\._(?:host|task))\.(?:vars|args)|\._?extra_vars`
		return regexp.MustCompile(`(?m)^[^#\n]*?(?:(?:` + target + `)(?:\[[^=\n]*\] *=[^=]|\.(?:update|pop|setdefault)\()|^\s*(?:play|task)\.[a-z]\w* *=[^=]|` +
			`\.set_(?:host_variable|variable|host_facts|nonpersistent_facts)\(|\b(?:sys\.exit|os\._exit)\(|raise SystemExit)`)
	})
)

func describeCallback(name, path string) Callback {
	source, _ := value.ReadFile(path) // loading it says what is wrong
	c := Callback{Name: name, Path: path, Automatic: !needsEnabling().Match(source)}
	if at := meddling().FindIndex(source); at != nil {
		c.MeddlesAt = 1 + strings.Count(string(source[:at[1]-1]), "\n")
	}
	return c
}

// FindCallback returns the callback of a name.
func (b *Bridge) FindCallback(name string) (Callback, bool) {
	if found := b.Find(Callbacks, name, nil, NoneNative); found.Path != "" {
		return describeCallback(name, found.Path), true
	}
	return Callback{}, false
}

// AutomaticCallbacks returns the user's own that run without being enabled.
func (b *Bridge) AutomaticCallbacks() (found []Callback) {
	for _, folder := range b.OwnFolders(Callbacks) {
		plugins := b.PluginsIn(Callbacks, folder)
		for _, name := range slices.Sorted(maps.Keys(plugins)) {
			known := slices.ContainsFunc(found, func(c Callback) bool { return c.Name == name })
			if c := describeCallback(name, plugins[name]); c.Automatic && !known {
				found = append(found, c)
			}
		}
	}
	return found
}

// Refusal returns why the callback is not run, or nil.
func (c Callback) Refusal() *value.Problem {
	if c.MeddlesAt == 0 {
		return nil
	}
	return value.Problemf(&value.Pos{Source: &value.Source{Name: c.Path}, Line: c.MeddlesAt},
		"The callback plugin '%s' would change the run, and Shevek runs only those that report on it.", c.Name).
		WithRemedy("To run without it, set skip_callbacks = " + c.Name + " under [shevek], or SHEVEK_SKIP_CALLBACKS=" + c.Name + ".")
}

// Reporter is a callback plugin at work. It keeps a worker to itself, and takes one event at a time.
type Reporter struct {
	bridge *Bridge
	name   string
	worker *worker
}

// StartCallback loads a callback. It returns nil for one that is not meant to run in this way: as
// the "stdout" callback, as an "enabled" one, or as an "automatic" one.
func (b *Bridge) StartCallback(ctx context.Context, name, way string, options, extraVars *value.Map) (*Reporter, error) {
	r := &Reporter{bridge: b, name: name}
	loaded, err := r.send(ctx, "callbacks.load", value.NewMap(4).Set("name", value.Str(name)).Set("way", value.Str(way)).
		Set("extra", extraVars).Set("options", options))
	if err != nil || !value.Truth(loaded) {
		return nil, err
	}
	return r, nil
}

// Event calls one of the plugin's methods. python/callbacks.py says what makes its arguments.
func (r *Reporter) Event(ctx context.Context, method string, about *value.Map) error {
	_, err := r.send(ctx, "callbacks.event", value.NewMap(2).Set("method", value.Str(method)).Set("about", about))
	return err
}

// Finish lets the plugin close its files.
func (r *Reporter) Finish(ctx context.Context) error {
	_, err := r.send(ctx, "callbacks.finish", &value.Map{})
	return err
}

func (r *Reporter) send(ctx context.Context, op string, args *value.Map) (value.Value, error) {
	return r.bridge.call(ctx, request{op: op, held: r.bridge.ifSimulated(r.name), what: "The callback plugin '" + r.name + "'", args: args, kept: &r.worker})
}
