package bridge

import (
	"maps"
	"slices"

	"shevek/core/value"
)

// Callback is a callback plugin, as its text shows it.
type Callback struct {
	Name, Path string
	Automatic  bool // it runs without being enabled
}

// needsEnabling spares a run the start of Python for a callback that would not be loaded.
var needsEnabling = value.LazyRegexp(`(?m)^\s+(?:CALLBACK_NEEDS_(?:ENABLED|WHITELIST) *= *True|CALLBACK_TYPE *= *['"]stdout)`)

func describeCallback(name, path string) Callback {
	source, _ := value.ReadFile(path) // loading it says what is wrong
	return Callback{Name: name, Path: path, Automatic: !needsEnabling().Match(source)}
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
