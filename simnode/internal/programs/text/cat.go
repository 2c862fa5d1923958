package text

import (
	"context"
	"io"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runCat(_ context.Context, p machine.Process, o progutil.Options) int {
	return progutil.CopyEach(p, o.Operands, func(r io.Reader) (io.Reader, error) { return r, nil })
}
