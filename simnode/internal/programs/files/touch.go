package files

import (
	"context"
	"errors"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runTouch(_ context.Context, p machine.Process, o progutil.Options) int {
	stamp := system.Stamp{Now: true}
	if o.Has('t') || o.Has('d') {
		at, valid := progutil.ParseDate(o.Value('t') + o.Value('d'))
		if !valid {
			return p.NotModelled()
		}
		stamp = system.Stamp{Time: at}
	}
	var atime, mtime system.Stamp
	if o.Has('a') || !o.Has('m') {
		atime = stamp
	}
	if o.Has('m') || !o.Has('a') {
		mtime = stamp
	}
	return p.Each(o.Operands, func(name string) error {
		if _, err := p.FS.Stat(name, true); errors.Is(err, system.ENOENT) && o.Has('c') {
			return nil
		} else if err != nil {
			if _, err := p.FS.OpenWriter(name, 0, 0o666&^p.Umask); err != nil {
				return err
			}
		}
		return p.FS.Chtimes(name, atime, mtime)
	})
}
