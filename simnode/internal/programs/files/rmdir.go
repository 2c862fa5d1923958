package files

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runRmdir(_ context.Context, p machine.Process, o progutil.Options) int {
	return p.Each(o.Operands, p.RemoveFolder)
}
