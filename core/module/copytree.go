package module

import (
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
		case old == nil:
			changes = append(changes, copyChanges(e.path, path, info)...)
		case old.Sum != e.Sum:
			changes = append(changes, system.Create{Path: path, From: e.path, InPlace: true}, system.Chmod{Path: path, Perm: info.Perm})
		}
	}
	slices.Reverse(folderModes) // a read-only folder is closed after what is in it
	return append(changes, folderModes...)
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
