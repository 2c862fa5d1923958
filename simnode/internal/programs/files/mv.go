package files

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runMv(_ context.Context, p machine.Process, o progutil.Options) int {
	return fromTo(p, o, true, func(source, target string) error {
		if _, err := p.FS.Stat(target, false); err == nil && o.Has('n') {
			return nil
		}
		return progutil.Move(p, source, target)
	})
}
