package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

// copyTree copies a folder on the node: its content if src ends in a slash, and
// otherwise the folder itself. What is at the destination already stays, unless
// the source has a file of the same name.
func (c *copyTask) copyTree(source, dest *system.File) (Result, error) {
	if !c.Force && dest.Followed() != nil {
		return Result{Data: fields("msg", "file already exists", "src", c.Src, "dest", c.Dest)}, nil
	}
	top, shown := ospath.Join(c.Dest, ospath.Base(c.Src)), c.Dest
	if isDir(dest) || strings.HasSuffix(c.Dest, "/") && !c.Check {
		shown = top
	}
	if err := c.checkTop(c.Src); err != nil {
		return Result{}, err
	}
	follow := c.LocalFollow != nil && *c.LocalFollow
	wanted, err := c.walk(c.Src, examine(""), follow)
	if err != nil {
		return Result{}, err
	}
	for _, e := range wanted {
		if e.planted != "" && e.Target != nil {
			return Result{}, refusePlanted(e.planted)
		}
		// A folder that cannot be listed would pass for an empty one.
		if e.ReadErr != nil && isDir(e.File) && (follow || !isLink(e.File)) {
			return Result{}, crashf("%s", osErrorText(e.ReadErr))
		}
	}
	present, err := c.walk(top, examine(""), true)
	if err != nil {
		return Result{}, err
	}
	fresh := c.seen[top].Followed() == nil
	changes, followed := c.planTree(top, wanted, present, fresh)
	if err := c.checkFollowed(c.Dest, append(followed, entry{path: top, File: c.seen[top]})); err != nil {
		return Result{}, err
	}
	// The folders above the copy get directory_mode, and so does one that dest names with a slash.
	outer := top
	if fresh && (c.DirMode == nil || !strings.HasSuffix(c.Dest, "/") || ospath.Base(c.Src) != "") {
		outer = ospath.Dir(strings.TrimRight(top, "/"))
		changes = slices.Insert(changes, 0, system.Change(system.Mkdir{Path: top, Private: true}))
		changes = append(changes, system.Chmod{Path: top, Perm: source.Followed().Perm})
	}
	res := Result{Changed: fresh || len(changes) > 0, Data: fields("dest", shown, "src", c.Src, "md5sum", nil, "checksum", nil)}
	if c.Check && res.Changed {
		return res, nil
	}
	if fresh {
		attrs := c.fileAttrs
		attrs.Mode = c.DirMode
		if err := c.makeDirs(outer, attrs, nil); err != nil {
			return Result{}, err
		}
	}
	if err := c.write(changes...); err != nil {
		_ = c.write(unfinished(changes)...) // the first failure is the one to report
		return Result{}, crashf("%s", osErrorText(err))
	}
	owned, err := c.ownTree(strings.TrimSuffix(top, "/"), followed)
	if err != nil {
		return Result{}, err
	}
	changed, err := c.setAttrs(shown, c.fileAttrs, nil)
	res.Changed = res.Changed || owned || changed
	return res, err
}

// planTree returns the changes, and what is there already at the paths that they go to or through.
func (c *copyTask) planTree(top string, wanted, present []entry, fresh bool) (changes []system.Change, followed []entry) {
	there := map[string]*system.File{}
	for _, e := range present {
		there[e.name] = e.File
	}
	var folderModes []system.Change
	for _, e := range wanted {
		path, old, info := ospath.Join(top, e.name), there[e.name], e.Followed()
		if isLink(e.File) && (c.LocalFollow == nil || !*c.LocalFollow || info == nil) {
			// Without local_follow, Ansible adds no link to a folder that was there.
			parentIsNew := fresh || ospath.Dir(e.name) != "" && there[ospath.Dir(e.name)] == nil
			if old == nil && (parentIsNew || c.LocalFollow != nil) {
				changes = append(changes, system.Symlink{Path: path, To: e.Link})
			}
			continue
		}
		if old != nil {
			followed = append(followed, entry{path: path, File: old})
		}
		switch {
		case info.Kind == system.KindDir && old == nil:
			changes = append(changes, system.Mkdir{Path: path, Private: true})
			folderModes = append(folderModes, system.Chmod{Path: path, Perm: info.Perm})
		case info.Kind != system.KindFile:
		case old == nil || old.Sum != e.Sum:
			changes = append(changes, c.swapIn(e.path, info, path, old)...)
		}
	}
	slices.Reverse(folderModes) // a read-only folder is closed after what is in it
	return append(changes, folderModes...), followed
}

// swapIn copies a file so that dest is never part-written. old, if there is one, keeps
// its owner, and is followed if it is a link.
func (t *task) swapIn(source string, info *system.Info, dest string, old *system.File) []system.Change {
	if old == nil {
		temp := t.tempName(dest)
		return append(copyChanges(source, temp, info), system.Rename{From: temp, Path: dest})
	}
	dest = cmp.Or(old.Real, dest)
	r := &replacement{dest: dest, temp: t.tempName(dest), old: old.Followed()}
	changes := []system.Change{system.Create{Path: r.temp, From: source, Private: true}}
	changes = append(changes, stagedAttrs(r, *cmp.Or(r.old, info), []system.Change{system.Chmod{Perm: info.Perm}})...)
	return append(changes, system.Rename{From: r.temp, Path: dest})
}

// unfinished returns the removal of each temporary file that changes may have left.
func unfinished(changes []system.Change) (removals []system.Change) {
	for _, change := range changes {
		if rename, ok := change.(system.Rename); ok {
			removals = append(removals, system.Remove{Path: rename.From})
		}
	}
	return removals
}

// ownTree gives the owner and group, but not the mode, to a whole tree. A link that the copy
// followed keeps its owner, so that the next run may follow it too.
func (c *copyTask) ownTree(top string, followed []entry) (bool, error) {
	if c.Owner == nil && c.Group == nil {
		return false, nil
	}
	owners := fileAttrs{Owner: c.Owner, Group: c.Group}
	changed, err := c.setAttrs(top, owners, nil)
	if err != nil {
		return false, err
	}
	entries, err := c.walk(top, system.PathQuery{}, false)
	if err != nil {
		return false, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return isLink(e.File) && slices.ContainsFunc(followed, func(other entry) bool { return other.path == e.path })
	})
	below, err := c.setEntryAttrs(entries, owners, fileTimes{}, false)
	return changed || below, err
}
