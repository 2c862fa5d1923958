package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/system"
)

// copyTree copies a folder on the node: its content if src ends in a slash, and
// otherwise the folder itself. What is at the destination already stays, unless
// the source has a file of the same name.
func (c *copyTask) copyTree(source, dest *system.File) (Result, error) {
	if !c.Force && dest.Followed() != nil {
		return Result{Data: fields("msg", "file already exists", "src", c.Src, "dest", c.Dest)}, nil
	}
	top, shown := joinPath(c.Dest, baseName(c.Src)), c.Dest
	if isDir(dest) {
		shown = top
	}
	follow := c.LocalFollow != nil && *c.LocalFollow
	wanted, err := c.walk(c.Src, examine(""), follow)
	if err != nil {
		return Result{}, err
	}
	for _, e := range wanted { // a folder that cannot be listed would pass for an empty one
		if e.ReadErr != nil && isDir(e.File) && (follow || !isLink(e.File)) {
			return Result{}, crashf("%s", osErrorText(e.ReadErr))
		}
	}
	present, err := c.walk(top, examine(""), true)
	if err != nil {
		return Result{}, err
	}
	fresh := c.seen[top].Followed() == nil
	changes := c.planTree(top, wanted, present, fresh)
	if fresh {
		changes = append(changes, system.Chmod{Path: top, Perm: source.Followed().Perm})
	}
	res := Result{Changed: len(changes) > 0, Data: fields("dest", shown, "src", c.Src, "md5sum", nil, "checksum", nil)}
	if c.Check && res.Changed {
		return res, nil
	}
	if fresh {
		if err := c.makeDirs(top, fileAttrs{}, nil); err != nil {
			return Result{}, err
		}
	}
	if err := c.write(changes...); err != nil {
		_ = c.write(unfinished(changes)...) // the first failure is the one to report
		return Result{}, crashf("%s", osErrorText(err))
	}
	owned, err := c.ownTree(strings.TrimSuffix(top, "/"))
	if err != nil {
		return Result{}, err
	}
	changed, err := c.setAttrs(shown, c.fileAttrs, nil)
	res.Changed = res.Changed || owned || changed
	return res, err
}

func (c *copyTask) planTree(top string, wanted, present []entry, fresh bool) []system.Change {
	there := map[string]*system.File{}
	for _, e := range present {
		there[e.name] = e.File
	}
	var changes, folderModes []system.Change
	for _, e := range wanted {
		path, old, info := joinPath(top, e.name), there[e.name], e.Followed()
		if isLink(e.File) && (c.LocalFollow == nil || !*c.LocalFollow || info == nil) {
			// Without local_follow, Ansible adds no link to a folder that was there.
			parentIsNew := fresh || dirName(e.name) != "" && there[dirName(e.name)] == nil
			if old == nil && (parentIsNew || c.LocalFollow != nil) {
				changes = append(changes, system.Symlink{Path: path, To: e.Link})
			}
			continue
		}
		switch {
		case info.Kind == system.KindDir && old == nil:
			changes = append(changes, system.Mkdir{Path: path})
			folderModes = append(folderModes, system.Chmod{Path: path, Perm: info.Perm})
		case info.Kind != system.KindFile:
		case old == nil || old.Sum != e.Sum:
			changes = append(changes, c.swapIn(e.path, info, path, old)...)
		}
	}
	slices.Reverse(folderModes) // a read-only folder is closed after what is in it
	return append(changes, folderModes...)
}

// swapIn copies a file so that dest is never part-written. old, if there is one, keeps
// its owner, and is followed if it is a link.
func (t *task) swapIn(source string, info *system.Info, dest string, old *system.File) []system.Change {
	if old == nil {
		temp := t.tempName(dest)
		return append(copyChanges(source, temp, info), system.Rename{From: temp, Path: dest})
	}
	dest = cmp.Or(old.Real, dest)
	temp := t.tempName(dest)
	changes := []system.Change{system.Create{Path: temp, From: source, Private: true}}
	if was := old.Followed(); was != nil {
		changes = append(changes, system.Chown{Path: temp, UID: was.UID, GID: was.GID})
	}
	return append(changes, system.Chmod{Path: temp, Perm: info.Perm, Like: dest}, system.Rename{From: temp, Path: dest})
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

// ownTree gives the owner and group, but not the mode, to a whole tree.
func (c *copyTask) ownTree(top string) (bool, error) {
	if c.Owner == nil && c.Group == nil {
		return false, nil
	}
	owners := fileAttrs{Owner: c.Owner, Group: c.Group}
	changed, err := c.setAttrs(top, owners, nil)
	if err != nil {
		return false, err
	}
	below, err := c.setTreeAttrs(top, owners, fileTimes{}, false)
	return changed || below, err
}
