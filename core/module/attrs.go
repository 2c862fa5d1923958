package module

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// FileAttrs is the options of the "files" fragment. What is nil is left alone.
type FileAttrs struct {
	Mode         value.Value `arg:"mode"`
	Owner        *string     `arg:"owner"`
	Group        *string     `arg:"group"`
	Flags        *string     `arg:"attributes"`
	SEUser       string      `arg:"seuser"`
	SERole       string      `arg:"serole"`
	SEType       string      `arg:"setype"`
	SELevel      string      `arg:"selevel"`
	UnsafeWrites bool        `arg:"unsafe_writes"`

	PolicyPath string // the path whose SELinux context _default means, if not each one's own
}

// StateDiff is the diff of a path's attributes. A nil one records nothing.
type StateDiff struct {
	Before, after *value.Map
}

// Note records that an attribute changes. A nil StateDiff records nothing.
func (d *StateDiff) Note(key string, before, after any) {
	if d == nil {
		return
	}
	if d.Before == nil {
		d.Before = &value.Map{}
		d.after = &value.Map{}
	}
	d.Before.Set(key, ValueOf(before))
	d.after.Set(key, ValueOf(after))
}

// Value returns the diff as a result holds it.
func (d *StateDiff) Value() *value.Map {
	if d.Before == nil {
		return &value.Map{}
	}
	return Fields("before", d.Before, "after", d.after)
}

// account is a user or a group, as an argument names it.
type account struct {
	isGroup bool
	name    string
}

// resolve returns the id that an owner or group argument means for a file that
// now has the given id and name. It asks the node only if they differ.
func (t *Context) resolve(who account, id int, name string) (int, *Failure) {
	if who.name == name && name != "" {
		return id, nil
	}
	if known, ok := t.ids[who]; ok {
		return known, nil
	}
	number, err := strconv.Atoi(who.name)
	numeric := err == nil
	if numeric && !t.Check {
		return number, nil
	}
	found, ok := t.lookUp(who)
	verb := "chown"
	kind := "user"
	unit := "uid"
	if who.isGroup {
		verb = "chgrp"
		kind = "group"
		unit = "gid"
	}
	switch {
	case !ok && numeric:
		t.Warnf("failed to look up %s with %s %d. Create %[1]s up to this point in real play", kind, unit, number)
		found = number
	case !ok:
		if t.Check {
			t.Warnf("failed to look up %s %s. Create %[1]s up to this point in real play", kind, who.name)
		}
		return 0, Failf("%s failed: failed to look up %s %s", verb, kind, who.name)
	}
	if t.ids == nil {
		t.ids = map[account]int{}
	}
	t.ids[who] = found
	return found, nil
}

// WarnOfMissingAccounts says under --check that the wanted owner or group does not exist yet,
// for a path that may not exist either.
func (t *Context) WarnOfMissingAccounts(want FileAttrs) {
	if !t.Check {
		return
	}
	// The failure counts only for a path that is there, and PlanAttrs finds it again.
	if want.Owner != nil && *want.Owner != "" {
		_, _ = t.resolve(account{name: *want.Owner}, 0, "")
	}
	if want.Group != nil && *want.Group != "" {
		_, _ = t.resolve(account{isGroup: true, name: *want.Group}, 0, "")
	}
}

// lookUp finds an account. If the node is lost, t.lost says so.
func (t *Context) lookUp(who account) (int, bool) {
	if who.isGroup {
		if a, err := t.Read(system.Query{Groups: []string{who.name}}); err == nil && a.Groups[0] != nil {
			return a.Groups[0].GID, true
		}
	} else if a, err := t.Read(system.Query{Users: []string{who.name}}); err == nil && a.Users[0] != nil {
		return a.Users[0].UID, true
	}
	return 0, false
}

// PlanAttrs returns the changes that give a path, now as info describes it, the
// owner, group and mode that are wanted.
func (t *Context) PlanAttrs(path string, info system.Info, want FileAttrs, diff *StateDiff) (changes []system.Change, f *Failure) {
	chown := system.Chown{Path: path, UID: -1, GID: -1}
	for _, part := range []struct {
		key     string
		want    *string
		id      int
		name    string
		changed *int
	}{{"owner", want.Owner, info.UID, info.Owner, &chown.UID}, {"group", want.Group, info.GID, info.Group, &chown.GID}} {
		if part.want == nil {
			continue
		}
		id, f := t.resolve(account{part.key == "group", *part.want}, part.id, part.name)
		if f != nil {
			return nil, f
		}
		if id != part.id {
			diff.Note(part.key, part.id, id)
			*part.changed = id
		}
	}
	if chown.UID >= 0 || chown.GID >= 0 {
		changes = append(changes, chown)
		if info.Kind != system.KindDir && !t.Check {
			info.Perm &^= setIDBits(info.Perm)
		}
	}
	if want.Mode == nil {
		return changes, nil
	}
	perm, f := ParseMode(want.Mode, info, t.ProcessUmask)
	if f == nil && perm != info.Perm {
		diff.Note("mode", Octal(info.Perm), Octal(perm))
		if info.Kind != system.KindLink || t.Check { // a link has no mode, but Ansible's check mode forgets that
			changes = append(changes, system.Chmod{Path: path, Perm: perm})
		}
	}
	return changes, f
}

// ProcessUmask asks the node once. If the node is lost, t.lost says so.
func (t *Context) ProcessUmask() system.Perm {
	if t.mask == nil {
		a, _ := t.Read(system.Query{Process: true})
		t.mask = &a.Process.Umask
	}
	return *t.mask
}

