//go:build containers

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"shevek/e2e/lab"
)

var (
	benchProject  = flag.String("project", "testdata/bench", "for BenchmarkDistant, a folder whose site.yml is for the group nodes")
	benchPackages = flag.String("packages", "", "the Debian packages that it installs, beside nginx and hello")
	benchOlder    = flag.String("older", "", "another build of Shevek, to be timed beside this one")
)

// distantBench is a project, and the container from which every contender runs it.
type distantBench struct{ playbookBench }

// startDistantNode starts one that has none of the project's changes.
func startDistantNode(b *testing.B) *lab.Fleet {
	return startFleet(b, lab.NodeSpec{Name: "n1", Recipe: lab.NodeRecipe().Offering(*benchPackages),
		Server: "mkdir -p /run/sshd && exec /usr/sbin/sshd -D -e -o MaxStartups=200"})
}

func startDistantBench(b *testing.B) distantBench {
	bench := playbookBench{fleet: startDistantNode(b), dir: b.TempDir()}
	check(b, os.CopyFS(bench.dir, os.DirFS(*benchProject)))
	bench.controller = startReference(b, lab.Reference{Shared: []string{bench.dir, binDir}, Loopback: true})
	return distantBench{bench}
}

// rivals returns those of the contenders that are named, and the older build if there is one.
func (bench distantBench) rivals(b *testing.B, names ...string) []contender {
	chosen := contenders(names...)
	if *benchOlder != "" {
		older := filepath.Join(bench.dir, "older", "ansible-playbook")
		check(b, os.MkdirAll(filepath.Dir(older), 0o755))
		check(b, os.WriteFile(older, must(os.ReadFile(*benchOlder))(b), 0o755))
		chosen = append(chosen, contender{name: "older", program: older, repeats: 1})
	}
	return chosen
}

// asMany returns an inventory in which the node has many names, each with a port of its own.
func (bench distantBench) asMany(b *testing.B, names int, link *lab.Link) string {
	fleet := *bench.fleet
	fleet.Endpoints = slices.Repeat(fleet.Endpoints, names)
	for i := range fleet.Endpoints {
		fleet.Endpoints[i].Name = fmt.Sprint("n", i+1)
	}
	bench.fleet = &fleet
	return bench.over(b, link)
}

var recapCounts = regexp.MustCompile(`: (ok=\d+) +(changed=\d+)`)

// report times some runs, before each of which the node runs a script. All hosts of
// all the runs that share want must end with the same counts.
func (bench distantBench) report(b *testing.B, c contender, inventory, before string, runs int, want *string) {
	seconds := make([]float64, runs)
	for i := range seconds {
		var stdout string
		bench.onNodes(b, before)
		seconds[i], stdout = bench.timeOnce(b, c.env, c.program, "-i", inventory, "site.yml")
		for _, counts := range recapCounts.FindAllStringSubmatch(stdout, -1) {
			got := strings.Join(counts[1:], " ")
			if *want == "" {
				*want = got
				b.Log(got)
			} else if got != *want {
				b.Fatalf("got %s, want %s:\n%s", got, *want, stdout)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(middle(seconds), "s")
}

// converge leaves the node with the project's changes, and with the agent of a contender that has one.
func (bench distantBench) converge(b *testing.B, c contender) {
	env := append([]string{"SHEVEK_DELIVERY=agent"}, c.env...)
	bench.timeOnce(b, env, c.program, "-i", bench.over(b, &lab.Link{}), "site.yml")
}

// BenchmarkDistant times the project that -project names on hosts that are far away.
// Run it with -benchtime=1x. docs/dev/benchmarks.md explains the figures.
func BenchmarkDistant(b *testing.B) {
	const far = 100 * time.Millisecond
	thin := func() *lab.Link { return &lab.Link{Mbit: 10, RoundTrip: benchDelay} }
	bench := startDistantBench(b)
	bench.converge(b, contenders("shevek")[0])
	var converged, first string
	for _, c := range bench.rivals(b, "shevek", "mitogen") {
		b.Run("converged/"+c.name, func(b *testing.B) {
			bench.converge(b, c)
			bench.report(b, c, bench.over(b, &lab.Link{RoundTrip: far}), ":", c.repeats, &converged)
		})
	}
	for _, c := range bench.rivals(b, "shevek") {
		b.Run("hundred/"+c.name, func(b *testing.B) {
			bench.converge(b, c)
			bench.report(b, c, bench.asMany(b, 100, &lab.Link{RoundTrip: far}), ":", 1, &converged)
		})
	}
	for _, c := range bench.rivals(b, "shevek", "mitogen") {
		b.Run("contact-converged/"+c.name, func(b *testing.B) {
			const removeAgents = "rm -rf /var/cache/shevek /var/tmp/shevek-* /root/.cache/shevek /home/*/.cache/shevek"
			bench.report(b, c, bench.over(b, thin()), removeAgents, min(c.repeats, 3), &converged)
		})
		b.Run("contact-first/"+c.name, func(b *testing.B) {
			fresh := bench
			fresh.fleet = startDistantNode(b)
			fresh.report(b, c, fresh.over(b, thin()), ":", 1, &first)
		})
	}
}
