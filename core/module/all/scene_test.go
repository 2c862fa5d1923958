package all_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// scene is a folder in which a test runs tasks, and shell scripts that set up and inspect it.
type scene struct {
	*testing.T
	dir string
	run func(name, options string, up *module.Upload) module.Result
}

// inEachScene runs a test on each System, in a folder that a script has filled.
func inEachScene(t *testing.T, setup string, test func(s scene)) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		s := scene{t, dir, run}
		s.sh(setup)
		test(s)
	})
}

// sceneOn is an empty folder on one node.
func sceneOn(t *testing.T, node system.Node) scene {
	dir := t.TempDir()
	scratch := t.TempDir()
	return scene{t, dir, func(name, options string, up *module.Upload) module.Result {
		call := module.Call{Name: name, Args: args(t, "{"+options+"}"), Upload: up, RemoteTmp: scratch}
		res, err := all.Modules().Run(t.Context(), node.System(system.Context{Dir: dir, Env: []string{"no_proxy=*"}}), call)
		must(t, err)
		return res
	}}
}

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
}

// sh returns what a script prints, with one space between its words.
func (s scene) sh(script string) string {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (s scene) prints(script, want string) {
	s.Helper()
	if got := s.sh(script); got != want {
		s.Errorf("%s: got %q, want %q", script, got, want)
	}
}

func (s scene) succeeds(changed bool, name, options string) module.Result {
	s.Helper()
	res := s.run(name, options, nil)
	if res.Failed || res.Changed != changed {
		s.Errorf("%s {%s}: changed is %v: %s", name, options, res.Changed, value.Repr(res.Data))
	}
	return res
}

func (s scene) changes(name, options string) module.Result {
	s.Helper()
	return s.succeeds(true, name, options)
}

func (s scene) leaves(name, options string) {
	s.Helper()
	s.succeeds(false, name, options)
}

func (s scene) refuses(name, options, complaint string) {
	s.Helper()
	s.refused(s.run(name, options, nil), complaint)
}

func (s scene) refused(res module.Result, complaint string) {
	s.Helper()
	if !res.Failed || !strings.Contains(value.Repr(res.Data), complaint) {
		s.Errorf("got %s, want a failure with %q", value.Repr(res.Data), complaint)
	}
}
