package text

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// filterLines prints what change makes of the lines of all the inputs together.
func filterLines(p machine.Process, paths []string, change func([]string) []string) int {
	var lines []string
	status := progutil.EachText(p, paths, func(_ string, content []byte) { lines = append(lines, simutil.SplitLines(string(content))...) })
	return status | p.Print(simutil.JoinLines(change(lines)))
}

func runCut(_ context.Context, p machine.Process, o progutil.Options) int {
	list := o.Value('f') + o.Value('c')
	delimiter := simutil.Pick(o.Has('c'), "", cmp.Or(o.Value('d'), "\t"))
	if list == "" || len(delimiter) > 1 || strings.Trim(list, "0123456789,-") != "" {
		return p.NotModelled()
	}
	return filterLines(p, o.Operands, func(lines []string) (out []string) {
		for _, line := range lines {
			var kept []string
			for i, field := range strings.Split(line, delimiter) {
				if !strings.Contains(line, delimiter) || slices.ContainsFunc(strings.Split(list, ","), func(span string) bool {
					low, high, isRange := strings.Cut(span, "-")
					return i+1 == simutil.Number(low) || isRange && i+1 > simutil.Number(low) && (high == "" || i < simutil.Number(high))
				}) {
					kept = append(kept, field)
				}
			}
			if !o.Has('s') || strings.Contains(line, delimiter) {
				out = append(out, strings.Join(kept, delimiter))
			}
		}
		return out
	})
}
