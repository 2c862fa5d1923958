//go:build containers

package e2e

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha1"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"shevek/core/delivery/agent"
	"shevek/e2e/lab"
)

var (
	killCount = flag.Int("kills", 6, "how many runs TestKills interrupts")
	killSeed  = flag.Uint64("kill-seed", 1, "what TestKills draws its victims and moments from")
)

// What must be left nowhere but in the files that the playbook puts it in.
const vaultedSecret, hiddenSecret = "vaulted-6b1f0c", "hidden-93ad27"

// killPatience is far more than a run or a node's clearing up takes, and far less than a hold.
const killPatience = 2 * time.Minute

// A victim is what is killed.
type victim string

const (
	theConnection victim = "connection"
	theSession    victim = "session" // the agent, the shell, or the shell that takes the agent's upload
	theServer     victim = "sshd"
	theController victim = "controller"
	theSudo       victim = "sudo"
	theAnswers    victim = "silence" // sshd is stopped, and killed only when the controller has given up
)

// kill is one interruption of a run.
type kill struct {
	number   int
	victim   victim
	mode     string
	tasks    []string // that are run
	task     string   // that is hit
	share    float64  // how far into the task's usual time
	held     bool     // instead, while the task's command is running, which would take ten minutes
	terminal bool     // sudo has requiretty
	pick     int      // among processes that fit
}

func killTasks() []string {
	return []string{"login", "small", "large", "tree", "template", "lineinfile", "validate", "script", "unarchive", "command"}
}

// drawKills goes through every victim in every mode, and leaves the rest to chance.
func drawKills(seed uint64, count int) []kill {
	random, tasks, modes := rand.New(rand.NewPCG(seed, 0)), killTasks(), []string{"auto", "agent", "shell"}
	victims := []victim{theSession, theConnection, theServer, theController, theSession, theSudo, theConnection, theServer, theController, theAnswers}
	kills := make([]kill, count)
	for i := range kills {
		at := random.IntN(len(tasks))
		k := kill{
			number: i, victim: victims[i%len(victims)], mode: modes[i%len(modes)], task: tasks[at], tasks: tasks[at:min(at+2, len(tasks))],
			share: random.Float64(), terminal: random.IntN(4) == 0, pick: random.IntN(1 << 16),
		}
		if random.IntN(5) == 0 { // most runs are short, to leave time for more of them
			k.tasks = tasks
		}
		// A script has a channel of its own, and rightly goes on when a session dies.
		canHold := k.task == "validate" || k.task == "command" || k.task == "script" && k.victim != theSession && k.victim != theSudo
		k.held = random.IntN(3) > 0 && canHold
		kills[i] = k
	}
	return kills
}

// TestKills interrupts a run again and again. Each time the run must end, every file must
// be wholly old or wholly new, nothing else may be left on the node, and the next run must
// bring it to the state that an undisturbed one does.
func TestKills(t *testing.T) {
	t.Parallel()
	const killsPerNode = 50
	for kills := range slices.Chunk(drawKills(*killSeed, *killCount), killsPerNode) {
		t.Run(fmt.Sprint("from-", kills[0].number), func(t *testing.T) {
			t.Parallel()
			r, failed := newKillRig(t), 0
			r.rehearse()
			for _, k := range kills {
				t.Run(fmt.Sprintf("%d-%s-%s-%s", k.number, k.victim, k.mode, k.task), func(t *testing.T) {
					if r.in(t).survive(k) != 0 {
						failed++
					}
				})
			}
			t.Logf("%d kills, of which %d made the run fail", len(kills), failed)
		})
	}
}

// survive makes one kill and all the checks, and returns the status of the run that it hit.
func (r *killRig) survive(k kill) int {
	r.prepare(k)
	before, out := r.manifest(), r.interrupt(k)
	defer func() {
		if r.Failed() {
			r.Logf("%+v: status %d\n%s", k, out.Status, out.Stdout)
		}
	}()
	if !slices.Contains([]int{0, 2, 4, -1}, out.Status) || k.held && out.Status == 0 {
		r.Errorf("the run ended with status %d", out.Status)
	}
	r.checkClean()
	state := r.manifest()
	for _, line := range state {
		if !slices.Contains(before, line) && !slices.Contains(r.wanted, line) {
			r.Errorf("neither old nor new: %s", line)
		}
	}
	if out.Status != 0 {
		r.node.sh("rm -f /run/kills/*")
		r.complete(k.mode, k.tasks)
		r.checkClean()
		state = r.manifest()
	}
	if !slices.Equal(state, r.wanted) {
		r.Errorf("after a whole run the node has:\n%s", strings.Join(state, "\n"))
	}
	return out.Status
}

