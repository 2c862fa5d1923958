//go:build containers

package e2e

import (
	"testing"

	"shevek/e2e/lab"
)

// BenchmarkRequireTTY times the converged run of BenchmarkPlaybook under auto delivery,
// without requiretty and with it, in turns. Run it with -benchtime=1x.
func BenchmarkRequireTTY(b *testing.B) {
	bench, shevek := startPlaybookBench(b), contenders()[0]
	inventory := bench.over(b, &lab.Link{})
	bench.time(b, shevek, inventory, "site.yml", 2, "failed=0")
	var seconds [2]float64
	const turns = 3
	for range turns {
		for i, setUp := range []string{"rm -f /etc/sudoers.d/tty", requireTTY} {
			bench.onNodes(b, setUp)
			seconds[i] += bench.time(b, shevek, inventory, "site.yml", 5, "ok=61   changed=0") / turns
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds[0], "plain-s")
	b.ReportMetric(seconds[1], "requiretty-s")
	b.ReportMetric(seconds[1]/seconds[0], "ratio")
}
