package template_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/template"
	"shevek/core/value"
)

func readVars(t testing.TB, src *value.Source) template.MapVars {
	t.Helper()
	vars, err := value.Reader{Marks: value.Trusted}.YAML(src)
	if err != nil {
		t.Fatal(err)
	}
	return template.MapVars{Map: vars.(*value.Map)}
}

// scopeOver returns a scope over variables written in YAML, in the file vars.yml.
func scopeOver(t testing.TB, yaml string, o template.Options) *template.Scope {
	t.Helper()
	dir := t.TempDir()
	vars := readVars(t, &value.Source{Name: "vars.yml", Text: yaml})
	return template.New(o).Scope(t.Context(), vars, template.Paths{Search: []string{dir}, Base: dir})
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if p := (*value.Problem)(nil); !errors.As(err, &p) {
		t.Fatalf("got %v, want a Problem", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func TestErrorsNamePlaceCauseAndRemedy(t *testing.T) {
	const vars = "port: 80\nurl: '{{ host }}'\nhost: '{{ domian }}'\ndomain: x\nuser: {name: a}\nping: '{{ pong }}'\npong: '{{ ping }}'\n"
	for text, parts := range map[string][]string{
		"a\n  {{ prot }}":                       {"t.j2:2:6: 'prot' is undefined", "Did you mean 'port'?"},
		"é {{ user.nmae }}":                     {"t.j2:1:11: object of type 'dict' has no attribute 'nmae'", "Did you mean 'name'?"},
		"{{ url }}":                             {"vars.yml:3:7: 'domian' is undefined", "Did you mean 'domain'?", "Reached through: url -> host"},
		"{{ ping }}":                            {"Recursive loop detected", "Reached through: ping -> pong -> ping"},
		"#jinja2:trim_blocks:True\n\n{{ 1 + }}": {"t.j2:3:8: Syntax error in template: unexpected 'end of print statement'"},
		"{% for a in [1] %}\n{% endif %}":       {"t.j2:2:4:", "unknown tag 'endif'", "'endfor' or 'else'"},
		"{{ port | to_jsn }}":                   {"t.j2:1:11:", "No filter named 'to_jsn'.", "Did you mean 'to_json'?"},
		"{{ port | ipaddr }}":                   {"Use its full name, 'ansible.utils.ipaddr'."},
		"{{ lookup('fiel', 'a') }}":             {"The lookup plugin 'fiel' was not found.", "Did you mean 'file'?"},
		"{{ lookup('file', 'zz') }}":            {"The lookup plugin 'file' failed", "Searched in: ", "/files/zz"},
		"x\r\n{{ port | length }}":              {"t.j2:2:11: The filter plugin 'ansible.builtin.length' failed: object of type 'int' has no len()"},
		"{% macro m() %}\n{{ 1 / 0 }}{% endmacro %}\n{{ m() }}": {"t.j2:2:6: Error rendering template: division by zero"},
	} {
		t.Run(text, func(t *testing.T) {
			_, err := scopeOver(t, vars, template.Options{}).RenderFile(&value.Source{Name: "t.j2", Text: text}, template.FileOptions{})
			wantError(t, err, parts...)
		})
	}
}

func TestErrorInAnIncludedFileNamesThatFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "part.j2"), []byte("\n{{ nope }}"), 0o644); err != nil {
		t.Fatal(err)
	}
	src := &value.Source{Name: filepath.Join(dir, "t.j2"), Text: "{% include 'part.j2' %}"}
	_, err := scopeOver(t, "{}", template.Options{}).RenderFile(src, template.FileOptions{})
	wantError(t, err, filepath.Join(dir, "part.j2")+":2:4: 'nope' is undefined")
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	vars := readVars(t, &value.Source{Name: "vault.yml", Secret: true, Text: "key: hunter2\nbox: {key: hunter2}\nbroken: 'hunter2 {{ 1 $ }}'\nlines: \"a\\nhunter2 {{ nope }}\""})
	vars.Set("upper", value.TrustedStr("{{ key | upper }}"))
	var warnings []string
	warn := func(p *value.Problem) { warnings = append(warnings, p.Error()) }
	scope := template.New(template.Options{Warn: warn, Deprecated: warn}).Scope(t.Context(), vars, template.Paths{})
	for _, source := range []string{
		"{}[key]", "{}[box.key]", "[].index(upper)", "upper ~ [].index(upper)", "[box] | items2dict", "key | to_datetime", "(key ~ ': [') | from_yaml",
		"'' | regex_search(key ~ '(')", "1 | hash(key)", "lookup('file', key)", "lookup(key)", "undef(key)", "nope | mandatory(key)",
		"[1] | map(key)", "broken", "lines", "key | bool and 0 or nope", "q('file', key, errors='warn')[0]", "('{0.' ~ key ~ '}').format(1)",
	} {
		_, err := scope.Expression(value.TrustedStr(source))
		if err == nil {
			t.Fatalf("%s: no error", source)
		}
		if shown := err.Error() + strings.Join(warnings, "\n"); strings.Contains(strings.ToLower(shown), "hunter2") {
			t.Errorf("%s shows the secret: %s", source, shown)
		}
		warnings = nil
	}
	if v, err := scope.Resolve(value.TrustedStr("<{{ upper }}>")); err != nil || !v.(value.String).Is(value.Secret) {
		t.Errorf("text made from a secret is not marked: %#v, %v", v, err)
	}
}

