package progutil

import (
	"context"
	"path"
	"strings"

	"shevek/simnode/internal/machine"
)

// Exclusive keeps other changes to packages, services and accounts out while run runs.
func Exclusive(run OptionProgram) OptionProgram {
	return func(ctx context.Context, p machine.Process, o Options) int {
		p.Machine.Lock()
		defer p.Machine.Unlock()
		return run(ctx, p, o)
	}
}

// Privileged is Exclusive for a program that refuses anyone but root.
func Privileged(refusal string, run OptionProgram) OptionProgram {
	return Exclusive(func(ctx context.Context, p machine.Process, o Options) int {
		if p.FS.UID != 0 {
			return p.Complain(1, "%s", strings.ReplaceAll(refusal, "$0", path.Base(p.Args[0])))
		}
		return run(ctx, p, o)
	})
}
