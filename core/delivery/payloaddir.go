package delivery

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/transport"
	"shevek/core/value"
)

// dirError counts as a failure to reach the host, as it does in Ansible.
type dirError struct{ text string }

func (e dirError) Error() string { return e.text }
func (e dirError) Unwrap() error { return &transport.UnreachableError{Reason: e.text} }

func lastLine(text string) string {
	if lines := value.SplitLines(strings.TrimSpace(text)); len(lines) > 0 {
		return lines[len(lines)-1]
	}
	return ""
}

// base returns the folder that holds each call's own.
func (c *payloadCall) base(ctx context.Context) (string, error) {
	staging := c.target.Staging
	base, err := c.expandHome(ctx, staging.RemoteTmp)
	if c.target.unprivileged() && len(staging.SystemTmps) > 0 && !slices.Contains(staging.SystemTmps, strings.TrimRight(base, "/")) {
		base = staging.SystemTmps[0]
	}
	return base, err
}

func (c *payloadCall) expandHome(ctx context.Context, base string) (string, error) {
	if !strings.HasPrefix(base, "~") {
		return base, nil
	}
	home, rest, _ := strings.Cut(base, "/")
	if home == "~" {
		home += c.target.Place.User()
	}
	if name := home[1:]; name != "" && shlex.Quote(name) != name {
		home = "~"
	}
	out, err := c.step(ctx, "echo "+home)
	return strings.TrimSuffix(lastLine(out.Stdout)+"/"+rest, "/"), err
}

// makeDir makes the call's folder, once. As in Ansible, the node's shell expands what is in remote_tmp.
func (c *payloadCall) makeDir(ctx context.Context) error {
	if c.dir != "" {
		return nil
	}
	base, err := c.base(ctx)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("ansible-tmp-%.6f-%d-%d", float64(time.Now().UnixMicro())/1e6, os.Getpid(), rand.Int64N(1<<48))
	expanded := func(path string) string { return "\"` echo " + path + " `\"" }
	dir := expanded(base + "/" + name)
	command := "( umask 77 && mkdir -p " + expanded(base) + "&& mkdir " + dir + " && echo " + name + "=" + dir + " )"
	out, err := c.step(ctx, command)
	if err != nil {
		return err
	}
	_, made, _ := strings.Cut(lastLine(out.Stdout), name+"=")
	if out.Status != 0 || !strings.HasSuffix(made, "/"+name) {
		return dirError{fmt.Sprintf("Failed to create temporary directory under %s (status %d): %s\n"+
			"Set remote_tmp to a folder that the login user can write to, such as one under /tmp.", base, out.Status, strings.TrimSpace(out.Stderr))}
	}
	c.dir = made
	return nil
}

// removeDir also runs after Ctrl-C, since the folder may hold secrets.
func (c *payloadCall) removeDir(ctx context.Context) {
	if c.dir == "" || c.target.Staging.Keep {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.target.BecomeTimeout+5*time.Second)
	defer cancel()
	if out, err := c.step(ctx, "rm -f -r "+shlex.Quote(c.dir+"/")+" > /dev/null 2>&1"); err != nil || out.Status != 0 {
		c.pool.Warn(fmt.Sprintf("Cannot remove %s from %s. It may hold a task's arguments; shevek payload scan finds such folders.", c.dir, c.target.Name))
	}
}

// share lets the become user read a file and its folder. For one who is no administrator it
// tries Ansible's ways in turn.
func (c *payloadCall) share(ctx context.Context, path string) error {
	t := c.target
	paths := " " + shlex.Quote(c.dir+"/") + " " + shlex.Quote(path)
	ways := []string{"chmod u+rwx" + paths}
	user := t.Become.User
	if t.unprivileged() {
		ways = []string{
			"setfacl -m " + shlex.Quote("u:"+user+":r-x") + paths,
			"chmod u+rwx" + paths + " && chown " + shlex.Quote(user) + paths,
			"chmod +a " + shlex.Quote(user+" allow read,execute") + paths,
			"chmod " + shlex.Quote("A+user:"+user+":rx:allow") + paths,
		}
		if group := t.Staging.CommonGroup; group != "" {
			ways = append(ways, "chgrp "+shlex.Quote(group)+paths+" && chmod g+rwx"+paths)
		}
		if t.Staging.WorldReadable {
			ways = append(ways, "chmod a+rx"+paths)
		}
	}
	var out RawOutput
	for _, way := range ways {
		var err error
		if out, err = c.step(ctx, way); err != nil {
			return err
		}
		if out.Status != 0 {
			continue
		}
		if strings.HasPrefix(way, "chmod a+rx") {
			c.warn(ctx, "Using world-readable permissions for the temporary files of an unprivileged become user. Any user of the host can read a task's arguments.")
		}
		return nil
	}
	return value.Problemf(nil, "Failed to set permissions on the temporary files that the become user must read (rc: %d, err: %s)", out.Status, strings.TrimSpace(out.Stderr)).
		WithRemedy("Install setfacl on the host, or use --delivery auto, which needs no such files.")
}
