//go:build containers

package e2e

import (
	"fmt"
	"os"
	"testing"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

// TestSandboxCases replays the cases that change a whole machine, each time in a
// fresh container.
func TestSandboxCases(t *testing.T) {
	needDocker(t)
	for _, c := range must(casefile.Find("cases"))(t) {
		if _, sandboxed := c.Sandbox(); sandboxed {
			t.Run(caseName(c), func(t *testing.T) {
				t.Parallel()
				replayInSandbox(t, c, recording(t, c))
			})
		}
	}
}

// TestFactsAgainstAnsible runs real Ansible too, since no recording would suit
// another machine's processors and disks.
func TestFactsAgainstAnsible(t *testing.T) {
	needDocker(t)
	t.Parallel()
	c := must(casefile.Find("testdata/facts.txtar"))(t)[0]
	work, out := inSandbox(t, c, "true", "ANSIBLE_PIPELINING=1")
	replayInSandbox(t, c, must(work.Outcome(out.Stdout, out.Status))(t))
}

func replayInSandbox(t *testing.T, c *casefile.Case, want casefile.Outcome) {
	for _, delivery := range []string{"agent", "shell"} {
		t.Run(delivery, func(t *testing.T) {
			work, out := inSandbox(t, c, "ln -s "+binDir+"/* /usr/local/bin", "SHEVEK_DELIVERY="+delivery)
			compare(t, want, work, out)
		})
	}
}

// inSandbox runs a case after setUp. PATH is as in the recording, since messages show it.
func inSandbox(t *testing.T, c *casefile.Case, setUp string, env ...string) (casefile.Workspace, lab.Output) {
	root := must(os.MkdirTemp("", "shevek-sandbox"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	check(t, os.Chmod(root, 0o755))
	work := must(c.Unpack(root))(t)
	needs, _ := c.Sandbox()
	sandbox := must(lab.Sandbox{Shared: []string{binDir, root}, Needs: needs}.Start(t.Context()))(t)
	defer func() { check(t, sandbox.Close()) }()
	must(sandbox.Sh(t.Context(), setUp))(t)
	out := must(sandbox.Run(t.Context(), work.Dir(), work.Command(lab.SystemPath, env...)...))(t)
	if uid := os.Getuid(); uid != 0 { // root wrote the files, and we must read and remove them
		must(sandbox.Run(t.Context(), root, "chown", "-hR", fmt.Sprint(uid), "."))(t)
	}
	if out.Stdout == "" {
		t.Fatalf("no output; standard error:\n%s", out.Stderr)
	}
	return work, out
}
