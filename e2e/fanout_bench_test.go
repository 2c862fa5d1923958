//go:build containers

package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"shevek/e2e/lab"
)

const (
	fanOutHosts = 48
	fanOutDelay = 100 * time.Millisecond
)

// parallelShell is a way to run uptime on all the hosts, so many at a time.
type parallelShell struct {
	name     string
	env      []string
	argv     []string
	isPeer   bool // it is one of those whose best the others are set against
	repeated bool // the run that is timed follows another, whose connections it finds
}

func parallelShells(fanOut, sockets string) []parallelShell {
	all := fmt.Sprintf("h[1-%d]", fanOutHosts)
	shevek := []string{program("shevek"), "run", "all", "-i", "hosts", "-f", fanOut, "-a", "uptime"}
	pssh := []string{"parallel-ssh", "-h", "hosts", "-p", fanOut, "-i"}
	masters := []string{"-O", "ControlMaster=auto", "-O", "ControlPersist=60", "-O", "ControlPath=" + sockets + "/%n", "uptime"}
	return []parallelShell{
		{name: "pssh", argv: append(pssh, "uptime"), isPeer: true},
		{name: "pdsh", argv: []string{"pdsh", "-R", "ssh", "-w", all, "-f", fanOut, "uptime"}, isPeer: true},
		{name: "clush", argv: []string{"clush", "--nostdin", "-w", all, "-f", fanOut, "uptime"}, isPeer: true},
		{name: "shevek", argv: shevek},
		{name: "shevek-no-login-ahead", argv: shevek, env: []string{"SHEVEK_CONNECT_AHEAD=0"}},
		{name: "shevek-repeated", argv: shevek, env: []string{"ANSIBLE_SSH_CONTROL_PATH_DIR=" + sockets}, repeated: true},
		{name: "pssh-with-masters", argv: append(pssh, masters...), repeated: true},
	}
}

// startFanOutBench gives each host a port of its own, 100 ms away. One node stands behind them all,
// and has no agent.
func startFanOutBench(b *testing.B) playbookBench {
	node := lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe(), Server: "mkdir -p /run/sshd; exec /usr/sbin/sshd -D -e -o MaxStartups=200"}
	bench := playbookBench{fleet: startFleet(b, node), dir: b.TempDir()}
	access := lab.Access{KeyPEM: bench.fleet.KeyPEM}
	var hosts, config strings.Builder
	for i := range fanOutHosts {
		host := bench.reach(b, &lab.Link{RoundTrip: fanOutDelay}).Endpoints[0]
		host.Name = fmt.Sprint("h", i+1)
		access.Endpoints = append(access.Endpoints, host)
		fmt.Fprintln(&hosts, host.Name)
		fmt.Fprintf(&config, "Host %s\n HostName %s\n Port %d\n", host.Name, host.Addr.Addr(), host.Addr.Port())
	}
	fmt.Fprintf(&config, "Host *\n User %s\n IdentityFile %s/id_ed25519\n UserKnownHostsFile %[2]s/known_hosts\n", lab.KeyUser, bench.dir)
	check(b, access.Write(bench.dir))
	check(b, os.WriteFile(filepath.Join(bench.dir, "hosts"), []byte(hosts.String()), 0o644))
	check(b, os.WriteFile(filepath.Join(bench.dir, "config"), []byte(config.String()), 0o644))
	bench.controller = startReference(b, lab.Reference{Recipe: lab.ParallelShellsRecipe(), Shared: []string{bench.dir, binDir}, Loopback: true})
	must(bench.controller.Sh(b.Context(), "install -D -m 600 "+bench.dir+"/config /root/.ssh/config"))(b)
	return bench
}

// BenchmarkUptime times uptime on 48 distant hosts, beside pssh, pdsh and clush. All take their
// settings from one ssh_config. Run it with -benchtime=1x.
func BenchmarkUptime(b *testing.B) {
	bench := startFanOutBench(b)
	for _, fanOut := range []int{5, 64} {
		best := math.Inf(1)
		for _, shell := range parallelShells(strconv.Itoa(fanOut), "/run/masters") {
			b.Run(fmt.Sprintf("%d/%s", fanOut, shell.name), func(b *testing.B) {
				seconds := bench.timeUptime(b, shell)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds, "s")
				if shell.isPeer {
					best = min(best, seconds)
				} else if !math.IsInf(best, 1) {
					b.ReportMetric(best/seconds, "times-best-peer")
				}
			})
		}
	}
}

// timeUptime returns the median of three runs.
func (bench playbookBench) timeUptime(b *testing.B, shell parallelShell) float64 {
	must(bench.controller.Sh(b.Context(), "mkdir -p /run/masters"))(b)
	if shell.repeated {
		bench.timeOnce(b, shell.env, shell.argv...)
	}
	var seconds [3]float64
	for i := range seconds {
		var stdout string
		seconds[i], stdout = bench.timeOnce(b, shell.env, shell.argv...)
		if answers := strings.Count(stdout, "load average"); answers != fanOutHosts {
			b.Fatalf("%d hosts have answered:\n%s", answers, stdout)
		}
	}
	must(bench.controller.Sh(b.Context(), `cd /run/masters; rm -f shevek-*; for master in $(ls); do ssh -S $master -O exit any; done`))(b)
	return middle(seconds[:])
}
