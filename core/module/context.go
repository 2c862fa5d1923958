package module

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"shevek/core/system"
	"shevek/core/value"
)

// Context is the state of one Call. Modules reach the node through it.
type Context struct {
	Call
	Modules *Table
	Ctx     context.Context
	Sys     system.System
	// Unguarded is Sys without check mode's refusals, for the scratch folder alone.
	Unguarded     system.System
	ScratchDir    string
	cleanups      cleanups
	mask          *system.Perm // the umask, once it is known
	uid           *int         // whom the task runs as, once that is known
	noSELinux     bool         // known to be off
	OmitPathAttrs bool         // in Ansible the result comes from no module, and has no attributes

	Invocation   *value.Map
	Warnings     []string
	Deprecations []Deprecation
	secrets      []string // longest first
	Fatal        error    // the node is gone or flooding, or the call was cancelled

	// What was read stays good until the task changes something.
	Seen  map[string]*system.File
	cache queryCache
	ids   map[account]int
}

// NewContext returns the context of a call, with none of the guards that Table.Run adds.
func NewContext(ctx context.Context, modules *Table, sys system.System, call Call) *Context {
	return &Context{Call: call, Modules: modules, Ctx: ctx, Sys: sys, Unguarded: sys}
}

// Forget drops what was read, because the node may have changed.
func (t *Context) Forget() {
	t.Seen = nil
	t.cache = queryCache{}
}

// Warnf adds a warning to the result, unless it has that one.
func (t *Context) Warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.Warnings, text) {
		t.Warnings = append(t.Warnings, text)
	}
}

// NoteFatal remembers an error that ends the call, whatever the module makes of it.
func (t *Context) NoteFatal(err error) error {
	if err != nil && t.Fatal == nil && (errors.Is(err, system.ErrDisconnected) || errors.Is(err, system.ErrFlood) || t.Ctx.Err() != nil) {
		t.Fatal = err
	}
	return err
}

// Read is System.Read, and keeps what it learns of paths for Lstat.
func (t *Context) Read(q system.Query) (system.Answer, error) {
	a, err := t.Sys.Read(t.Ctx, q)
	if err != nil {
		return a, t.NoteFatal(err)
	}
	if q.Host {
		t.uid = new(a.Host.User.UID)
	}
	if t.Seen == nil {
		t.Seen = map[string]*system.File{}
	}
	for i, p := range q.Paths {
		f := &a.Paths[i]
		if f.Target != nil && t.Seen[f.Real] == nil {
			t.Seen[f.Real] = &system.File{Info: *f.Target}
		}
		t.Seen[p.Path] = f
	}
	return a, nil
}

// Inspect asks about one path.
func (t *Context) Inspect(q system.PathQuery) (*system.File, error) {
	a, err := t.Read(system.Query{Paths: []system.PathQuery{q}})
	if err != nil {
		return nil, err
	}
	return &a.Paths[0], nil
}

// Lstat returns the attributes of a path, which may be known already.
func (t *Context) Lstat(path string) (*system.File, error) {
	if f := t.Seen[path]; f != nil {
		return f, nil
	}
	return t.Inspect(system.PathQuery{Path: path})
}

// Write is System.Write, and drops what was read.
func (t *Context) Write(changes ...system.Change) error {
	if len(changes) == 0 {
		return nil
	}
	t.Forget()
	return t.NoteFatal(t.Sys.Write(t.Ctx, changes...))
}

// Run runs a command that may change the node. That it cannot start is an error.
func (t *Context) Run(cmd system.Command) (system.Output, error) {
	t.Forget()
	out, err := t.Sys.Run(t.Ctx, t.limited(cmd))
	if err == nil && out.Err != nil && out.Err.Op == "exec" {
		return out, CannotStart(cmd, out.Err)
	}
	return out, t.NoteFatal(err)
}

// limited gives a command the call's limit on open files, or as much of that as it may have.
func (t *Context) limited(cmd system.Command) system.Command {
	if t.OpenFiles > 0 {
		script := fmt.Sprintf(`ulimit -Sn %d 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"; exec "$@"`, t.OpenFiles)
		cmd.Through = append([]string{"/bin/sh", "-c", script, "sh"}, cmd.Through...)
	}
	return cmd
}

// Probe is Run for a command that changes nothing, and so runs in check mode too.
func (t *Context) Probe(cmd system.Command) (system.Output, error) {
	a, err := t.ReadCached(system.Query{Commands: []system.Command{cmd}})
	if err != nil {
		return system.Output{}, err
	}
	if out := a.Commands[0]; out.Err != nil {
		return out, CannotStart(cmd, out.Err)
	}
	return a.Commands[0], nil
}

// Wait waits, unless the call is cancelled.
func (t *Context) Wait(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-t.Ctx.Done():
		return t.NoteFatal(t.Ctx.Err())
	}
}

// WaitSeconds is Wait for n seconds.
func (t *Context) WaitSeconds(n int) error { return t.Wait(time.Duration(n) * time.Second) }

// SbinCommand is a command that may live in an sbin folder.
func SbinCommand(argv ...string) system.Command { return system.Command{Argv: argv, Sbin: true} }
