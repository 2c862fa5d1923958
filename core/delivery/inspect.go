package delivery

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pkg/sftp"

	"shevek/core/delivery/agent"
	"shevek/core/system"
	"shevek/core/transport"
)

// Inspect gives use the node as t's user sees it, through a shell. It puts nothing on the
// node, whatever t's mode.
func (p *Pool) Inspect(ctx context.Context, t Target, use func(system.System) error) error {
	t.Mode = Shell
	n := p.node(t.Place)
	s, err := n.acquire(ctx, t)
	if err != nil {
		return unreachable(err)
	}
	err = use(s.runner.(shellRunner).shell.System(system.Context{}))
	n.release(s, err)
	return unreachable(err)
}

// ErrStuck is the failure of a node that takes a login, and then does not answer.
var ErrStuck = errors.New("The host took the login, and then gave no answer in time.")

// Within connects to t, and then calls use. If that takes longer than limit, the connection is closed,
// and the error is ErrStuck.
func (p *Pool) Within(ctx context.Context, t Target, limit time.Duration, use func(context.Context) error) error {
	n := p.node(t.Place)
	t.asked = time.Now()
	n.mu.Lock()
	conn, err := n.connect(ctx, t)
	n.mu.Unlock()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, ErrStuck)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = use(ctx); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// TryBecome runs a command that does nothing as t's user, as Ansible would run a module.
func (p *Pool) TryBecome(ctx context.Context, t Target, terminal bool) error {
	how := transport.Exec{Command: "true", Become: t.Become}
	if terminal {
		how.Pty = transport.CookedPty
	}
	process, _, done, err := (&payloadCall{node: p.node(t.Place), target: t}).start(ctx, how)
	if err != nil {
		return unreachable(err)
	}
	defer done()
	_, err = collect(ctx, process, nil)
	return unreachable(err)
}

// TrySFTP starts an SFTP session, and ends it.
func (p *Pool) TrySFTP(ctx context.Context, t Target) error {
	return unreachable((&payloadCall{node: p.node(t.Place), target: t}).withSFTP(ctx, func(*sftp.Client) error { return nil }))
}

// DiscoverPython returns the interpreter that Ansible would run. It asks a node once.
func (p *Pool) DiscoverPython(ctx context.Context, t Target) (string, error) {
	path, err := (&payloadCall{node: p.node(t.Place), target: t}).findPython(ctx)
	return path, unreachable(err)
}

// FindPython returns the interpreter that Ansible would run, and its version, which is "" if
// it does not start.
func (p *Pool) FindPython(ctx context.Context, t Target) (path, version string, err error) {
	c := &payloadCall{node: p.node(t.Place), target: t}
	if path, err = c.findPython(ctx); err != nil {
		return "", "", unreachable(err)
	}
	out, err := c.step(ctx, path+" -V 2>&1")
	if _, said, found := strings.Cut(lastLine(out.Stdout), "Python "); found && out.Status == 0 {
		version = said
	}
	return path, version, unreachable(err)
}

// Pipelines reports whether Ansible would send t's modules on standard input.
func (t Target) Pipelines() bool {
	t.Mode = Ansible
	return t.pipelines(agent.Request{})
}
