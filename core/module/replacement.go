package module

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// Replacement is new content for a file. It is written beside the file under a
// hidden name, given its attributes, validated, and only then renamed into
// place: a failure at any step leaves the old file as it was.
type Replacement struct {
	Dest string
	Old  *system.Info // what is there now, whose attributes are kept; nil for a new file

	Open func() (io.ReadCloser, error) // the content, or
	From string                        // a file on the node that has it

	Attrs    FileAttrs
	Diff     *StateDiff
	Validate string
	Rejected func(system.Output) *Failure // words a failed validation

	// Set by replace.
	Temp         string
	AttrsChanged bool
	Verdict      system.Output // of validate
}

// ReplaceFile swaps a file's content in one step, as r describes.
func (t *Context) ReplaceFile(r *Replacement) error {
	if r.Validate != "" && !strings.Contains(r.Validate, "%s") {
		return Failf("validate must contain %%s: %s", r.Validate)
	}
	base, selinux, err := t.startingAttrs(r.Old)
	if err != nil {
		return err
	}
	r.Temp = t.TempName(r.Dest)
	attrsErr, err := t.install(r, base)
	if r.Attrs.UnsafeWrites && refusedAt[system.Create](err, system.EACCES, system.EROFS, system.EPERM) {
		r.Temp = t.TempName("/tmp/" + ospath.Base(r.Dest))
		attrsErr, err = t.install(r, base)
	}
	if err != nil {
		_ = t.Write(system.Remove{Path: r.Temp}) // the first error is the one to report
		if step, ok := errors.AsType[*StepError](err); ok {
			return step.Failure(r)
		}
		return err
	}
	if r.Old != nil {
		err = t.KeepContext(r.Dest, r.Old)
	} else if selinux {
		err = t.RestoreContexts(r.Dest)
	}
	if err != nil {
		return err
	}
	if attrsErr != nil {
		return AtPath(r.Dest, attrsErr)
	}
	labelled, err := t.SetLabels(r.Dest, r.Attrs, r.Diff)
	r.AttrsChanged = r.AttrsChanged || labelled
	return err
}

// startingAttrs returns what a replacement has before any option applies, and
// for a new file whether SELinux is enabled.
func (t *Context) startingAttrs(old *system.Info) (base system.Info, selinux bool, err error) {
	if old != nil {
		return *old, false, nil
	}
	a, err := t.Read(system.Query{Process: true, Globs: system.SELinuxMarkers()})
	if err != nil {
		return base, false, err
	}
	return system.Info{Perm: 0o666 &^ a.Process.Umask, UID: -1, GID: -1}, SELinuxEnabled(a.Globs), nil
}

// install does the steps of a replacement. As in Ansible, attributes that make
// no sense do not hold the content back, and are reported apart.
func (t *Context) install(r *Replacement, base system.Info) (attrsErr *Failure, err error) {
	create := system.Create{Path: r.Temp, From: r.From, Private: true}
	if r.Open != nil {
		content, err := r.Open()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		create.Content = content
	}
	wanted, attrsErr := t.PlanAttrs(r.Temp, base, r.Attrs, r.Diff)
	r.AttrsChanged = len(wanted) > 0
	steps := append([]system.Change{create}, TempFileAttrs(r, base, wanted)...)
	rename := system.Rename{From: r.Temp, Path: r.Dest}
	elsewhere := ospath.Dir(r.Temp) != ospath.Dir(r.Dest)
	if r.Validate == "" && !elsewhere {
		err = t.WriteSteps(append(steps, rename), r.Old != nil)
	} else if err = t.WriteSteps(steps, r.Old != nil); err == nil {
		if err = t.validateFile(r); err == nil && !elsewhere {
			err = t.WriteSteps([]system.Change{rename}, false)
		}
	}
	if err == nil && elsewhere || r.Attrs.UnsafeWrites && refusedAt[system.Rename](err, system.EBUSY, system.EPERM, system.EACCES, system.EXDEV) {
		err = t.WriteSteps([]system.Change{system.Create{Path: r.Dest, From: r.Temp, InPlace: true}, system.Remove{Path: r.Temp}}, false)
		if err == nil {
			_, err = t.SetAttrs(r.Dest, r.Attrs, nil)
		}
	}
	return attrsErr, err
}

// TempFileAttrs orders the attributes of a temporary file so that it is never more
// open than it ends up: the old owner, the wanted owner, and the mode last.
func TempFileAttrs(r *Replacement, base system.Info, wanted []system.Change) (steps []system.Change) {
	chmod := system.Chmod{Path: r.Temp, Perm: base.Perm}
	if r.Old != nil {
		chmod.Like = r.Dest
		steps = append(steps, system.Chown{Path: r.Temp, UID: base.UID, GID: base.GID})
	}
	for _, change := range wanted {
		if c, ok := change.(system.Chmod); ok {
			chmod.Perm = c.Perm
		} else {
			steps = append(steps, change)
			chmod.Perm &^= setIDBits(chmod.Perm)
		}
	}
	return append(steps, chmod)
}

// setIDBits returns the bits that a file loses when its owner or group changes.
func setIDBits(perm system.Perm) system.Perm {
	if perm&0o10 != 0 {
		return 0o6000
	}
	return 0o4000
}

// StepError is a node's refusal, with the change that it refused.
type StepError struct {
	Change system.Change
	cause  *system.Error
}

func (e *StepError) Error() string { return e.cause.Error() }

