package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
)

// pick is a if on, and else b.
func pick[T any](on bool, a, b T) T {
	if on {
		return a
	}
	return b
}

// statusOf is the exit status of a test.
func statusOf(holds bool) int { return pick(holds, 0, 1) }

// oneOf reports whether word is among those of a list with spaces.
func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

func joinLines(lines []string) string {
	return strings.Join(lines, "\n") + pick(len(lines) > 0, "\n", "")
}

// without returns a copy of list that lacks item.
func without(list []string, item string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return s == item })
}

func collect[In, Out any](inputs []In, answer func(In) Out) []Out {
	outputs := slices.Grow([]Out(nil), len(inputs))
	for _, input := range inputs {
		outputs = append(outputs, answer(input))
	}
	return outputs
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func isID(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

// wildcard reports whether text fits a pattern in which * stands for anything.
func wildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	last := len(parts) - 1
	text, ok := strings.CutPrefix(text, parts[0])
	if last == 0 {
		return ok && text == ""
	}
	for i := 1; ok && i < last; i++ {
		_, text, ok = strings.Cut(text, parts[i])
	}
	return ok && strings.HasSuffix(text, parts[last])
}

// text returns a file's content as root reads it, or "".
func (m *Machine) text(file string) string {
	data, _ := m.root.ReadFile(file)
	return string(data)
}

func (m *Machine) exists(file string) bool {
	_, err := m.root.Stat(file, false)
	return err == nil
}

// rows returns the fields of each line of a file, at least width of them.
func (m *Machine) rows(file, separator string, width int) (rows [][]string) {
	for _, line := range splitLines(m.text(file)) {
		row := pick(separator == "", strings.Fields(line), strings.Split(line, cmp.Or(separator, " ")))
		rows = append(rows, append(row, make([]string, max(width-len(row), 0))...))
	}
	return rows
}

func joinRows(rows [][]string, separator string) string {
	return joinLines(collect(rows, func(row []string) string { return strings.Join(row, separator) }))
}

// rowWith returns the index of the first row that has text in a column, or -1.
func rowWith(rows [][]string, column int, text string) int {
	return slices.IndexFunc(rows, func(row []string) bool { return row[column] == text })
}

// named is true of the rows that start with name.
func named(name string) func([]string) bool {
	return func(row []string) bool { return row[0] == name }
}

// check reports a failure, and returns the exit status.
func (p Process) check(err error) int {
	if err != nil {
		return p.failf(1, "%v", err)
	}
	return 0
}

// save writes a file with the user's rights, making the folders above it.
func (p Process) save(file, text string) int {
	return p.each([]string{file}, func(string) error {
		return cmp.Or(p.fs.MakeAll(path.Dir(file), 0o755), p.fs.WriteFile(file, []byte(text), 0o644))
	})
}

// relink makes name a link to target, or removes it for "".
func (p Process) relink(target, name string) error {
	if err := p.fs.Remove(name); err != nil && !errors.Is(err, system.ENOENT) {
		return err
	} else if target == "" {
		return nil
	}
	return cmp.Or(p.fs.MakeAll(path.Dir(name), 0o755), p.fs.Symlink(target, name))
}

// complain is failf for a message that does not start with the program's name.
func (p Process) complain(status int, format string, args ...any) int {
	fmt.Fprintf(p.Stderr, format+"\n", args...)
	return status
}

func (p Process) println(text string) int { return p.print(text + "\n") }

func (p Process) print(text string) int {
	_, err := io.WriteString(p.Stdout, text)
	return statusOf(err == nil)
}

// input returns all of a file, or of standard input for "" and "-".
func (p Process) input(file string) (string, error) {
	if file == "" || file == "-" {
		data, err := readAll(p.Stdin)
		return string(data), err
	}
	data, err := p.fs.ReadFile(file)
	return string(data), err
}

func (p Process) isDir(name string) bool {
	info, err := p.fs.Stat(name, true)
	return err == nil && info.Kind == system.KindDir
}

// real returns a path with no link in it, as far as that can be had.
func (p Process) real(name string) string {
	if real, err := p.fs.Real(name); err == nil {
		return real
	}
	return name
}

func (p Process) glob(pattern string) []string {
	return system.ExpandGlob(pattern,
		func(dir string) []string {
			names, _ := p.fs.List(cmp.Or(dir, "."))
			return names
		},
		func(path string) bool {
			_, err := p.fs.Stat(path, false)
			return err == nil
		})
}

// walk visits a path and, if deep, all that is in it, folders first. It follows no link.
func (p Process) walk(name string, deep bool, visit func(string, system.Info) error) error {
	info, err := p.fs.Stat(name, false)
	if err != nil {
		return err
	} else if err = visit(name, info); err != nil || !deep || info.Kind != system.KindDir {
		return pick(errors.Is(err, fs.SkipDir), nil, err)
	}
	names, err := p.fs.List(name)
	for _, inner := range names {
		err = cmp.Or(err, p.walk(strings.TrimSuffix(name, "/")+"/"+inner, true, visit))
	}
	return err
}

// exclusive keeps other changes to packages, services and accounts out while run runs.
func exclusive(run optionProgram) optionProgram {
	return func(ctx context.Context, p Process, o options) int {
		p.machine.Lock()
		defer p.machine.Unlock()
		return run(ctx, p, o)
	}
}

// privileged is exclusive for a program that refuses anyone but root.
func privileged(refusal string, run optionProgram) optionProgram {
	return exclusive(func(ctx context.Context, p Process, o options) int {
		if p.fs.UID != 0 {
			return p.complain(1, "%s", strings.ReplaceAll(refusal, "$0", path.Base(p.args[0])))
		}
		return run(ctx, p, o)
	})
}
