package bridge

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// Kind is a type of plugin, as a collection's plugins folder names it.
type Kind string

// The kinds.
const (
	Modules     Kind = "modules"
	Actions     Kind = "action"
	Filters     Kind = "filter"
	Tests       Kind = "test"
	Lookups     Kind = "lookup"
	Inventories Kind = "inventory"
	Vars        Kind = "vars"
	Connections Kind = "connection"
	Callbacks   Kind = "callback"
	Caches      Kind = "cache"
)

// folder is where a playbook or a role keeps plugins of the kind.
func (k Kind) folder() string {
	if k == Modules {
		return "library"
	}
	return string(k) + "_plugins"
}

// AddDir makes the plugins of a playbook's or a role's folder known to the rest of the run, as Ansible does.
func (b *Bridge) AddDir(dir string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.seen[dir] {
		return
	}
	if found, _ := b.hasPlugins.Get(dir, hasPluginFolder); found {
		b.seen[dir] = true
		b.dirs = append(b.dirs, dir)
	}
}

func hasPluginFolder(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasSuffix(e.Name(), "_plugins") || e.Name() == "library" || e.Name() == "module_utils"
	}), err
}

func (b *Bridge) addedDirs() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clip(b.dirs)
}

// OwnFolders returns where the user's plugins of a kind are, outside any collection, in order.
func (b *Bridge) OwnFolders(kind Kind) (folders []string) {
	for _, dir := range b.addedDirs() {
		folders = append(folders, filepath.Join(dir, kind.folder()))
	}
	return append(folders, b.PluginPaths[kind]...)
}

// PluginsIn returns the paths of the plugins in a folder, by their names. On a configured path,
// those in the folders within it count too.
func (b *Bridge) PluginsIn(kind Kind, folder string) map[string]string {
	return b.folders.get([2]string{string(kind), folder}, func() map[string]string {
		found := map[string]string{}
		patterns := []string{"*"}
		if slices.Contains(b.PluginPaths[kind], folder) {
			patterns = append(patterns, "*/*", "*/*/*")
		}
		for _, pattern := range patterns {
			paths, _ := fs.Glob(os.DirFS(folder), pattern)
			for _, path := range paths {
				extension := filepath.Ext(path)
				name := strings.TrimSuffix(filepath.Base(path), extension)
				better := found[name] == "" || extension == ".py" && filepath.Ext(found[name]) != ".py"
				if isCode(kind, extension) && name != "__init__" && better && isFile(filepath.Join(folder, path)) {
					found[name] = filepath.Join(folder, path)
				}
			}
		}
		return found
	})
}

