package files

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runReadlink(_ context.Context, p machine.Process, o progutil.Options) int {
	read := p.FS.Readlink
	if o.Has('f') {
		read = p.FS.Real
	}
	status := 0
	for _, name := range o.Operands {
		if target, err := read(name); err == nil {
			p.Printf("%s\n", target)
		} else {
			status = 1
		}
	}
	return status
}
