package login

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runTty(_ context.Context, p machine.Process, o progutil.Options) int {
	name := "/dev/pts/0"
	status := 0
	if !p.ReadsTerminal() {
		name = "not a tty"
		status = 1
	}
	if !o.Has('s') {
		p.Printf("%s\n", name)
	}
	return status
}
