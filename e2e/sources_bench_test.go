//go:build containers

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// stopwatch runs a command several times with its output in a file, and prints the
// seconds and peak kilobytes of each run. It runs inside the container, so that
// Docker's own delays are not counted.
const stopwatch = `
import os, sys, time
runs, output, argv = int(sys.argv[1]), sys.argv[2], sys.argv[3:]
for _ in range(runs):
    streams = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0), (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)]
    if os.path.exists(output):
        os.remove(output)
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, os.environ, file_actions=streams), 0)
    print(time.perf_counter() - start, usage.ru_maxrss)
    if status:
        sys.exit(1)
`

// commandRace times Ansible's commands and ours in one container, on the same files.
type commandRace struct {
	*testing.B
	dir       string
	container *lab.Container
}

func newCommandRace(b *testing.B) commandRace {
	dir := b.TempDir()
	return commandRace{b, dir, startReference(b, lab.Reference{Shared: []string{dir, binDir}})}
}

func (r commandRace) write(name, text string) {
	check(r, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o755))
	check(r, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o644))
}

// measure returns the median seconds, the highest megabytes and the output.
func (r commandRace) measure(runs int, argv ...string) (seconds, megabytes float64, output []byte) {
	out := must(r.container.Run(r.Context(), r.dir, append([]string{"python3", "-c", stopwatch, fmt.Sprint(runs), "output"}, argv...)...))(r)
	if out.Status != 0 {
		r.Fatalf("%s: %+v", argv, out)
	}
	var times []float64
	for line := range strings.Lines(out.Stdout) {
		var kilobytes float64
		must(fmt.Sscan(line, &seconds, &kilobytes))(r)
		times, megabytes = append(times, seconds), max(megabytes, kilobytes*1024/1e6)
	}
	slices.Sort(times)
	return times[len(times)/2], megabytes, must(os.ReadFile(filepath.Join(r.dir, "output")))(r)
}

// compare reports both programs' times for one command, whose outputs must be equal.
func (r commandRace) compare(theirRuns, ourRuns int, name string, args ...string) (ours float64) {
	theirs, _, want := r.measure(theirRuns, append([]string{name}, args...)...)
	ours, _, got := r.measure(ourRuns, append([]string{program(name)}, args...)...)
	if !bytes.Equal(got, want) {
		r.Fatalf("the outputs differ: %d bytes from Ansible, %d from Shevek", len(want), len(got))
	}
	r.ReportMetric(0, "ns/op")
	r.ReportMetric(theirs*1000, "ansible-ms")
	r.ReportMetric(ours*1000, "shevek-ms")
	r.ReportMetric(theirs/ours, "times-as-fast")
	return ours
}

// writeFleet writes hosts in racks of 100 under 10 regions. Each host has two variables
// in the source and gets 11 from group_vars, and every tenth has a host_vars file.
func (r commandRace) writeFleet(hosts int, format string) string {
	folder := fmt.Sprint("fleet", hosts)
	var source strings.Builder
	ini := format == "ini"
	for region := range 10 {
		r.write(fmt.Sprintf("%s/group_vars/region%d.yml", folder, region), fmt.Sprintf("region: r%d\nntp: [a.r%[1]d.test, b.r%[1]d.test]\nmtu: 9000\n", region))
		if !ini {
			fmt.Fprintf(&source, "region%d:\n  children:\n", region)
		}
		for rack := region; rack < hosts/100; rack += 10 {
			r.write(fmt.Sprintf("%s/group_vars/rack%d.yml", folder, rack), fmt.Sprintf("rack: %d\nswitch: sw%[1]d.test\npower: {feed: a, amps: 16}\n", rack))
			heading, line := "    rack%[2]d:\n      hosts:\n", "        host%06d.test:\n          ansible_host: 10.%d.%d.%d\n          slot: %[4]d\n"
			if ini {
				heading, line = "[region%d:children]\nrack%d\n[rack%[2]d]\n", "host%06d.test ansible_host=10.%d.%d.%d slot=%[4]d\n"
			}
			fmt.Fprintf(&source, heading, region, rack)
			for n := rack * 100; n < (rack+1)*100; n++ {
				if fmt.Fprintf(&source, line, n, rack/256, rack%256, n%100); n%10 == 0 {
					r.write(fmt.Sprintf("%s/host_vars/host%06d.test.yml", folder, n), fmt.Sprintf("serial_number: S%d\nroles: [web, cache]\n", n))
				}
			}
		}
	}
	r.write(folder+"/group_vars/all.yml", "ansible_user: ops\nmtu: 1500\ndomain: example.test\nadmins: [a, b, c]\nlimits: {files: 4096}\nbanner: '{{ domain }}'\n")
	r.write(folder+"/hosts."+format, source.String())
	return folder + "/hosts." + format
}

// BenchmarkInventoryList has three goals: 30 times Ansible's speed at 10,000 hosts,
// and for 100,000 at most 12 times that time and under 500 MB.
func BenchmarkInventoryList(b *testing.B) {
	for _, format := range []string{"ini", "yml"} {
		b.Run(format, func(b *testing.B) {
			r := newCommandRace(b)
			small := r.compare(3, 15, "ansible-inventory", "--list", "-i", r.writeFleet(10_000, format))
			large, megabytes, _ := r.measure(7, program("ansible-inventory"), "--list", "-i", r.writeFleet(100_000, format))
			b.ReportMetric(large*1000, "100k-ms")
			b.ReportMetric(large/small, "100k/10k")
			b.ReportMetric(megabytes, "100k-MB")
		})
	}
}

// BenchmarkVaultView has the goal of 20 times Ansible's speed.
func BenchmarkVaultView(b *testing.B) {
	r := newCommandRace(b)
	r.write("password", "secret\n")
	r.write("vault.yml", strings.Repeat("a_token: 0123456789abcdef\n", 40))
	r.measure(1, "ansible-vault", "encrypt", "--vault-id", "password", "vault.yml")
	r.compare(15, 101, "ansible-vault", "view", "--vault-id", "password", "vault.yml")
}