// TestWhatIsNoLoss has a session closed between the sending of a script and its start, and
// a command that breaks its input's pipe.
func TestWhatIsNoLoss(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe(), Server: requireTTY + "; mkdir -p /run/sshd; exec /usr/sbin/sshd -D -e -o MaxSessions=1"})
	dir := workdir(t, fleet.Access, map[string]string{"script.sh": "echo ran as $(id -un)", "site.yml": playHead + `  become: true
  tasks:
    - {shell: "exec <&-; sleep 0.2", args: {stdin: "{{ 'x' * 200000 }}"}}
    - script: script.sh
`})
	for _, mode := range []string{"shell", "agent"} {
		expect(t, dir, "ansible-playbook -i nodes.ini site.yml -v --delivery "+mode, 0, "ran as root")
	}
}

// killRig is one node, and a project for it.
type killRig struct {
	*testing.T
	node   *console
	proxy  *lab.Proxy
	dir    string
	wanted []string                    // the manifest after an undisturbed run
	usual  map[[2]string]time.Duration // by mode and task
}

func newKillRig(t *testing.T) *killRig {
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe(), Server: "mkdir -p /run/sshd; while :; do /usr/sbin/sshd -D -e; done"})
	access, proxy := behindProxy(t, fleet.Access)
	large := make([]byte, 500_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large) // it never fails
	dir := workdir(t, access, map[string]string{
		"site.yml": string(must(os.ReadFile("testdata/kills/site.yml"))(t)), "large": string(large), "pass": "x",
		"secrets.yml": fmt.Sprintf("{vaulted: %s, password: %s}", vaultedSecret, lab.Password), "vars.yml": "hidden: " + hiddenSecret,
		"conf.j2": "{% for i in range(100) %}{{ i }} {{ vaulted }}\n{% endfor %}", "script.sh": "#!/bin/sh\nhold script\n",
	})
	expect(t, dir, `mkdir tree unarchive && head -c 5000 large | split -b 1000 -d -a 1 - tree/ && split -b 50000 large unarchive/ &&
		echo `+vaultedSecret+` >unarchive/key && tar -czf archive.tar.gz unarchive && ansible-vault encrypt --vault-password-file pass secrets.yml`, 0)
	r := &killRig{T: t, node: openConsole(t, fleet.Nodes[0]), proxy: proxy, dir: dir, usual: map[[2]string]time.Duration{}}
	r.node.sh(string(must(os.ReadFile("testdata/kills/node.sh"))(t)))
	return r
}

func (r killRig) in(t *testing.T) *killRig {
	node := *r.node
	r.T, r.node, node.t = t, &node, t
	return &r
}

// rehearse times an undisturbed run of the agent and the shell, and notes the state that both leave.
func (r *killRig) rehearse() {
	for _, mode := range []string{"agent", "shell"} {
		r.prepare(kill{tasks: killTasks()})
		steps := r.complete(mode, killTasks())
		for i, step := range steps[:len(steps)-1] {
			r.usual[[2]string{mode, step.task}] = steps[i+1].began.Sub(step.began)
			r.usual[[2]string{"auto", step.task}] = r.usual[[2]string{mode, step.task}] // it starts as the shell
		}
		r.checkClean()
		got := r.manifest()
		if r.wanted != nil && !slices.Equal(got, r.wanted) {
			r.Fatalf("%s leaves\n%q\nand not\n%q", mode, got, r.wanted)
		}
		r.wanted = got
	}
	for _, name := range []string{"large", "tree/4", "unarchive/key"} {
		if line := fmt.Sprintf("%x  ./%s", sha1.Sum(must(os.ReadFile(filepath.Join(r.dir, name)))(r.T)), name); !slices.Contains(r.wanted, line) {
			r.Fatalf("the node lacks %s", line)
		}
	}
}

func (r *killRig) prepare(k kill) {
	script := "reset " + strings.Join(k.tasks, " ")
	if k.mode == "auto" || k.task == "login" {
		script += "; forget_agent"
	}
	if k.terminal {
		script += "; require_tty"
	}
	if k.held {
		script += "; : >/run/kills/hold-" + k.task
	}
	r.node.sh(script)
}

// milestone is the start of a task, or with no task that of the recap.
type milestone struct {
	task  string
	began time.Time
}

