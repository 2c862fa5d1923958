package filter

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/template/internal/py"
	"shevek/core/value"
	"shevek/vault"
)

func pathFilters() map[string]function {
	return map[string]function{
		"basename":     onPath(ospath.Base),
		"dirname":      onPath(ospath.Dir),
		"normpath":     onPath(ospath.Normalize),
		"realpath":     readingFiles(onPath(func(p string) string { return realPath(ospath.Join(py.Must(os.Getwd()), p), 0) })),
		"win_basename": onPath(func(p string) string { return p[windowsName(p):] }),
		"win_dirname":  onPath(windowsDir),
		"win_splitdrive": plain(func(in Value) Value {
			p := py.AsString(in)
			return py.Tuple(py.Str(p[:driveLength(p)]), py.Str(p[driveLength(p):]))
		}),
		"splitext":   plain(splitExtension),
		"path_join":  plain(pathJoin),
		"commonpath": plain(commonPath),
		"relpath":    relativePath,
		"expandvars": expandVariables,
		"expanduser": func(c Call, in Value) Value {
			c.Bind()
			return py.Str(py.ExpandUser(py.AsString(in), c.Env.Environ()))
		},
		"fileglob": readingFiles(plain(func(in Value) Value { return value.Strs(py.GlobFiles(py.AsString(in))) })),
	}
}

// readingFiles marks a filter or test whose result a task can change.
func readingFiles(run function) function {
	return func(c Call, in Value) Value {
		c.Env.Volatile()
		return run(c, in)
	}
}

func onPath(convert func(string) string) function {
	return plain(func(in Value) Value { return py.Str(convert(py.AsString(in))) })
}

// realPath follows the links in an absolute path, as far as it exists.
func realPath(p string, links int) string {
	const maxLinks = 40
	resolved := "/"
	for part := range strings.SplitSeq(p, "/") {
		next := path.Join(resolved, part)
		if target, err := os.Readlink(next); err == nil && links < maxLinks {
			next = realPath(ospath.Join(resolved, target), links+1)
		}
		resolved = next
	}
	return resolved
}

func driveLength(p string) int {
	slashed := strings.ReplaceAll(p, `\`, "/")
	if !strings.HasPrefix(slashed, "//") {
		if chars := py.Chars(p); len(chars) > 1 && chars[1] == ":" && slashed[0] != '/' {
			return len(chars[0]) + 1
		}
		return 0
	}
	parts := 4 // two empty ones, the server and the share
	if strings.HasPrefix(strings.ToUpper(slashed), "//?/UNC/") {
		parts = 6
	}
	split := strings.Split(slashed, "/")
	return len(strings.Join(split[:min(parts, len(split))], "/"))
}

func windowsName(p string) int { return max(driveLength(p), strings.LastIndexAny(p, `\/`)+1) }

func windowsDir(p string) string {
	root := driveLength(p)
	name := windowsName(p)
	if root < name && strings.ContainsAny(p[root:root+1], `\/`) {
		root++
	}
	return p[:root] + strings.TrimRight(p[root:name], `\/`)
}

func splitExtension(in Value) Value {
	root, extension := ospath.SplitExt(py.AsString(in))
	return py.Tuple(py.Str(root), py.Str(extension))
}

func pathJoin(in Value) Value {
	if py.IsString(in) {
		return in
	}
	if py.IsSequence(in) && py.Len(in) == 0 {
		py.Fail("path_join needs at least one part.")
	} else if !py.IsSequence(in) {
		py.Fail("|path_join expects string or sequence, got <class '%s'> instead.", in.Type())
	}
	return py.Str(ospath.Join("", py.Map(py.Items(in), py.AsString)...))
}

func pathParts(p string) []string {
	return slices.DeleteFunc(strings.Split(p, "/"), func(part string) bool { return part == "" || part == "." })
}

func commonPath(in Value) Value {
	if py.IsSequence(in) && py.Len(in) == 0 {
		py.Fail("commonpath() arg is an empty sequence")
	} else if !py.IsSequence(in) {
		py.Fail("|commonpath expects sequence, got <class '%s'> instead.", in.Type())
	}
	paths := py.Map(py.Items(in), py.AsString)
	common := pathParts(paths[0])
	for _, p := range paths {
		if path.IsAbs(p) != path.IsAbs(paths[0]) {
			py.Fail("Can't mix absolute and relative paths")
		}
		n := 0
		parts := pathParts(p)
		for n < min(len(parts), len(common)) && parts[n] == common[n] {
			n++
		}
		common = common[:n]
	}
	if path.IsAbs(paths[0]) {
		return py.Str("/" + strings.Join(common, "/"))
	}
	return py.Str(strings.Join(common, "/"))
}

func relativePath(c Call, in Value) Value {
	if py.AsString(in) == "" {
		py.Fail("no path specified")
	}
	start := py.StringOr(py.Given(c.Bind("start?")[0]), ".")
	return py.Str(py.Must(filepath.Rel(py.Must(filepath.Abs(start)), py.Must(filepath.Abs(py.AsString(in))))))
}

func expandVariables(c Call, in Value) Value {
	c.Bind()
	return py.Str(ospath.ExpandVars(py.AsString(in), python.Environ(c.Env.Environ()).Lookup))
}

func pathTests() map[string]function {
	having := func(stat func(string) (os.FileInfo, error), holds func(os.FileMode) bool) function {
		return readingFiles(plain(func(in Value) Value {
			info, err := stat(py.AsString(in))
			return py.Bool(err == nil && holds(info.Mode()))
		}))
	}
	anyMode := func(os.FileMode) bool { return true }
	return map[string]function{
		"abs is_abs":       plain(func(in Value) Value { return py.Bool(path.IsAbs(py.AsString(in))) }),
		"directory is_dir": having(os.Stat, os.FileMode.IsDir),
		"file is_file":     having(os.Stat, os.FileMode.IsRegular),
		"link is_link":     having(os.Lstat, func(m os.FileMode) bool { return m&os.ModeSymlink != 0 }),
		"exists":           having(os.Stat, anyMode),
		"link_exists":      having(os.Lstat, anyMode),
		"mount is_mount":   readingFiles(plain(isMount)),
		"same_file is_same_file": readingFiles(func(c Call, in Value) Value {
			return py.Bool(os.SameFile(py.Must(os.Stat(py.AsString(in))), py.Must(os.Stat(py.AsString(c.Bind("f2")[0])))))
		}),
		"vaulted_file": readingFiles(plain(func(in Value) Value { return py.Bool(vault.IsVaulted(py.Must(value.ReadFile(py.AsString(in))))) })),
	}
}

func isMount(in Value) Value {
	info, err := os.Lstat(py.AsString(in))
	parent, parentErr := os.Stat(py.AsString(in) + "/..")
	if err != nil || parentErr != nil || info.Mode()&os.ModeSymlink != 0 {
		return py.Bool(false)
	}
	return py.Bool(os.SameFile(info, parent) || info.Sys().(*syscall.Stat_t).Dev != parent.Sys().(*syscall.Stat_t).Dev)
}
