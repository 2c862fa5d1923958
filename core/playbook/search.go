package playbook

import (
	"cmp"
	"path/filepath"
	"slices"

	"shevek/core/value"
)

// taskFile returns the path of the file that f names, and notes in c how it was named.
func (b *builder) taskFile(f *fields, c *Context, dynamic bool) string {
	given := cmp.Or(f.take(value.RawParams), f.take("file"))
	if given == nil {
		f.fail(nil, "No file specified for %s", f.kind)
		return ""
	}
	name := value.Text(given)
	dirs := b.taskFolders(c, dynamic)
	c.Via = extend(c.Via, filepath.Dir(name))
	for _, dir := range dirs {
		if path := b.firstFile(under(dir, name), false, ""); path != "" {
			return path
		}
	}
	return under(dirs[len(dirs)-1], name)
}

// taskFolders returns where a task file is looked for, in Ansible's order. That goes by
// the folders in the names of the includes that led here, so one beside the playbook or
// at the top of the role can hide one beside the including file.
func (b *builder) taskFolders(c *Context, dynamic bool) (dirs []string) {
	base := b.play.Dir
	var trails []string // the last include's folder, then that within the one before, and so on
	trail := "."
	for _, outer := range slices.Backward(c.Via) {
		trail = under(outer, trail)
		trails = append(trails, trail)
	}
	if c.Role == nil {
		for _, trail := range trails {
			dirs = append(dirs, under(base, trail), base)
		}
		dirs = append(dirs, base)
	} else {
		kind := "tasks"
		if b.inHandler {
			kind = "handlers"
		}
		around := func(dir string) []string {
			return []string{filepath.Join(dir, kind), filepath.Join(base, kind), dir, base}
		}
		if dynamic {
			dirs = around(c.Role.Path)
		}
		for _, trail := range trails {
			dirs = append(dirs, around(under(filepath.Join(c.Role.Path, kind), trail))...)
		}
		dirs = append(append(dirs, around(c.Role.Path)...), filepath.Join(c.Role.Path, "tasks"))
	}
	if len(c.Files) > 0 {
		dirs = append(dirs, filepath.Dir(c.Files[len(c.Files)-1]))
	}
	return dirs
}