func TestLimitsStopRunawayTemplates(t *testing.T) {
	const deep = 100_000
	for text, cause := range map[string]string{
		"{% for i in range(10 ** 12) %}{% endfor %}":                          "more than 10000000 items",
		"{{ ([1] * 10 ** 9) | default(1) }}":                                  "more than 10000000 items",
		"{{ range(30) | permutations | length }}":                             "more than 10000000 items",
		"{{ ('a' * 10 ** 12) | length }}":                                     "longer than 256 MiB",
		"{{ '%9999999999d' % 1 }}":                                            "longer than 256 MiB",
		"{{ " + strings.Repeat("1", 4*deep) + " }}":                           "bits",
		"{{ 9 ** (9 ** 9) }}":                                                 "bits",
		"{{ ('a' * 60) is match('(a|aa)+b') }}":                               "ran for more than 2s",
		"{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}":            "nested more than 250 deep",
		"{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}":             "nested more than 250 deep",
		"{% set x = l %}{% set _ = x.append(x) %}{{ x }}":                     "contains itself",
		"{% set x = l %}{% set _ = x.append(x) %}{{ x | to_yaml }}":           "contains itself",
		"{% set x = l %}{% set _ = x.append(x) %}{{ x | flatten }}":           "contains itself",
		"{{ " + strings.Repeat("(", deep) + strings.Repeat(")", deep) + " }}": "nested more than 400 deep",
		"{{ 1" + strings.Repeat("|abs", deep) + " }}":                         "nested more than 400 deep",
		strings.Repeat("{% if 1 %}", deep):                                    "nested more than 400 deep",
	} {
		t.Run(text[:min(len(text), 40)], func(t *testing.T) {
			_, err := scopeOver(t, "l: [1]", template.Options{}).Resolve(value.TrustedStr(text))
			wantError(t, err, cause)
		})
	}
}

func TestCancelledRunStopsALoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	scope := template.New(template.Options{}).Scope(ctx, template.MapVars{}, template.Paths{})
	_, err := scope.Resolve(value.TrustedStr("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBrokenConditionalsNeedTheSetting(t *testing.T) {
	for condition, want := range map[string]bool{"name": true, "[]": false, "": true} {
		_, err := scopeOver(t, "name: a", template.Options{}).Condition(value.TrustedStr(condition))
		wantError(t, err, "ALLOW_BROKEN_CONDITIONALS")

		warnings := 0
		o := template.Options{AllowBrokenConditionals: true, Deprecated: func(*value.Problem) { warnings++ }}
		if got, err := scopeOver(t, "name: a", o).Condition(value.TrustedStr(condition)); got != want || err != nil || warnings != 1 {
			t.Errorf("%q: got %v, %v and %d warnings", condition, got, err, warnings)
		}
	}
}
