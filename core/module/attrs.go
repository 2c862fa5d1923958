package module

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// fileAttrs is the options of the "files" fragment. What is nil is left alone.
type fileAttrs struct {
	Mode         value.Value `arg:"mode"`
	Owner        *string     `arg:"owner"`
	Group        *string     `arg:"group"`
	Flags        *string     `arg:"attributes"`
	SEUser       string      `arg:"seuser"`
	SERole       string      `arg:"serole"`
	SEType       string      `arg:"setype"`
	SELevel      string      `arg:"selevel"`
	UnsafeWrites bool        `arg:"unsafe_writes"`

	policyPath string // the path whose SELinux context _default means, if not each one's own
}

// stateDiff is the diff of a path's attributes. A nil one records nothing.
type stateDiff struct {
	before, after *value.Map
}

func (d *stateDiff) note(key string, before, after any) {
	if d == nil {
		return
	}
	if d.before == nil {
		d.before, d.after = &value.Map{}, &value.Map{}
	}
	d.before.Set(key, valueOf(before))
	d.after.Set(key, valueOf(after))
}

func (d *stateDiff) value() *value.Map {
	if d.before == nil {
		return &value.Map{}
	}
	return fields("before", d.before, "after", d.after)
}

// account is a user or a group, as an argument names it.
type account struct {
	isGroup bool
	name    string
}

// resolve returns the id that an owner or group argument means for a file that
// now has the given id and name. It asks the node only if they differ.
func (t *task) resolve(who account, id int, name string) (int, *failure) {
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
	verb, kind, unit := "chown", "user", "uid"
	if who.isGroup {
		verb, kind, unit = "chgrp", "group", "gid"
	}
	switch {
	case !ok && numeric:
		t.warnf("failed to look up %s with %s %d. Create %[1]s up to this point in real play", kind, unit, number)
		found = number
	case !ok:
		if t.Check {
			t.warnf("failed to look up %s %s. Create %[1]s up to this point in real play", kind, who.name)
		}
		return 0, failf("%s failed: failed to look up %s %s", verb, kind, who.name)
	}
	if t.ids == nil {
		t.ids = map[account]int{}
	}
	t.ids[who] = found
	return found, nil
}

// lookUp finds an account. If the node is lost, t.lost says so.
func (t *task) lookUp(who account) (int, bool) {
	if who.isGroup {
		if a, err := t.read(system.Query{Groups: []string{who.name}}); err == nil && a.Groups[0] != nil {
			return a.Groups[0].GID, true
		}
	} else if a, err := t.read(system.Query{Users: []string{who.name}}); err == nil && a.Users[0] != nil {
		return a.Users[0].UID, true
	}
	return 0, false
}

// planAttrs returns the changes that give a path, now as info describes it, the
// owner, group and mode that are wanted.
func (t *task) planAttrs(path string, info system.Info, want fileAttrs, diff *stateDiff) (changes []system.Change, f *failure) {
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
			diff.note(part.key, part.id, id)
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
	perm, f := parseMode(want.Mode, info, t.umask)
	if f == nil && perm != info.Perm {
		diff.note("mode", octal(info.Perm), octal(perm))
		if info.Kind != system.KindLink || t.Check { // a link has no mode, but Ansible's check mode forgets that
			changes = append(changes, system.Chmod{Path: path, Perm: perm})
		}
	}
	return changes, f
}

// umask asks the node once. If the node is lost, t.lost says so.
func (t *task) umask() system.Perm {
	if t.mask == nil {
		a, _ := t.read(system.Query{Process: true})
		t.mask = &a.Process.Umask
	}
	return *t.mask
}

// setAttrs gives a path, or a link itself, the wanted attributes.
func (t *task) setAttrs(path string, want fileAttrs, diff *stateDiff) (changed bool, err error) {
	if want.Mode != nil || want.Owner != nil || want.Group != nil {
		file, err := t.lstat(path)
		if err != nil {
			return false, err
		}
		if file.Err != nil {
			return false, crashf("%s", osErrorText(file.Err))
		}
		changes, f := t.planAttrs(path, file.Info, want, diff)
		if f != nil {
			return false, atPath(path, f)
		}
		if err := t.applyAttrs(changes); err != nil {
			return false, err
		}
		changed = len(changes) > 0
	}
	labelled, err := t.setLabels(path, want, diff)
	return changed || labelled, err
}

func atPath(path string, f *failure) *failure {
	f.data = fields("path", path).Update(f.data)
	return f
}

func (t *task) applyAttrs(changes []system.Change) error {
	if t.Check {
		return nil
	}
	err := t.write(changes...)
	if e, ok := errors.AsType[*system.Error](err); ok {
		return attrFailure(e.Path, changes[e.Index], e)
	}
	return err
}

func attrFailure(path string, change system.Change, e *system.Error) *failure {
	chown, ok := change.(system.Chown)
	switch {
	case !ok:
		return crashf("%s", osErrorText(e))
	case chown.UID < 0:
		return failf("chgrp failed").because(e).with("path", path)
	}
	return failf("chown failed").because(e).with("path", path)
}

// setLabels sets the attributes that take a command: the SELinux context and
// the flags of chattr.
func (t *task) setLabels(path string, want fileAttrs, diff *stateDiff) (bool, error) {
	relabelled, err := t.setContext(path, want, diff)
	if err != nil || want.Flags == nil {
		return relabelled, err
	}
	flagged, err := t.setFlags(path, *want.Flags, diff)
	return relabelled || flagged, err
}

func (t *task) setFlags(path, wanted string, diff *stateDiff) (bool, error) {
	out, err := t.probe(admin("lsattr", "-d", "--", path))
	if err != nil {
		return false, err
	}
	before, _, _ := strings.Cut(string(out.Stdout), " ")
	before = strings.ReplaceAll(before, "-", "")
	flags, operator := strings.TrimLeft(wanted, "+-="), "="
	if flags != wanted {
		operator = wanted[:1]
	}
	// As in Ansible, + and - count as a change even if the flags are as wanted.
	if flags == before && operator != "-" {
		return false, nil
	}
	diff.note("attributes", before, operator+flags)
	return true, t.chattr(path, operator+flags)
}

func (t *task) chattr(path, flags string) error {
	if t.Check {
		return nil
	}
	found, err := t.recall(system.Query{Programs: []string{"chattr"}})
	if err != nil {
		return err
	}
	// The program's messages start with its path.
	out, err := t.run(admin(cmp.Or(found.Programs[0], "chattr"), flags, ospath.Join(".", path)))
	if err == nil && (!out.OK() || len(out.Stderr) > 0) {
		return failf("chattr failed").with("path", path, "details", "Error while setting attributes: "+string(out.Stdout)+string(out.Stderr))
	}
	return err
}
