package module

import "shevek/core/system"

// entry is a path found under a folder.
type entry struct {
	path, name string // name is relative to the top
	*system.File
}

// walk returns all that is under top, parents first, at one round trip a level.
// ask says what more to learn of each path. With follow it enters linked
// folders, each only once.
func (t *task) walk(top string, ask system.PathQuery, follow bool) ([]entry, error) {
	var found []entry
	entered := map[[2]uint64]bool{}
	for level := []entry{{path: top}}; len(level) > 0; {
		q := system.Query{Paths: make([]system.PathQuery, len(level))}
		for i, e := range level {
			ask.Path, ask.List = e.path, true
			q.Paths[i] = ask
		}
		a, err := t.read(q)
		if err != nil {
			return nil, err
		}
		var next []entry
		for i, e := range level {
			if e.File = &a.Paths[i]; e.Err == nil && e.name != "" {
				found = append(found, e)
			}
			if !isDir(e.File) {
				continue
			}
			id := [2]uint64{e.Followed().Dev, e.Followed().Inode}
			if isLink(e.File) && e.name != "" && (!follow || entered[id]) {
				continue
			}
			entered[id] = true
			for _, name := range e.Names {
				next = append(next, entry{path: joinPath(e.path, name), name: joinPath(e.name, name)})
			}
		}
		level = next
	}
	return found, nil
}

// setTreeAttrs gives attrs to all that is under top. With follow, what links
// lead to gets them as well as the links.
func (t *task) setTreeAttrs(top string, attrs fileAttrs, times fileTimes, follow bool) (changed bool, err error) {
	entries, err := t.walk(top, system.PathQuery{}, follow)
	if err != nil {
		return false, err
	}
	return t.setEntryAttrs(entries, attrs, times, follow)
}

func (t *task) setEntryAttrs(entries []entry, attrs fileAttrs, times fileTimes, follow bool) (changed bool, err error) {
	var changes []system.Change
	for _, e := range entries {
		targets := []entry{e}
		if follow && e.Target != nil {
			targets = append(targets, entry{path: e.Real, File: &system.File{Info: *e.Target}})
		}
		for _, target := range targets {
			planned, f := t.planAttrs(target.path, target.Info, attrs, nil)
			if f != nil {
				return false, atPath(target.path, f)
			}
			labelled, err := t.setLabels(target.path, attrs, nil)
			if err != nil {
				return false, err
			}
			changes, changed = append(changes, planned...), changed || labelled
			if !isLink(target.File) {
				changes = append(changes, times.plan(target.path, &target.Info, nil)...)
			}
		}
	}
	return changed || len(changes) > 0, t.applyAttrs(changes)
}
