package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var secretSeed = flag.Uint64("secret-seed", 1, "the seed of the secrets that are planted")

// plantedSecrets is a project with a secret in each source that Shevek knows. A secret is
// marked by its core, which has no character that any format would escape.
type plantedSecrets struct {
	files map[string]string
	cores map[string]string // by the name of the source
}

func plantSecrets(t *testing.T, seed uint64) plantedSecrets {
	random := rand.New(rand.NewPCG(seed, 0))
	p := plantedSecrets{files: map[string]string{}, cores: map[string]string{}}
	whole := map[string]string{}
	// @NAME@ is a plain secret, and @@NAME@@ one with characters that formats escape.
	mark := regexp.MustCompile(`(@@?)([A-Z_]+)@@?`)
	for _, f := range must(txtar.ParseFile("testdata/secrets.txtar"))(t).Files {
		p.files[f.Name] = mark.ReplaceAllStringFunc(string(f.Data), func(written string) string {
			name := strings.Trim(written, "@")
			if whole[name] == "" {
				p.cores[name] = fmt.Sprintf("z%012xz", random.Uint64()>>16)
				whole[name] = p.cores[name]
				if strings.HasPrefix(written, "@@") {
					awkward := []string{`"`, `\`, "é", " ", "<&", "%", `\n`, "'x", "😀"}
					whole[name] = "s" + awkward[random.IntN(len(awkward))] + p.cores[name] + awkward[random.IntN(len(awkward))] + "e"
				}
			}
			return whole[name]
		})
	}
	return p
}

func (p plantedSecrets) write(t *testing.T, dir string) {
	writeFiles(t, dir, p.files)
	checkOutput(t, "sealing", execute(t, dir, "bash", "-e", "seal.sh"), 0)
}

// found returns the names of the secrets in a text.
func (p plantedSecrets) found(text string) (names []string) {
	for name, core := range p.cores {
		if strings.Contains(text, core) {
			names = append(names, name)
		}
	}
	return names
}

func (p plantedSecrets) expectNone(t *testing.T, where, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if names := p.found(line); names != nil {
			t.Errorf("%s shows %v: %.300s", where, names, line)
		}
	}
}

func (p plantedSecrets) expectNoneUnder(t *testing.T, dir string) (files int) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files++
			p.expectNone(t, path, string(must(os.ReadFile(path))(t)))
		}
		return err
	}))
	return files
}

const secretsRun = "ansible-playbook site.yml -i inventory -e @extra.yml --vault-id pw --become-password-file become-password -vvvv --diff --stream "

// TestPlantedSecretsShowNowhere runs the project in each format, by turns in each delivery.
func TestPlantedSecretsShowNowhere(t *testing.T) {
	deliveries := []string{"auto", "shell", "files", "pipelined"}
	for i, format := range []string{"default", "default ANSIBLE_CALLBACK_RESULT_FORMAT=yaml", "minimal", "oneline", "yaml", "json", "jsonl", "default SHEVEK_REVEAL=1"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			project := t.TempDir()
			left := t.TempDir()
			p := plantSecrets(t, *secretSeed+uint64(i))
			p.write(t, project)
			script := "HOME=" + left + " TMPDIR=" + left + " ANSIBLE_REMOTE_TMP=" + left + "/remote ANSIBLE_LOG_PATH=" + left + "/log " +
				"ANSIBLE_CALLBACKS_ENABLED=junit,tree,profile_tasks ANSIBLE_DISPLAY_ARGS_TO_STDOUT=1 ANSIBLE_SHOW_CUSTOM_STATS=1 ANSIBLE_NO_TARGET_SYSLOG=1 " +
				"ANSIBLE_STDOUT_CALLBACK=" + format + " " + secretsRun + "-c local -e to=" + project + " --delivery " + deliveries[i%len(deliveries)]
			text := checkOutput(t, script, execute(t, project, "bash", "-c", script), 0)
			if strings.Contains(format, "REVEAL") { // so each secret does reach the output
				if shown := p.found(text); len(shown) != len(p.cores) {
					t.Errorf("of %v, only %v are shown", p.cores, shown)
				}
				return
			}
			p.expectNone(t, "the output", text)
			if files := p.expectNoneUnder(t, left); files < 3 {
				t.Errorf("only %d of the log, the JUnit report and the tree were written", files)
			}
			if deployed := string(must(os.ReadFile(filepath.Join(project, "deployed.conf")))(t)); len(p.found(deployed)) < 10 {
				t.Errorf("the host's file lacks the real values: %s", deployed)
			}
		})
	}
}
