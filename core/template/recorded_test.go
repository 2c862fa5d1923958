package template_test

import (
	"path/filepath"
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
