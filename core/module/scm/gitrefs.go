package scm

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/value"
)

// listRemote returns the commit of each reference that matches the pattern. The
// reference of an annotated tag is also there with ^{}, for its commit.
func (g *gitTask) listRemote(kind, pattern string) (map[string]string, error) {
	out, err := g.must("ls-remote", g.Repo, kind, pattern)
	commits := map[string]string{}
	for _, line := range strs.Lines(out) {
		commit, name, _ := strings.Cut(line, "\t")
		commits[name] = commit
	}
	return commits, err
}

// branchCommit returns the commit of a branch on the remote, or "".
func (g *gitTask) branchCommit(name string) (string, error) {
	commits, err := g.listRemote("-h", "refs/heads/"+name)
	return commits["refs/heads/"+name], err
}

// findVersion returns the commit that version names on the remote, or "", and whether it is a branch.
func (g *gitTask) findVersion() (commit string, isBranch bool, err error) {
	if commit, err = g.branchCommit(g.Version); commit != "" || err != nil || g.Version == "HEAD" {
		return commit, commit != "", err
	}
	tag := "refs/tags/" + g.Version
	commits, err := g.listRemote("-t", tag+"*")
	return cmp.Or(commits[tag+"^{}"], commits[tag]), false, err
}

// headBranch returns the branch that is checked out, or else the remote's default one.
func (g *gitTask) headBranch() (string, error) {
	for _, prefix := range [][2]string{{"", "refs/heads/"}, {"refs/remotes/" + g.Remote + "/", "refs/remotes/" + g.Remote + "/"}} {
		if out, err := g.git("symbolic-ref", "-q", prefix[0]+"HEAD"); err != nil || out.OK() {
			return strings.TrimPrefix(strings.TrimSpace(string(out.Stdout)), prefix[1]), err
		}
	}
	return "", module.Failf("Could not determine the branch of HEAD in %s: it is detached, and %s has no default branch there.", g.Dest, g.Remote)
}

// remoteRevision returns the commit that version stands for. What is neither a branch
// nor a tag is taken for a commit.
func (g *gitTask) remoteRevision() (commit string, err error) {
	switch {
	case g.Version != "HEAD":
		commit, _, err = g.findVersion()
		if commit == "" && err == nil {
			err = g.mustKnowVersion()
		}
		return cmp.Or(commit, g.Version), err
	case g.exists:
		var branch string
		if branch, err = g.headBranch(); err == nil {
			commit, err = g.branchCommit(branch)
		}
	default:
		var commits map[string]string
		commits, err = g.listRemote("-h", "HEAD")
		commit = commits["HEAD"]
	}
	if err == nil && commit == "" {
		err = module.Failf("Could not determine remote revision for %s", g.Version)
	}
	return commit, err
}

var commitSpelling = value.LazyRegexp(`(^|-g)[0-9a-fA-F]{4,}$|[~^@:]`)

// mustKnowVersion fails for a version that is no branch or tag, if a real run could not find it
// either. What may be a commit, or may come from refspec, cannot be told without a fetch.
func (g *gitTask) mustKnowVersion() error {
	if g.Refspec != "" || commitSpelling().MatchString(g.Version) {
		return nil
	}
	if g.exists {
		if out, err := g.git("rev-parse", "--verify", "-q", g.Version); err != nil || out.OK() {
			return err
		}
	}
	commits, err := g.listRemote("-h", strings.TrimPrefix(g.Version, g.Remote+"/"))
	if err == nil && len(commits) == 0 {
		err = module.Failf("fatal: couldn't find remote ref %s", g.Version)
	}
	return err
}

func (g *gitTask) depthOption() []string {
	if g.Depth <= 0 {
		return nil
	}
	return []string{"--depth", strconv.Itoa(g.Depth)}
}

