package basic

import (
	"context"
	"strconv"
	"strings"
	"time"

	"shevek/simnode/internal/machine"
)

func runSleep(ctx context.Context, p machine.Process) int {
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(strings.Join(p.Args[1:], " "), "s"), 64)
	if err != nil {
		return p.NotModelled()
	}
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
		return 0
	case <-ctx.Done():
		return 1
	}
}
