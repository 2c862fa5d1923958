package basic

import (
	"context"
	"strconv"
	"strings"
	"time"

	"shevek/simnode/internal/machine"
)

func runTimeout(ctx context.Context, p machine.Process) int {
	statusTimedOut := 124
	args := p.Args[1:]
	if len(args) > 1 && args[0] == "-s" && args[1] == "KILL" {
		statusTimedOut = machine.StatusKilled
		args = args[2:]
	}
	if len(args) < 2 {
		return p.NotModelled()
	}
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(args[0], "s"), 64)
	if err != nil || seconds <= 0 {
		return p.NotModelled()
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	status := p.Exec(limited, args[1:]...)
	if limited.Err() == nil {
		return status
	}
	return statusTimedOut
}
