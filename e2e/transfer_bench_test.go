//go:build containers

package e2e

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

var treeSample = flag.Int("tree-sample", 20, "how many of the 1,000 files Ansible copies")

// transferBench is one node, and the container from which files are sent to it.
type transferBench struct {
	*testing.B
	fleet      *lab.Fleet
	controller *lab.Container
	dir        string
}

func startTransfer(b *testing.B, makeFiles string) transferBench {
	// Both ends use this machine's disk, since a container's own may be a slow overlay.
	disk := b.TempDir()
	check(b, os.Chmod(disk, 0o777))
	node := lab.NodeSpec{Name: "n1", Recipe: lab.NodeRecipe(), Binds: []string{disk + ":/var/tmp"}}
	t := transferBench{B: b, fleet: startFleet(b, node), dir: project(b, "copy.yml", playHead+`  tasks:
    - copy: {src: "{{ src }}", dest: /var/tmp/copy/}
    - {shell: "grep VmHWM /proc/$PPID/status >/var/tmp/peak", when: peak is defined}
`)}
	check(b, t.fleet.Write(t.dir))
	t.controller = startReference(b, lab.Reference{Shared: []string{t.dir, binDir}, Loopback: true})
	must(t.controller.Sh(b.Context(), "cd "+t.dir+"; mkdir src; cd src; "+makeFiles))(b)
	b.ReportMetric(0, "ns/op")
	return t
}

// run returns the median seconds of a command, and its greatest memory in MB. Before
// each run, the node runs prepare.
func (t transferBench) run(runs int, prepare string, argv ...string) (seconds, megabytes float64) {
	const measure = `import resource, subprocess, sys, time
start = time.monotonic(); subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)`
	times := make([]float64, runs)
	for i := range times {
		must(t.fleet.Nodes[0].Sh(t.Context(), prepare+"; sync -f /var/tmp"))(t)
		fresh, forget := freshLogins(t.B, t.dir, argv[0])
		command := slices.Concat([]string{"python3", "-c", measure, "env", "LC_ALL=C.UTF-8", "HOME=/root"}, fresh, argv)
		out := must(t.controller.Run(t.Context(), t.dir, command...))(t)
		forget()
		var peak float64
		if _, err := fmt.Sscan(out.Stdout, &times[i], &peak); err != nil {
			t.Fatalf("%v: %s", argv, out.Stderr)
		}
		megabytes = max(megabytes, peak)
	}
	slices.Sort(times)
	return times[runs/2], megabytes
}

func copyCommand(program, src string, flags ...string) []string {
	return append([]string{program, "-i", "nodes.ini", "copy.yml", "-e", "ansible_python_interpreter=/usr/bin/python3 src=" + src}, flags...)
}

// verify fails unless the node has what is in a folder of the controller.
func (t transferBench) verify(dir string) {
	const sum = "; find . -type f | sort | xargs sha1sum | sha1sum"
	if must(t.controller.Sh(t.Context(), "cd "+t.dir+"/"+dir+sum))(t) != must(t.fleet.Nodes[0].Sh(t.Context(), "cd /var/tmp/copy"+sum))(t) {
		t.Fatal("the copy differs from its source")
	}
}

const (
	withoutCopy  = "rm -rf /var/tmp/copy"
	withoutAgent = withoutCopy + " /home/*/.cache/shevek /var/cache/shevek"
)

// BenchmarkCopyTree copies 1,000 files of about 1 kB in 20 folders. Ansible's time is
// worked out from two smaller trees, unless -tree-sample is 1000.
func BenchmarkCopyTree(b *testing.B) {
	t := startTransfer(b, fmt.Sprintf(`for n in 1000 %d 2; do for i in $(seq $n); do
		mkdir -p $n/$((i / 50 %% 20)); seq $i $((i + 250)) >$n/$((i / 50 %% 20))/$i; done; done`, *treeSample))
	report := func(name string, runs int, prepare string) float64 {
		seconds, _ := t.run(runs, prepare, copyCommand(program("ansible-playbook"), "src/1000/")...)
		t.verify("src/1000")
		b.ReportMetric(seconds, name+"-s")
		return seconds
	}
	cold := report("cold", 3, withoutAgent)
	report("warm", 3, withoutCopy)
	report("converged", 3, "true")
	two, _ := t.run(1, withoutCopy, copyCommand("ansible-playbook", "src/2/")...)
	sample, _ := t.run(1, withoutCopy, copyCommand("ansible-playbook", fmt.Sprintf("src/%d/", *treeSample))...)
	shell, _ := t.run(1, withoutCopy, copyCommand(program("ansible-playbook"), fmt.Sprintf("src/%d/", *treeSample), "--delivery", "shell")...)
	b.ReportMetric(shell, "shell-sample-s")
	ansible := two + (sample-two)*998/float64(*treeSample-2)
	b.ReportMetric(sample, "ansible-sample-s")
	b.ReportMetric(ansible, "ansible-s")
	b.ReportMetric(ansible/cold, "times-as-fast-cold")
}

// BenchmarkCopyLargeFile copies 1 GiB of random bytes, beside scp.
func BenchmarkCopyLargeFile(b *testing.B) {
	t := startTransfer(b, "head -c 1G /dev/urandom >large")
	node := t.fleet.Endpoints[0].Addr
	scp, _ := t.run(3, withoutCopy+"; install -d -o ops /var/tmp/copy", "scp", "-i", "id_ed25519", "-o", "UserKnownHostsFile=known_hosts",
		"-P", strconv.Itoa(int(node.Port())), "src/large", fmt.Sprintf("%s@%s:/var/tmp/copy/", lab.KeyUser, node.Addr()))
	seconds, memory := t.run(3, withoutCopy, copyCommand(program("ansible-playbook"), "src/large", "-e", "peak=1")...)
	t.verify("src")
	peak := strings.Fields(must(t.fleet.Nodes[0].Sh(b.Context(), "cat /var/tmp/peak"))(b))[1]
	b.ReportMetric(scp, "scp-s")
	b.ReportMetric(seconds, "shevek-s")
	b.ReportMetric(seconds/scp, "times-scp")
	b.ReportMetric(memory, "controller-MB")
	b.ReportMetric(must(strconv.ParseFloat(peak, 64))(b)/1024, "node-MB")
}