// play runs the playbook, and calls during with its process as each milestone is reached.
func (r *killRig) play(mode string, tasks []string, during func(milestone, *os.Process), env ...string) lab.Output {
	ctx, cancel := context.WithTimeout(r.Context(), killPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program("ansible-playbook"), "-i", "nodes.ini", "site.yml", "-e", "@vars.yml", "--vault-password-file", "pass",
		"--delivery", mode, "--tags", strings.Join(tasks, ","))
	cmd.Dir, cmd.Env = r.dir, append(env, "PATH="+searchPath(), "HOME="+r.dir)
	detach(cmd)
	output := must(cmd.StdoutPipe())(r.T)
	cmd.Stderr = cmd.Stdout
	check(r.T, cmd.Start())
	var said strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(output, &said)); lines.Scan(); {
		if heading, ok := strings.CutPrefix(lines.Text(), "TASK ["); ok {
			during(milestone{heading[:strings.Index(heading, "]")], time.Now()}, cmd.Process)
		} else if strings.HasPrefix(lines.Text(), "PLAY RECAP") {
			during(milestone{began: time.Now()}, cmd.Process)
		}
	}
	if _ = cmd.Wait(); ctx.Err() != nil {
		r.Errorf("the run hung:\n%s", r.node.sh("strays"))
	}
	return lab.Output{Stdout: said.String(), Status: cmd.ProcessState.ExitCode()}
}

// complete runs the playbook to its end.
func (r *killRig) complete(mode string, tasks []string) (steps []milestone) {
	if out := r.play(mode, tasks, func(s milestone, _ *os.Process) { steps = append(steps, s) }); out.Status != 0 {
		r.Fatalf("an undisturbed run gave status %d:\n%s", out.Status, out.Stdout)
	}
	return steps
}

func (r *killRig) interrupt(k kill) lab.Output {
	var env []string
	if k.victim == theAnswers {
		env = []string{"SHEVEK_STALL_TIMEOUT=3", "ANSIBLE_TIMEOUT=3"}
		defer r.node.sh("kill -KILL $(connections)")
	}
	return r.play(k.mode, k.tasks, func(s milestone, controller *os.Process) {
		if s.task != k.task {
			return
		}
		if !k.held {
			time.Sleep(time.Duration(k.share * float64(r.usual[[2]string{k.mode, k.task}])))
		} else if left := r.await("[ -e /run/kills/held ] || echo the command has not started"); left != "" {
			r.Error(left)
		}
		r.strike(k, controller)
	}, env...)
}

func (r *killRig) strike(k kill, controller *os.Process) {
	switch k.victim {
	case theConnection:
		r.proxy.Cut()
	case theController:
		_ = controller.Kill() // it may have ended
	case theServer:
		r.node.sh("kill -KILL $(servers)")
	case theAnswers:
		r.node.sh("kill -STOP $(connections)")
	case theSession, theSudo:
		list := map[victim]string{theSession: "sessions", theSudo: "sudos"}[k.victim]
		if k.held { // all, so that the one with the command is among them
			r.node.sh("kill -KILL $(" + list + ")")
			return
		} else if k.victim == theSession {
			list += "; uploads"
		}
		r.node.sh(fmt.Sprintf(`set -- $(%s); [ $# = 0 ] || { shift $((%d %% $#)); kill -KILL $1; }`, list, k.pick))
	}
}

// await runs a script until it prints nothing, and returns what it printed last.
func (r *killRig) await(script string) string {
	for deadline := time.Now().Add(killPatience / 4); ; time.Sleep(50 * time.Millisecond) {
		if said := r.node.sh(script); said == "" || time.Now().After(deadline) {
			return said
		}
	}
}

func (r *killRig) manifest() []string {
	return strings.Split(strings.TrimSpace(r.node.sh("manifest")), "\n")
}

// checkClean waits for the node's processes to end, and looks for what they left.
func (r *killRig) checkClean() {
	if left := r.await("strays"); left != "" {
		r.Errorf("processes are left:\n%s", left)
		r.node.sh("kill -KILL $(strays | cut -d ' ' -f 1)")
	}
	size := len(must(agent.ReadAgent(program("shevek")))(r.T).Content)
	script := fmt.Sprintf("litter %d; leaks -e %s -e %s -e %s", size, vaultedSecret, hiddenSecret, lab.Password)
	if left := r.node.sh(script); left != "" {
		r.Errorf("files are left:\n%s%s", left, r.node.sh("cat /tmp/*.race.* 2>/dev/null"))
		r.node.sh("rm -rf $(" + script + ")")
	}
}

// console is a root shell in a container. It answers far sooner than a new docker exec,
// and does not depend on sshd.
type console struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
}

func openConsole(t *testing.T, node *lab.Container) *console {
	cmd := exec.Command("docker", "exec", "-i", node.ID(), "sh")
	in, out := must(cmd.StdinPipe())(t), must(cmd.StdoutPipe())(t)
	check(t, cmd.Start())
	t.Cleanup(func() { check(t, cmp.Or(in.Close(), cmd.Wait())) })
	return &console{t, in, bufio.NewReader(out)}
}

// sh returns all that a script prints.
func (c *console) sh(script string) string {
	must(fmt.Fprintf(c.in, "{ %s\n} </dev/null 2>&1; printf '\\0'\n", script))(c.t)
	return strings.TrimSuffix(must(c.out.ReadString(0))(c.t), "\x00")
}
