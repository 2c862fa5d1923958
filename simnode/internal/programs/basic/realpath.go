package basic

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runRealpath(_ context.Context, p machine.Process, o progutil.Options) int {
	return printEach(p, o.Operands, p.FS.Real)
}
