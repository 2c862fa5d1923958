package finding

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"shevek/core/secret"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value"
)

const (
	maxAskedContent = 16 << 10
	// LinkLead starts the answer for a symbolic link.
	LinkLead  = "link to "
	cannotSee = "cannot be seen: "
)

// pathAnswer describes a path, as "file root:root 0644".
func pathAnswer(f *observe.File) string {
	switch {
	case f.Err != nil && (f.Err.Errno == system.ENOENT || f.Err.Errno == system.ENOTDIR):
		return Missing
	case f.Err != nil:
		return cannotSee + f.Err.Errno.Error()
	case f.Info.Kind == observe.Symlink && f.Target == nil:
		return "broken " + LinkLead + f.Link
	case f.Info.Kind == observe.Symlink:
		return LinkLead + f.Link
	}
	i := f.Info
	text := fmt.Sprintf("%s %s:%s %04o", i.Kind, cmp.Or(i.Owner, strconv.Itoa(i.UID)), cmp.Or(i.Group, strconv.Itoa(i.GID)), i.Perm)
	return strings.TrimSpace(text + " " + i.Context)
}

// targetAnswer describes what a link leads to, which is at f.Real.
func targetAnswer(f *observe.File) (string, bool) {
	if f.Target == nil || !path.IsAbs(f.Real) || observe.IsKernels(f.Real) {
		return "", false
	}
	return pathAnswer(&observe.File{Info: *f.Target}), true
}

// contentAnswer returns a text without the values of names such as password, or false for what is no text.
func contentAnswer(data []byte) (string, bool) {
	if len(data) > maxAskedContent || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 || observe.HoldsCredentials(data) {
		return "", false
	}
	var b strings.Builder
	none := &secret.Set{}
	for line := range strings.Lines(string(data)) {
		b.WriteString(MaskLine(none, line))
	}
	return b.String(), true
}

// WithParents returns the paths, each after the folders above it.
func WithParents(paths []string) (all []string) {
	for _, file := range paths {
		var chain []string
		for ; !slices.Contains(all, file) && !slices.Contains(chain, file); file = path.Dir(file) {
			chain = append(chain, file)
		}
		slices.Reverse(chain)
		all = append(all, chain...)
	}
	return all
}

// programFiles returns where the task's programs are.
func (v *interviewer) programFiles() (files []string) {
	for _, name := range v.programs {
		if file := v.tools[name]; path.IsAbs(file) {
			files = append(files, file)
		}
	}
	return files
}

func (v *interviewer) askPaths() {
	touched := WithParents(v.paths)
	for _, file := range touched {
		v.askPath(file, func(f *system.File) {
			seen := observe.FileOf(system.PathQuery{Path: file}, f)
			if target, ok := targetAnswer(seen); ok {
				v.answer(AboutPath, seen.Real, target)
			}
			answer := pathAnswer(seen)
			if !v.LessPrivileged || !strings.HasPrefix(answer, cannotSee) {
				v.answer(AboutPath, file, answer)
			}
			if f.Followed() != nil && v.self.UID != 0 && !v.LessPrivileged {
				v.answer(AboutAccess, file, accessAnswer(f))
			}
			v.takeMount(file, f)
			if _, held := LockHolder(v.locks, f); held {
				v.takeLock(file, f)
			} else if f.Err == nil && f.Info.Kind == system.KindFile && v.locks != "" || strings.Contains(file, "lock") {
				v.answer(AboutLock, file, Free)
			}
		})
	}
	// Tasks write to these without naming them.
	for _, dir := range []string{"/", "/etc", "/usr", "/var", "/var/lib", "/var/cache", "/var/log", "/var/tmp", "/tmp", "/run", "/home", v.self.Home} {
		if path.IsAbs(dir) && !slices.Contains(touched, dir) {
			v.askPath(dir, func(f *system.File) { v.takeMount(dir, f) })
		}
	}
	for _, file := range WithParents(v.programFiles()) {
		v.askPath(file, func(*system.File) {})
	}
}

func (v *interviewer) askPath(file string, use func(*system.File)) {
	v.next.Path(system.PathQuery{Path: file, Access: true, Resolve: true, Space: true}, func(f *system.File) {
		v.files[file] = f
		use(f)
	})
}

func accessAnswer(f *system.File) string {
	switch {
	case !f.Readable:
		return "not readable"
	case !f.Executable && f.Followed().Kind == system.KindDir:
		return "not searchable"
	case !f.Writable:
		return "not writable"
	}
	return OK
}

// takeMount answers for a missing path by the folder in which it would be made.
func (v *interviewer) takeMount(file string, f *system.File) {
	at := file
	for f != nil && f.Followed() == nil && at != "/" {
		at = path.Dir(at)
		f = v.files[at]
	}
	if f == nil || f.Followed() == nil || observe.IsKernels(file) {
		return
	}
	m := MountAt(v.mounts, cmp.Or(f.Real, at))
	if m.Point == "" {
		m.Point = at
	} else if m.Point == f.Real && f.Followed().Kind == system.KindFile && !m.ReadOnly {
		v.answer(AboutMount, file, "the file is a mount point, and cannot be replaced")
	} else {
		v.answer(AboutMount, file, m.answer())
	}
	if f.Space != nil {
		space, inodes := roomAnswers(f.Space, m)
		v.answer(AboutSpace, file, space)
		v.answer(AboutInodes, file, inodes)
	}
}

