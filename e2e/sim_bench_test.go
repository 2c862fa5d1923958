package e2e

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"shevek/simnode"
)

// BenchmarkSimulatedFleet boots 5,000 nodes, of which a third have a fault, and weighs them
// at once and after each has served a command.
func BenchmarkSimulatedFleet(b *testing.B) {
	const nodes, mostTime, mostEach = 5000, 2 * time.Second, 100.0
	fleet := simnode.Fleet{Faults: []simnode.FaultRule{{Fault: simnode.RequireTTY, Share: 0.33}}}
	for i := range nodes {
		node := labNode(fmt.Sprint("web", i))
		node.Packages = []string{"nginx"}
		fleet.Nodes = append(fleet.Nodes, node)
	}
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapInuse+stats.StackInuse) / 1000
	}
	for _, way := range []struct {
		name  string
		start func(simnode.Fleet) (*simnode.Server, error)
	}{{"dialer", simnode.Boot}, {"sockets", simnode.Start}} {
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				before, began := inUse(), time.Now()
				server := must(way.start(fleet))(b)
				took, fresh := time.Since(began), (inUse()-before)/nodes
				for _, host := range server.Hosts {
					if out := must(host.Run(b.Context(), "ops", "cat /etc/hostname >name; cat name"))(b); out.Stdout != host.Name+"\n" {
						b.Fatal(out)
					}
				}
				used := (inUse() - before) / nodes
				server.Close()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(took.Seconds(), "s-to-start")
				b.ReportMetric(fresh, "KB/node")
				b.ReportMetric(used, "KB/used-node")
				if took > mostTime || max(fresh, used) > mostEach {
					b.Errorf("the goal is %s and %.0f KB", mostTime, mostEach)
				}
			}
		})
	}
}
