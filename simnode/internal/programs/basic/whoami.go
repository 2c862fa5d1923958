package basic

import (
	"context"

	"shevek/simnode/internal/machine"
)

func runWhoami(ctx context.Context, p machine.Process) int { return p.Exec(ctx, "/usr/bin/id", "-un") }
