package files

import (
	"context"
	"errors"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runRm(_ context.Context, p machine.Process, o progutil.Options) int {
	return p.Each(o.Operands, func(name string) error {
		info, err := p.FS.Stat(name, false)
		switch {
		case o.Has('f') && (errors.Is(err, system.ENOENT) || errors.Is(err, system.ENOTDIR)):
			return nil
		case err == nil && info.Kind == system.KindDir && !o.Has('r') && !o.Has('R'):
			return system.EISDIR
		}
		return p.FS.RemoveAll(name)
	})
}
