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
)

// replacement is new content for a file. It is written beside the file under a
// hidden name, given its attributes, validated, and only then renamed into
// place: a failure at any step leaves the old file as it was.
type replacement struct {
	dest string
	old  *system.Info // what is there now, whose attributes are kept; nil for a new file

	open func() (io.ReadCloser, error) // the content, or
	from string                        // a file on the node that has it

	attrs    fileAttrs
	diff     *stateDiff
	validate string
	rejected func(system.Output) *failure // words a failed validation

	// Set by replace.
	temp         string
	attrsChanged bool
	verdict      system.Output // of validate
}

func (t *task) replace(r *replacement) error {
	if r.validate != "" && !strings.Contains(r.validate, "%s") {
		return failf("validate must contain %%s: %s", r.validate)
	}
	base, selinux, err := t.startingAttrs(r.old)
	if err != nil {
		return err
	}
	r.temp = t.tempName(r.dest)
	attrsErr, err := t.install(r, base)
	if r.attrs.UnsafeWrites && refusedAt[system.Create](err, system.EACCES, system.EROFS, system.EPERM) {
		r.temp = t.tempName("/tmp/" + ospath.Base(r.dest))
		attrsErr, err = t.install(r, base)
	}
	if err != nil {
		_ = t.write(system.Remove{Path: r.temp}) // the first error is the one to report
		if step, ok := errors.AsType[*stepError](err); ok {
			return step.failure(r)
		}
		return err
	}
	if r.old != nil {
		err = t.keepContext(r.dest, r.old)
	} else if selinux {
		err = t.restoreContexts(r.dest)
	}
	if err != nil {
		return err
	}
	if attrsErr != nil {
		return atPath(r.dest, attrsErr)
	}
	labelled, err := t.setLabels(r.dest, r.attrs, r.diff)
	r.attrsChanged = r.attrsChanged || labelled
	return err
}

// startingAttrs returns what a replacement has before any option applies, and
// for a new file whether SELinux is enabled.
func (t *task) startingAttrs(old *system.Info) (base system.Info, selinux bool, err error) {
	if old != nil {
		return *old, false, nil
	}
	a, err := t.read(system.Query{Process: true, Globs: system.SELinuxMarkers()})
	if err != nil {
		return base, false, err
	}
	return system.Info{Perm: 0o666 &^ a.Process.Umask, UID: -1, GID: -1}, selinuxEnabled(a.Globs), nil
}

// install does the steps of a replacement. As in Ansible, attributes that make
// no sense do not hold the content back, and are reported apart.
func (t *task) install(r *replacement, base system.Info) (attrsErr *failure, err error) {
	create := system.Create{Path: r.temp, From: r.from, Private: true}
	if r.open != nil {
		content, err := r.open()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		create.Content = content
	}
	wanted, attrsErr := t.planAttrs(r.temp, base, r.attrs, r.diff)
	r.attrsChanged = len(wanted) > 0
	steps := append([]system.Change{create}, stagedAttrs(r, base, wanted)...)
	rename := system.Rename{From: r.temp, Path: r.dest}
	elsewhere := ospath.Dir(r.temp) != ospath.Dir(r.dest)
	if r.validate == "" && !elsewhere {
		err = t.writeSteps(append(steps, rename), r.old != nil)
	} else if err = t.writeSteps(steps, r.old != nil); err == nil {
		if err = t.validateFile(r); err == nil && !elsewhere {
			err = t.writeSteps([]system.Change{rename}, false)
		}
	}
	if err == nil && elsewhere || r.attrs.UnsafeWrites && refusedAt[system.Rename](err, system.EBUSY, system.EPERM, system.EACCES, system.EXDEV) {
		err = t.writeSteps([]system.Change{system.Create{Path: r.dest, From: r.temp, InPlace: true}, system.Remove{Path: r.temp}}, false)
		if err == nil {
			_, err = t.setAttrs(r.dest, r.attrs, nil)
		}
	}
	return attrsErr, err
}

