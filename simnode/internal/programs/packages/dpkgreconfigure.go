package packages

import (
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runReconfigure(_ context.Context, p machine.Process, o progutil.Options) int {
	if !slices.Equal(o.Operands, []string{"tzdata"}) {
		return p.NotModelled()
	}
	return p.Save("/etc/timezone", strings.TrimPrefix(p.Real("/etc/localtime"), machine.Zoneinfo)+"\n")
}
