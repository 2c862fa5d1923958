package basic

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runNproc(_ context.Context, p machine.Process, _ progutil.Options) int {
	return p.Println("1")
}