// stagedAttrs orders the attributes of a temporary file so that it is never more
// open than it ends up: the old owner, the wanted owner, and the mode last.
func stagedAttrs(r *replacement, base system.Info, wanted []system.Change) (steps []system.Change) {
	chmod := system.Chmod{Path: r.temp, Perm: base.Perm}
	if r.old != nil {
		chmod.Like = r.dest
		steps = append(steps, system.Chown{Path: r.temp, UID: base.UID, GID: base.GID})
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

// stepError is a node's refusal, with the change that it refused.
type stepError struct {
	change system.Change
	cause  *system.Error
}

func (e *stepError) Error() string { return e.cause.Error() }

func (e *stepError) failure(r *replacement) *failure {
	switch e.change.(type) {
	case system.Chown, system.Chmod:
		return attrFailure(r.dest, e.change, e.cause)
	}
	if e.change.Target() == r.temp && (e.cause.Errno == system.EACCES || e.cause.Errno == system.EROFS) {
		return failf("Destination %s not writable", ospath.Dir(r.dest)).because(e.cause)
	}
	return failf("Failed to replace %s: %s", r.dest, osErrorText(e.cause))
}

func refusedAt[C system.Change](err error, reasons ...system.Errno) bool {
	step, ok := errors.AsType[*stepError](err)
	if !ok {
		return false
	}
	_, ok = step.change.(C)
	return ok && slices.Contains(reasons, step.cause.Errno)
}

// writeSteps applies changes. If keepsOwner, the second gives a copy its
// original's owner. Where only root could do that, it gives the group alone, if it may.
func (t *task) writeSteps(steps []system.Change, keepsOwner bool) error {
	err := t.write(steps...)
	e, ok := errors.AsType[*system.Error](err)
	switch {
	case !ok:
		return err
	case keepsOwner && e.Index == 1 && e.Errno == system.EPERM:
		chown, _ := steps[1].(system.Chown)
		chown.UID = -1
		_ = t.write(chown) // a group that the user is not in is refused too
		return t.writeSteps(steps[2:], false)
	}
	return &stepError{steps[e.Index], e}
}

func (t *task) validateFile(r *replacement) error {
	if r.validate == "" {
		return nil
	}
	// The path goes in after the split, so that a space in it does no harm.
	const place = "\x00"
	argv, err := shlex.Split(strings.NewReplacer("%%", "%", "%s", place).Replace(r.validate))
	if err != nil {
		return crashf("%v", err)
	}
	if argv, err = t.expand(argv); err != nil {
		return err
	}
	for i, word := range argv {
		argv[i] = strings.ReplaceAll(word, place, r.temp)
	}
	r.verdict, err = t.run(system.Command{Argv: argv})
	if err == nil && !r.verdict.OK() {
		return r.rejected(r.verdict)
	}
	return err
}

// copyChanges copies a file on the node to a new path, with its mode and times.
func copyChanges(from, to string, info *system.Info) []system.Change {
	return []system.Change{
		system.Create{Path: to, From: from, Private: true},
		system.Chmod{Path: to, Perm: info.Perm, Like: from},
		system.Chtimes{Path: to, Atime: system.Stamp{Time: info.Atime}, Mtime: system.Stamp{Time: info.Mtime}},
	}
}

// backUp copies a file to a name with the time in it, and returns that name.
// Where Ansible puts its process id, there is a random number.
func (t *task) backUp(path string, info *system.Info) (string, error) {
	a, err := t.read(system.Query{Host: true})
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s.%d.%s~", path, 1+rand.IntN(1<<22), a.Host.Now.Format("2006-01-02@15:04:05"))
	temp := t.tempName(path) // half a backup is worse than none
	steps := slices.Insert(copyChanges(path, temp, info), 1, system.Change(system.Chown{Path: temp, UID: info.UID, GID: info.GID}))
	if err := t.writeSteps(append(steps, system.Rename{From: temp, Path: name}), true); err != nil {
		_ = t.write(system.Remove{Path: temp}) // the first error is the one to report
		if step, ok := errors.AsType[*stepError](err); ok {
			step.cause.Path = name
		}
		return "", failf("Could not make backup of '%s' to '%s': %v", path, name, err)
	}
	return name, nil
}

// missingDirs returns the folders that must be made for dir to exist, outermost
// first.
func (t *task) missingDirs(dir string) ([]string, error) {
	var q system.Query
	for dir = strings.TrimRight(dir, "/"); dir != "" && dir != "/"; dir = ospath.Dir(dir) {
		if name := ospath.Base(dir); name != "." && name != ".." {
			q.Paths = append(q.Paths, system.PathQuery{Path: dir})
		}
	}
	a, err := t.read(q)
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

// makeDirs makes dir and its parents, and gives attrs to each one that it makes.
func (t *task) makeDirs(dir string, attrs fileAttrs, diff *stateDiff) error {
	missing, err := t.missingDirs(dir)
	if err != nil {
		return err
	}
	for _, path := range missing {
		// Another host that shares the node may have just made it.
		if err := t.write(system.Mkdir{Path: path}); err != nil {
			if f, _ := t.lstat(path); f == nil || !isDir(f) {
				return err
			}
		}
		if _, err := t.setAttrs(path, attrs, diff); err != nil {
			return err
		}
	}
	return nil
}

// isDir reports whether a path is a folder, or a link to one.
func isDir(f *system.File) bool {
	info := f.Followed()
	return info != nil && info.Kind == system.KindDir
}

func isLink(f *system.File) bool { return f.Err == nil && f.Info.Kind == system.KindLink }
