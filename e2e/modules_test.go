//go:build containers

package e2e

import (
	_ "embed"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

var everyShell = flag.Bool("every-shell", false, "replay each sandbox case on dash, bash and BusyBox, and not on just one")

//go:embed testdata/busybox-node.sh
var busyboxNode string

// userland is a node's /bin/sh and the utilities that go with it.
type userland struct {
	name  string
	setUp string // a script, whose arguments are the programs that must stay GNU's
	path  string // the PATH of a case's script
}

func userlands() []userland {
	return []userland{
		{"dash", "true", lab.SystemPath},
		{"bash", "ln -sf bash /bin/sh", lab.SystemPath},
		{"busybox", busyboxNode, "/usr/gnu:" + lab.SystemPath},
	}
}

// TestSandboxCases replays the cases that change a whole machine, each time in a
// fresh container. Under shell delivery they take turns at the userlands, and -short
// gives the slowest only to the agent.
func TestSandboxCases(t *testing.T) {
	needDocker(t)
	slowest := []string{"apt", "dnf", "dnf-groups", "dnf5", "dnf5-settings", "firewalld", "firewalld-offline", "galaxy-collections", "galaxy-roles", "git", "molecule", "pip", "pull", "systemd", "ufw", "unarchive", "user"}
	cases := slices.DeleteFunc(must(casefile.Find("cases"))(t), func(c *casefile.Case) bool {
		_, sandboxed := c.Sandbox()
		return !sandboxed
	})
	for i, c := range cases {
		t.Run(caseName(c), func(t *testing.T) {
			t.Parallel()
			lands := userlands()
			if testing.Short() && slices.Contains(slowest, caseName(c)) {
				lands = nil
			} else if !*everyShell {
				lands = lands[i%len(lands):][:1]
			}
			replayInSandbox(t, c, recording(t, c), lands)
		})
	}
}

// TestModuleCasesOnOtherShells replays under bash and BusyBox the cases that TestCases
// gives to this machine's own sh. They keep to their folders, so they share a container.
func TestModuleCasesOnOtherShells(t *testing.T) {
	needDocker(t)
	for _, land := range userlands()[1:] {
		t.Run(land.name, func(t *testing.T) {
			t.Parallel()
			box := startSandbox(t, nil)
			cases := must(casefile.Find("cases/module"))(t)
			var gnu []string
			for _, c := range cases {
				gnu = append(gnu, c.GNU()...)
			}
			box.install(t, land, gnu)
			for _, c := range cases {
				t.Run(caseName(c), func(t *testing.T) {
					work, out := box.run(t, c, land.path, "SHEVEK_DELIVERY=shell")
					compare(t, recording(t, c), work, out)
				})
			}
		})
	}
}

// TestFactsAgainstAnsible runs real Ansible too, since no recording would suit
// another machine's processors and disks.
func TestFactsAgainstAnsible(t *testing.T) {
	needDocker(t)
	t.Parallel()
	c := must(casefile.Find("testdata/facts.txtar"))(t)[0]
	needs, _ := c.Sandbox()
	work, out := startSandboxOf(t, lab.Sandbox{Needs: needs, Newest: c.Newest()}).run(t, c, lab.SystemPath, "ANSIBLE_PIPELINING=1")
	lands := userlands()
	if testing.Short() {
		lands = lands[len(lands)-1:] // BusyBox, which is least like the agent
	}
	replayInSandbox(t, c, must(work.Outcome(out.Stdout, out.Status))(t), lands)
}

// replayInSandbox runs a case with the agent, and then by shell on each of lands.
func replayInSandbox(t *testing.T, c *casefile.Case, want casefile.Outcome, lands []userland) {
	on := func(land userland, delivery string) func(*testing.T) {
		return func(t *testing.T) {
			needs, _ := c.Sandbox()
			box := startSandboxOf(t, lab.Sandbox{Needs: needs, Newest: c.Newest()})
			box.install(t, land, c.GNU())
			work, out := box.run(t, c, land.path, "SHEVEK_DELIVERY="+delivery)
			compare(t, want, work, out)
		}
	}
	t.Run("agent", on(userlands()[0], "agent"))
	for _, land := range lands {
		t.Run(land.name, on(land, "shell"))
	}
}

// sandbox is a container that lasts as long as a test, and shares the folder root with it.
type sandbox struct {
	*lab.Container
	root string
}

// sharedRoot returns a folder that any user of a container can enter.
func sharedRoot(t *testing.T) string {
	root := must(os.MkdirTemp("", "shevek-sandbox"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	check(t, os.Chmod(root, 0o755))
	return root
}

func startSandbox(t *testing.T, needs []string) sandbox {
	return startSandboxOf(t, lab.Sandbox{Needs: needs})
}

func startSandboxOf(t *testing.T, kind lab.Sandbox) sandbox {
	root := sharedRoot(t)
	kind.Shared = []string{binDir, root}
	container := must(kind.Start(t.Context()))(t)
	t.Cleanup(func() { check(t, container.Close()) })
	return sandbox{container, root}
}

// install puts Shevek in Ansible's place, and sets up a userland.
func (s sandbox) install(t *testing.T, land userland, gnu []string) {
	script := "ln -s " + binDir + "/* /usr/local/bin\n" + land.setUp
	if out := must(s.Run(t.Context(), "/", append([]string{"sh", "-ec", script, "sh"}, gnu...)...))(t); out.Status != 0 {
		t.Fatalf("setting up %s: %s", land.name, out.Stderr)
	}
}

// run runs a case's script. What Shevek gets of path must be as in the recording, since
// messages show it.
func (s sandbox) run(t *testing.T, c *casefile.Case, path string, env ...string) (casefile.Workspace, lab.Output) {
	dir := must(os.MkdirTemp(s.root, ""))(t)
	check(t, os.Chmod(dir, 0o755))
	work := must(c.Unpack(dir))(t)
	out := must(s.Run(t.Context(), work.Dir(), work.Command(path, env...)...))(t)
	if uid := os.Getuid(); uid != 0 { // root wrote the files, and we must read and remove them
		must(s.Run(t.Context(), dir, "chown", "-hR", fmt.Sprint(uid), "."))(t)
	}
	if out.Stdout == "" {
		t.Fatalf("no output; standard error:\n%s", out.Stderr)
	}
	return work, out
}

func TestFullDiskLeavesTheOldFile(t *testing.T) {
	needDocker(t)
	t.Parallel()
	const script = `mount -t tmpfs -o size=64k none /mnt; cd /mnt; echo old >f; mkdir /tmp/tree
		yes | head -c 100000 | tee /tmp/big >/tmp/tree/f; echo small >/tmp/tree/g; cat /dev/zero >filler 2>/dev/null || true
		export ANSIBLE_REMOTE_TMP=/tmp/scratch
		for delivery in agent shell; do
			for task in 'copy src=/tmp/big dest=f' 'copy src=/tmp/big dest=f remote_src=true' 'copy src=/tmp/tree/ dest=/mnt' \
				'copy src=/tmp/tree/ dest=/mnt remote_src=true' 'lineinfile path=f line=x' 'blockinfile path=f block=x' 'replace path=f regexp=o replace=x' \
				'ini_file path=f option=a value=b' 'assemble src=/tmp/tree dest=f' 'get_url url=file:///tmp/big dest=f force=true' 'copy content=x dest=f backup=true'; do
				said=$(ansible all -i localhost, -c local --delivery $delivery -m ${task%% *} -a "${task#* }" 2>&1) || true
				case "$said $(cat f) $(ls -A | xargs)" in *"No space left on device"*" old f filler") ;; *) echo "$delivery, $task: $said"; ls -A ;; esac
			done
		done`
	for _, land := range userlands() {
		t.Run(land.name, func(t *testing.T) {
			box := startSandbox(t, []string{"mounts"})
			box.install(t, land, nil)
			if mishaps := must(box.Sh(t.Context(), script))(t); mishaps != "" {
				t.Error(mishaps)
			}
		})
	}
}
