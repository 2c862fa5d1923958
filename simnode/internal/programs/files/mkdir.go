package files

import (
	"context"
	"path"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runMkdir(_ context.Context, p machine.Process, o progutil.Options) int {
	if _, valid := machine.ChangeMode(o.Value('m'), system.Info{}, 0); o.Has('m') && !valid {
		return p.Failf(1, "invalid mode ‘%s’", o.Value('m'))
	}
	status := 0
	create := func(dir string, perm system.Perm) error { return p.FS.Make(dir, system.KindDir, perm) }
	if o.Has('p') {
		create = p.FS.MakeAll
	}
	for _, dir := range o.Operands {
		if o.Has('p') && p.IsDir(dir) { // which keeps its mode
			continue
		}
		if err := create(dir, 0o777&^p.Umask); err != nil {
			for o.Has('p') && path.Dir(dir) != dir && p.FS.Access(path.Dir(dir), 0) != nil { // the first that could not be made
				dir = path.Dir(dir)
			}
			status = p.Failf(1, "cannot create directory ‘%s’: %v", dir, err)
		} else if perm, valid := machine.ChangeMode(o.Value('m'), system.Info{Kind: system.KindDir, Perm: 0o777}, p.Umask); valid {
			status |= p.Check(p.FS.Chmod(dir, perm))
		}
	}
	return status
}
