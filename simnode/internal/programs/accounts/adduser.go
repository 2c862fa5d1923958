package accounts

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runAdduser(ctx context.Context, p machine.Process, o progutil.Options) int {
	return renaming("useradd", "uuGggchdsskkSr", simutil.Pick(o.Has('H'), "-M", "-m"))(ctx, p, o)
}
