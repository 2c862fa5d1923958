package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shevek/core/value"
)

// pluginsIn returns the user's modules and action plugins beside a playbook or in a
// role, by name. Ansible would run them in place of the built-in ones.
func (l *Loader) pluginsIn(dir string) map[string]string {
	list, _ := l.plugins.LoadOrStore(dir, sync.OnceValue(func() map[string]string {
		found := map[string]string{}
		for _, folder := range []string{"library", "action_plugins"} {
			entries, _ := os.ReadDir(filepath.Join(dir, folder))
			for _, entry := range entries {
				found[strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))] = filepath.Join(dir, folder, entry.Name())
			}
		}
		return found
	}))
	return list.(func() map[string]string)()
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
