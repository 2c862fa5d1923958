package galaxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// clone checks out a branch, tag or commit of a repository as dir, and returns the commit.
func (in *Installer) clone(ctx context.Context, address, ref, dir string, shallow bool) (string, error) {
	if strings.HasPrefix(ref, "-") {
		return "", fmt.Errorf("'%s' is not a branch, tag or commit", ref)
	}
	args := []string{"clone", "--quiet"}
	if in.Web.IgnoreCerts {
		args = append(args, "--config=http.sslVerify=false")
	}
	if shallow && ref == "HEAD" {
		args = append(args, "--depth=1")
	}
	_, err := in.git(ctx, "", append(args, "--", address, dir)...)
	if err != nil && slices.Contains(args, "--depth=1") && strings.Contains(err.Error(), "shallow") { // a plain web server
		return in.clone(ctx, address, ref, dir, false)
	} else if err != nil {
		return "", fmt.Errorf("cannot clone %s: %s", redacted(address), strings.ReplaceAll(err.Error(), address, redacted(address)))
	}
	if ref != "HEAD" {
		if _, err := in.git(ctx, dir, "checkout", "--quiet", ref, "--"); err != nil {
			return "", fmt.Errorf("cannot check out '%s' of %s: %w", ref, redacted(address), err)
		}
	}
	return in.git(ctx, dir, "rev-parse", "HEAD")
}

func (in *Installer) git(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	// A git hook that installs has these set for its own repository.
	cmd.Env = slices.DeleteFunc(slices.Clone(in.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil && said != "" {
		err = errors.New(said)
	}
	return strings.TrimSpace(string(out)), err
}
