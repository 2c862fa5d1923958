package basic

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runWhich(_ context.Context, p machine.Process, o progutil.Options) int {
	return printEach(p, o.Operands, func(name string) (string, error) { return p.Find(name, p.Getenv("PATH")) })
}
