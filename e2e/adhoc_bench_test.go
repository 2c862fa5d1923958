package e2e

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkAdHocViews has one host in ten give an answer of its own. The time for each host should not grow with the fleet.
func BenchmarkAdHocViews(b *testing.B) {
	const task = `"msg={{ inventory_hostname if inventory_hostname.endswith('7') else 'usual' }}"`
	for _, view := range [][2]string{
		{"plain", "shevek run all -i hosts -m debug -a " + task},
		{"group", "shevek run all -i hosts --group -m debug -a " + task},
		{"json", "shevek run all -i hosts --json -m debug -a " + task},
		{"console", "echo debug " + task + " | sed 's/msg=/&\"/; s/$/\"/' | shevek console -i hosts --group"},
	} {
		for _, hosts := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(view[0], "/", hosts), func(b *testing.B) {
				dir := project(b, "hosts", fmt.Sprintf("web[1:%d].dc[0:9]\n", hosts/10))
				for b.Loop() {
					if out := executeWithin(b, 5*time.Minute, dir, "sh", "-c", view[1]); out.Status != 0 {
						b.Fatal(out.Stdout, out.Stderr)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*hosts), "µs/host")
			})
		}
	}
}
