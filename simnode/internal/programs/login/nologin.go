package login

import (
	"context"

	"shevek/simnode/internal/machine"
)

func runNologin(_ context.Context, p machine.Process) int {
	p.Println("This account is currently not available.")
	return 1
}
