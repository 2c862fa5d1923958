package text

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

// leadingNumber is the number that a text starts with, or 0.
func leadingNumber(text string) float64 {
	text = strings.TrimSpace(text)
	n, _ := strconv.ParseFloat(text[:len(text)-len(strings.TrimLeft(text, "-.0123456789"))], 64)
	return n
}

// runSort orders as the C locale does.
func runSort(_ context.Context, p machine.Process, o progutil.Options) int {
	first, last, _ := strings.Cut(cmp.Or(o.Value('k'), "1"), ",")
	if !simutil.IsID(first) || simutil.Number(first) == 0 || !simutil.IsID(cmp.Or(last, "0")) || len(o.Set['k']) > 1 {
		return p.NotModelled()
	}
	key := func(line string) string {
		if !o.Has('k') {
			return line
		}
		fields := simutil.Pick(o.Has('t'), strings.Split(line, o.Value('t')), strings.Fields(line))
		fields = fields[:min(cmp.Or(simutil.Number(last), len(fields)), len(fields))]
		return strings.Join(fields[min(simutil.Number(first)-1, len(fields)):], cmp.Or(o.Value('t'), " "))
	}
	compare := func(a, b string) int {
		if o.Has('n') {
			return cmp.Compare(leadingNumber(key(a)), leadingNumber(key(b)))
		}
		return cmp.Compare(key(a), key(b))
	}
	return filterLines(p, o.Operands, func(lines []string) []string {
		slices.SortStableFunc(lines, func(a, b string) int {
			return simutil.Pick(o.Has('r'), -1, 1) * cmp.Or(compare(a, b), simutil.Pick(o.Has('u'), 0, cmp.Compare(a, b)))
		})
		return slices.CompactFunc(lines, func(a, b string) bool { return o.Has('u') && compare(a, b) == 0 })
	})
}
