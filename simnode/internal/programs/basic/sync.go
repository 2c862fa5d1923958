package basic

import (
	"context"

	"shevek/simnode/internal/machine"
)

func runSync(context.Context, machine.Process) int { return 0 }
