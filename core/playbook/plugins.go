package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// ownPlugin returns the path of the user's module or action plugin that Ansible would
// run for t in place of a built-in one, or "".
func (b *builder) ownPlugin(t *Task) string {
	name := strings.TrimPrefix(t.Written, "ansible.legacy.")
	if strings.Contains(name, ".") {
		return ""
	}
	var folders []string
	for _, collection := range t.Collections {
		if name == t.Written && collection != b.Actions.Collection(t.Action) && b.collectionDir(collection) != "" {
			plugins := filepath.Join(b.collectionDir(collection), "plugins")
			folders = append(folders, filepath.Join(plugins, "modules"), filepath.Join(plugins, "action"))
		}
	}
	dirs := []string{b.play.Dir}
	for role := t.Role; role != nil; role = role.Parent {
		dirs = append(dirs, role.Path)
	}
	for _, role := range slices.Concat(b.play.Roles, b.imported.Roles) { // a role lends its modules to the play
		dirs = append(dirs, role.Path)
	}
	for _, dir := range dirs {
		folders = append(folders, dir+"/library", dir+"/action_plugins")
	}
	for _, folder := range append(folders, b.ModulePath...) {
		if file := b.pluginsIn(folder)[name]; file != "" {
			return filepath.Join(folder, file)
		}
	}
	return ""
}

// pluginsIn returns the files of a folder by their names without an extension.
func (l *Loader) pluginsIn(folder string) map[string]string {
	if known, ok := l.plugins.Load(folder); ok {
		return known.(map[string]string)
	}
	found := map[string]string{}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() {
			found[strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))] = entry.Name()
		}
	}
	l.plugins.Store(folder, found)
	return found
}

// checkPlugins looks for the other plugins that Ansible would load from beside a
// playbook or from a role. Those that define variables would change a run unseen.
func (l *Loader) checkPlugins(dir string, at *value.Pos) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_plugins") || entry.Name() == "action_plugins" {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		files, _ := os.ReadDir(folder)
		if !slices.ContainsFunc(files, func(file os.DirEntry) bool { return filepath.Ext(file.Name()) == ".py" }) {
			continue
		}
		if entry.Name() == "vars_plugins" {
			return value.Problemf(at, "The vars plugins in %s are not supported.", folder).WithRemedy(seeLimits)
		}
		l.Warn(value.Problemf(nil, "The plugins in %s are not loaded.", folder).WithRemedy(seeLimits))
	}
	return nil
}
