//go:build containers

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

// TestModulesAgainstAnsible runs the cases that change a whole machine, or that
// describe it. They have no recording: each runs with real Ansible and with both
// implementations of System, every time in a fresh container.
func TestModulesAgainstAnsible(t *testing.T) {
	needDocker(t)
	for _, c := range must(casefile.Find("testdata/modules"))(t) {
		t.Run(caseName(c), func(t *testing.T) {
			t.Parallel()
			root := must(os.MkdirTemp("", "shevek-sandbox"))(t)
			t.Cleanup(func() { _ = os.RemoveAll(root) })
			check(t, os.Chmod(root, 0o755))
			work := must(c.Unpack(root))(t)
			want := inSandbox(t, work, lab.SystemPath, "ANSIBLE_PIPELINING=1")
			for _, delivery := range []string{"auto", "shell"} {
				if got := inSandbox(t, work, searchPath(), "SHEVEK_DELIVERY="+delivery); got != want {
					t.Errorf("%s", diff.Diff("ansible", []byte(want), "shevek "+delivery, []byte(got)))
				}
			}
		})
	}
}

func inSandbox(t *testing.T, work casefile.Workspace, path string, env ...string) string {
	sandbox := must(lab.StartSandbox(t.Context(), binDir, filepath.Dir(work.Dir())))(t)
	defer func() { check(t, sandbox.Close()) }()
	out := must(sandbox.Run(t.Context(), work.Dir(), work.Command(path, env...)...))(t)
	// Leave nothing of root's in a folder that the test's user has to remove.
	must(sandbox.Run(t.Context(), work.Dir(), "find", "../home", "-mindepth", "1", "-delete"))(t)
	if out.Stdout == "" {
		t.Fatalf("no output; standard error:\n%s", out.Stderr)
	}
	return must(work.Outcome(out.Stdout, out.Status))(t).Output
}
