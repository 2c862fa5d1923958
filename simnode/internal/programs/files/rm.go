package files

import (
	"context"
	"errors"
	"path"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runRm(_ context.Context, p machine.Process, o progutil.Options) int {
	if len(o.Operands) == 0 && !o.Has('f') {
		return p.Failf(1, "missing operand")
	}
	return p.Each(o.Operands, func(name string) error {
		if base := path.Base(name); name != "" && (base == "." || base == "..") {
			return errors.New("refusing to remove '.' or '..' directory")
		}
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
