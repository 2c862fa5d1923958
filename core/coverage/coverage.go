// Package coverage finds the tasks and handlers of a project that no run has reached.
package coverage

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shevek/core/engine/event"
	"shevek/core/form"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Tracker follows any number of runs, which may be at once. The zero value is ready.
type Tracker struct {
	mu      sync.Mutex
	reached map[place]bool // under the names that the runs know the files by
}

type place struct {
	file         string
	line, column int
}

// Show takes an event. A task is reached once it has run for a host, and was not skipped.
func (t *Tracker) Show(ev event.Event) {
	var task *event.TaskInfo
	switch ev := ev.(type) {
	case event.TaskFinished:
		if !ev.Result.Skipped && !ev.Result.Unreachable {
			task = ev.Task
		}
	case event.TaskStarted:
		if ev.Task.Action == playbook.Meta { // it has no result
			task = ev.Task
		}
	}
	if _, ended := ev.(event.Recap); !ended && task == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reached == nil {
		t.reached = map[place]bool{}
	}
	if task != nil && task.Pos != nil {
		t.reached[place{task.Pos.Source.Name, task.Pos.Line, task.Pos.Column}] = true
	}
}

// File is the coverage of one file.
type File struct {
	Path   string // from the project
	Total  int
	Missed []Task
}

// Task is a task or a handler as it is written.
type Task struct {
	Name    string // or else its first key
	Line    int
	Handler bool

	column int
}

// Report returns the coverage of the project's own roles, and of the given playbooks. It is
// empty if nothing has run.
func (t *Tracker) Report(project string, playbooks []string, reader value.Reader) (files []File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reached == nil {
		return nil
	}
	reached := map[place]bool{}
	for at := range t.reached {
		at.file = withoutLinks(at.file)
		reached[at] = true
	}
	sources := roleFiles(project)
	for _, path := range playbooks {
		sources[path] = playsIn
	}
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		data, err := reader.File(path)
		if err != nil { // a run that needs it says so
			continue
		}
		written := sources[path](data)
		name, _ := filepath.Rel(project, path)
		file := withoutLinks(path)
		missed := slices.DeleteFunc(slices.Clone(written), func(task Task) bool { return reached[place{file, task.Line, task.column}] })
		if len(written) > 0 {
			files = append(files, File{Path: name, Total: len(written), Missed: missed})
		}
	}
	return files
}

func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// roleFiles returns the files of tasks and handlers, each with what finds them in its content.
func roleFiles(project string) map[string]func(value.Value) []Task {
	files := map[string]func(value.Value) []Task{}
	root := os.DirFS(project)
	for _, pattern := range []string{"tasks", "handlers", "roles/*/tasks", "roles/*/handlers"} {
		dirs, _ := fs.Glob(root, pattern) // the pattern is sound
		for _, dir := range dirs {
			_ = fs.WalkDir(root, dir, func(name string, _ fs.DirEntry, _ error) error { // what cannot be listed cannot be run
				if extension := filepath.Ext(name); extension == ".yml" || extension == ".yaml" {
					files[filepath.Join(project, name)] = func(data value.Value) []Task { return tasksIn(data, strings.HasSuffix(dir, "handlers")) }
				}
				return nil
			})
		}
	}
	return files
}

func playsIn(data value.Value) (tasks []Task) {
	for _, item := range value.Items(data) {
		play, _ := item.(*value.Map)
		for name, section := range play.All() {
			if slices.Contains([]string{"pre_tasks", "tasks", "post_tasks", "handlers"}, name) {
				tasks = append(tasks, tasksIn(section, name == "handlers")...)
			}
		}
	}
	return tasks
}

// tasksIn leaves out blocks and imports, which only hold other tasks.
func tasksIn(list value.Value, handlers bool) (tasks []Task) {
	isImport := func(key string) bool {
		return playbook.ShortName(key) == "import_tasks" || playbook.ShortName(key) == "import_role"
	}
	for _, item := range value.Items(list) {
		switch m, _ := item.(*value.Map); {
		case m == nil || m.Pos == nil || slices.ContainsFunc(m.Names(), isImport):
		case m.Has("block"):
			for _, section := range []string{"block", "rescue", "always"} {
				tasks = append(tasks, tasksIn(form.Field(m, section), handlers)...)
			}
		default:
			tasks = append(tasks, Task{Name: nameOf(m), Line: m.Pos.Line, column: m.Pos.Column, Handler: handlers})
		}
	}
	return tasks
}

func nameOf(task *value.Map) string {
	if name := value.Field[value.String](task, "name").Text; name != "" || task.Len() == 0 {
		return name
	}
	return value.Text(task.Entries()[0].Key)
}
