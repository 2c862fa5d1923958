package files

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runLsattr(_ context.Context, p machine.Process, o progutil.Options) int {
	show := func(name string) int {
		flags, err := p.FS.Flags(name)
		if err != nil {
			return p.Failf(1, "%v While reading flags on %s", err, name)
		}
		return p.Println(simutil.Pick(o.Has('v'), "0          ", "") + flags.String() + " " + name)
	}
	status := 0
	for _, name := range simutil.Pick(len(o.Operands) == 0, []string{"."}, o.Operands) {
		if _, err := p.FS.Stat(name, false); err != nil {
			status = p.Failf(1, "%v while trying to stat %s", err, name)
			continue
		}
		inner, err := p.FS.List(name)
		if err != nil || o.Has('d') {
			status |= show(name)
			continue
		}
		for _, entry := range append(simutil.Pick(o.Has('a'), []string{".", ".."}, nil), inner...) {
			if entry[0] != '.' || o.Has('a') {
				show(name + "/" + entry)
			}
		}
	}
	return status
}
