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

// contenders returns those that are named, or else all.
func contenders(names ...string) []contender {
	const ansible, mitogen = "/usr/bin/ansible-playbook", "/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy"
	return slices.DeleteFunc([]contender{
		{"shevek", program("ansible-playbook"), nil, 7},
		{"shevek-shell", program("ansible-playbook"), []string{"SHEVEK_DELIVERY=shell"}, 3},
		{"mitogen", ansible, []string{"ANSIBLE_STRATEGY_PLUGINS=" + mitogen, "ANSIBLE_STRATEGY=mitogen_linear"}, 1},
		{"pipelining", ansible, []string{"ANSIBLE_PIPELINING=1"}, 1},
		{"defaults", ansible, nil, 1},
	}, func(c contender) bool { return len(names) > 0 && !slices.Contains(names, c.name) })
}

// playbookBench is three nodes, and the container from which every contender runs.
type playbookBench struct {
	fleet      *lab.Fleet
	controller *lab.Container
	dir        string
}

func startBareBench(b *testing.B) playbookBench {
	bench := playbookBench{fleet: startFleet(b, lab.Nodes("n1", "n2", "n3")...), dir: b.TempDir()}
	check(b, os.CopyFS(bench.dir, os.DirFS("testdata/bench")))
	bench.controller = startReference(b, lab.Reference{Shared: []string{bench.dir, binDir}, Loopback: true})
	return bench
}

// startPlaybookBench gives the nodes nginx, so that a first run does not mostly wait for apt.
func startPlaybookBench(b *testing.B) playbookBench {
	bench := startBareBench(b)
	bench.onNodes(b, "apt-get install --yes nginx")
	return bench
}

// BenchmarkPlaybook times a first and a converged run of testdata/bench/site.yml.
// Run it with -benchtime=1x. docs/dev/benchmarks.md explains the figures.
func BenchmarkPlaybook(b *testing.B) {
	bench := startPlaybookBench(b)
	for _, c := range contenders() {
		var near, nearConnect float64
		for _, delay := range []time.Duration{0, benchDelay} {
			b.Run(fmt.Sprintf("%s/%dms", c.name, delay.Milliseconds()), func(b *testing.B) {
				inventory := bench.over(b, &lab.Link{RoundTrip: delay})
				first := bench.timeFirst(b, c, inventory)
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

// timeFirst times site.yml on nodes that have neither its changes nor the agent.
func (bench playbookBench) timeFirst(b *testing.B, c contender, inventory string) float64 {
	bench.onNodes(b, "rm -rf /opt/bench /var/cache/shevek; dpkg --purge hello; service nginx stop")
	return bench.time(b, c, inventory, "site.yml", 1, "failed=0")
}

func (bench playbookBench) onNodes(b *testing.B, script string) {
	for _, node := range bench.fleet.Nodes {
		must(node.Sh(b.Context(), script))(b)
	}
}

// over returns an inventory that reaches the nodes by link.
func (bench playbookBench) over(b *testing.B, link *lab.Link) string {
	return bench.inventory(b, bench.reach(b, link))
}

func (bench playbookBench) reach(b *testing.B, link *lab.Link) lab.Access {
	access := bench.fleet.Access
	access.Endpoints = slices.Clone(access.Endpoints)
	for i, e := range access.Endpoints {
		if link.RoundTrip > 0 || link.Mbit > 0 {
			proxy := must(link.StartProxy(e.Addr))(b)
			b.Cleanup(proxy.Close)
			access.Endpoints[i].Addr = proxy.Addr()
		}
	}
	return access
}

func (bench playbookBench) inventory(b *testing.B, access lab.Access) string {
	dir := must(os.MkdirTemp(bench.dir, ""))(b)
	check(b, access.Write(dir))
	return filepath.Join(dir, "nodes.ini")
}

// time returns the median time of some runs of a playbook. Every host's recap must contain want.
func (bench playbookBench) time(b *testing.B, c contender, inventory, playbook string, runs int, want string) float64 {
	seconds := make([]float64, runs)
	for i := range seconds {
		var stdout string
		seconds[i], stdout = bench.timeOnce(b, c.env, c.program, "-i", inventory, "--forks", "5", playbook)
		if strings.Count(stdout, want) != len(bench.fleet.Nodes) {
			b.Fatalf("want %q for each host:\n%s", want, stdout)
		}
	}
	return middle(seconds)
}

// freshLogins returns a variable under which Shevek finds no connection open, and so starts its keeper and
// logs in, as a first command does. forget ends those connections. Other programs get no variable:
// Ansible finds the masters of its last run, as it does by default.
func freshLogins(b *testing.B, shared, program string) (env []string, forget func()) {
	if filepath.Dir(program) != binDir {
		return nil, func() {}
	}
	dir := must(os.MkdirTemp(shared, ""))(b)
	return []string{"ANSIBLE_SSH_CONTROL_PATH_DIR=" + dir}, func() { check(b, os.RemoveAll(dir)) }
}

// timeOnce returns the wall time of a command that must succeed, measured inside the container.
// Shevek logs in each time, unless env names a folder for its connections.
func (bench playbookBench) timeOnce(b *testing.B, env []string, argv ...string) (seconds float64, stdout string) {
	fresh, forget := freshLogins(b, bench.dir, argv[0])
	defer forget()
	const timed = `start=$EPOCHREALTIME; "$@" || exit; echo "$start $EPOCHREALTIME"`
	out := must(bench.controller.Run(b.Context(), bench.dir, slices.Concat(
		[]string{"env", "LC_ALL=C.UTF-8", "HOME=/root", "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3"}, fresh, env,
		[]string{"bash", "-c", timed, "bash"}, argv)...))(b)
	if out.Status != 0 {
		b.Fatalf("status %d:\n%s%s", out.Status, out.Stdout, out.Stderr)
	}
	words := strings.Fields(out.Stdout)
	start, end := must(strconv.ParseFloat(words[len(words)-2], 64))(b), must(strconv.ParseFloat(words[len(words)-1], 64))(b)
	return end - start, out.Stdout
}

func middle(seconds []float64) float64 { return slices.Sorted(slices.Values(seconds))[len(seconds)/2] }
