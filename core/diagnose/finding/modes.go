package finding

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// Modes is the permissions that a host's paths have been seen with. Of several, the narrowest count.
type Modes struct {
	perms   map[string]system.Perm
	real    map[string]string
	missing map[string]bool
}

// NewModes knows of no path.
func NewModes() Modes {
	return Modes{map[string]system.Perm{}, map[string]string{}, map[string]bool{}}
}

func (m Modes) note(file string, perm system.Perm) {
	if before, known := m.perms[file]; known {
		perm &= before
	}
	m.perms[file] = perm
}

// AddObserved adds what a call has seen.
func (m Modes) AddObserved(log *observe.Log) {
	for _, step := range log.Steps {
		f := step.File
		if f == nil {
			continue
		}
		file := path.Clean(f.Path)
		if pathAnswer(f) == Missing {
			m.missing[file] = true
		} else if info := cmp.Or(f.Target, &f.Info); f.Err == nil && info.Kind != observe.Symlink {
			m.note(file, info.Perm)
		}
		if f.Real != "" {
			m.real[file] = f.Real
		}
	}
}

// AddAnswers adds what a host has said at a failure.
func (m Modes) AddAnswers(answers *value.Map) {
	for name, answer := range answers.All() {
		t, file := Split(name)
		fields := strings.Fields(value.Text(answer))
		switch {
		case t != AboutPath:
		case value.Text(answer) == Missing:
			m.missing[file] = true
		case len(fields) >= 3 && strings.Contains(fields[1], ":"):
			if perm, err := strconv.ParseUint(fields[2], 8, 12); err == nil {
				m.note(file, system.Perm(perm))
			}
		}
	}
}

// isShutIn reports whether a folder above a file is known to keep some users out.
func (m Modes) isShutIn(file string) bool {
	if !path.IsAbs(file) || len(file) > MaxSubjectLength || len(m.real[file]) > MaxSubjectLength {
		return true
	}
	return slices.ContainsFunc(WithParents([]string{path.Dir(file), path.Dir(cmp.Or(m.real[file], file))}), func(dir string) bool {
		perm, known := m.perms[dir]
		return known && perm&0o1 == 0
	})
}

// IsPublic reports whether every user is known to be able to read a file.
func (m Modes) IsPublic(file string) bool {
	file = path.Clean(file)
	return m.perms[file]&0o4 != 0 && !m.isShutIn(file)
}

// WritesPublic reports whether every user may read the file that a task with these arguments writes.
func (m Modes) WritesPublic(args *value.Map) bool {
	text := func(name string) string { return value.Field[value.String](args, name).Text }
	file := path.Clean(cmp.Or(text("dest"), text("path")))
	if m.isShutIn(file) {
		return false
	}
	mode, given := args.Get("mode")
	if _, isNull := mode.(value.Null); given && !isNull {
		perm, _ := module.ParseMode(mode, system.Info{Perm: m.perms[file]}, func() system.Perm { return 0o022 }) // 0 if it is no mode
		return perm&0o4 != 0
	}
	if _, exists := m.perms[file]; exists {
		return m.IsPublic(file)
	}
	return m.missing[file]
}

// PrintsPublic reports whether a command names, beside its programs, only files that every user may read.
func (m Modes) PrintsPublic(line, dir string) bool {
	var named Subjects
	named.addCommand(line, dir)
	named.addPath(dir)
	if ContainsAny(line, []string{"~", "$HOME", "shadow", "crontab"}) {
		return false
	}
	return !slices.ContainsFunc(named.paths, func(file string) bool {
		return file != "/dev/null" && !slices.Contains(named.programs, file) && !m.IsPublic(file)
	})
}
