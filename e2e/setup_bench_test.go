//go:build containers

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// BenchmarkSetup times the gathering of all facts from one node: a run that does it
// once, and what each further time adds. Run it with -benchtime=1x.
func BenchmarkSetup(b *testing.B) {
	const more = 10
	bench := playbookBench{fleet: startFleet(b, lab.Nodes("n1")...), dir: b.TempDir()}
	for name, times := range map[string]int{"once.yml": 1, "often.yml": 1 + more} {
		play := "- hosts: all\n  gather_facts: false\n  tasks:\n" + strings.Repeat("    - setup:\n", times)
		check(b, os.WriteFile(filepath.Join(bench.dir, name), []byte(play), 0o644))
	}
	bench.controller = startReference(b, lab.Reference{Shared: []string{bench.dir, binDir}, Loopback: true})
	inventory := bench.over(b, &lab.Link{})
	bench.time(b, contender{program: program("ansible-playbook"), env: []string{"SHEVEK_DELIVERY=agent"}}, inventory, "once.yml", 1, "ok=1 ")
	for _, c := range contenders() {
		b.Run(c.name, func(b *testing.B) {
			once := bench.time(b, c, inventory, "once.yml", max(c.repeats, 3), "ok=1 ")
			often := bench.time(b, c, inventory, "often.yml", c.repeats, fmt.Sprintf("ok=%d ", 1+more))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*once, "run-ms")
			b.ReportMetric(1000*(often-once)/more, "task-ms")
		})
	}
}
