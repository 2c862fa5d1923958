package action

import (
	"cmp"
	"context"
	"strings"

	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/python/shlex"
	"shevek/core/value"
)

// runSynchronize has rsync run on the controller, or on the task's delegate, with the
// task's own host as its other end.
func runSynchronize(ctx context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	if o.given("src") == nil || o.given("dest") == nil {
		return failure(withMsg(value.Str("synchronize requires both src and dest parameters are set"))), nil
	}
	host, delegate, err := c.Node.Ends()
	if err != nil {
		return Result{}, err
	}
	if host.Place.Container.Program != "" {
		return failure(withMsg(value.Str("synchronize is not supported over a connection to a container. Use copy."))), nil
	}
	near := "src"
	far := "dest"
	if o.text("mode") == "pull" {
		near, far = far, near
	}
	onController := delegate == nil || delegate.Place.Local
	sameMachine := onController && host.Place.Local || !onController && delegate.Place.SSH.Host == host.Place.SSH.Host && delegate.Place.SSH.Port == host.Place.SSH.Port
	if onController {
		c.Args.Set(near, value.Str(c.rsyncPath(o.text(near))))
	}
	if !sameMachine {
		c.reachByRsync(far, host, onController)
	} else if onController {
		c.Args.Set(far, value.Str(c.rsyncPath(o.text(far))))
	}
	if program, err := c.Scope.Resolve(value.TrustedStr("{{ ansible_rsync_path | default('rsync') }}")); err != nil {
		return Result{}, err
	} else if !c.Args.Has("_local_rsync_path") {
		c.Args.Set("_local_rsync_path", program)
	}
	if delegate != nil || sameMachine {
		return c.module(ctx, "ansible.posix.synchronize", nil)
	}
	res, err := c.Node.OnController(ctx, module.Call{Name: "ansible.posix.synchronize", Args: c.Args, Check: c.Check, Diff: c.Diff})
	return FromModule(res), err
}

// rsyncPath makes a path on the controller absolute, and keeps its final slash.
func (c *Call) rsyncPath(path string) string {
	if strings.Contains(path, ":") || strings.HasPrefix(path, "/") {
		return path
	}
	name := value.Unquote(path)
	found, _ := c.Paths.Find("files", name)
	found = strings.TrimRight(cmp.Or(found, c.localPath(name)), "/")
	if strings.HasSuffix(path, "/") {
		return found + "/"
	}
	return found
}

// reachByRsync makes an end into a path on the host, and passes on how to log in there.
func (c *Call) reachByRsync(end string, host delivery.Target, fromController bool) {
	o := options{c.Args}
	ssh := host.Place.SSH
	fallBack := func(name, text string) {
		if o.given(name) == nil && text != "" {
			c.Args.Set(name, value.Str(text))
		}
	}
	if path := o.text(end); !strings.Contains(path, "://") {
		address := cmp.Or(ssh.Host, host.Name)
		if strings.Contains(address, ":") {
			address = "[" + address + "]"
		}
		if ssh.User != "" && (o.given("set_remote_user") == nil || o.flag("set_remote_user")) {
			address = ssh.User + "@" + address
		}
		c.Args.Set(end, value.Str(address+":"+path))
	}
	if ssh.Port != 0 {
		fallBack("dest_port", value.NewInt(ssh.Port).String())
	}
	fallBack("private_key", ssh.KeyFile)
	fallBack("_local_rsync_password", ssh.Password)
	if o.flag("use_ssh_args") {
		fallBack("_ssh_args", strings.TrimSpace(ssh.LeadArgs+" "+ssh.Args))
	}
	if host.Become.User != "" && fromController {
		fallBack("rsync_path", "sudo -u "+shlex.Quote(host.Become.User)+" rsync")
	}
}
