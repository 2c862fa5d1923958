package module_test

import (
	"os"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/system/systemtest"
	"shevek/core/value"
)

// fileEditors are tasks that add to the file "f x" in the working folder, with a line
// that each must leave alone.
func fileEditors() [][3]string {
	return [][3]string{
		{"pam_limits", "dest: f x, domain: a, limit_type: soft, limit_item: cpu, value: 1", "# caf\xe9\n"},
		{"pamd", "path: ., name: f x, type: auth, control: required, module_path: a.so, module_arguments: b", "# caf\xe9\nauth required a.so\n"},
		{"mount", "fstab: f x, path: \"/a\\nb\", src: none, fstype: tmpfs, state: present", "# caf\xe9\n"},
	}
}

func TestEditsKeepBytesAndConverge(t *testing.T) {
	for name, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(t, "/bin/sh")} {
		for _, task := range fileEditors() {
			dir := t.TempDir()
			if err := os.WriteFile(dir+"/f x", []byte(task[2]), 0o640); err != nil {
				t.Fatal(err)
			}
			sys := &moduletest.Counter{System: node.System(system.Context{Dir: dir})}
			for round := range 2 {
				sys.Trips = 0
				res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: task[0], Args: moduletest.Args(t, "{"+task[1]+"}")})
				if err != nil || res.Failed || res.Changed != (round == 0) || round == 1 && sys.Trips != 1 {
					t.Errorf("%s, %s, round %d: %d round trips, %s, %v", name, task[0], round, sys.Trips, value.Repr(res.Data), err)
				}
			}
			text, _ := os.ReadFile(dir + "/f x")
			left, _ := os.ReadDir(dir)
			if info, _ := left[0].Info(); !strings.HasPrefix(string(text), "# caf\xe9\n") || len(left) != 1 || info.Mode() != 0o640 {
				t.Errorf("%s, %s: left %v, with %q", name, task[0], left, text)
			}
		}
	}
}

func TestUnreadableFileIsNotTakenAsEmpty(t *testing.T) {
	for _, task := range fileEditors() {
		dir := t.TempDir()
		if err := os.Mkdir(dir+"/f x", 0o755); err != nil {
			t.Fatal(err)
		}
		res, _ := all.Modules().Run(t.Context(), system.NewOS().System(system.Context{Dir: dir}), module.Call{Name: task[0], Args: moduletest.Args(t, "{"+task[1]+"}")})
		if !res.Failed || !strings.Contains(value.Repr(res.Data), "Cannot read") {
			t.Errorf("%s: %s", task[0], value.Repr(res.Data))
		}
	}
}
