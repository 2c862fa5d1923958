package module

import (
	"slices"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

// entry is a path found under a folder.
type entry struct {
	path, name string // name is relative to the top
	*system.File
	planted string // the link, made by another user, for which a walk did not follow this one
}

// walk returns all that is under top, parents first, at one round trip a level.
// ask says what more to learn of each path. With follow it enters linked
// folders, each only once, unless another user made the link.
func (t *task) walk(top string, ask system.PathQuery, follow bool) ([]entry, error) {
	var found []entry
	entered := map[[2]uint64]bool{}
	for level := []entry{{path: top}}; len(level) > 0; {
		q := system.Query{Paths: make([]system.PathQuery, len(level))}
		for i, e := range level {
			ask.Path, ask.List = e.path, true
			q.Paths[i] = ask
		}
		if follow && level[0].name == "" {
			q.Host = true
			q.Paths = append(q.Paths, system.PathQuery{Path: ospath.Join(top, "."), Resolve: true})
		}
		a, err := t.read(q)
		if err != nil {
			return nil, err
		}
		var next []entry
		for i, e := range level {
			e.File = &a.Paths[i]
			if follow && e.name != "" {
				if e.planted, err = t.plantedLink(e); err != nil {
					return nil, err
				}
			}
			if e.Err == nil && e.name != "" {
				found = append(found, e)
			}
			if !isDir(e.File) {
				continue
			}
			id := [2]uint64{e.Followed().Dev, e.Followed().Inode}
			if isLink(e.File) && e.name != "" && (!follow || e.planted != "" || entered[id]) {
				continue
			}
			entered[id] = true
			for _, name := range e.Names {
				next = append(next, entry{path: ospath.Join(e.path, name), name: ospath.Join(e.name, name)})
			}
		}
		level = next
	}
	return found, nil
}

// setTreeAttrs gives attrs to all that is under top. With follow, what links
// lead to gets them as well as the links, unless another user made the link.
func (t *task) setTreeAttrs(top string, attrs fileAttrs, times fileTimes, follow bool) (changed bool, err error) {
	entries, err := t.walk(top, system.PathQuery{}, follow)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.planted != "" }) {
		if entries, err = t.passOverEscapes(top, entries, attrs.Owner); err != nil {
			return false, err
		}
	}
	return t.setEntryAttrs(entries, attrs, times, follow)
}

// passOverEscapes warns of each link that another user made to somewhere outside top. It
// leaves the link out if its new owner would be one whose links the next run follows.
func (t *task) passOverEscapes(top string, entries []entry, owner *string) (kept []entry, err error) {
	realTop, err := t.realDir(top)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.planted == "" || isUnder(realTop, e.Real) {
			kept = append(kept, e)
			continue
		}
		t.warnf("%s is a link that another user made, so it is not followed.", e.planted)
		if owner != nil {
			// An owner who does not exist is reported when the attributes are planned.
			uid, unknown := t.resolve(account{name: *owner}, e.Info.UID, e.Info.Owner)
			if unknown == nil && t.trusts(uid) && !t.trusts(e.Info.UID) {
				continue
			}
		}
		kept = append(kept, e)
	}
	return kept, nil
}

func (t *task) setEntryAttrs(entries []entry, attrs fileAttrs, times fileTimes, follow bool) (changed bool, err error) {
	var changes []system.Change
	for _, e := range entries {
		targets := []entry{e}
		if follow && e.Target != nil && e.planted == "" {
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
