package packages_test

import (
	"os"
	"testing"

	"shevek/core/module"
	"shevek/core/module/internal/moduletest"
	"shevek/core/value"
)

func TestRepeatedRepoSectionLosesNothing(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		moduletest.Must(t, os.WriteFile(dir+"/r.repo", []byte("[a]\ngpgcheck=1\n[a]\nenabled=1\n[b]\n"), 0o644))
		res := run("yum_repository", "name: b, file: r, reposdir: ., state: absent", nil)
		if got, _ := os.ReadFile(dir + "/r.repo"); string(got) != "[a]\ngpgcheck = 1\nenabled = 1\n\n" {
			t.Errorf("got %q after %s", got, value.Repr(res.Data))
		}
	})
}
