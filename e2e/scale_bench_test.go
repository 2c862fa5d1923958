package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// cost is what a process took.
type cost struct {
	wall, cpu time.Duration
	megabytes float64 // at its peak
}

func costOf(state *os.ProcessState, wall time.Duration) cost {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cost{wall, state.UserTime() + state.SystemTime(), peak / 1e6}
}

// fleetFolder is a folder in which playbooks are timed.
type fleetFolder struct {
	*testing.B
	dir string
}

func newFleetFolder(b *testing.B) fleetFolder {
	f := fleetFolder{b, b.TempDir()}
	check(b, os.CopyFS(f.dir, os.DirFS("testdata/scale")))
	return f
}

func (f fleetFolder) write(name, text string) {
	check(f, os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o644))
}

func (f fleetFolder) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program("shevek"), args...)
	cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + searchPath(), "HOME=" + f.dir}
	detach(cmd)
	return cmd
}

// play runs a playbook with its output in a file, and fails unless that matches recap for so many hosts.
func (f fleetFolder) play(hosts int, recap string, env []string, args ...string) cost {
	output := must(os.Create(filepath.Join(f.dir, "output")))(f)
	defer output.Close()
	cmd := f.command(append([]string{"playbook"}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = output, output, append(cmd.Env, env...)
	began := time.Now()
	check(f, cmd.Start())
	_ = cmd.Wait() // the recap says more
	spent := costOf(cmd.ProcessState, time.Since(began))

	// A line at a time, because Linux counts this process's peak in that of each child.
	wanted, found, last := regexp.MustCompile(recap), 0, ""
	must(output.Seek(0, 0))(f)
	lines := bufio.NewScanner(output)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		if last = cmp.Or(lines.Text(), last); strings.Contains(lines.Text(), "ok") && wanted.MatchString(strings.Join(strings.Fields(last), " ")) {
			found++
		}
	}
	if found != hosts {
		f.Fatalf("%d hosts of %d have the recap %q. The output ends: %s", found, hosts, recap, last)
	}
	return spent
}

// serve starts "sim serve" for an inventory, and returns what stops it.
func (f fleetFolder) serve(inventory, dir string, flags ...string) (stop func() cost) {
	cmd := f.command(append([]string{"sim", "serve", "-i", inventory, "--dir", dir}, flags...)...)
	said := must(cmd.StdoutPipe())(f)
	check(f, cmd.Start())
	f.Cleanup(func() { _ = cmd.Process.Kill() })
	must(bufio.NewReader(said).ReadString('\n'))(f)
	return func() cost {
		check(f, cmd.Process.Signal(os.Interrupt))
		check(f, cmd.Wait())
		return costOf(cmd.ProcessState, 0)
	}
}

func webHosts(first, count int) string {
	return fmt.Sprintf("[web]\nweb[%06d:%06d]\n[web:vars]\nansible_user=ops\n", first, first+count-1)
}

const fleetRecap = ": ok=20 changed=11 unreachable=0 failed=0 skipped=0 "

// playServed runs the fleet's playbook against simulators in processes of their own. Each
// serves so few hosts that it stays within common limits on open files.
func (f fleetFolder) playServed(hosts int, args ...string) (controller, simulators cost) {
	const each = 2500
	f.write("hosts.ini", webHosts(1, hosts))
	args = append(args, "site.yml", "-i", "hosts.ini")
	var stops []func() cost
	for first := 1; first <= hosts; first += each {
		name := fmt.Sprint("fleet", first)
		f.write(name+".ini", webHosts(first, min(each, hosts-first+1)))
		stops, args = append(stops, f.serve(name+".ini", name)), append(args, "-i", name+"/inventory.yml")
	}
	controller = f.play(hosts, fleetRecap, nil, args...)
	for _, stop := range stops {
		spent := stop()
		simulators.cpu, simulators.megabytes = simulators.cpu+spent.cpu, simulators.megabytes+spent.megabytes
	}
	return controller, simulators
}

func (f fleetFolder) playInProcess(hosts int, args ...string) (both, none cost) {
	f.write("hosts.ini", webHosts(1, hosts))
	return f.play(hosts, fleetRecap, nil, append(args, "site.yml", "-i", "hosts.ini", "--sim")...), cost{}
}

// mostGrowth is the goal for what ten times the work may cost.
const mostGrowth = 12

func reportGrowth(b *testing.B, small, large cost) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(large.wall.Seconds(), "s")
	b.ReportMetric(large.cpu.Seconds(), "cpu-s")
	b.ReportMetric(large.megabytes, "MB")
	slower, larger := large.wall.Seconds()/small.wall.Seconds(), large.megabytes/small.megabytes
	b.ReportMetric(slower, "times-the-time")
	b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "times-the-cpu")
	b.ReportMetric(larger, "times-the-memory")
	if max(slower, larger) > mostGrowth {
		b.Logf("MISSED: ten times the work should cost at most %d times as much", mostGrowth)
	}
}