const isHeld = "held"

func (v *interviewer) takeLock(file string, f *system.File) {
	pid, held := LockHolder(v.locks, f)
	if !held {
		v.answer(AboutLock, file, Free)
		return
	}
	v.answer(AboutLock, file, isHeld)
	if pid != "" {
		v.askName(pid, func(name string) { v.answer(AboutLock, file, isHeld+" by "+name) })
	}
}

// isPublic reports whether every user of the host may read a path, which is of a kind.
func (v *interviewer) isPublic(file string, kind system.Kind) bool {
	f := v.files[file]
	if f == nil || f.Followed() == nil || f.Followed().Kind != kind || f.Followed().Perm&0o4 == 0 {
		return false
	}
	real := cmp.Or(f.Real, file)
	return !observe.IsKernels(real) && !slices.ContainsFunc(WithParents([]string{path.Dir(real)}), func(dir string) bool {
		above := v.files[dir]
		return above == nil || above.Followed() == nil || above.Followed().Perm&0o1 == 0
	})
}

func (v *interviewer) askContents() {
	for _, file := range slices.Concat(v.paths, v.programFiles()) {
		if v.isPublic(file, system.KindFile) && !isWithin(file, "/var/lib/dpkg") && v.files[file].Followed().Size <= maxAskedContent {
			v.next.Path(system.PathQuery{Path: file, Content: true, MaxContent: maxAskedContent}, func(f *system.File) {
				if text, ok := contentAnswer(f.Data); ok && f.Err == nil && f.ReadErr == nil {
					v.answer(AboutContent, file, text)
				}
			})
		}
	}
}

// ordinaryFiles returns the touched files and folders. It leaves out devices and the like, which lsattr would open.
func (v *interviewer) ordinaryFiles() (files []string) {
	for _, file := range WithParents(v.paths) {
		if f := v.files[file]; f.Err == nil && (f.Info.Kind == system.KindFile || f.Info.Kind == system.KindDir) && !observe.IsKernels(file) {
			files = append(files, file)
		}
	}
	return files
}

// askACLs asks for the entries that a mode does not show.
func (v *interviewer) askACLs() {
	files := v.ordinaryFiles()
	if files == nil {
		return
	}
	v.run(func(out system.Output) {
		for stanza := range strings.SplitSeq(string(out.Stdout), "\n\n") {
			heading, entries, _ := strings.Cut(stanza, "\n")
			if file := strings.TrimPrefix(heading, "# file: "); slices.Contains(files, file) {
				v.answer(AboutACL, file, aclAnswer(entries))
			}
		}
	}, append([]string{"getfacl", "-p"}, files...)...)
}

// aclAnswer keeps the entries that name someone, and those that the mask narrows.
func aclAnswer(entries string) string {
	var kept []string
	for _, line := range value.SplitLines(entries) {
		if !strings.HasPrefix(line, "#") && (!strings.Contains(line, "::") || strings.Contains(line, "#effective")) {
			kept = append(kept, strings.Join(strings.Fields(line), " "))
		}
	}
	return cmp.Or(strings.Join(kept, ", "), None)
}

// askListings asks what is in the folders that the error names, and beside the files that it names.
// It leaves out the folders that not everybody may list, and those that all programs share.
func (v *interviewer) askListings() {
	const maxNames = 200
	var dirs []string
	for _, dir := range v.blamed {
		if f := v.files[dir]; f == nil || f.Followed() == nil || f.Followed().Kind != system.KindDir {
			dir = path.Dir(dir)
		}
		shared := path.Dir(dir) == "/" || slices.Contains([]string{"/var/tmp", "/var/log", "/var/lib", "/usr/bin", "/usr/sbin", "/usr/lib"}, dir)
		if !shared && !slices.Contains(dirs, dir) && v.isPublic(dir, system.KindDir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		v.next.Path(system.PathQuery{Path: dir, List: true}, func(f *system.File) {
			names := slices.DeleteFunc(slices.Clone(f.Names), func(name string) bool { return ByChance().MatchString(name) || strings.Contains(name, "\n") })
			if f.Err == nil && f.ReadErr == nil && len(names) <= maxNames {
				v.answer(AboutListing, dir, strings.Join(names, "\n"))
			}
		})
	}
}

func (v *interviewer) askFlags() {
	files := v.ordinaryFiles()
	if files == nil || v.tools["lsattr"] == "" {
		return
	}
	v.run(func(out system.Output) {
		for _, file := range slices.Concat(files, v.paths) { // a file that is missing, or whose file system has no flags, has none
			v.answer(AboutFlags, file, None)
		}
		for _, line := range value.SplitLines(string(out.Stdout)) {
			flags, file, _ := strings.Cut(line, " ")
			switch file = strings.TrimSpace(file); {
			case !slices.Contains(files, file):
			case strings.Contains(flags, "i"):
				v.answer(AboutFlags, file, "immutable")
			case strings.Contains(flags, "a"):
				v.answer(AboutFlags, file, "append-only")
			}
		}
	}, append([]string{"lsattr", "-d"}, files...)...)
}

// MaskLine masks the secrets in a line, and the values of names such as password. The tags of sudoers are no such names.
func MaskLine(secrets *secret.Set, line string) string {
	if strings.Contains(line, "NOPASSWD:") || strings.Contains(line, " PASSWD:") {
		return secrets.Mask(line)
	}
	return secrets.MaskSource(line)
}
