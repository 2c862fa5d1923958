package text

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func sumProgram(algorithm string) machine.Program {
	return progutil.WithOptions("", func(_ context.Context, p machine.Process, o progutil.Options) int {
		return progutil.EachText(p, o.Operands, func(name string, content []byte) { p.Printf("%s  %s\n", machine.Checksum(algorithm, content), name) })
	})
}
