package basic

import (
	"cmp"
	"context"
	"path"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runDirname(_ context.Context, p machine.Process, o progutil.Options) int {
	return printEach(p, o.Operands, func(name string) (string, error) {
		return path.Dir(cmp.Or(strings.TrimRight(name, "/"), name)), nil
	})
}
