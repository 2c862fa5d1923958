package moduletest

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/system/systemtest"
	"shevek/core/value"
)

// Scene is a folder in which a test runs tasks, and shell scripts that set up and inspect it.
type Scene struct {
	*testing.T
	Dir string
	Run func(name, options string, up *module.Upload) module.Result
}

// Sh returns what a script prints, with one space between its words.
func (s Scene) Sh(script string) string {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// Prints checks what Sh returns.
func (s Scene) Prints(script, want string) {
	s.Helper()
	if got := s.Sh(script); got != want {
		s.Errorf("%s: got %q, want %q", script, got, want)
	}
}

// Succeeds runs a task that must not fail.
func (s Scene) Succeeds(changed bool, name, options string) module.Result {
	s.Helper()
	res := s.Run(name, options, nil)
	if res.Failed || res.Changed != changed {
		s.Errorf("%s {%s}: changed is %v: %s", name, options, res.Changed, value.Repr(res.Data))
	}
	return res
}

// Changes runs a task that must report a change.
func (s Scene) Changes(name, options string) module.Result {
	s.Helper()
	return s.Succeeds(true, name, options)
}

// Leaves runs a task that must report no change.
func (s Scene) Leaves(name, options string) {
	s.Helper()
	s.Succeeds(false, name, options)
}

// Refuses runs a task that must fail with complaint in its result.
func (s Scene) Refuses(name, options, complaint string) {
	s.Helper()
	s.Refused(s.Run(name, options, nil), complaint)
}

// Refused checks that a result is a failure with complaint in it.
func (s Scene) Refused(res module.Result, complaint string) {
	s.Helper()
	if !res.Failed || !strings.Contains(value.Repr(res.Data), complaint) {
		s.Errorf("got %s, want a failure with %q", value.Repr(res.Data), complaint)
	}
}

// InEachScene runs a test on each System, in a folder that a script has filled.
func InEachScene(t *testing.T, setup string, test func(s Scene)) {
	OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		s := Scene{t, dir, run}
		s.Sh(setup)
		test(s)
	})
}

// SceneOn is an empty folder on one node.
func SceneOn(t *testing.T, node system.Node) Scene {
	dir := t.TempDir()
	scratch := t.TempDir()
	return Scene{t, dir, func(name, options string, up *module.Upload) module.Result {
		call := module.Call{Name: name, Args: Args(t, "{"+options+"}"), Upload: up, RemoteTmp: scratch}
		res, err := all.Modules().Run(t.Context(), node.System(system.Context{Dir: dir, Env: []string{"no_proxy=*"}}), call)
		Must(t, err)
		return res
	}}
}

// OnEachSystem runs a test in an empty folder, on the OS, through a shell, and through one that reads ahead.
func OnEachSystem(t *testing.T, test func(t *testing.T, dir string, run func(name, options string, up *module.Upload) module.Result)) {
	far := systemtest.LocalShell(t, "/bin/sh")
	far.IsFar = true
	for name, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(t, "/bin/sh"), "far shell": far} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			scratch := t.TempDir()
			test(t, dir, func(name, options string, up *module.Upload) module.Result {
				t.Helper()
				call := module.Call{Name: name, Args: Args(t, "{"+options+"}"), Upload: up, RemoteTmp: scratch}
				sys := node.System(system.Context{Dir: dir, Env: []string{"no_proxy=*"}, Likely: all.Modules().Likely(call)})
				res, err := all.Modules().Run(t.Context(), sys, call)
				if left := Names(scratch); err != nil || left != "" {
					t.Fatalf("%s: %v, and left %q in its scratch folder", name, err, left)
				}
				return res
			})
		})
	}
}

// NeedRoot skips the test for any other user.
func NeedRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
}

// Names lists a folder, with a space between the names.
func Names(dir string) string {
	var list []string
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		list = append(list, e.Name())
	}
	return strings.Join(list, " ")
}

// Must ends the test at any error.
func Must(t *testing.T, errs ...error) {
	t.Helper()
	if err := cmp.Or(errs...); err != nil {
		t.Fatal(err)
	}
}

// WithProgram returns this machine with a stand-in for a program, and the folder that it works in.
func WithProgram(t *testing.T, name, script string) (system.System, string) {
	dir := t.TempDir()
	node := system.NewOS()
	t.Cleanup(node.Close)
	Must(t, os.WriteFile(dir+"/"+name, []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	return node.System(system.Context{Dir: dir, Env: []string{"PATH=" + dir + ":/usr/bin:/bin"}}), dir
}
