package seeded

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/system/observe"
)

// contrast is how mine differs from theirs at some point. Each of its methods returns a path that
// differs and may bear on something, or "".
type contrast struct {
	mine, theirs view
	paths        []string
	dir          string // where relative paths start
}

func (v view) against(theirs view, login string) contrast {
	c := contrast{mine: v, theirs: theirs, paths: v.differences(theirs)}
	if self := v.selves[login]; self != nil {
		c.dir = self.Dir
	}
	return c
}

func (c contrast) find(bears func(string) bool) string {
	if i := slices.IndexFunc(c.paths, bears); i >= 0 {
		return c.paths[i]
	}
	return ""
}

func (c contrast) anything() string { return c.find(func(string) bool { return true }) }

// onFile is for a path, for where a link there leads, and if deep for all that is in it.
func (c contrast) onFile(given string, deep bool) string {
	if observe.IsKernels(given) || len(c.paths) == 0 {
		return ""
	}
	p, err := c.theirs.resolve(c.dir, given, true)
	if err != nil || p.errno == 0 && p.node == nil {
		return c.anything()
	}
	return c.find(func(file string) bool {
		return file == p.real || slices.Contains(p.trail, file) || deep && p.errno == 0 && isUnder(p.real, file)
	})
}

// onPattern is for which paths match, wherever links may lead.
func (c contrast) onPattern(pattern string) string {
	if pattern == "" || observe.IsKernels(pattern) {
		return ""
	}
	names := strings.Split(pattern, "/")
	return c.find(func(file string) bool {
		mine, theirs := c.mine.node(file), c.theirs.node(file)
		for _, n := range []*node{mine, theirs} {
			if n == nil || n.is(observe.Symlink) || n.is(observe.Folder) && n.origin != "" {
				return true
			}
		}
		return (!mine.is(observe.Regular) || !theirs.is(observe.Regular)) && fnmatch.MatchAny(names, path.Base(file))
	})
}

func (c contrast) onProgram(name string) string {
	return c.find(func(file string) bool { return path.Base(file) == path.Base(name) || strings.HasSuffix(file, "bin") })
}

// onRoom is for what takes up space.
func (c contrast) onRoom() string {
	return c.find(func(file string) bool {
		mine, theirs := c.mine.node(file), c.theirs.node(file)
		return mine == nil || theirs == nil || mine.absent != theirs.absent || mine.unsure || theirs.unsure || mine.Size != theirs.Size
	})
}

func (c contrast) onRead(f *observe.File, deep bool) string {
	found := c.onFile(f.Path, deep || f.Names != nil)
	if found != "" && f.Err != nil && c.onPattern(fnmatch.Escape(f.Path)) == "" {
		return ""
	}
	return found
}

func (c contrast) onStep(step observe.Step, deep bool) string {
	switch {
	case step.File != nil && !step.File.Extra:
		return c.onRead(step.File, deep)
	case step.Glob != nil:
		return c.onPattern(step.Glob.Pattern)
	case step.Program != nil:
		return c.onProgram(step.Program.Name)
	case step.Command != nil:
		return c.onCommand(step.Command)
	case step.Texts != "" && !observe.IsKernels(step.Texts), step.Dial != "":
		return c.anything()
	}
	return ""
}

func stale(file, what string) error {
	return fmt.Errorf("%q is not as it was in the recording, and may bear on %s", file, what)
}

// checkIndependent fails unless a recorded call has nothing to do with the paths that differ.
func (h *Host) checkIndependent(number int, mine view, differing []string) error {
	call := h.calls[number]
	c := mine.against(h.starts[number], call.Login)
	if file := mine.loginChange(); file != "" {
		return stale(file, "the login")
	}
	log := call.Log()
	if log == nil {
		log = &observe.Log{}
	}
	deep := !call.Shallow()
	for _, step := range log.Steps {
		if file := c.onStep(step, deep); file != "" && step.Command != nil {
			return stale(file, describe(step.Command))
		} else if file != "" {
			return stale(file, "what the call reads")
		}
	}
	if h.starts[number+1].epoch != mine.epoch {
		return stale(differing[0], "the call")
	}
	for _, file := range call.Reads {
		if found := c.onFile(file, true); found != "" {
			return stale(found, "what the call reads")
		}
	}
	return c.checkWrites(log)
}

func (c contrast) checkWrites(log *observe.Log) error {
	var need observe.Room
	for _, w := range c.mine.writes {
		if !slices.ContainsFunc(log.Steps, func(s observe.Step) bool { return s.Change == w.Change }) || w.theirs.at < c.theirs.at {
			continue
		}
		involved := slices.Concat(w.target.trail, w.source.trail, []string{w.target.real, w.source.real})
		file := c.find(func(file string) bool {
			return slices.Contains(involved, file) || (w.Op == observe.Remove || w.Op == observe.Rmdir) && isUnder(w.target.real, file)
		})
		if file == "" && (w.makes() || w.Op == observe.Overwrite) {
			need.Bytes += w.size()
			need.Inodes++
			if !c.mine.hasRoom(w.folder(), need) || w.Err != nil && isWantOfRoom(w.Err) {
				file = c.onRoom()
			}
		}
		if file != "" {
			return stale(file, "what the call writes")
		}
	}
	return nil
}
