package basic

import (
	"context"

	"shevek/simnode/internal/machine"
)

func runHello(_ context.Context, p machine.Process) int { return p.Println("Hello, world!") }