func (g *gitTask) clone() error {
	commit, _, err := g.findVersion()
	if err != nil {
		return err
	}
	args := module.Argv{"clone", "--origin", g.Remote}
	named := commit != ""
	if g.Bare {
		args = module.Argv{"clone", "--bare"}
	}
	byDepth := g.Depth > 0 && g.Version != "HEAD" && g.Refspec == ""
	if byDepth && !named {
		g.Warnf("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
	} else {
		args.Add(g.depthOption()...)
	}
	args.AddIf(g.Reference != "", "--reference", g.Reference)
	args.AddIf(g.SingleBranch, "--single-branch")
	args.AddIf(named && (byDepth || g.SingleBranch), "--branch", g.Version)
	args.AddIf(g.SeparateGitDir != "", "--separate-git-dir="+g.SeparateGitDir)
	if _, err := g.must(append(args, g.Repo, g.Dest)...); err != nil {
		return err
	}
	g.exists = true
	if g.Bare && g.Remote != "origin" {
		_, err = g.must("remote", "add", g.Remote, g.Repo)
	}
	if err == nil {
		err = g.storeLogin()
	}
	if err == nil && g.Refspec != "" {
		_, err = g.must(append(append([]string{"fetch"}, g.depthOption()...), g.Remote, g.Refspec)...)
	}
	return err
}

// shallowRefspecs returns what a fetch with a depth is to bring, if that can be told.
func (g *gitTask) shallowRefspecs() ([]string, error) {
	switch {
	case g.Depth <= 0:
		return nil, nil
	case g.Refspec != "":
		return []string{g.Refspec}, nil
	case g.Version == "HEAD":
		branch, err := g.headBranch()
		return []string{branch}, err
	}
	commit, isBranch, err := g.findVersion()
	if commit == "" {
		return nil, err
	}
	if !isBranch {
		return []string{fmt.Sprintf("+refs/tags/%s:refs/tags/%[1]s", g.Version)}, nil
	}
	var refspecs module.Argv
	current, _ := g.headBranch() // with none, the branch is not the current one
	refspecs.AddIf(current != g.Version, fmt.Sprintf("+refs/heads/%s:refs/heads/%[1]s", g.Version))
	return append(refspecs, fmt.Sprintf("+refs/heads/%s:refs/remotes/%s/%[1]s", g.Version, g.Remote)), nil
}

func (g *gitTask) fetch(force bool) error {
	shallow, err := g.shallowRefspecs()
	if err != nil {
		return err
	}
	args := module.Argv{"fetch"}
	refspecs := module.Argv(shallow)
	if shallow != nil {
		args.Add(g.depthOption()...)
	} else {
		args.AddIf(!g.Bare, "--tags")
		refspecs.AddIf(g.Bare, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
		refspecs.AddIf(g.Refspec != "", g.Refspec)
	}
	args.AddIf(force, "--force")
	args.Add(g.Remote)
	args.Add(refspecs...)
	if err := g.fetchBranchesApart(); err != nil {
		return err
	}
	return g.download(args...)
}

// download runs a fetch, and words its failure as Ansible does.
func (g *gitTask) download(args ...string) error {
	out, err := g.git(args...)
	if err == nil && !out.OK() {
		return module.Failf("Failed to download remote objects and refs: %s %s", out.Stdout, out.Stderr).With("cmd", append([]string{g.Executable}, args...))
	}
	return err
}

func (g *gitTask) checkOut() error {
	branch := g.Version
	complaint := "Failed to checkout " + g.Version
	if g.Version == "HEAD" {
		var err error
		if branch, err = g.headBranch(); err != nil {
			return err
		}
		complaint = "Failed to checkout branch " + branch
	} else if commit, err := g.branchCommit(branch); err != nil {
		return err
	} else if commit == "" {
		if err := g.keepUntracked(g.Version); err != nil {
			return err
		}
		return g.mustOr(complaint, "checkout", "--force", g.Version)
	} else if local, err := g.git("show-ref", "--verify", "--quiet", "refs/heads/"+branch); err != nil {
		return err
	} else if !local.OK() {
		return g.track(complaint)
	}
	if err := g.keepUntracked(branch, g.Remote+"/"+branch); err != nil {
		return err
	}
	if err := g.mustOr("Failed to checkout branch "+branch, "checkout", "--force", branch); err != nil {
		return err
	}
	return g.mustOr(complaint, "reset", "--hard", g.Remote+"/"+branch, "--")
}

// track makes a local branch for the remote one that version names.
func (g *gitTask) track(complaint string) error {
	if g.Depth > 0 { // a shallow clone follows only the branch that it was made from
		err := g.mustOr("Failed to fetch branch from remote: "+g.Version, "remote", "set-branches", "--add", g.Remote, g.Version)
		if err == nil {
			err = g.mustOr("Failed to fetch branch from remote: "+g.Version, append(append([]string{"fetch"}, g.depthOption()...), g.Remote, g.Version)...)
		}
		if err != nil {
			return err
		}
	}
	return g.mustOr(complaint, "checkout", "--track", "-b", g.Version, g.Remote+"/"+g.Version)
}
