package pull

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func (p *Pull) module() string { return cmp.Or(p.ModuleName, "git") }

func (p *Pull) isCheckout() bool {
	return isPresent(filepath.Join(p.dir, "."+strings.Replace(p.module(), "subversion", "svn", 1)))
}

// whySpare says why --purge must leave the folder, or "" if all that is in it can be had again.
// It looks before the checkout, because what the run adds is not the user's work.
func (p *Pull) whySpare() string {
	entries, _ := os.ReadDir(p.dir) // the checkout reports a folder that cannot be read
	switch {
	case len(entries) == 0:
		return ""
	case p.Check:
		return "it was there before, and --check is given"
	case !p.isCheckout():
		return "it is not a checkout"
	case p.Clean:
		return ""
	case p.module() != "git":
		return "it was there before, and --clean is not given"
	case !p.gitFindsNothing("status", "--porcelain", "--ignored", "--untracked-files=normal"):
		return "it has local changes, and --clean is not given"
	case !p.gitFindsNothing("rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags"):
		return "it has local commits, and --clean is not given"
	}
	return ""
}

func (p *Pull) gitFindsNothing(args ...string) bool {
	cmd := exec.Command("git", append([]string{"--git-dir=.git", "--work-tree=."}, args...)...)
	cmd.Dir = p.dir
	cmd.Env = p.proc.Environ
	found, err := cmd.Output()
	return err == nil && len(found) == 0
}

func (p *Pull) purge() {
	if p.spared != "" {
		p.console.Warnf("%s is not removed, because %s.", p.dir, p.spared)
	} else if err := os.RemoveAll(p.dir); err != nil {
		p.console.Error(fmt.Errorf("Failed to remove %s: %w", p.dir, err))
	}
}
