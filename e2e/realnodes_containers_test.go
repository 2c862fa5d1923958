//go:build containers

package e2e

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"shevek/e2e/lab"
	"shevek/simnode"
	"shevek/simnode/simrun"
)

func imageOf(t testing.TB, recipe lab.Recipe) string {
	needDocker(t)
	return must(recipe.Image(t.Context()))(t)
}

// fleetOf returns a fleet file with these entries, in which IMAGE stands for a node's image. That has systemd.
func fleetOf(t testing.TB, entries string) string {
	return "version: 1\nnodes:" + strings.ReplaceAll(entries, "IMAGE", `"`+imageOf(t, lab.NodeRecipe())+`"`)
}

func upWithContainers(t testing.TB, nodes ...simnode.Node) *simrun.Nodes {
	up := must(simrun.Up(t.Context(), simnode.Fleet{Nodes: nodes, Agent: program("shevek")}, simrun.Options{}))(t)
	t.Cleanup(up.Close)
	return up
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(string(must(exec.Command("docker", args...).Output())(t)))
}

func TestImageNodesBesideSimulatedOnes(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", fleetOf(t, `
- {hosts: plain, image: IMAGE, network: private, env: {GIVEN: "a b", LINES: "1\n2"}}
- hosts: described
  image: IMAGE
  network: private
  users: {ann: {sudo: nopasswd}, ops: }
  unix_groups: {deploy: [ann]}
  files: {/srv/app/conf: {content: "x", owner: ann, group: deploy, mode: "0640"}}
  mounts: {/etc/apt: {read_only: true}, /srv: {free: 8K}}
  packages: [nginx]
  services: {nginx: {running: true, enabled: true}}
- {hosts: simulated, any_user: true}
`), "hosts", `
plain ansible_host=127.0.0.1 ansible_port=1
described ansible_connection=community.docker.docker ansible_host=another-container
simulated
`, "p.yml", `
- hosts: plain
  gather_facts: false
  tasks:
  - {shell: 'echo "$(hostname) $(id -un) $(cat /proc/1/comm) $GIVEN $LINES ${CONTROLLERS:-unset}"', register: r, failed_when: 'r.stdout != "plain root systemd a b 1\n2 unset"'}
  - {command: id -un, remote_user: dev, register: r, failed_when: r.stdout != 'dev'}
  - {command: id -un, become: true, become_user: www-data, register: r, failed_when: r.stdout != 'www-data'}
  - {command: hostname, connection: local, register: r, failed_when: r.stdout != 'plain'}
  - {setup: {gather_subset: virtual}, register: r, failed_when: "r.ansible_facts.ansible_virtualization_type != 'docker'"}
  - {raw: tty, register: r, failed_when: r.stdout_lines != 'not a tty'.splitlines()}
  - {uri: {url: "http://described/"}}
  - {command: hostname, delegate_to: described, register: r, failed_when: r.stdout != 'described'}
  - {command: uname -r, delegate_to: simulated, register: r, failed_when: "'simulated' not in r.stdout"}
  # The rights to change the machine: SYS_MODULE, SYS_RAWIO, SYS_ADMIN, SYS_BOOT and SYS_TIME.
  - {shell: "for p in 1 self; do echo $((0x$(sed -n 's/^CapBnd:.//p' /proc/$p/status) & 0x2630000)); done", register: r, failed_when: 'r.stdout != "0\n0"'}
  - {shell: "test ! -w /proc/sys/vm/swappiness && test ! -e /sys/fs/cgroup/systemd/release_agent && test -e /sys/fs/cgroup/cgroup.type -o -d /sys/fs/cgroup/systemd"}
- hosts: described
  gather_facts: false
  tasks:
  - {shell: "id -Gn; stat -c '%U %G %a' /srv/app/conf; ls /srv/packages/Packages", register: r, failed_when: 'r.stdout != "ann deploy\nann deploy 640\n/srv/packages/Packages"'}
  - {command: sudo -n true, remote_user: ops, register: r, failed_when: r.rc == 0}
  - {service: {name: nginx, state: started, enabled: true}, become: true, register: r, failed_when: r is changed}
  - {shell: "test -s /etc/apt/sources.list && touch /etc/apt/x", become: true, register: r, failed_when: "'Read-only' not in r.stderr"}
  - {shell: "head -c 8192 /dev/zero >/srv/a && echo fits && head -c 1 /dev/zero >/srv/b", become: true, register: r, failed_when: "r.stdout != 'fits' or 'No space' not in r.stderr"}
  - {ping: , delegate_to: elsewhere.example.test, register: r, ignore_errors: true}
`)
	out := expect(t, dir, "CONTROLLERS=secret shevek playbook -i hosts p.yml --sim fleet.yml -vvv", 0, "has no host named elsewhere.example.test", "ignored=1")
	if strings.Contains(out, "<plain> CALL ansible.legacy.command (shell") || !strings.Contains(out, "<plain> CALL ansible.legacy.command (agent as www-data)") {
		t.Errorf("a task has had to do without the agent:\n%s", out)
	}
}

// TestFaultsOnImageNodes holds the faults of a fleet file to what real Ansible did against a real sshd.
func TestFaultsOnImageNodes(t *testing.T) {
	few := []string{"requiretty with password", "not in sudoers with password", "noexec", "home out of blocks", "no python", "noisy login", "dpkg lock", "dropped connection"}
	for _, f := range faults() {
		if testing.Short() && !slices.Contains(few, f.name) {
			continue
		}
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			node := labNode("n1")
			node.Container = &simnode.Container{Image: imageOf(t, lab.NodeRecipe()), Networks: []string{simnode.NoNetwork}}
			node.Paths = map[string]simnode.Path{"/opt": {Directory: true, Mode: 0o777}, "/opt/probe": {Content: "old\n", Owner: "dev"}}
			if slices.Contains(f.probes, "service") { // the record is of a host with init scripts
				node.Packages = []string{"nginx"}
				node.Container.Command = []string{"sleep", "infinity"}
			}
			if f.sim != "" {
				node.Faults = []simnode.Fault{f.sim}
				f.access = nil
			}
			server := upWithContainers(t, node).Server()
			check(t, server.Listen(simnode.ListenOptions{}))
			f.checkShevek(t, f.workdir(t, accessTo(server)))
		})
	}
}

func TestFaultsFromTheFlagOnAnImageNode(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", fleetOf(t, " [{hosts: a, image: IMAGE, network: none}]"), "p.yml", playHead+`  become: true
  tasks:
  - {command: sudo -kn true, become: false, register: r, failed_when: "'password is required' not in r.stderr"}
  - {shell: "df --output=avail ~ann | tail -n 1", register: r, failed_when: r.stdout | int != 0}
  - apt: {name: nginx}
  - service: {name: nginx, state: started}
`)
	expect(t, dir, "shevek playbook -i a, p.yml -u ann -e ansible_become_password=any --sim fleet.yml --sim-fault sudo-password --sim-fault full-disk --sim-fault failing-service=nginx",
		2, "ok=3", "Unable to start service nginx")
}

// TestImageNodeOnARemoteEngine has a docker that, like one on another machine, can mount no file of this one.
func TestImageNodeOnARemoteEngine(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", fleetOf(t, ` [{hosts: a, image: IMAGE, network: none, env: {A: hidden-1, B: "hidden-2\n"}, users: {ann: {password: hidden-3}}}]`),
		"docker", "#!/bin/sh\necho \"$*\" >>commands\ncase $* in *type=bind*) exit 125;; esac\nexec "+must(exec.LookPath("docker"))(t)+` "$@"`)
	expect(t, dir, "chmod +x docker; PATH=$PWD:$PATH shevek run all -i a, -m ping --sim fleet.yml", 0, "pong")
	if commands := string(must(os.ReadFile(dir + "/commands"))(t)); strings.Contains(commands, "hidden") || strings.Contains("\n"+commands, "\npull") || !strings.Contains(commands, "\ncp ") {
		t.Errorf("docker was given:\n%s", commands)
	}
}

func TestImageNodeSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		"image: shevek-test-absent:1":                  "docker pull shevek-test-absent:1",
		"image: IMAGE, command: 'sh -c \"exit 3\"'":    "first process has ended with status 3",
		"image: IMAGE, packages: [shevek-test-absent]": "Cannot install the packages shevek-test-absent",
	} {
		dir := project(t, "fleet.yml", fleetOf(t, " [{hosts: a, network: none, "+entry+"}]"))
		expect(t, dir, "shevek run all -i a, -m ping --sim fleet.yml", 1, "Cannot start the container of a", want)
	}
	dir := project(t, "fleet.yml", fleetOf(t, " [{hosts: a, image: IMAGE}]"))
	expect(t, dir, "PATH="+binDir+" shevek run all -i a, -m ping --sim fleet.yml", 1, "Install docker or podman")
}

func TestImageNodeLeavesAMountedFolderAlone(t *testing.T) {
	t.Parallel()
	home := project(t, "precious", "x")
	dir := project(t, "fleet.yml", fleetOf(t, " [{hosts: a, image: IMAGE, network: none, users: {ops: }, faults: no-home, run_args: [-v, '"+home+":/home/ops/work']}]"))
	expect(t, dir, "shevek run all -i a, -m ping --sim fleet.yml", 1, "/home/ops/work is mounted from outside")
	must(os.Stat(home + "/precious"))(t)
}

func TestServedImageNode(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", fleetOf(t, `
- {hosts: real, image: IMAGE, network: none, any_user: true, packages: [nginx], services: {nginx: }}
- {hosts: simulated, any_user: true}
`))
	expect(t, dir, `shevek sim serve fleet.yml >log 2>&1 & trap 'kill $!; wait; cat log' EXIT
until grep -q Serving log; do kill -0 $! || exit; sleep 0.1; done
run() { host=$1; shift; shevek run $host -i .shevek-sim/inventory.yml -e ansible_user=ann -b "$@"; }
run real -m lineinfile -a 'path=/etc/debian_version line=more'; run real -m service -a 'name=nginx state=started'
shevek sim diff --mark | tee first; ! grep -q 'passwd\|/home/ann ' first || exit 1
run simulated -m raw -a psql; grep -q 'simulated: psql' log || exit 1
run real -m file -a 'path=/usr/bin/which state=absent'; shevek sim diff real --json`,
		0, "~ /etc/debian_version", "+more", "~ service nginx  started", "simulated: unchanged", `"path": "/usr/bin/which"`)
}

// awaitGone waits until the engine has nothing of a fleet, nor the volume.
func awaitGone(t *testing.T, label, volume string) {
	left := ""
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		left = docker(t, "ps", "-aq", "--filter", label) + docker(t, "network", "ls", "-q", "--filter", label) + docker(t, "volume", "ls", "-q", "--filter", "name="+volume)
		if left == "" {
			return
		}
	}
	t.Fatalf("these are left: %s", left)
}

// madeFor waits for the container of a host, and returns the filter of its fleet, and its volume.
func madeFor(t *testing.T, host string) (label, volume string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		listed := docker(t, "ps", "-a", "--no-trunc", "--filter", "name="+host, "--format", `{{.Label "shevek.fleet"}} {{.Mounts}}`)
		if found := regexp.MustCompile(`^(\w+) .*\b([0-9a-f]{64})\b`).FindStringSubmatch(listed); found != nil {
			return "label=shevek.fleet=" + found[1], found[2]
		}
	}
	t.Fatal("no container was made")
	return "", ""
}

func TestImageNodesAreRemoved(t *testing.T) {
	for name, end := range map[string][]syscall.Signal{
		"two interrupts": {syscall.SIGINT, syscall.SIGINT}, "SIGTERM": {syscall.SIGTERM}, "SIGHUP": {syscall.SIGHUP},
		"SIGKILL": {syscall.SIGKILL}, "SIGKILL at the start": {syscall.SIGKILL}, "closed pipe and a failure": nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := "h" + strings.ToLower(rand.Text())
			wait := map[bool]string{true: "1", false: "600"}[end == nil]
			cmd := exec.CommandContext(t.Context(), program("shevek"), "playbook", "-i", host+",", "p.yml", "--sim", "fleet.yml")
			cmd.Dir = project(t, "fleet.yml", fleetOf(t, " [{hosts: "+host+", image: IMAGE, network: private, run_args: --volume /data}]"),
				"p.yml", playHead+"  tasks: [{ping: }, {name: waiting, command: sleep "+wait+"}, {fail: }]")
			cmd.Env = []string{"PATH=" + searchPath(), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
			detach(cmd)
			output := must(cmd.StdoutPipe())(t)
			check(t, cmd.Start())
			label, volume := madeFor(t, host)
			for lines := bufio.NewScanner(output); !strings.HasSuffix(name, "start") && !strings.Contains(lines.Text(), "waiting"); {
				if !lines.Scan() {
					t.Fatal("the run has ended early")
				}
			}
			check(t, output.Close())
			for _, signal := range end {
				_ = syscall.Kill(-cmd.Process.Pid, signal) // to its group, as a terminal does; the first may have ended it
				time.Sleep(20 * time.Millisecond)
			}
			if cmd.Wait() == nil {
				t.Error("the run has succeeded")
			}
			awaitGone(t, label, volume)
		})
	}
}

func TestKeptImageNode(t *testing.T) {
	t.Parallel()
	host := "h" + strings.ToLower(rand.Text())
	nodes := upWithContainers(t, simnode.Node{Name: host, Users: []simnode.User{{Name: "ann"}}, Container: &simnode.Container{
		Image: imageOf(t, lab.NodeRecipe()), Networks: []string{simnode.PrivateNetwork}, Args: []string{"--volume", "/data"},
	}})
	label, volume := madeFor(t, host)
	kept := nodes.Keep()[0]
	nodes.Close()
	login := exec.Command(kept.Login[0], slices.Replace(kept.Login[1:], 1, 2, "-i")...) // with no terminal
	login.Stdin = strings.NewReader("id -un; hostname")
	if out, err := login.CombinedOutput(); string(out) != "ann\n"+host+"\n" {
		t.Errorf("%q gives %q, %v", kept.Login, out, err)
	}
	check(t, exec.Command(kept.Remove[0], kept.Remove[1:]...).Run())
	awaitGone(t, label, volume)
}

// TestRecordedValidateOnAnImageNode takes a failure that rests on a file of the host and on what
// the real nginx makes of it from a recording to a container, and proves a fix there.
func TestRecordedValidateOnAnImageNode(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.Nodes("n1")...)
	must(fleet.Nodes[0].Sh(t.Context(), "apt-get install -y nginx; "+requireTTY+"; echo 'sendfile on;' >/etc/nginx/tuning.conf"))(t)
	const config = "events {}\nhttp {\n  %s\n  include /etc/nginx/tuning.conf;\n}\n"
	dir := workdir(t, fleet.Access, map[string]string{"nginx.conf.j2": fmt.Sprintf(config, "sendfile on;"), "p.yml": playHead + `  become: true
  tasks: [{template: {src: nginx.conf.j2, dest: /etc/nginx/nginx.conf, validate: "nginx -t -c %s"}}]
`})
	const run, complaint = "shevek playbook -i nodes.ini p.yml ", `directive is duplicate in /etc/nginx/tuning.conf:1`
	expect(t, dir, run+"--record run.rec", 2, complaint)
	expect(t, dir, "shevek diagnose --from run.rec --save fleet.yml --image "+imageOf(t, lab.NodeRecipe()), 2, "Saved these hosts")
	expect(t, dir, run+"--sim fleet.yml", 2, complaint)
	check(t, os.WriteFile(dir+"/nginx.conf.j2", fmt.Appendf(nil, config, ""), 0o644))
	expect(t, dir, run+"--replay run.rec", 8)
	expect(t, dir, run+"--sim fleet.yml", 0, "changed=1")
}

// BenchmarkImageNodes gives the time to start containers, to run a task on one, and to remove them.
func BenchmarkImageNodes(b *testing.B) {
	for _, count := range []int{1, 4} {
		b.Run(fmt.Sprintf("nodes=%d", count), func(b *testing.B) {
			var nodes []simnode.Node
			for i := range count {
				nodes = append(nodes, simnode.Node{Name: fmt.Sprint("n", i), Container: &simnode.Container{Image: imageOf(b, lab.SandboxRecipe()), Networks: []string{simnode.NoNetwork}}})
			}
			var start, removal time.Duration
			for b.Loop() {
				began := time.Now()
				up := must(simrun.Up(b.Context(), simnode.Fleet{Nodes: nodes, Agent: program("shevek")}, simrun.Options{}))(b)
				start += time.Since(began)
				began = time.Now()
				up.Close()
				removal += time.Since(began)
			}
			b.ReportMetric(start.Seconds()/float64(b.N), "s/start")
			b.ReportMetric(removal.Seconds()/float64(b.N), "s/removal")
		})
	}
	b.Run("reading", func(b *testing.B) { benchmarkImageTask(b, "  - command: 'true'\n") })
	b.Run("changing", func(b *testing.B) { benchmarkImageTask(b, "  - command: touch /tmp/x\n") })
}

func benchmarkImageTask(b *testing.B, task string) {
	const tasks = 200
	dir := project(b, "fleet.yml", fleetOf(b, " [{hosts: a, image: IMAGE, network: none}]"),
		"few.yml", playHead+"  tasks:\n"+task, "many.yml", playHead+"  tasks:\n"+strings.Repeat(task, tasks+1))
	var extra time.Duration
	for b.Loop() {
		for playbook, sign := range map[string]time.Duration{"few.yml": -1, "many.yml": 1} {
			began := time.Now()
			if out := execute(b, dir, program("shevek"), "playbook", "-i", "a,", playbook, "--sim", "fleet.yml"); out.Status != 0 {
				b.Fatal(out)
			}
			extra += sign * time.Since(began)
		}
	}
	b.ReportMetric(extra.Seconds()*1000/tasks/float64(b.N), "ms/task")
}
