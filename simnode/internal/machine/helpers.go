package machine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
)

// FileText returns a file's content as root reads it, or "".
func (m *Machine) FileText(file string) string {
	data, _ := m.Root.ReadFile(file)
	return string(data)
}

// Exists reports whether there is anything at a path.
func (m *Machine) Exists(file string) bool {
	_, err := m.Root.Stat(file, false)
	return err == nil
}

// Rows returns the fields of each line of a file, at least width of them.
func (m *Machine) Rows(file, separator string, width int) (rows [][]string) {
	for _, line := range simutil.SplitLines(m.FileText(file)) {
		row := simutil.Pick(separator == "", strings.Fields(line), strings.Split(line, cmp.Or(separator, " ")))
		rows = append(rows, append(row, make([]string, max(width-len(row), 0))...))
	}
	return rows
}

// Check reports a failure, and returns the exit status.
func (p Process) Check(err error) int {
	if err != nil {
		return p.Failf(1, "%v", err)
	}
	return 0
}

// Save writes a file with the user's rights, making the folders above it.
func (p Process) Save(file, text string) int {
	return p.Each([]string{file}, func(string) error {
		return cmp.Or(p.FS.MakeAll(path.Dir(file), 0o755), p.FS.WriteFile(file, []byte(text), 0o644))
	})
}

// Relink makes name a link to target, or removes it for "".
func (p Process) Relink(target, name string) error {
	if err := p.FS.Remove(name); err != nil && !errors.Is(err, system.ENOENT) {
		return err
	} else if target == "" {
		return nil
	}
	return cmp.Or(p.FS.MakeAll(path.Dir(name), 0o755), p.FS.Symlink(target, name))
}

// Complain is Failf for a message that does not start with the program's name.
func (p Process) Complain(status int, format string, args ...any) int {
	fmt.Fprintf(p.Stderr, format+"\n", args...)
	return status
}

// Println is Print for a line.
func (p Process) Println(text string) int { return p.Print(text + "\n") }

// Print writes to standard output, and returns the exit status.
func (p Process) Print(text string) int {
	_, err := io.WriteString(p.Stdout, text)
	return simutil.StatusOf(err == nil)
}

// Input returns all of a file, or of standard input for "" and "-".
func (p Process) Input(file string) (string, error) {
	if file == "" || file == "-" {
		data, err := ReadAll(p.Stdin)
		return string(data), err
	}
	data, err := p.FS.ReadFile(file)
	return string(data), err
}

// IsDir reports whether a path leads to a folder.
func (p Process) IsDir(name string) bool {
	info, err := p.FS.Stat(name, true)
	return err == nil && info.Kind == system.KindDir
}

// Real returns a path with no link in it, as far as that can be had.
func (p Process) Real(name string) string {
	if real, err := p.FS.Real(name); err == nil {
		return real
	}
	return name
}

// Glob returns the paths that match a pattern.
func (p Process) Glob(pattern string) []string {
	return system.ExpandGlob(pattern,
		func(dir string) []string {
			names, _ := p.FS.List(cmp.Or(dir, "."))
			return names
		},
		func(path string) bool {
			_, err := p.FS.Stat(path, false)
			return err == nil
		})
}

// Walk visits a path and, if deep, all that is in it, folders first. It follows no link.
func (p Process) Walk(name string, deep bool, visit func(string, system.Info) error) error {
	info, err := p.FS.Stat(name, false)
	if err != nil {
		return err
	} else if err = visit(name, info); err != nil || !deep || info.Kind != system.KindDir {
		return simutil.Pick(errors.Is(err, fs.SkipDir), nil, err)
	}
	names, err := p.FS.List(name)
	for _, inner := range names {
		err = cmp.Or(err, p.Walk(strings.TrimSuffix(name, "/")+"/"+inner, true, visit))
	}
	return err
}

// Each runs do on every path, reports those that fail, and returns the exit status.
func (p Process) Each(paths []string, do func(string) error) int {
	status := 0
	for _, name := range paths {
		if err := do(name); err != nil {
			status = p.Failf(1, "%s: %v", name, err)
		}
	}
	return status
}

// EachInput is Each for the content of files, or of standard input if none is named.
func (p Process) EachInput(paths []string, do func(name string, content io.Reader) error) int {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	return p.Each(paths, func(name string) error {
		if name == "-" {
			return do(name, p.Stdin)
		}
		data, err := p.FS.ReadFile(name)
		if err != nil {
			return err
		}
		return do(name, bytes.NewReader(data))
	})
}
