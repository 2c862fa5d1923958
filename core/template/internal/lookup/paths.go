package lookup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/template/internal/py"
)

// Paths says where a task's files are searched for.
type Paths struct {
	Search []string // ansible_search_path
	Base   string   // the playbook's folder
	// Module is the task's module. with_first_found looks in templates/ or vars/
	// instead of files/ when its name says so.
	Module string
}

// Find searches for name as Ansible does, in subdir ("files", "templates" or
// "vars") of each folder and then in the folder itself. path is "" if it is absent.
func (p Paths) Find(subdir, name string) (path string, tried []string) {
	dirs := p.Search
	if last := len(dirs) - 1; last > 0 && dirs[last] == p.Base {
		dirs = dirs[:last] // only the variable ends in the playbook's folder
	}
	return find(slices.Concat(dirs, []string{p.Base}), subdir, name, false)
}

// find is the search of a lookup. In a role it also tries the tasks folder above a task's own.
func (c Call) find(subdir, name string) (path string, tried []string) {
	p := c.Env.Paths()
	return find(slices.Concat(p.Search, []string{p.Base}), subdir, name, c.Env.Variable("role_path") != nil)
}

func find(dirs []string, subdir, name string, inRole bool) (path string, tried []string) {
	if strings.HasPrefix(name, "~") || strings.HasPrefix(name, "/") {
		tried = []string{filepath.Clean(py.ExpandUser(name, os.Environ()))}
	} else {
		tried = candidates(dirs, subdir, name, inRole)
	}
	for i, candidate := range tried {
		if _, err := os.Stat(candidate); err == nil {
			return filepath.Clean(candidate), tried[:i+1]
		}
	}
	return "", tried
}

func candidates(dirs []string, subdir, name string, inRole bool) (paths []string) {
	for _, dir := range dirs {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		if parent := filepath.Dir(dir); inRole && filepath.Base(parent) == "tasks" {
			paths = append(paths, ospath.Join(filepath.Dir(parent), subdir, name), ospath.Join(parent, name))
		}
		paths = append(paths, ospath.Join(dir, subdir, name), ospath.Join(dir, name))
	}
	return paths
}
