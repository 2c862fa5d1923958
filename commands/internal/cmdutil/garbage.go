package cmdutil

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// garbagePace says how much garbage a run may have between two collections. Go would let the heap
// double. A small heap can afford more, and most of a large one is connections and facts that stay.
type garbagePace struct {
	bytes                     uint64
	leastPercent, mostPercent uint64 // of the live heap
}

// paceFor gives more to a simulated fleet, which is bound by the processors.
func paceFor(simulates bool) garbagePace {
	if simulates {
		return garbagePace{bytes: 4 << 30, leastPercent: 100, mostPercent: 300}
	}
	return garbagePace{bytes: 300 << 20, leastPercent: 25, mostPercent: 200}
}

// keep holds Go to the pace until ctx ends.
func (p garbagePace) keep(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	for tick := time.Tick(250 * time.Millisecond); ; {
		metrics.Read(samples)
		live := max(samples[0].Value.Uint64(), 1)
		if percent := min(max(100*p.bytes/live, p.leastPercent), p.mostPercent); percent != samples[1].Value.Uint64() {
			debug.SetGCPercent(int(percent))
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
