package cmdutil

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// garbagePercent returns by how much of the live heap it may grow before the next collection. Go
// would let it double. That has a small run collect far too often, and most of a large run's heap is
// connections and facts that stay. A simulated fleet is bound by the processors, and takes more.
func garbagePercent(live uint64, simulates bool) int {
	const (
		mostPercent                  = 400
		leastGarbage                 = 32 << 20
		usualGarbage, leastPercent   = 300 << 20, 25
		fleetGarbage, mostOfTheFleet = 4 << 30, 300
	)
	percent := func(garbage uint64) int { return int(min(100*garbage/max(live, 1), mostPercent)) }
	if simulates {
		return min(max(percent(fleetGarbage), 100), mostOfTheFleet)
	}
	return max(percent(leastGarbage), min(percent(usualGarbage), 100), leastPercent)
}

// paceGarbage keeps to garbagePercent until ctx ends.
func paceGarbage(ctx context.Context, simulates bool) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	for tick := time.Tick(50 * time.Millisecond); ; {
		metrics.Read(samples)
		if percent := garbagePercent(samples[0].Value.Uint64(), simulates); uint64(percent) != samples[1].Value.Uint64() {
			debug.SetGCPercent(percent)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