// SetAttrs gives a path, or a link itself, the wanted attributes.
func (t *Context) SetAttrs(path string, want FileAttrs, diff *StateDiff) (changed bool, err error) {
	if want.Mode != nil || want.Owner != nil || want.Group != nil {
		file, err := t.Lstat(path)
		if err != nil {
			return false, err
		}
		if file.Err != nil {
			return false, Crashf("%s", OSErrorText(file.Err))
		}
		changes, f := t.PlanAttrs(path, file.Info, want, diff)
		if f != nil {
			return false, AtPath(path, f)
		}
		if err := t.ApplyAttrs(changes); err != nil {
			return false, err
		}
		changed = len(changes) > 0
	}
	labelled, err := t.SetLabels(path, want, diff)
	return changed || labelled, err
}

// AtPath puts the key path first among a failure's keys.
func AtPath(path string, f *Failure) *Failure {
	f.Data = Fields("path", path).Update(f.Data)
	return f
}

// ApplyAttrs writes changes of attributes, except in check mode, and words a refusal as Ansible does.
func (t *Context) ApplyAttrs(changes []system.Change) error {
	if t.Check {
		return nil
	}
	err := t.Write(changes...)
	if e, ok := errors.AsType[*system.Error](err); ok {
		return attrFailure(e.Path, changes[e.Index], e)
	}
	return err
}

func attrFailure(path string, change system.Change, e *system.Error) *Failure {
	chown, ok := change.(system.Chown)
	switch {
	case !ok:
		return Crashf("%s", OSErrorText(e))
	case chown.UID < 0:
		return Failf("chgrp failed").Because(e).With("path", path)
	}
	return Failf("chown failed").Because(e).With("path", path)
}

// SetLabels sets the attributes that take a command: the SELinux context and
// the flags of chattr.
func (t *Context) SetLabels(path string, want FileAttrs, diff *StateDiff) (bool, error) {
	relabelled, err := t.setContext(path, want, diff)
	if err != nil || want.Flags == nil {
		return relabelled, err
	}
	flagged, err := t.setFlags(path, *want.Flags, diff)
	return relabelled || flagged, err
}

func (t *Context) setFlags(path, wanted string, diff *StateDiff) (bool, error) {
	out, err := t.Probe(SbinCommand("lsattr", "-d", "--", path))
	if err != nil {
		return false, err
	}
	before, _, _ := strings.Cut(string(out.Stdout), " ")
	before = strings.ReplaceAll(before, "-", "")
	flags := strings.TrimLeft(wanted, "+-=")
	operator := "="
	if flags != wanted {
		operator = wanted[:1]
	}
	// As in Ansible, + and - count as a change even if the flags are as wanted.
	if flags == before && operator != "-" {
		return false, nil
	}
	diff.Note("attributes", before, operator+flags)
	return true, t.chattr(path, operator+flags)
}

func (t *Context) chattr(path, flags string) error {
	if t.Check {
		return nil
	}
	found, err := t.ReadCached(system.Query{Programs: []string{"chattr"}})
	if err != nil {
		return err
	}
	// The program's messages start with its path.
	out, err := t.Run(SbinCommand(cmp.Or(found.Programs[0], "chattr"), flags, ospath.Join(".", path)))
	if err == nil && (!out.OK() || len(out.Stderr) > 0) {
		return Failf("chattr failed").With("path", path, "details", "Error while setting attributes: "+string(out.Stdout)+string(out.Stderr))
	}
	return err
}

// StateOf names what is at a path, in the words of the state option.
func StateOf(f *system.File) string {
	switch {
	case f.Err != nil:
		return "absent"
	case f.Info.Kind == system.KindLink:
		return "link"
	case f.Info.Kind == system.KindDir:
		return "directory"
	case f.Info.Links > 1:
		return "hard"
	}
	return "file"
}

// FileTimes is the times that the file module is to set.
type FileTimes struct {
	Access, Modification system.Stamp
}

// Plan returns the change that gives a file the times, if it lacks them.
func (ft FileTimes) Plan(path string, info *system.Info, diff *StateDiff) []system.Change {
	differs := func(key string, have time.Time, want system.Stamp) bool {
		if want.Now {
			want.Time = time.Now()
		} else if want.IsZero() || want.Time.Equal(have) {
			return false
		}
		diff.Note(key, Seconds(have), Seconds(want.Time))
		return true
	}
	modified := differs("mtime", info.Mtime, ft.Modification)
	accessed := differs("atime", info.Atime, ft.Access)
	if !modified && !accessed {
		return nil
	}
	return []system.Change{system.Chtimes{Path: path, Atime: ft.Access, Mtime: ft.Modification}}
}

// NodeZone returns the node's zone with its rules for summer time, if they can
// be had.
func NodeZone(host system.Host, env []string, localtime []byte) *time.Location {
	if name, set := python.LookupEnv(env, "TZ"); set {
		if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
			return zone
		}
	} else if zone, err := time.LoadLocationFromTZData("Local", localtime); err == nil {
		return zone
	}
	return host.Now.Location()
}

// Seconds is a time as Python's stat gives it.
func Seconds(at time.Time) float64 {
	return float64(at.Unix()) + float64(float64(at.Nanosecond())*1e-9) // the conversion forbids a fused multiply
}

// WithMode returns attributes that set only the mode.
func WithMode(perm system.Perm) FileAttrs { return FileAttrs{Mode: value.Str(Octal(perm))} }
