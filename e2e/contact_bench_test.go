//go:build containers

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

var benchRole = flag.String("role", "", "the folder of a role for BenchmarkRole, which may install nginx and nothing else")

// BenchmarkFirstContact times the first run of testdata/bench/site.yml over links that
// the three nodes share. Run it with -benchtime=1x.
func BenchmarkFirstContact(b *testing.B) {
	bench := startPlaybookBench(b)
	for _, link := range []*lab.Link{{}, {Mbit: 10}, {Mbit: 10, RoundTrip: benchDelay}} {
		for _, c := range contenders("shevek", "mitogen") {
			b.Run(fmt.Sprintf("%s/%dMbit/%dms", c.name, link.Mbit, link.RoundTrip.Milliseconds()), func(b *testing.B) {
				inventory := bench.over(b, link)
				seconds := make([]float64, min(c.repeats, 3))
				for i := range seconds {
					seconds[i] = bench.timeFirst(b, c, inventory)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(middle(seconds), "first-s")
			})
		}
	}
}

// BenchmarkColdPing times an ad-hoc ping to a node that has no agent, in turns with
// ssh running true there.
func BenchmarkColdPing(b *testing.B) {
	bench := startPlaybookBench(b)
	for _, link := range []*lab.Link{{}, {RoundTrip: benchDelay}} {
		b.Run(fmt.Sprintf("%dms", link.RoundTrip.Milliseconds()), func(b *testing.B) {
			access := bench.reach(b, link)
			inventory, addr := bench.inventory(b, access), access.Endpoints[0].Addr
			dir := filepath.Dir(inventory)
			var ping, ssh [21]float64
			for i := range ping {
				ping[i], _ = bench.timeOnce(b, nil, program("ansible"), "n1", "-i", inventory, "-m", "ping")
				ssh[i], _ = bench.timeOnce(b, nil, "ssh", "-i", dir+"/id_ed25519", "-o", "UserKnownHostsFile="+dir+"/known_hosts",
					"-p", strconv.Itoa(int(addr.Port())), lab.KeyUser+"@"+addr.Addr().String(), "true")
			}
			bench.onNodes(b, "test ! -e /home/ops/.cache/shevek")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(middle(ping[:]), "ping-s")
			b.ReportMetric(middle(ssh[:]), "ssh-s")
			b.ReportMetric(middle(ping[:])/middle(ssh[:]), "ratio")
		})
	}
}

// BenchmarkRole times a first and a converged run of the role that -role names, each
// contender on three fresh nodes.
func BenchmarkRole(b *testing.B) {
	if *benchRole == "" {
		b.Skip("name a role's folder with -role")
	}
	for _, c := range contenders("shevek", "mitogen", "pipelining", "defaults") {
		b.Run(c.name, func(b *testing.B) {
			bench := startBareBench(b)
			check(b, os.CopyFS(filepath.Join(bench.dir, "roles", "theirs"), os.DirFS(*benchRole)))
			check(b, os.WriteFile(filepath.Join(bench.dir, "role.yml"), []byte("- {hosts: nodes, become: true, roles: [theirs]}\n"), 0o644))
			inventory := bench.over(b, &lab.Link{})
			first, stdout := bench.timeOnce(b, c.env, c.program, "-i", inventory, "--forks", "5", "role.yml")
			b.Log(stdout[strings.Index(stdout, "PLAY RECAP"):])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first, "first-s")
			b.ReportMetric(bench.time(b, c, inventory, "role.yml", c.repeats, "changed=0 "), "converged-s")
		})
	}
}
