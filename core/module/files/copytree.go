package files

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

// copyTree copies a folder on the node: its content if src ends in a slash, and
// otherwise the folder itself. What is at the destination already stays, unless
// the source has a file of the same name.
func (c *copyTask) copyTree(source, dest *system.File) (module.Result, error) {
	if !c.Force && dest.Followed() != nil {
		return module.Result{Data: module.Fields("msg", "file already exists", "src", c.Src, "dest", c.Dest)}, nil
	}
	top := ospath.Join(c.Dest, ospath.Base(c.Src))
	shown := c.Dest
	if module.IsDir(dest) || strings.HasSuffix(c.Dest, "/") && !c.Check {
		shown = top
	}
	if err := c.CheckTop(c.Src); err != nil {
		return module.Result{}, err
	}
	follow := c.LocalFollow != nil && *c.LocalFollow
	wanted, err := c.Walk(c.Src, module.ChecksumOf(""), follow)
	if err != nil {
		return module.Result{}, err
	}
	for _, e := range wanted {
		if e.Planted != "" && e.Target != nil {
			return module.Result{}, module.RefusePlanted(e.Planted)
		}
		// A folder that cannot be listed would pass for an empty one.
		if e.ReadErr != nil && module.IsDir(e.File) && (follow || !module.IsLink(e.File)) {
			return module.Result{}, module.Crashf("%s", module.OSErrorText(e.ReadErr))
		}
	}
	present, err := c.Walk(top, module.ChecksumOf(""), true)
	if err != nil {
		return module.Result{}, err
	}
	fresh := c.Seen[top].Followed() == nil
	changes, followed := c.planTree(top, wanted, present, fresh)
	if err := c.CheckFollowed(c.Dest, append(followed, module.WalkEntry{Path: top, File: c.Seen[top]})); err != nil {
		return module.Result{}, err
	}
	// The folders above the copy get directory_mode, and so does one that dest names with a slash.
	outer := top
	if fresh && (c.DirMode == nil || !strings.HasSuffix(c.Dest, "/") || ospath.Base(c.Src) != "") {
		outer = ospath.Dir(strings.TrimRight(top, "/"))
		changes = slices.Insert(changes, 0, system.Change(system.Mkdir{Path: top, Private: true}))
		changes = append(changes, system.Chmod{Path: top, Perm: source.Followed().Perm})
	}
	res := module.Result{Changed: fresh || len(changes) > 0, Data: module.Fields("dest", shown, "src", c.Src, "md5sum", nil, "checksum", nil)}
	if c.Check && res.Changed {
		return res, nil
	}
	if fresh {
		attrs := c.FileAttrs
		attrs.Mode = c.DirMode
		if err := c.MakeDirs(outer, attrs, nil); err != nil {
			return module.Result{}, err
		}
	}
	if err := c.Write(changes...); err != nil {
		_ = c.Write(unfinished(changes)...) // the first failure is the one to report
		return module.Result{}, module.Crashf("%s", module.OSErrorText(err))
	}
	owned, err := c.ownTree(strings.TrimSuffix(top, "/"), followed)
	if err != nil {
		return module.Result{}, err
	}
	changed, err := c.SetAttrs(shown, c.FileAttrs, nil)
	res.Changed = res.Changed || owned || changed
	return res, err
}

// planTree returns the changes, and what is there already at the paths that they go to or through.
func (c *copyTask) planTree(top string, wanted, present []module.WalkEntry, fresh bool) (changes []system.Change, followed []module.WalkEntry) {
	there := map[string]*system.File{}
	for _, e := range present {
		there[e.Name] = e.File
	}
	var folderModes []system.Change
	for _, e := range wanted {
		path := ospath.Join(top, e.Name)
		old := there[e.Name]
		info := e.Followed()
		if module.IsLink(e.File) && (c.LocalFollow == nil || !*c.LocalFollow || info == nil) {
			// Without local_follow, Ansible adds no link to a folder that was there.
			parentIsNew := fresh || ospath.Dir(e.Name) != "" && there[ospath.Dir(e.Name)] == nil
			if old == nil && (parentIsNew || c.LocalFollow != nil) {
				changes = append(changes, system.Symlink{Path: path, To: e.Link})
			}
			continue
		}
		if old != nil {
			followed = append(followed, module.WalkEntry{Path: path, File: old})
		}
		switch {
		case info.Kind == system.KindDir && old == nil:
			changes = append(changes, system.Mkdir{Path: path, Private: true})
			folderModes = append(folderModes, system.Chmod{Path: path, Perm: info.Perm})
		case info.Kind != system.KindFile:
		case old == nil || old.Sum != e.Sum:
			changes = append(changes, swapIn(c.Context, e.Path, info, path, old)...)
		}
	}
	slices.Reverse(folderModes) // a read-only folder is closed after what is in it
	return append(changes, folderModes...), followed
}

// swapIn copies a file so that dest is never part-written. old, if there is one, keeps
// its owner, and is followed if it is a link.
func swapIn(t *module.Context, source string, info *system.Info, dest string, old *system.File) []system.Change {
	if old == nil {
		temp := t.TempName(dest)
		return append(module.CopyChanges(source, temp, info), system.Rename{From: temp, Path: dest})
	}
	dest = cmp.Or(old.Real, dest)
	r := &module.Replacement{Dest: dest, Temp: t.TempName(dest), Old: old.Followed()}
	changes := []system.Change{system.Create{Path: r.Temp, From: source, Private: true}}
	changes = append(changes, module.TempFileAttrs(r, *cmp.Or(r.Old, info), []system.Change{system.Chmod{Perm: info.Perm}})...)
	return append(changes, system.Rename{From: r.Temp, Path: dest})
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
func (c *copyTask) ownTree(top string, followed []module.WalkEntry) (bool, error) {
	if c.Owner == nil && c.Group == nil {
		return false, nil
	}
	owners := module.FileAttrs{Owner: c.Owner, Group: c.Group}
	changed, err := c.SetAttrs(top, owners, nil)
	if err != nil {
		return false, err
	}
	entries, err := c.Walk(top, system.PathQuery{}, false)
	if err != nil {
		return false, err
	}
	entries = slices.DeleteFunc(entries, func(e module.WalkEntry) bool {
		return module.IsLink(e.File) && slices.ContainsFunc(followed, func(other module.WalkEntry) bool { return other.Path == e.Path })
	})
	below, err := c.SetEntryAttrs(entries, owners, module.FileTimes{}, false)
	return changed || below, err
}
