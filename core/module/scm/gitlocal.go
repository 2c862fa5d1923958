package scm

import (
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

// This file keeps the git module from losing work that was done in the checkout, unless
// force is set.

// keepLocalCommits fails if the task would leave commits that were made here with no
// branch or tag: those of a detached HEAD, or of the branch that it resets.
func (g *gitTask) keepLocalCommits() error {
	if g.Force || g.Bare || g.published {
		return nil
	}
	tips, err := g.endangeredTips()
	if err != nil {
		return err
	}
	for _, tip := range tips {
		commit, err := g.localCommit(tip)
		if commit != "" && !g.Check { // the remote may have it by now
			if _, err = g.git(slices.Concat([]string{"fetch"}, g.depthOption(), []string{g.Remote})...); err == nil {
				commit, err = g.localCommit(tip)
			}
		}
		if err != nil {
			return err
		}
		if commit != "" {
			return module.Failf("Local commits exist in the destination: %s (force=no). %s has %s, which %s lacks. Push it, keep it on another branch, or set force.",
				g.Dest, strings.TrimPrefix(tip, "refs/heads/"), commit, g.Remote).With("before", g.head)
		}
	}
	return nil
}

// endangeredTips returns the references that the task may move.
func (g *gitTask) endangeredTips() (tips []string, err error) {
	attached, err := g.git("symbolic-ref", "-q", "HEAD")
	if err != nil {
		return nil, err
	}
	if !attached.OK() && !strings.HasPrefix(g.head, g.Version) {
		tips = append(tips, "HEAD")
	}
	branch := g.Version
	if branch == "HEAD" {
		if branch, err = g.headBranch(); err != nil {
			return nil, err
		}
	}
	onRemote, err := g.branchCommit(branch)
	if onRemote == "" {
		return tips, err
	}
	local, err := g.git("show-ref", "--verify", "--quiet", "refs/heads/"+branch)
	if local.OK() {
		tips = append(tips, "refs/heads/"+branch)
	}
	return tips, err
}

// localCommit returns a commit that only tip leads to, or "". A tip that is where a clone, a
// fetch or this module left it has none, though the remote may have rewritten its history since.
func (g *gitTask) localCommit(tip string) (string, error) {
	lastMove, err := g.git("-c", "log.showSignature=false", "log", "--walk-reflogs", "-n1", "--format=%gs", tip, "--")
	if err != nil {
		return "", err
	}
	for _, start := range []string{"clone: ", "fetch", "checkout: ", "reset: moving to " + g.Remote + "/", "branch: Created from " + g.Remote + "/"} {
		if strings.HasPrefix(string(lastMove.Stdout), start) {
			return "", nil
		}
	}
	branches, err := g.must("for-each-ref", "--format=%(refname)", "refs/heads")
	if err != nil {
		return "", err
	}
	others := strs.Except(strs.Lines(branches), []string{tip})
	return g.must(slices.Concat([]string{"rev-list", "-n1", tip, "--not", "--tags", "--remotes"}, others, []string{"--"})...)
}

// keepUntracked fails if checking out one of the revisions would overwrite a file that git
// does not track. A revision that does not exist is left for the checkout to report.
func (g *gitTask) keepUntracked(revisions ...string) error {
	if g.Force || !g.untracked {
		return nil
	}
	var q system.Query
	for _, revision := range revisions {
		q.Commands = append(q.Commands, g.command("-c", "core.quotePath=false", "diff-tree", "-r", "--name-only", "--diff-filter=A", "HEAD", revision, "--"))
	}
	a, err := g.Read(q)
	if err != nil {
		return err
	}
	var added []string
	for _, out := range a.Commands {
		added = append(added, strs.Lines(string(out.Stdout))...)
	}
	if len(added) == 0 {
		return nil
	}
	listed, err := g.must("-c", "core.quotePath=false", "ls-files", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	if name := firstCollision(strs.Lines(listed), added); name != "" {
		return module.Failf("Local modifications exist in the destination: %s (force=no). %s is not tracked, and would be overwritten. Move it away, or set force.",
			g.Dest, name).With("before", g.head)
	}
	return nil
}

// firstCollision returns one of the present files that an added one would replace, be
// inside of or stand above, or "".
func firstCollision(present, added []string) string {
	isFile := map[string]bool{} // false for the folders above them
	for _, name := range added {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			isFile[dir] = false
		}
		isFile[name] = true
	}
	for _, name := range present {
		if _, taken := isFile[name]; taken {
			return name
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if isFile[dir] {
				return name
			}
		}
	}
	return ""
}
