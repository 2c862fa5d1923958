package files

import (
	"context"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runChmod(_ context.Context, p machine.Process, o progutil.Options) int {
	if len(o.Operands) < 2 {
		return p.NotModelled()
	}
	if _, valid := machine.ChangeMode(o.Operands[0], system.Info{}, p.Umask); !valid {
		return p.Failf(1, "invalid mode: ‘%s’\nTry 'chmod --help' for more information.", o.Operands[0])
	}
	return p.Each(o.Operands[1:], func(name string) error {
		return p.Walk(p.Real(name), o.Has('R'), func(name string, info system.Info) error {
			perm, _ := machine.ChangeMode(o.Operands[0], info, p.Umask)
			if info.Kind != system.KindLink {
				return p.FS.Chmod(name, perm)
			}
			return nil
		})
	})
}
