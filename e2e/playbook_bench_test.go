//go:build containers

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"shevek/e2e/lab"
)

const (
	benchTasks = 61 // 60 and the facts
	benchDelay = 50 * time.Millisecond
)

// contender is a way to run the benchmark's playbook.
type contender struct {
	name    string
	program string
	env     []string
	repeats int // of the converged run, whose median is reported
}

func contenders() []contender {
	const ansible, mitogen = "/usr/bin/ansible-playbook", "/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy"
	return []contender{
		{"shevek", program("ansible-playbook"), nil, 7},
		{"shevek-shell", program("ansible-playbook"), []string{"SHEVEK_DELIVERY=shell"}, 3},
		{"mitogen", ansible, []string{"ANSIBLE_STRATEGY_PLUGINS=" + mitogen, "ANSIBLE_STRATEGY=mitogen_linear"}, 1},
		{"pipelining", ansible, []string{"ANSIBLE_PIPELINING=1"}, 1},
		{"defaults", ansible, nil, 1},
	}
}

// playbookBench is three nodes, and the container from which every contender runs.
type playbookBench struct {
	fleet      *lab.Fleet
	controller *lab.Container
	dir        string
}

func startPlaybookBench(b *testing.B) playbookBench {
	bench := playbookBench{fleet: startFleet(b, lab.Nodes("n1", "n2", "n3")...), dir: b.TempDir()}
	check(b, os.CopyFS(bench.dir, os.DirFS("testdata/bench")))
	bench.controller = startReference(b, lab.Reference{Shared: []string{bench.dir, binDir}, Loopback: true})
	bench.onNodes(b, "apt-get install --yes nginx")
	return bench
}

// BenchmarkPlaybook times a first and a converged run of testdata/bench/site.yml.
// Run it with -benchtime=1x. docs/performance.md explains the figures.
func BenchmarkPlaybook(b *testing.B) {
	bench := startPlaybookBench(b)
	for _, c := range contenders() {
		var near, nearConnect float64
		for _, delay := range []time.Duration{0, benchDelay} {
			b.Run(fmt.Sprintf("%s/%dms", c.name, delay.Milliseconds()), func(b *testing.B) {
				bench.onNodes(b, "rm -rf /opt/bench /root/.cache/shevek; dpkg --purge hello; service nginx stop")
				inventory := bench.behindProxies(b, delay)
				first := bench.time(b, c, inventory, "site.yml", 1, "failed=0")
				converged := bench.time(b, c, inventory, "site.yml", c.repeats, "ok=61   changed=0")
				connect := bench.time(b, c, inventory, "connect.yml", c.repeats, "ok=1 ")
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(first, "first-s")
				b.ReportMetric(converged, "converged-s")
				if delay == 0 {
					near, nearConnect = converged, connect
				} else if near > 0 {
					trips, connectTrips := (converged-near)/delay.Seconds(), (connect-nearConnect)/delay.Seconds()
					b.ReportMetric((trips-connectTrips)/(benchTasks-1), "trips/task")
					b.ReportMetric(trips/benchTasks, "trips/task-with-login")
				}
			})
		}
	}
}

func (bench playbookBench) onNodes(b *testing.B, script string) {
	for _, node := range bench.fleet.Nodes {
		must(node.Sh(b.Context(), script))(b)
	}
}

// behindProxies returns an inventory that reaches the nodes with delay added.
func (bench playbookBench) behindProxies(b *testing.B, delay time.Duration) string {
	access := bench.fleet.Access
	access.Endpoints = slices.Clone(access.Endpoints)
	for i, e := range access.Endpoints {
		if delay > 0 {
			proxy := must(lab.StartProxy(e.Addr, delay))(b)
			b.Cleanup(proxy.Close)
			access.Endpoints[i].Addr = proxy.Addr()
		}
	}
	dir := must(os.MkdirTemp(bench.dir, ""))(b)
	check(b, access.Write(dir))
	return filepath.Join(dir, "nodes.ini")
}

// time returns the median wall time of some runs in seconds, measured inside the
// container. Every host's recap must contain want.
func (bench playbookBench) time(b *testing.B, c contender, inventory, playbook string, runs int, want string) float64 {
	const timed = `start=$EPOCHREALTIME; "$@" || exit; echo "$start $EPOCHREALTIME"`
	var seconds []float64
	for range runs {
		out := must(bench.controller.Run(b.Context(), bench.dir, slices.Concat(
			[]string{"env", "LC_ALL=C.UTF-8", "HOME=/root", "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3"}, c.env,
			[]string{"bash", "-c", timed, "bash", c.program, "-i", inventory, "--forks", "5", playbook})...))(b)
		if out.Status != 0 || strings.Count(out.Stdout, want) != len(bench.fleet.Nodes) {
			b.Fatalf("status %d, want %q for each host:\n%s%s", out.Status, want, out.Stdout, out.Stderr)
		}
		words := strings.Fields(out.Stdout)
		start, end := must(strconv.ParseFloat(words[len(words)-2], 64))(b), must(strconv.ParseFloat(words[len(words)-1], 64))(b)
		seconds = append(seconds, end-start)
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}
