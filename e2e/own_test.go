package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
)

// ownScript tests what the commands do beyond Ansible. It is like a case, but its
// section "want" is written, not recorded, and includes standard error.
type ownScript struct {
	name      string
	script    string
	want      []byte
	sandboxed bool
	needs     []string // of the sandbox
	files     map[string]string
}

func ownScripts(t *testing.T) []ownScript {
	const prelude = "exec 2>&1; umask 022; try() { \"$@\"; echo \"status $?\"; }\n"
	var scripts []ownScript
	for _, path := range must(filepath.Glob("testdata/own/*.txtar"))(t) {
		s := ownScript{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), files: map[string]string{}}
		for _, f := range must(txtar.ParseFile(path))(t).Files {
			switch f.Name {
			case "cmd":
				s.script = prelude + string(f.Data)
			case "want":
				s.want = f.Data
			case "sandbox":
				s.sandboxed = true
				s.needs = strings.Fields(string(f.Data))
			default:
				s.files[f.Name] = string(f.Data)
			}
		}
		scripts = append(scripts, s)
	}
	return scripts
}

// writeFiles makes a script executable.
func writeFiles(t testing.TB, dir string, files map[string]string) {
	for name, text := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), mode))
	}
}

func (s ownScript) compare(t *testing.T, dir, output string) {
	got := strings.ReplaceAll(output, dir, "WORK")
	if d := diff.Diff("want", s.want, "got", []byte(got)); d != nil {
		t.Errorf("%s", d)
	}
}

// TestOwnFeatures runs the scripts that keep to their own folder.
func TestOwnFeatures(t *testing.T) {
	for _, s := range ownScripts(t) {
		if s.sandboxed {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			dir := must(filepath.EvalSymlinks(t.TempDir()))(t)
			writeFiles(t, dir, s.files)
			s.compare(t, dir, execute(t, dir, "bash", "-c", s.script).Stdout)
		})
	}
}
