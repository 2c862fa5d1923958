package host

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runMountpoint(_ context.Context, p machine.Process, o progutil.Options) int {
	dir, _ := o.Verb()
	mounted := simutil.RowWith(p.Machine.MountTable(), 1, mountPoint(p, dir)) >= 0
	if !o.Has('q') {
		p.Printf("%s is %sa mountpoint\n", dir, simutil.Pick(mounted, "", "not "))
	}
	return simutil.Pick(mounted, 0, 32)
}
