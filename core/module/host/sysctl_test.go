package host_test

import (
	"os/exec"
	"testing"

	"shevek/core/module/internal/moduletest"
)

func TestSysctlChangesNoOtherKey(t *testing.T) {
	if _, err := exec.LookPath("sysctl"); err != nil {
		t.Skip(err)
	}
	moduletest.InEachScene(t, "printf 'x.open=1\\nx.mine=1\\nx.open=0\\nx.mine=2\\nx.blank=\\n' >f", func(s moduletest.Scene) {
		s.Changes("sysctl", "sysctl_file: f, reload: false, name: x.mine, value: 3")
		s.Changes("sysctl", "sysctl_file: f, reload: false, name: x.blank, state: absent")
		s.Prints("cat f", "x.open=1 x.mine=3 x.open=0")
	})
}
