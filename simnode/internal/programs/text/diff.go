package text

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runDiff is cmp too.
func runDiff(_ context.Context, p machine.Process, o progutil.Options) int {
	var texts []string
	if len(o.Operands) != 2 {
		return p.NotModelled()
	} else if progutil.EachText(p, o.Operands, func(_ string, content []byte) { texts = append(texts, string(content)) }) != 0 {
		return 2
	}
	a := slices.Collect(strings.Lines(texts[0]))
	b := slices.Collect(strings.Lines(texts[1]))
	switch {
	case texts[0] == texts[1] || o.Has('s'):
	case o.Has('q') || path.Base(p.Args[0]) == "cmp":
		p.Printf("%s%s %s%s differ\n", simutil.Pick(o.Has('q'), "Files ", ""), o.Operands[0], simutil.Pick(o.Has('q'), "and ", ""), o.Operands[1])
	case len(a)+len(b) > 10_000: // the comparison is quadratic
		return p.NotModelled()
	case o.Has('u'):
		return 1 | p.Check(difflib.WriteUnifiedDiff(p.Stdout, difflib.UnifiedDiff{A: a, B: b, FromFile: o.Operands[0], ToFile: o.Operands[1], Context: 3}))
	default:
		span := func(low, high int) string {
			return simutil.Pick(high-low > 1, strconv.Itoa(low+1)+",", "") + strconv.Itoa(high)
		}
		mark := func(sign string, lines []string) string {
			return strings.Join(simutil.Collect(lines, func(line string) string { return sign + line }), "")
		}
		for _, op := range difflib.NewMatcher(a, b).GetOpCodes() {
			if letter := map[byte]string{'r': "c", 'd': "d", 'i': "a"}[op.Tag]; letter != "" {
				p.Print(span(op.I1, op.I2) + letter + span(op.J1, op.J2) + "\n" + mark("< ", a[op.I1:op.I2]) + simutil.Pick(letter == "c", "---\n", "") + mark("> ", b[op.J1:op.J2]))
			}
		}
	}
	return simutil.StatusOf(texts[0] == texts[1])
}
