package e2e

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"shevek/e2e/casefile"
	"shevek/e2e/inprocess"
	"shevek/e2e/lab"
)

var inProcess = flag.Bool("in-process", false, "run the commands of TestCases in the test's process, one at a time, for coverage or a debugger")

// TestCases replays what real Ansible did in the cases that need no SSH node, sandbox or Python.
func TestCases(t *testing.T) {
	replayHere := func(t *testing.T, c *casefile.Case, env ...string) { replay(t, c, nil, env...) }
	if *inProcess {
		server := startInProcess(t)
		replayHere = func(t *testing.T, c *casefile.Case, env ...string) { replayInProcess(t, server, c, env...) }
	}
	for _, topic := range must(filepath.Glob("cases/*"))(t) {
		t.Run(filepath.Base(topic), func(t *testing.T) {
			for _, c := range localCases(t, topic) {
				t.Run(caseName(c), func(t *testing.T) {
					if !*inProcess {
						t.Parallel()
					}
					replayHere(t, c)
					if filepath.Base(topic) == "module" {
						t.Run("shell", func(t *testing.T) { replayHere(t, c, "SHEVEK_DELIVERY=shell") })
					}
				})
			}
		})
	}
}

// TestInProcessReplay keeps -in-process working, with one short topic.
func TestInProcessReplay(t *testing.T) {
	server := startInProcess(t)
	for _, c := range localCases(t, "cases/adhoc") {
		t.Run(caseName(c), func(t *testing.T) {
			before := server.Served()
			replayInProcess(t, server, c)
			if server.Served() == before {
				t.Error("no command ran in this process")
			}
		})
	}
}

// localCases returns those of a topic that need no SSH node, sandbox or Python.
func localCases(t *testing.T, topic string) []*casefile.Case {
	return slices.DeleteFunc(must(casefile.Find(topic))(t), func(c *casefile.Case) bool {
		_, needsPython := c.Python()
		_, sandboxed := c.Sandbox()
		return sandboxed || needsPython || len(c.Nodes()) > 0
	})
}

func startInProcess(t *testing.T) *inprocess.Server {
	server := must(inprocess.Start(t.TempDir(), binDir))(t)
	t.Cleanup(server.Close)
	return server
}

func replayInProcess(t *testing.T, server *inprocess.Server, c *casefile.Case, env ...string) {
	const limit = 24 * time.Hour // a debugger may hold a command for long; go test has its own limit
	want := recording(t, c)
	work := must(c.Unpack(t.TempDir()))(t)
	out := executeWithin(t, limit, work.Dir(), work.Command(server.Dir+":"+lab.SystemPath, env...)...)
	compare(t, want, work, out)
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
