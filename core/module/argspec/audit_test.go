package argspec_test

import (
	"strings"
	"testing"

	"shevek/core/module/argspec"
	"shevek/core/module/internal/moduletest"
)

func TestRequiredIfOfARole(t *testing.T) {
	for rules, want := range map[string]string{
		"[[a, x, [b, c], true]]":  "",
		"[[a, x, [b, c], false]]": "all of the following are missing: c",
		"[a, x, [b, c]]":          "each item of required_if must be",
	} {
		spec := moduletest.Args(t, "{d: {type: dict, options: {a: {}, b: {}, c: {}}, required_if: "+rules+"}}")
		mistakes, _ := argspec.Audit(spec, moduletest.Args(t, "{d: {a: x, b: given}}"))
		got := strings.Join(mistakes, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}
