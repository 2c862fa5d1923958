package module

import (
	"slices"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

// WalkEntry is a path found under a folder.
type WalkEntry struct {
	Path, Name string // name is relative to the top
	*system.File
	Planted string // the link, made by another user, for which a walk did not follow this one
}

// Walk returns all that is under top, parents first, at one round trip a level.
// ask says what more to learn of each path. With follow it enters linked
// folders, each only once, unless another user made the link.
func (t *Context) Walk(top string, ask system.PathQuery, follow bool) ([]WalkEntry, error) {
	var found []WalkEntry
	entered := map[[2]uint64]bool{}
	for level := []WalkEntry{{Path: top}}; len(level) > 0; {
		q := system.Query{Paths: make([]system.PathQuery, len(level))}
		for i, e := range level {
			ask.Path = e.Path
			ask.List = true
			q.Paths[i] = ask
		}
		if follow && level[0].Name == "" {
			q.Host = true
			q.Paths = append(q.Paths, system.PathQuery{Path: ospath.Join(top, "."), Resolve: true})
		}
		a, err := t.Read(q)
		if err != nil {
			return nil, err
		}
		var next []WalkEntry
		for i, e := range level {
			e.File = &a.Paths[i]
			if follow && e.Name != "" {
				if e.Planted, err = t.plantedLink(e); err != nil {
					return nil, err
				}
			}
			if e.Err == nil && e.Name != "" {
				found = append(found, e)
			}
			if !IsDir(e.File) {
				continue
			}
			id := [2]uint64{e.Followed().Dev, e.Followed().Inode}
			if IsLink(e.File) && e.Name != "" && (!follow || e.Planted != "" || entered[id]) {
				continue
			}
			entered[id] = true
			for _, name := range e.Names {
				next = append(next, WalkEntry{Path: ospath.Join(e.Path, name), Name: ospath.Join(e.Name, name)})
			}
		}
		level = next
	}
	return found, nil
}

// SetTreeAttrs gives attrs to all that is under top. With follow, what links
// lead to gets them as well as the links, unless another user made the link.
func (t *Context) SetTreeAttrs(top string, attrs FileAttrs, times FileTimes, follow bool) (changed bool, err error) {
	entries, err := t.Walk(top, system.PathQuery{}, follow)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(entries, func(e WalkEntry) bool { return e.Planted != "" }) {
		if entries, err = t.passOverEscapes(top, entries, attrs.Owner); err != nil {
			return false, err
		}
	}
	return t.SetEntryAttrs(entries, attrs, times, follow)
}

// passOverEscapes warns of each link that another user made to somewhere outside top. It
// leaves the link out if its new owner would be one whose links the next run follows.
func (t *Context) passOverEscapes(top string, entries []WalkEntry, owner *string) (kept []WalkEntry, err error) {
	realTop, err := t.RealDir(top)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Planted == "" || IsUnder(realTop, e.Real) {
			kept = append(kept, e)
			continue
		}
		t.Warnf("%s is a link that another user made, so it is not followed.", e.Planted)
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

// SetEntryAttrs gives attributes and times to the entries of a walk.
func (t *Context) SetEntryAttrs(entries []WalkEntry, attrs FileAttrs, times FileTimes, follow bool) (changed bool, err error) {
	var changes []system.Change
	for _, e := range entries {
		targets := []WalkEntry{e}
		if follow && e.Target != nil && e.Planted == "" {
			targets = append(targets, WalkEntry{Path: e.Real, File: &system.File{Info: *e.Target}})
		}
		for _, target := range targets {
			planned, f := t.PlanAttrs(target.Path, target.Info, attrs, nil)
			if f != nil {
				return false, AtPath(target.Path, f)
			}
			labelled, err := t.SetLabels(target.Path, attrs, nil)
			if err != nil {
				return false, err
			}
			changes = append(changes, planned...)
			changed = changed || labelled
			if !IsLink(target.File) {
				changes = append(changes, times.Plan(target.Path, &target.Info, nil)...)
			}
		}
	}
	return changed || len(changes) > 0, t.ApplyAttrs(changes)
}
