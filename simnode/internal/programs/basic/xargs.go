package basic

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runXargs(ctx context.Context, p machine.Process, o progutil.Options) int {
	text, err := p.Input("")
	items := strings.Fields(text)
	size := cmp.Or(max(simutil.Number(o.Value('n')), 0), math.MaxInt32)
	switch {
	case o.Has('0'):
		items = simutil.Without(strings.Split(text, "\x00"), "")
	case strings.ContainsAny(text, `"'\`):
		return p.NotModelled()
	case o.Has('I'):
		items = simutil.Without(simutil.SplitLines(text), "")
	}
	command := simutil.Pick(len(o.Operands) > 0, o.Operands, []string{"echo"})
	status := p.Check(err)
	batches := slices.Collect(slices.Chunk(items, simutil.Pick(o.Has('I'), 1, size)))
	p.Stdin = strings.NewReader("")
	for _, batch := range simutil.Pick(len(items) == 0 && !o.Has('r') && !o.Has('I'), [][]string{nil}, batches) {
		args := slices.Concat(command, batch)
		if o.Has('I') {
			args = simutil.Collect(command, func(word string) string { return strings.ReplaceAll(word, o.Value('I'), batch[0]) })
		}
		if code := p.Exec(ctx, args...); code >= machine.StatusCannotRun {
			return code
		} else if code != 0 {
			status = 123
		}
	}
	return status
}
