package cmdutil

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// boundGarbage has Go collect more often once a run holds much, until ctx ends. Go would let
// the heap double, and most of a large run's heap is connections and facts that stay.
func boundGarbage(ctx context.Context) {
	const garbage, leastPercent = 300 << 20, 25
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	usual := samples[1].Value.Uint64()
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(samples)
		live := max(samples[0].Value.Uint64(), 1)
		if percent := min(max(100*garbage/live, leastPercent), usual); percent != samples[1].Value.Uint64() {
			debug.SetGCPercent(int(percent))
		}
	}
}
