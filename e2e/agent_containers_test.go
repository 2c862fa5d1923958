//go:build containers

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAgentOnContainers(t *testing.T) { agentSuite(t, containers) }

// addAgentOnlyBuild lays dir out as a release does: the program, and beside it the build that is only the agent.
func addAgentOnlyBuild(t testing.TB, dir string) {
	small := filepath.Join(dir, "agents", "shevek-agent-linux-"+runtime.GOARCH)
	build := exec.Command("go", "build", "-ldflags=-s -w "+ownLogSocket, "-o", small, "../commands/agentonly")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for from, to := range map[string]string{program("shevek"): filepath.Join(dir, "shevek"), small: small} {
		// Outside a clone Go stamps no version, and builds without one are not taken for a pair.
		stamped := bytes.ReplaceAll(must(os.ReadFile(from))(t), []byte("\tshevek\t(devel)"), []byte("\tshevek\tv0.0.99"))
		check(t, os.WriteFile(to+".new", stamped, 0o644))
		check(t, exec.Command("install", to+".new", to).Run()) // no child of ours can then have it open for writing
		check(t, os.Remove(to+".new"))
	}
}

func TestReleaseSendsTheAgentAlone(t *testing.T) {
	if underRace() {
		t.Skip("the program is built in another way")
	}
	n := startAwkward(t, "true", map[string]string{"site.yml": becomePlay + "    - {ping: , async: 60, poll: 1}\n", "controls": controlBytes()})
	addAgentOnlyBuild(t, n.dir)
	n.expect("./shevek playbook -i nodes.ini site.yml --delivery agent -e mode=agent", 0, "ok=6")
	n.sh("test $(cat /var/cache/shevek/* | wc -c) -lt 16000000 && test ! -e /home/ops/.cache/shevek")
	n.expect("ANSIBLE_KEEP_REMOTE_FILES=1 ./shevek run -i nodes.ini n1 -m ping -a data=again", 0)
	n.expect("./shevek run -i nodes.ini n1 -m shell -a 'sh ~/.ansible/tmp/*/Shevek_ping.sh'", 0, `"ping": "again"`)
	n.expect("./shevek agent status -i nodes.ini n1", 0, "n1: ready")
}
