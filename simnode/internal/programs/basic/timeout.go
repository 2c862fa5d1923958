package basic

import (
	"context"
	"strconv"
	"strings"
	"time"

	"shevek/simnode/internal/machine"
)

func runTimeout(ctx context.Context, p machine.Process) int {
	const statusTimedOut = 124
	if len(p.Args) < 3 {
		return p.NotModelled()
	}
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(p.Args[1], "s"), 64)
	if err != nil || seconds <= 0 {
		return p.NotModelled()
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	if status := p.Exec(limited, p.Args[2:]...); limited.Err() == nil {
		return status
	}
	return statusTimedOut
}
