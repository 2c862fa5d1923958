package basic

import (
	"context"
	"fmt"
	"strconv"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runFree(_ context.Context, p machine.Process, o progutil.Options) int {
	size := func(kB int) string {
		switch {
		case o.Has('h'):
			return progutil.HumanSize(int64(kB)<<10) + "i"
		case o.Has('g'):
			return strconv.Itoa(kB >> 20)
		case o.Has('m'):
			return strconv.Itoa(kB >> 10)
		}
		return strconv.Itoa(kB)
	}
	heading := fmt.Sprintf("%20s%12s%12s%12s%12s%12s\n", "total", "used", "free", "shared", "buff/cache", "available")
	rows := fmt.Sprintf("Mem:%16s%12s%12[2]s%12d%12[3]d%12[2]s\nSwap:%15[3]d%12[3]d%12[3]d", size(2<<20), size(1<<20), 0)
	return p.Println(heading + rows)
}
