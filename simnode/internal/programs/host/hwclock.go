package host

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runHwclock(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Flag("systohc") {
		return p.NotModelled()
	}
	return progutil.SetClock(p, o.Flag("localtime"))
}
