package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
)

// TestOwnFeatures runs the scripts for what the commands
// do beyond Ansible. They are like cases, but their section "want" is written, not
// recorded, and includes standard error.
func TestOwnFeatures(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/own/*.txtar"))(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			dir := must(filepath.EvalSymlinks(t.TempDir()))(t)
			sections := map[string][]byte{}
			for _, f := range must(txtar.ParseFile(path))(t).Files {
				if sections[f.Name] = f.Data; f.Name == "cmd" || f.Name == "want" {
					continue
				}
				mode := os.FileMode(0o644)
				if strings.HasPrefix(string(f.Data), "#!") {
					mode = 0o755
				}
				check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, f.Name)), 0o755))
				check(t, os.WriteFile(filepath.Join(dir, f.Name), f.Data, mode))
			}
			const prelude = "exec 2>&1; umask 022; try() { \"$@\"; echo \"status $?\"; }\n"
			got := strings.ReplaceAll(execute(t, dir, "bash", "-c", prelude+string(sections["cmd"])).Stdout, dir, "WORK")
			if d := diff.Diff("want", sections["want"], "got", []byte(got)); d != nil {
				t.Errorf("%s", d)
			}
		})
	}
}
