package scm

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

// This file has what the git of CentOS 7, 1.8.3, needs done in another way.

// gitVersion is the numbers of a release. It is empty if they are not known.
type gitVersion []int

// parseGitVersion reads the output of git --version.
func parseGitVersion(text string) (version gitVersion) {
	numbers, found := strings.CutPrefix(text, "git version ")
	if !found {
		return nil
	}
	for part := range strings.SplitSeq(strs.First(strings.Fields(numbers)), ".") {
		version = append(version, strs.Number(part))
	}
	return version
}

func (v gitVersion) before(release ...int) bool { return len(v) > 0 && slices.Compare(v, release) < 0 }

// allowForOldGit drops the depth where shallow fetches are unreliable, and gives ssh's
// options in a script to a git that does not know GIT_SSH_COMMAND.
func (g *gitTask) allowForOldGit(ssh string) error {
	if g.Depth > 0 && g.release.before(1, 9, 1) {
		g.Warnf("git version is too old to fully support the depth argument. Falling back to full checkouts.")
		g.Depth = 0
	}
	if !g.release.before(2, 3) {
		return nil
	}
	script, err := g.SaveScratch("ssh", module.TextOpener("#!/bin/sh\n"+ssh+` "$@"`+"\n"))
	if err != nil {
		return err
	}
	g.env = append(g.env, "GIT_SSH="+script)
	_, err = g.Unguarded.Run(g.Ctx, system.Command{Argv: []string{"chmod", "700", script}})
	return g.NoteFatal(err)
}

// fetchBranchesApart is for a git whose fetch --tags brings nothing but tags.
func (g *gitTask) fetchBranchesApart() error {
	if g.Bare || !g.release.before(1, 9) {
		return nil
	}
	return g.download("fetch", g.Remote)
}

// configPath returns the repository's own configuration file, from dest.
func (g *gitTask) configPath() (string, error) {
	if g.release.before(2, 5) {
		dir, err := g.must("rev-parse", "--git-dir")
		return dir + "/config", err
	}
	return g.must("rev-parse", "--git-path", "config")
}
