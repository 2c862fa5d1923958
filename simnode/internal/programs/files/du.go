package files

import (
	"context"
	"strconv"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runDu(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('s') {
		return p.NotModelled()
	}
	return p.Each(simutil.Pick(len(o.Operands) == 0, []string{"."}, o.Operands), func(top string) error {
		var size int64
		err := p.Walk(top, true, func(_ string, info system.Info) error {
			size += info.Blocks * 512
			return nil
		})
		p.Printf("%s\t%s\n", simutil.Pick(o.Has('h'), progutil.HumanSize(size), strconv.FormatInt(size>>10, 10)), top)
		return err
	})
}
