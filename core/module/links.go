package module

import (
	"path"
	"slices"
	"strings"

	"shevek/core/module/internal/opt"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

// RealDir returns a folder's absolute path with no link in it, or "" if it is missing.
func (t *Context) RealDir(dir string) (string, error) {
	dir = ospath.Join(dir, ".")
	if f := t.Seen[dir]; f != nil && f.Real != "" {
		return f.Real, nil
	}
	f, err := t.Inspect(system.PathQuery{Path: dir, Resolve: true})
	if err != nil {
		return "", err
	}
	return f.Real, nil
}

// Trace returns each name that the kernel looks up to resolve a path from the folder dir,
// through all links. dir and the paths that it returns are absolute, with no link before
// their last part. It ends at the first name that is missing, and in a loop.
func (t *Context) Trace(dir, text string) (steps []WalkEntry, err error) {
	const maxLinks = 40
	for links := 0; text != "" && links <= maxLinks; {
		if path.IsAbs(text) {
			dir = "/"
			text = strings.TrimLeft(text, "/")
			continue
		}
		name, rest, _ := strings.Cut(text, "/")
		at := path.Join(dir, name)
		if t.Seen[at] == nil {
			if _, err := t.Read(prefixes(dir, text)); err != nil {
				return nil, err
			}
		}
		step := WalkEntry{Path: at, File: t.Seen[at]}
		steps = append(steps, step)
		text = strings.TrimLeft(rest, "/")
		switch {
		case step.Err != nil:
			return steps, nil
		case IsLink(step.File):
			links++
			text = ospath.Join(step.Link, text)
		default:
			dir = at
		}
	}
	return steps, nil
}

// prefixes asks about each step of a relative path, as it would be with no link in it.
func prefixes(dir, text string) (q system.Query) {
	for name := range strings.SplitSeq(text, "/") {
		dir = path.Join(dir, name)
		q.Paths = append(q.Paths, system.PathQuery{Path: dir})
	}
	return q
}

// trusts reports whether a user is root, or the one whom the task runs as. If the node is
// lost, t.lost says so.
func (t *Context) trusts(uid int) bool {
	if uid != 0 && t.uid == nil {
		_, _ = t.Read(system.Query{Host: true})
	}
	return uid == 0 || uid == opt.OrZero(t.uid)
}

// madeByAnother reports whether a path is a link whose owner is not trusted. That user
// chose where it leads, and so what a task would reach.
func (t *Context) madeByAnother(f *system.File) bool { return IsLink(f) && !t.trusts(f.Info.UID) }

// plantedLink returns the first link that another user made among those that following e
// takes, which may be e itself, or "".
func (t *Context) plantedLink(e WalkEntry) (string, error) {
	if t.madeByAnother(e.File) {
		return e.Path, nil
	}
	isDirect := func(dir string) bool { return path.Clean(ospath.Join(dir, e.Link)) == e.Real }
	if !IsLink(e.File) || isDirect(ospath.Dir(e.Path)) {
		return "", nil
	}
	dir, err := t.RealDir(ospath.Dir(e.Path))
	if err != nil || isDirect(dir) {
		return "", err
	}
	steps, err := t.Trace(dir, e.Link)
	if i := slices.IndexFunc(steps, func(step WalkEntry) bool { return t.madeByAnother(step.File) }); i >= 0 {
		return steps[i].Path, nil
	}
	return "", err
}

// RefusePlanted is the failure of a task that would have to follow a link that another user made.
func RefusePlanted(link string) *Failure {
	return Failf("%s is a link that another user made, so it is not followed. Remove it, or give the task the path that it leads to.", link)
}

// CheckTop guards the way to the folder that a recursive task names. Another user may link
// a part of it to a folder of their own, as deployments do, but to nobody else's.
func (t *Context) CheckTop(top string) error {
	for _, step := range TopQueries(top) {
		if err := t.checkOwnTarget(step.Path); err != nil {
			return err
		}
	}
	return nil
}

// checkOwnTarget refuses a link that another user has made to what is not theirs.
func (t *Context) checkOwnTarget(link string) error {
	f, err := t.Lstat(link)
	if err != nil || f.Target != nil && f.Target.UID == f.Info.UID || !t.madeByAnother(f) {
		return err
	}
	return RefusePlanted(link)
}

// CheckFollowed refuses a task that names top, if it would follow a link that another user
// made there or at one of the entries.
func (t *Context) CheckFollowed(top string, entries []WalkEntry) error {
	if err := t.CheckTop(top); err != nil {
		return err
	}
	for _, e := range entries {
		link, err := t.plantedLink(e)
		if err != nil {
			return err
		}
		if link != "" {
			return RefusePlanted(link)
		}
	}
	return nil
}

// TopQueries asks for what CheckTop needs: each path on the way to top.
func TopQueries(top string) (queries []system.PathQuery) {
	for end := 1; end <= len(top); end++ {
		if top[end-1] != '/' && (end == len(top) || top[end] == '/') {
			queries = append(queries, system.PathQuery{Path: top[:end]})
		}
	}
	return queries
}

// IsUnder reports whether a clean path is dir, or is inside it.
func IsUnder(dir, path string) bool { return strings.HasPrefix(path+"/", ospath.Join(dir, "")) }
