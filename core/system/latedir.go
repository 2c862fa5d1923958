package system

import (
	"context"
	"net"
	"slices"
	"strings"
)

// InLateDir is InDir for a folder that is asked for only by a request that depends on it: one with
// a relative path, a command, or a question about the process. dir may give "" for the folder of sys.
// The variable PWD stays as it is, as it does when a process changes its own folder.
func InLateDir(sys System, dir func() (string, error)) System { return inLateDir{sys, dir} }

type inLateDir struct {
	System
	dir func() (string, error)
}

// movedIf returns the System for a request.
func (d inLateDir) movedIf(depends bool) (System, error) {
	if !depends {
		return d.System, nil
	}
	dir, err := d.dir()
	if dir == "" {
		return d.System, err
	}
	return inDir{sys: d.System, dir: dir, keepsPWD: true}, err
}

func isRelative(path string) bool { return path != "" && !strings.HasPrefix(path, "/") }

func (c Command) dependsOnDir() bool { return !strings.HasPrefix(c.Dir, "/") }

func (q Query) dependsOnDir() bool {
	return q.Process ||
		slices.ContainsFunc(q.Commands, Command.dependsOnDir) ||
		slices.ContainsFunc(q.Paths, func(p PathQuery) bool { return isRelative(p.Path) }) ||
		slices.ContainsFunc(q.Globs, isRelative) ||
		slices.ContainsFunc(q.Texts, isRelative)
}

func changeDependsOnDir(change Change) bool {
	other := ""
	switch c := change.(type) {
	case Create:
		other = c.From
	case Link:
		other = c.To
	case Rename:
		other = c.From
	case Chmod:
		other = c.Like
	}
	return isRelative(change.Target()) || isRelative(other)
}

func (d inLateDir) Read(ctx context.Context, q Query) (Answer, error) {
	sys, err := d.movedIf(q.dependsOnDir())
	if err != nil {
		return Answer{}, err
	}
	return sys.Read(ctx, q)
}

func (d inLateDir) Write(ctx context.Context, changes ...Change) error {
	sys, err := d.movedIf(slices.ContainsFunc(changes, changeDependsOnDir))
	if err != nil {
		return err
	}
	return sys.Write(ctx, changes...)
}

func (d inLateDir) Run(ctx context.Context, c Command) (Output, error) {
	sys, err := d.movedIf(c.dependsOnDir())
	if err != nil {
		return Output{}, err
	}
	return sys.Run(ctx, c)
}

func (d inLateDir) Terminal(ctx context.Context, c Command) (Terminal, error) {
	sys, err := d.movedIf(c.dependsOnDir())
	if err != nil {
		return nil, err
	}
	return sys.Terminal(ctx, c)
}

func (d inLateDir) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	sys, err := d.movedIf(network == "unix" && isRelative(address))
	if err != nil {
		return nil, err
	}
	return sys.Dial(ctx, network, address)
}

func (d inLateDir) Note(prefix string) func() {
	sys, _ := d.movedIf(isRelative(prefix)) // the write that follows reports a failure
	return sys.Note(prefix)
}
