package host

import (
	"context"
	"errors"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runUmount(_ context.Context, p machine.Process, o progutil.Options) int {
	return 32 * p.Each(o.Operands, func(dir string) error {
		table := p.Machine.MountTable()
		at := simutil.RowWith(table, 1, mountPoint(p, dir))
		if at < 0 {
			return errors.New("not mounted.")
		} else if at < len(p.FS.FS.Mounts()) { // those of the boot
			return errors.New("target is busy.")
		}
		return p.Machine.SaveMounts(slices.Delete(table, at, at+1))
	})
}
