package lookup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	if strings.HasPrefix(name, "~") || strings.HasPrefix(name, "/") {
		tried = []string{filepath.Clean(py.ExpandUser(name, os.Environ()))}
	} else {
		tried = p.candidates(subdir, name)
	}
	for i, candidate := range tried {
		if _, err := os.Stat(candidate); err == nil {
			return filepath.Clean(candidate), tried[:i+1]
		}
	}
	return "", tried
}

func (p Paths) candidates(subdir, name string) (paths []string) {
	first, _, _ := strings.Cut(name, "/")
	add := func(dir string) {
		if first != subdir && subdir != "" {
			paths = append(paths, py.JoinPath(dir, subdir, name))
		}
		paths = append(paths, py.JoinPath(dir, name))
	}
	for _, dir := range slices.Concat(p.Search, []string{p.Base}) {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		if parent := filepath.Dir(dir); filepath.Base(parent) == "tasks" && isRole(filepath.Dir(parent)) {
			paths = append(paths, py.JoinPath(filepath.Dir(parent), subdir, name), py.JoinPath(parent, name))
			continue
		}
		add(dir)
	}
	return paths
}

func isRole(dir string) bool {
	for _, main := range [...]string{"tasks/main.yml", "tasks/main.yaml", "tasks/main", "meta/main.yml", "meta/main.yaml", "meta/main"} {
		if _, err := os.Stat(filepath.Join(dir, main)); err == nil {
			return true
		}
	}
	return false
}
