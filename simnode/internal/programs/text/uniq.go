package text

import (
	"context"
	"fmt"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runUniq(_ context.Context, p machine.Process, o progutil.Options) int {
	if len(o.Operands) > 1 { // the second is for the output
		return p.NotModelled()
	}
	return filterLines(p, o.Operands, func(lines []string) (out []string) {
		count := 0
		for i, line := range lines {
			count++
			if i+1 < len(lines) && lines[i+1] == line {
				continue
			} else if count > 1 || !o.Has('d') {
				out = append(out, simutil.Pick(o.Has('c'), fmt.Sprintf("%7d ", count), "")+line)
			}
			count = 0
		}
		return out
	})
}
