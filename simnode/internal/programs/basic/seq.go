package basic

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runSeq(ctx context.Context, p machine.Process, o progutil.Options) int {
	n := len(o.Operands)
	if n == 0 || n > 3 || slices.ContainsFunc(o.Operands, func(text string) bool { return !simutil.IsID(strings.TrimPrefix(text, "-")) }) {
		return p.NotModelled()
	}
	first := simutil.Pick(n > 1, simutil.Number(o.Operands[0]), 1)
	step := simutil.Pick(n > 2, simutil.Number(o.Operands[n/2]), 1)
	last := simutil.Number(o.Operands[n-1])
	for i := first; step != 0 && cmp.Compare(i, last)*step <= 0; i += step {
		if ctx.Err() != nil || p.Print(strconv.Itoa(i)+simutil.Pick(o.Has('s') && cmp.Compare(i+step, last)*step <= 0, o.Value('s'), "\n")) != 0 {
			return 1
		}
	}
	return simutil.StatusOf(step != 0)
}
