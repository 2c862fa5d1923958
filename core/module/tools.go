package module

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// words is a command line in the making.
type words []string

func (w *words) add(more ...string) { *w = append(*w, more...) }

func (w *words) addIf(on bool, more ...string) {
	if on {
		w.add(more...)
	}
}

// option adds a flag and its value, unless the value is unset.
func (w *words) option(flag string, text *string) {
	if text != nil {
		w.add(flag, *text)
	}
}

// decimal returns a number as option takes it.
func decimal(n *int) *string {
	if n == nil {
		return nil
	}
	return new(strconv.Itoa(*n))
}

// orZero returns what p points to, or the zero value.
func orZero[T any](p *T) (zero T) { return orElse(p, zero) }

// orElse returns an option, or a fallback if it is unset.
func orElse[T any](option *T, fallback T) T {
	if option == nil {
		return fallback
	}
	return *option
}

// unlessEmpty returns an option, or nil if it is empty. An empty pattern would match
// everything, and most often comes from a variable that has no value.
func unlessEmpty(option *string) *string {
	if orZero(option) == "" {
		return nil
	}
	return option
}

// plain is admin for a command whose output is parsed, and so must not be translated.
func plain(argv ...string) system.Command {
	cmd := admin(argv...)
	cmd.Env = []string{"LANG=C", "LANGUAGE=C", "LC_ALL=C", "LC_MESSAGES=C"}
	return cmd
}

// tool returns the path of a program that the task cannot do without.
func (t *task) tool(name string) (string, error) {
	a, err := t.recall(system.Query{Programs: []string{name}})
	if err != nil || a.Programs[0] != "" {
		return firstOf(a.Programs), err
	}
	if a, err = t.read(system.Query{Process: true}); err != nil {
		return "", err
	}
	path, _ := python.LookupEnv(a.Process.Env, "PATH")
	dirs := strings.Split(path, ":")
	for dir := range strings.SplitSeq(system.SbinDirs, ":") {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return "", failf(`Failed to find required executable "%s" in paths: %s`, name, strings.Join(dirs, ":"))
}

func firstOf[T any](list []T) (first T) {
	if len(list) > 0 {
		first = list[0]
	}
	return first
}

// runTool is run for a program that must be there, and that is told its own path.
func (t *task) runTool(cmd system.Command) (system.Output, error) {
	path, err := t.tool(cmd.Argv[0])
	if err != nil {
		return system.Output{}, err
	}
	cmd.Argv = append([]string{path}, cmd.Argv[1:]...)
	return t.run(cmd)
}

// mustRun is run for a command whose failure is the task's.
func (t *task) mustRun(cmd system.Command) (system.Output, error) {
	out, err := t.run(cmd)
	if err == nil && !out.OK() {
		err = exitFailure(cmd.Argv, out)
	}
	return out, err
}

// mustProbe is probe for a command whose failure is the task's. It returns the output.
func (t *task) mustProbe(cmd system.Command) (string, error) {
	out, err := t.probe(cmd)
	if err == nil && !out.OK() {
		err = exitFailure(cmd.Argv, out)
	}
	return string(out.Stdout), err
}

func exitFailure(argv []string, out system.Output) *failure {
	return failf("%s", strings.TrimRight(string(out.Stderr), " \t\r\n")).
		with("cmd", shlex.Join(argv), "rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
}

// withUmask returns cmd to be run under another umask.
func withUmask(cmd system.Command, umask system.Perm) system.Command {
	cmd.Argv = append([]string{"sh", "-c", "umask " + octal(umask) + ` && exec "$@"`, "sh"}, cmd.Argv...)
	return cmd
}

// textFile is a small file that a module edits as a whole.
type textFile struct {
	path string
	*system.File
}

func contentOf(path string) system.PathQuery { return system.PathQuery{Path: path, Content: true} }

// asText takes the answer to contentOf. A file that is missing reads as empty, but
// one that cannot be read is an error, lest it be overwritten.
func asText(path string, f *system.File) (textFile, error) {
	problem := f.ReadErr
	if f.Err != nil && f.Err.Errno != system.ENOENT {
		problem = f.Err
	} else if isDir(f) {
		problem = &system.Error{Path: path, Errno: system.EISDIR}
	}
	if problem != nil {
		return textFile{}, failf("Cannot read %s: %s", path, problem.Reason())
	}
	return textFile{path, f}, nil
}

// readText reads a file, and in the same round trip prefetches more.
func (t *task) readText(path string, more system.Query) (textFile, system.Answer, error) {
	more.Paths = append(more.Paths, contentOf(path))
	a, err := t.prefetch(more)
	if err != nil {
		return textFile{}, a, err
	}
	f, err := asText(path, &a.Paths[len(a.Paths)-1])
	return f, a, err
}

func (f textFile) exists() bool { return f.Followed() != nil }

func (f textFile) text() string { return string(f.Data) }

// target is the same file under the name that a link leads to.
func (f textFile) target() textFile {
	if isLink(f.File) && f.Real != "" {
		f.path = f.Real
	}
	return f
}

// save replaces the file's content atomically. In check mode it does nothing.
func (t *task) save(f textFile, text string, attrs fileAttrs) error {
	if t.Check {
		return nil
	}
	return t.replace(&replacement{dest: f.path, old: f.Followed(), attrs: attrs, open: textOpener(text)})
}

func textOpener(text string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
}

// rewrite is save for a file that Ansible writes in place: a link to it stays a link,
// and it may be a mount point.
func (t *task) rewrite(f textFile, text string, attrs fileAttrs) error {
	if f = f.target(); !f.exists() && !t.Check {
		if dir, err := t.lstat(ospath.Join(ospath.Dir(f.path), ".")); err != nil || dir.Err != nil {
			return cmp.Or(err, error(crashf("%s", osErrorText(&system.Error{Path: f.path, Errno: system.ENOENT}))))
		}
	}
	attrs.UnsafeWrites = true
	return t.save(f, text, attrs)
}

// except returns the items of list that others lacks.
func except[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(others, item) })
}

func withMode(perm system.Perm) fileAttrs { return fileAttrs{Mode: value.Str(octal(perm))} }

// unlines ends each line with a newline, and joins them.
func unlines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// linesOf splits text at newlines only.
func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// refuseOption fails for a name that a program would take as one of its options.
func refuseOption(what string, names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return failf("The %s '%s' starts with a dash, and would be read as an option.", what, name)
		}
	}
	return nil
}

// ensureText gives a file its text and attributes, and reports whether it lacked either.
func (t *task) ensureText(f textFile, text string, attrs fileAttrs) (changed bool, err error) {
	if !f.exists() || f.text() != text {
		return true, t.save(f, text, attrs)
	}
	return t.setAttrs(f.target().path, attrs, nil)
}

func yesOrNo(on bool) string {
	if on {
		return "yes"
	}
	return "no"
}

func flagIf(on bool, flag string) string {
	if on {
		return flag
	}
	return ""
}

func singleQuoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'" }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// differs reports whether an option is set, and to something else than now.
func differs[T comparable](wanted *T, now T) bool { return wanted != nil && *wanted != now }

// number reads a whole number, and gives 0 for anything else.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
