package template_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"shevek/core/template/templatetest"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC // as where the cases were recorded
	m.Run()
}

func openFixture(t testing.TB) *templatetest.Fixture {
	t.Helper()
	dir, err := filepath.Abs("testdata/fixture")
	if err != nil {
		t.Fatal(err)
	}
	fixture, err := templatetest.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return fixture
}

// recorded returns the cases of each file in testdata.
func recorded(t testing.TB) map[string][]templatetest.Case {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.cases")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recorded cases: %v", err)
	}
	files := map[string][]templatetest.Case{}
	for _, path := range paths {
		if files[filepath.Base(path)], err = templatetest.Read(path); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestRecordedCasesMatchAnsible(t *testing.T) {
	fixture, files := openFixture(t), recorded(t)
	t.Chdir("testdata/fixture")
	for name, cases := range files {
		t.Run(name, func(t *testing.T) {
			for i, c := range cases {
				if c.Source == "" {
					continue
				}
				if got, err := fixture.Outcome(t.Context(), c.Source); got != c.Outcome {
					t.Errorf("line %d: %s\nAnsible: %s\n    got: %s\n  error: %v", i+1, c.Source, c.Outcome, got, err)
				}
			}
		})
	}
}

// plugins.txt is what ansible-doc lists. Lookups that need a whole run are used in
// the playbook cases.
func TestCasesUseEveryBuiltinPlugin(t *testing.T) {
	var used strings.Builder
	for _, cases := range recorded(t) {
		for _, c := range cases {
			if !strings.HasPrefix(c.Outcome, "!") {
				used.WriteString(c.Source + "\n")
			}
		}
	}
	list, listErr := os.ReadFile("testdata/plugins.txt")
	playbook, playbookErr := os.ReadFile("../../e2e/cases/template/lookups.txtar")
	if err := errors.Join(listErr, playbookErr); err != nil || len(list) == 0 {
		t.Fatal("no list of plugins:", err)
	}
	used.Write(playbook)
	for line := range strings.Lines(string(list)) {
		kind, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		before := map[string]string{"filter": `\|`, "test": ` is `, "lookup": `\b(lookup|q)\('`}[kind]
		if !regexp.MustCompile(before + name + `\b`).MatchString(used.String()) {
			t.Errorf("no case succeeds with the %s %s", kind, name)
		}
	}
}

// FuzzEvaluate checks that any text gives a value or a Problem, and never a panic.
func FuzzEvaluate(f *testing.F) {
	fixture := openFixture(f)
	for _, cases := range recorded(f) {
		for i := 0; i < len(cases); i += 7 {
			f.Add(cases[i].Source)
		}
	}
	// What reaches outside the process, or is slow by design, is left out.
	outside := regexp.MustCompile(`lookup|query|\bq\b|password|include|import|extends|vault|glob`)
	f.Fuzz(func(t *testing.T, source string) {
		if outside.MatchString(source) || strings.HasPrefix(source, "@") {
			t.Skip()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := fixture.Outcome(ctx, source); err != nil {
			wantError(t, err)
		}
	})
}