// BenchmarkScaleFleet runs 20 tasks on 1,000 and on 10,000 simulated hosts. The goal is 30 s in one process,
// and 2 GB for the controller. Only "served" has the controller in a process of its own.
func BenchmarkScaleFleet(b *testing.B) {
	for _, way := range []struct {
		name string
		play func(fleetFolder, int, ...string) (cost, cost)
	}{{"served", fleetFolder.playServed}, {"in-process", fleetFolder.playInProcess}} {
		b.Run(way.name, func(b *testing.B) {
			f := newFleetFolder(b)
			small, _ := way.play(f, 1000)
			large, simulators := way.play(f, 10_000)
			if reportGrowth(b, small, large); simulators.cpu > 0 {
				b.ReportMetric(simulators.cpu.Seconds(), "simulator-cpu-s")
				b.ReportMetric(simulators.megabytes, "simulator-MB")
			}
			if simulators.cpu == 0 && large.wall > 30*time.Second || simulators.cpu > 0 && large.megabytes > 2000 {
				b.Log("MISSED: the goal is 30 s in one process, and 2 GB for the controller")
			}
		})
	}
}

// BenchmarkScaleShell is the same on 200 hosts without the agent, where modules run on the controller.
func BenchmarkScaleShell(b *testing.B) {
	controller, simulators := newFleetFolder(b).playServed(200, "--delivery", "shell")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(controller.wall.Seconds(), "s")
	b.ReportMetric(controller.cpu.Seconds(), "cpu-s")
	b.ReportMetric(controller.megabytes, "MB")
	b.ReportMetric(simulators.cpu.Seconds(), "simulator-cpu-s")
}

// BenchmarkScaleLogins pings, with 5 forks, 200 hosts that are 50 ms away, with and
// without logging in ahead. No upload of the agent competes with them.
func BenchmarkScaleLogins(b *testing.B) {
	const hosts = 200
	f := newFleetFolder(b)
	f.write("hosts.ini", webHosts(1, hosts))
	f.write("ping.yml", "- {hosts: all, gather_facts: false, tasks: [{ping: }]}")
	defer f.serve("hosts.ini", "fleet", "--sim-fault", "latency=50ms")()
	b.ReportMetric(0, "ns/op")
	for unit, env := range map[string][]string{"s": nil, "s-in-turn": {"SHEVEK_CONNECT_AHEAD=0"}} {
		b.ReportMetric(f.play(hosts, ": ok=1 ", env, "ping.yml", "-i", "hosts.ini", "-i", "fleet/inventory.yml", "--delivery", "shell").wall.Seconds(), unit)
	}
}

// shape is a play that goes to no node, so that all of its cost is the controller's.
type shape struct {
	name, keywords, tasks string
	ok                    int // in the recap, for each unit of work that a host has
	more                  int // and besides
	size                  int // the smaller one, if not the usual
	env                   []string
}

func (s shape) playbook(tasks string) string {
	return fmt.Sprintf("- {hosts: all, gather_facts: false, %s handlers: [{name: h, debug: {msg: h}}], tasks: [%s]}", s.keywords, tasks)
}