// Failure words the error as Ansible does for that step of r.
func (e *StepError) Failure(r *Replacement) *Failure {
	switch e.Change.(type) {
	case system.Chown, system.Chmod:
		return attrFailure(r.Dest, e.Change, e.cause)
	}
	if e.Change.Target() == r.Temp && (e.cause.Errno == system.EACCES || e.cause.Errno == system.EROFS) {
		return Failf("Destination %s not writable", ospath.Dir(r.Dest)).Because(e.cause)
	}
	return Failf("Failed to replace %s: %s", r.Dest, OSErrorText(e.cause))
}

func refusedAt[C system.Change](err error, reasons ...system.Errno) bool {
	step, ok := errors.AsType[*StepError](err)
	if !ok {
		return false
	}
	_, ok = step.Change.(C)
	return ok && slices.Contains(reasons, step.cause.Errno)
}

// WriteSteps applies changes. If keepsOwner, the second gives a copy its
// original's owner. Where only root could do that, it gives the group alone, if it may.
func (t *Context) WriteSteps(steps []system.Change, keepsOwner bool) error {
	err := t.Write(steps...)
	e, ok := errors.AsType[*system.Error](err)
	switch {
	case !ok:
		return err
	case keepsOwner && e.Index == 1 && e.Errno == system.EPERM:
		chown, _ := steps[1].(system.Chown)
		chown.UID = -1
		_ = t.Write(chown) // a group that the user is not in is refused too
		return t.WriteSteps(steps[2:], false)
	}
	return &StepError{steps[e.Index], e}
}

func (t *Context) validateFile(r *Replacement) error {
	if r.Validate == "" {
		return nil
	}
	// The path goes in after the split, so that a space in it does no harm.
	const place = "\x00"
	argv, err := shlex.Split(strings.NewReplacer("%%", "%", "%s", place).Replace(r.Validate))
	if err != nil {
		return Crashf("%v", err)
	}
	if argv, err = t.Expand(argv); err != nil {
		return err
	}
	for i, word := range argv {
		argv[i] = strings.ReplaceAll(word, place, r.Temp)
	}
	r.Verdict, err = t.Run(system.Command{Argv: argv})
	if err == nil && !r.Verdict.OK() {
		return r.Rejected(r.Verdict)
	}
	return err
}

// CopyChanges copies a file on the node to a new path, with its mode and times.
func CopyChanges(from, to string, info *system.Info) []system.Change {
	return []system.Change{
		system.Create{Path: to, From: from, Private: true},
		system.Chmod{Path: to, Perm: info.Perm, Like: from},
		system.Chtimes{Path: to, Atime: system.Stamp{Time: info.Atime}, Mtime: system.Stamp{Time: info.Mtime}},
	}
}

// BackUp copies a file to a name with the time in it, and returns that name.
// Where Ansible puts its process id, there is a random number.
func (t *Context) BackUp(path string, info *system.Info) (string, error) {
	a, err := t.Read(system.Query{Host: true})
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s.%d.%s~", path, 1+rand.IntN(1<<22), a.Host.Now.Format("2006-01-02@15:04:05"))
	temp := t.TempName(path) // half a backup is worse than none
	steps := slices.Insert(CopyChanges(path, temp, info), 1, system.Change(system.Chown{Path: temp, UID: info.UID, GID: info.GID}))
	if err := t.WriteSteps(append(steps, system.Rename{From: temp, Path: name}), true); err != nil {
		_ = t.Write(system.Remove{Path: temp}) // the first error is the one to report
		if step, ok := errors.AsType[*StepError](err); ok {
			step.cause.Path = name
		}
		return "", Failf("Could not make backup of '%s' to '%s': %v", path, name, err)
	}
	return name, nil
}

// MissingDirs returns the folders that must be made for dir to exist, outermost
// first.
func (t *Context) MissingDirs(dir string) ([]string, error) {
	var q system.Query
	for dir = strings.TrimRight(dir, "/"); dir != "" && dir != "/"; dir = ospath.Dir(dir) {
		if name := ospath.Base(dir); name != "." && name != ".." {
			q.Paths = append(q.Paths, system.PathQuery{Path: dir})
		}
	}
	a, err := t.Read(q)
	var missing []string
	for i, f := range a.Paths {
		if f.Err == nil {
			break
		}
		missing = append(missing, q.Paths[i].Path)
	}
	slices.Reverse(missing)
	return missing, err
}

// MakeDirs makes dir and its parents, and gives attrs to each one that it makes.
func (t *Context) MakeDirs(dir string, attrs FileAttrs, diff *StateDiff) error {
	missing, err := t.MissingDirs(dir)
	if err != nil {
		return err
	}
	for _, path := range missing {
		// Another host that shares the node may have just made it.
		if err := t.Write(system.Mkdir{Path: path}); err != nil {
			if f, _ := t.Lstat(path); f == nil || !IsDir(f) {
				return err
			}
		}
		if _, err := t.SetAttrs(path, attrs, diff); err != nil {
			return err
		}
	}
	return nil
}

// IsDir reports whether a path is a folder, or a link to one.
func IsDir(f *system.File) bool {
	info := f.Followed()
	return info != nil && info.Kind == system.KindDir
}

// IsLink reports whether the path itself is a symbolic link.
func IsLink(f *system.File) bool { return f.Err == nil && f.Info.Kind == system.KindLink }

// InvalidEdit is the failure for new content that validate has refused.
func InvalidEdit(out system.Output) *Failure {
	return Failf("failed to validate: rc:%d error:%s", out.Code, out.Stderr)
}

// NoteBackup adds the name of the backup to a result, if one was made.
func NoteBackup(data *value.Map, backup string) *value.Map {
	if backup != "" {
		data.Set("backup_file", value.Str(backup))
	}
	return data
}