// isCode tells a plugin from the documentation and leftovers beside it. A module may be in any language.
func isCode(kind Kind, extension string) bool {
	return extension == ".py" || kind == Modules && !strings.HasSuffix(extension, "~") &&
		!slices.Contains([]string{".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".yaml", ".yml", ".ini", ".orig"}, extension)
}

// Own returns the path of the user's plugin with this short name, or "".
func (b *Bridge) Own(kind Kind, name string) string {
	for _, folder := range b.OwnFolders(kind) {
		if path := b.PluginsIn(kind, folder)[name]; path != "" {
			return path
		}
	}
	return ""
}

// CollectionDir returns the folder of an installed collection, or "".
func (b *Bridge) CollectionDir(name string) string {
	return b.collections.get(name, func() string {
		for _, root := range b.CollectionRoots() {
			if filepath.Base(root) != "ansible_collections" {
				root = filepath.Join(root, "ansible_collections")
			}
			if dir := filepath.Join(root, strings.Replace(name, ".", "/", 1)); isDir(dir) {
				return dir
			}
		}
		return ""
	})
}

const builtin, legacy = "ansible.builtin", "ansible.legacy"

// splitName parts NAMESPACE.COLLECTION.REST. collection is "" for any other name.
func splitName(name string) (collection, rest string) {
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 && !strings.Contains(name, "/") {
		return parts[0] + "." + parts[1], parts[2]
	}
	return "", name
}

// Plugin is where a name leads.
type Plugin struct {
	Name   string // in full, after redirects; short for one of the user's own
	Path   string // "" if there is no such file
	Action string // the action plugin that a module's routing names
	// Absent is set if the name leads to a collection that is not installed.
	Absent       string
	Removed      string // why it is gone, if its collection says that it is
	Deprecations []string
}

// NoneNative has Find go on to a file, whatever Shevek has itself.
func NoneNative(string) bool { return false }

// Find follows a name to a plugin's file. It stops at a name for which native is true. A short
// name is looked for in collections, then among the user's own, and then in ansible-core.
func (b *Bridge) Find(kind Kind, name string, collections []string, native func(full string) bool) Plugin {
	collection, short := splitName(name)
	if collection != "" && collection != legacy {
		return b.follow(kind, name, native)
	}
	if collection == legacy {
		collections = nil
	}
	for _, collection := range collections {
		if collection == legacy {
			break
		} else if p := b.follow(kind, collection+"."+short, native); p.Path != "" || native(p.Name) || p.Action != "" {
			return p
		}
	}
	if path := b.Own(kind, short); path != "" {
		return Plugin{Name: short, Path: path}
	}
	return b.follow(kind, builtin+"."+short, native)
}

func (b *Bridge) follow(kind Kind, name string, native func(string) bool) Plugin {
	p := Plugin{Name: name}
	for hops := 0; hops < 20 && !native(p.Name); hops++ {
		collection, short := splitName(p.Name)
		folder, runtime := b.layoutOf(kind, collection)
		if folder == "" {
			p.Absent = collection
			break
		}
		route := value.Field[*value.Map](value.Field[*value.Map](b.routing(runtime), string(kind)), short)
		note := func(key string) string {
			return strings.TrimSpace(value.Field[value.String](value.Field[*value.Map](route, key), "warning_text").Text)
		}
		if route.Has("tombstone") {
			p.Removed = strings.TrimSpace("'" + p.Name + "' has been removed. " + note("tombstone"))
			break
		} else if route.Has("deprecation") {
			p.Deprecations = append(p.Deprecations, strings.TrimSpace(p.Name+" has been deprecated. "+note("deprecation")))
		}
		if next := value.Field[value.String](route, "redirect").Text; next != "" {
			p.Name = next
			continue
		}
		p.Action = value.Field[value.String](route, "action_plugin").Text
		p.Path = fileOf(kind, filepath.Join(folder, strings.ReplaceAll(short, ".", "/")))
		break
	}
	return p
}

// RuntimeFile implements playbook.Plugins.
func (b *Bridge) RuntimeFile(collection string) string {
	_, runtime := b.layoutOf(Modules, collection)
	return runtime
}

// layoutOf returns a collection's folder for a kind of plugin, and the file that routes its names.
func (b *Bridge) layoutOf(kind Kind, collection string) (folder, runtime string) {
	if collection != builtin {
		if dir := b.CollectionDir(collection); dir != "" && collection != "" {
			return filepath.Join(dir, "plugins", string(kind)), filepath.Join(dir, "meta", "runtime.yml")
		}
	} else if core := b.Core(); core != nil {
		runtime = filepath.Join(core.Dir, "config", "ansible_builtin_runtime.yml")
		if kind == Modules {
			return filepath.Join(core.Dir, "modules"), runtime
		}
		return filepath.Join(core.Dir, "plugins", string(kind)), runtime
	}
	return "", ""
}

func fileOf(kind Kind, stem string) string {
	if isFile(stem + ".py") {
		return stem + ".py"
	}
	others, _ := fs.Glob(os.DirFS(filepath.Dir(stem)), filepath.Base(stem)+".*")
	for _, name := range append(others, filepath.Base(stem)) {
		if path := filepath.Join(filepath.Dir(stem), name); isCode(kind, filepath.Ext(name)) && isFile(path) {
			return path
		}
	}
	return ""
}

func (b *Bridge) routing(file string) *value.Map {
	routing, _ := b.runtimes.Get(file, func(file string) (*value.Map, error) { // without it, no name is routed
		data, err := value.Reader{}.File(file)
		m, _ := data.(*value.Map)
		return cmp.Or(value.Field[*value.Map](m, "plugin_routing"), &value.Map{}), err
	})
	return routing
}