// grow runs a shape at a size and at ten times that. Each cost is the median of three.
func grow(b *testing.B, shapes []shape, size int, run func(fleetFolder, shape, int) cost) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			f := newFleetFolder(b)
			median := func(size int) cost {
				costs := []cost{run(f, s, size), run(f, s, size), run(f, s, size)}
				slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
				return costs[1]
			}
			size := cmp.Or(s.size, size)
			reportGrowth(b, median(size), median(10*size))
		})
	}
}

const (
	say    = "{debug: {msg: hello}}"
	change = "{debug: {msg: hello}, changed_when: true, notify: h}"
)

// BenchmarkScaleHosts goes from 2,000 hosts to 20,000.
func BenchmarkScaleHosts(b *testing.B) {
	const free, serial, fails = "strategy: free,", "serial: 1,", say + ", {fail: , when: 'inventory_hostname[-1] | int is even'}"
	grow(b, []shape{
		{name: "linear", tasks: say + "," + say, ok: 2},
		{name: "free", keywords: free, tasks: say + "," + say, ok: 2},
		{name: "host_pinned", keywords: "strategy: host_pinned,", tasks: say + "," + say, ok: 2},
		{name: "serial", keywords: serial, tasks: say + "," + say, ok: 2},
		{name: "end_host", tasks: say + ", {meta: end_host}," + say, ok: 1},
		{name: "end_host-free", keywords: free, tasks: say + ", {meta: end_host}," + say, ok: 1},
		{name: "end_host-serial", keywords: serial, tasks: say + ", {meta: end_host}," + say, ok: 1},
		{name: "failures", tasks: fails, ok: 1},
		{name: "failures-free", keywords: free, tasks: fails, ok: 1},
		{name: "failures-serial", keywords: "serial: 2,", tasks: fails, ok: 1},
		{name: "rescue-free", keywords: free, tasks: "{block: [{fail: }], rescue: [" + say + "], always: [" + say + "]}", ok: 2},
		{name: "run_once", tasks: "{set_fact: {x: 1}, run_once: true, register: r}, {assert: {that: x == 1}, when: 'inventory_hostname != groups.all[0]'}", ok: 1},
		{name: "delegate_to", tasks: "{set_fact: {x: 1}, delegate_to: '{{ groups.all[0] }}'}, {set_fact: {y: 1}, delegate_to: localhost, delegate_facts: true}", ok: 2},
		{name: "delegated-facts", tasks: "{set_fact: {'of_{{ inventory_hostname }}': 1}, delegate_to: localhost, delegate_facts: true}", ok: 1},
		{name: "handlers", tasks: change + ", {meta: flush_handlers}," + change, ok: 4},
		{name: "handlers-free", keywords: free, tasks: change + ", {meta: flush_handlers}," + change, ok: 4},
		{name: "include_tasks", tasks: "{include_tasks: tasks.yml, loop: ['{{ inventory_hostname }}']}", ok: 2},
		{name: "include_role", tasks: "{include_role: {name: app}, loop: ['{{ inventory_hostname }}']}", ok: 3},
		{name: "include_role-free", keywords: free, tasks: "{include_role: {name: app}}", ok: 3},
		{name: "group_by", tasks: "{group_by: {key: 'by_{{ inventory_hostname[-2:] }}'}}, {group_by: {key: 'of_{{ inventory_hostname }}'}}", ok: 2},
		{name: "group_by-groups", tasks: "{group_by: {key: some}, when: inventory_hostname in groups.all}", ok: 1},
		{name: "groups", tasks: "{assert: {that: [inventory_hostname in groups.all, groups.all | length > 1]}}", ok: 1},
		{name: "play_hosts", tasks: "{assert: {that: [inventory_hostname in ansible_play_hosts, 'ansible_play_hosts | first == ansible_play_batch[0]']}}", ok: 1},
		{name: "hostvars", tasks: "{set_fact: {x: 1}}, {assert: {that: 'hostvars[groups.all[0]].x == 1'}}", ok: 2},
		{name: "json", tasks: say + "," + say, ok: 2, env: []string{"ANSIBLE_STDOUT_CALLBACK=json"}},
		{name: "json-free", keywords: free, tasks: say + "," + say, ok: 2, env: []string{"ANSIBLE_STDOUT_CALLBACK=json"}},
	}, 2000, func(f fleetFolder, s shape, hosts int) cost {
		f.write("hosts.ini", fmt.Sprintf("web[000001:%06d]\n", hosts))
		f.write("shape.yml", s.playbook(s.tasks))
		return f.play(hosts, fmt.Sprintf(`: ok=%d |^"ok": %[1]d,$`, s.ok), s.env, "shape.yml", "-i", "hosts.ini")
	})
}

