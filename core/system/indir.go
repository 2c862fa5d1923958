package system

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
)

// InDir returns sys with dir as its working folder, or sys itself if dir is
// empty. It is how a Node honours Context.Dir.
func InDir(sys System, dir string) System {
	if dir == "" {
		return sys
	}
	return inDir{sys: sys, dir: dir}
}

type inDir struct {
	sys      System
	dir      string
	keepsPWD bool
}

func (d inDir) path(path string) string {
	if path == "" {
		return ""
	}
	return within(d.dir, path)
}

// given undoes path for an answer to what was asked.
func (d inDir) given(asked, answer string) string {
	if strings.HasPrefix(asked, "/") {
		return answer
	}
	return strings.TrimPrefix(answer, d.dir+"/")
}

func (d inDir) patterns(patterns []string) []string {
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		patterns[i] = inDir{dir: fnmatch.Escape(d.dir)}.path(pattern)
	}
	return patterns
}

func (d inDir) command(c Command) Command {
	c.Dir = d.path(c.Dir)
	if c.Dir == "" {
		c.Dir = d.dir
	}
	return c
}

func (d inDir) restore(asked string, failures ...*Error) {
	for _, e := range failures {
		if e != nil && e.Op != "exec" {
			e.Path = d.given(asked, e.Path)
		}
	}
}

func (d inDir) Read(ctx context.Context, q Query) (Answer, error) {
	moved := q
	moved.Paths = slices.Clone(q.Paths)
	moved.Commands = slices.Clone(q.Commands)
	moved.Globs = d.patterns(q.Globs)
	moved.Texts = d.patterns(q.Texts)
	for i, p := range q.Paths {
		moved.Paths[i].Path = d.path(p.Path)
	}
	for i, c := range q.Commands {
		moved.Commands[i] = d.command(c)
	}
	a, err := d.sys.Read(ctx, moved)
	for i, f := range a.Paths {
		d.restore(q.Paths[i].Path, f.Err, f.ReadErr)
	}
	for i, out := range a.Commands {
		d.restore(q.Commands[i].Dir, out.Err)
	}
	for i, matches := range a.Globs {
		for j, match := range matches {
			matches[j] = d.given(q.Globs[i], match)
		}
	}
	for i, texts := range a.Texts {
		for j, text := range texts {
			texts[j].Path = d.given(q.Texts[i], text.Path)
		}
	}
	if q.Process {
		a.Process.Dir = within(a.Process.Dir, d.dir)
	}
	if q.Process && !d.keepsPWD {
		a.Process.Env = MergeEnv(a.Process.Env, []string{"PWD=" + a.Process.Dir})
	}
	return a, err
}

func (d inDir) Run(ctx context.Context, c Command) (Output, error) {
	out, err := d.sys.Run(ctx, d.command(c))
	d.restore(c.Dir, out.Err)
	return out, err
}

func (d inDir) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if network == "unix" {
		address = d.path(address)
	}
	return d.sys.Dial(ctx, network, address)
}

func (d inDir) Terminal(ctx context.Context, c Command) (Terminal, error) {
	return d.sys.Terminal(ctx, d.command(c))
}

func (d inDir) OnDisconnect(script string) func() {
	return d.sys.OnDisconnect("(cd " + pathWord(d.dir) + "; " + script + ")")
}

func (d inDir) Note(prefix string) func() { return d.sys.Note(d.path(prefix)) }

func (d inDir) CancelCleanups() { d.sys.CancelCleanups() }

func (d inDir) Write(ctx context.Context, changes ...Change) error {
	moved := make([]Change, len(changes))
	for i, change := range changes {
		moved[i] = d.change(change)
	}
	err := d.sys.Write(ctx, moved...)
	if e, ok := errors.AsType[*Error](err); ok && e.Index < len(changes) {
		e.Path = changes[e.Index].Target()
	}
	return err
}

func (d inDir) change(change Change) Change {
	path := d.path(change.Target())
	switch c := change.(type) {
	case Create:
		c.Path = path
		c.From = d.path(c.From)
		return c
	case Mkdir:
		return Mkdir{path, c.Private}
	case Sync:
		return Sync{path}
	case Symlink:
		return Symlink{path, c.To}
	case Link:
		return Link{path, d.path(c.To)}
	case Rename:
		return Rename{d.path(c.From), path}
	case Remove:
		return Remove{path}
	case Rmdir:
		return Rmdir{path}
	case Chmod:
		return Chmod{path, c.Perm, d.path(c.Like)}
	case Chown:
		return Chown{path, c.UID, c.GID}
	case Chtimes:
		return Chtimes{path, c.Atime, c.Mtime}
	}
	return change
}
