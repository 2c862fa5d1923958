package system

import (
	"context"
	"net"
	"slices"
	"strings"

	"shevek/core/python/shlex"
)

// Dial asks the Shell's Streams.
func (s shellSystem) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	s.ahead.stop()
	return s.Streams.Dial(ctx, network, address)
}

// Terminal asks the Shell's Streams, which does not know the call's environment.
func (s shellSystem) Terminal(ctx context.Context, c Command) (Terminal, error) {
	s.ahead.stop()
	c.Env = slices.Concat(s.env, c.Env)
	return s.Streams.Terminal(ctx, c)
}

// Script returns a line of POSIX shell that becomes the command. It leaves out
// Stdin, If and Unless.
func (c Command) Script() string {
	var script strings.Builder
	if c.Dir != "" {
		script.WriteString("cd " + pathWord(c.Dir) + " && ")
	}
	if c.Sbin {
		script.WriteString("PATH=$PATH:" + SbinDirs + " && ")
	}
	script.WriteString("exec env --")
	for _, word := range slices.Concat(c.Env, c.Argv) {
		script.WriteString(" " + shlex.Quote(word))
	}
	return script.String()
}