// playOnTwo runs tasks that do a number of units of work on each of two hosts.
func (f fleetFolder) playOnTwo(s shape, tasks string, units int) cost {
	f.write("shape.yml", s.playbook(tasks))
	return f.play(2, fmt.Sprintf(`: ok=%d .* failed=0 |^"ok": %[1]d,$`, s.ok*units+s.more), s.env, "shape.yml", "-i", "a,b")
}

// BenchmarkScaleTasks goes from 2,000 tasks to 20,000. In each, NTH is its number.
func BenchmarkScaleTasks(b *testing.B) {
	grow(b, []shape{
		{name: "debug", tasks: say, ok: 1},
		{name: "register", tasks: "{debug: {msg: hello}, register: rNTH}", ok: 1},
		{name: "set_fact", tasks: "{set_fact: {xNTH: 1}}", ok: 1},
		{name: "notify", tasks: change, ok: 1, more: 1},
		{name: "include_tasks", tasks: "{include_tasks: tasks.yml}", ok: 2},
		{name: "include_role", tasks: "{include_role: {name: app}}", ok: 2, more: 1},
		{name: "import_role", tasks: "{import_role: {name: app}}", ok: 1, more: 1},
	}, 2000, func(f fleetFolder, s shape, count int) cost {
		var tasks strings.Builder
		for i := range count {
			tasks.WriteString(strings.ReplaceAll(s.tasks, "NTH", fmt.Sprint(i)) + ",\n  ")
		}
		return f.playOnTwo(s, tasks.String(), count)
	})
}

// BenchmarkScaleItems goes from a loop of 2,000 items to one of 20,000.
func BenchmarkScaleItems(b *testing.B) {
	grow(b, []shape{
		{name: "register", tasks: "debug: {msg: '{{ item }}'}, register: r", more: 1},
		{name: "extended", tasks: "debug: {msg: '{{ ansible_loop.index }}'}, loop_control: {extended: true, extended_allitems: false}", more: 1},
		{name: "set_fact", tasks: "set_fact: {'x{{ item }}': 1}", more: 1},
		{name: "sum", tasks: "set_fact: {sum: '{{ sum | default(0) + item }}'}", more: 1},
		{name: "append", tasks: "set_fact: {all: '{{ all | default([]) + [item] }}'}", more: 1},
		{name: "union", tasks: "set_fact: {all: '{{ all | default([]) | union([item | string, {1: item // 2}]) }}'}", more: 1},
		{name: "unique", tasks: "set_fact: {all: '{{ (all | default([]) + [(item // 2) | string]) | unique }}'}", more: 1},
		{name: "combine", tasks: "set_fact: {all: '{{ all | default({}) | combine({item: {1: [item]}}) }}'}", more: 1},
		{name: "group", tasks: "vars: {by: {0: [], 1: []}}, set_fact: {by: '{{ by | combine({item % 2: by[item % 2] + [[item]]}) }}'}", more: 1},
		{name: "add_host", tasks: "add_host: {name: 'new{{ item }}', groups: new}, when: item | string not in groups.all}, {debug: {msg: hello}, when: inventory_hostname == 'b'", more: 1},
		{name: "include_tasks", tasks: "include_tasks: tasks.yml", ok: 2},
		{name: "include_role", tasks: "include_role: {name: app}", ok: 2, more: 1},
		{name: "json", tasks: "debug: {msg: '{{ item }}'}", more: 1, env: []string{"ANSIBLE_STDOUT_CALLBACK=json"}},
	}, 2000, func(f fleetFolder, s shape, items int) cost {
		return f.playOnTwo(s, fmt.Sprintf("{loop: '{{ range(%d) | list }}', %s}", items, s.tasks), items)
	})
}
