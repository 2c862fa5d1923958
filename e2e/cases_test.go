package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

// TestCases replays what real Ansible did in the cases that need no SSH node, sandbox or Python.
func TestCases(t *testing.T) {
	for _, topic := range must(filepath.Glob("cases/*"))(t) {
		t.Run(filepath.Base(topic), func(t *testing.T) {
			for _, c := range must(casefile.Find(topic))(t) {
				_, needsPython := c.Python()
				if _, sandboxed := c.Sandbox(); sandboxed || needsPython || len(c.Nodes()) > 0 {
					continue
				}
				t.Run(caseName(c), func(t *testing.T) {
					t.Parallel()
					replay(t, c, nil)
					if filepath.Base(topic) == "module" {
						t.Run("shell", func(t *testing.T) { replay(t, c, nil, "SHEVEK_DELIVERY=shell") })
					}
				})
			}
		})
	}
}

func caseName(c *casefile.Case) string { return strings.TrimSuffix(filepath.Base(c.Path), ".txtar") }

// replay runs a case with Shevek and compares what it did with the recording.
func replay(t *testing.T, c *casefile.Case, nodes *lab.Access, env ...string) {
	want := recording(t, c)
	work := must(c.Unpack(t.TempDir()))(t)
	if nodes != nil {
		check(t, nodes.Write(work.Dir()))
	}
	out := execute(t, work.Dir(), work.Command(searchPath(), env...)...)
	compare(t, want, work, out)
}

func recording(t *testing.T, c *casefile.Case) casefile.Outcome {
	if c.Expected().Output == "" {
		t.Fatalf("not recorded: run go tool task record -- e2e/%s", c.Path)
	}
	return must(c.Wanted())(t)
}

func compare(t *testing.T, want casefile.Outcome, work casefile.Workspace, out lab.Output) {
	if got := must(work.Outcome(out.Stdout, out.Status))(t); got != want {
		t.Errorf("%s\nstandard error:\n%s", diff.Diff("ansible", []byte(want.Output+want.Files), "shevek", []byte(got.Output+got.Files)), out.Stderr)
	}
}
