package basic

import (
	"context"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// withoutSignals drops env's option for signals, which a node does not have.
func withoutSignals(env machine.Program) machine.Program {
	return func(ctx context.Context, p machine.Process) int {
		if len(p.Args) > 1 && strings.HasPrefix(p.Args[1], "--default-signal") {
			p.Args = append([]string{p.Args[0]}, p.Args[2:]...)
		}
		return env(ctx, p)
	}
}

func runEnv(ctx context.Context, p machine.Process, o progutil.Options) int {
	args := o.Operands
	if o.Has('i') {
		p.Env = nil
	}
	for len(args) > 0 && strings.Contains(args[0], "=") {
		p.Env = system.MergeEnv(p.Env, args[:1])
		args = args[1:]
	}
	if len(args) > 0 {
		return p.Exec(ctx, args...)
	}
	end := "\n"
	if o.Has('0') {
		end = "\x00"
	}
	for _, entry := range p.Env {
		p.Printf("%s%s", entry, end)
	}
	return 0
}
