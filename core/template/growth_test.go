package template_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/template"
	"shevek/core/value"
)

// withMarks shows a value, and the marks of each string in it.
func withMarks(v value.Value) string {
	shown := v.Type() + "("
	switch v := v.(type) {
	case value.String:
		shown += fmt.Sprint(v.Text, v.Marks)
	case *value.List:
		for _, item := range v.Items {
			shown += withMarks(item)
		}
	case *value.Map:
		for _, e := range v.Entries() {
			shown += withMarks(e.Key) + withMarks(e.Value)
		}
	default:
		shown += value.Text(v)
	}
	return shown + ")"
}

// After a statement, an expression is evaluated in full.
func TestAddingToAVariableGivesWhatCopyingItDoes(t *testing.T) {
	for _, c := range []struct {
		step   string
		shares bool
	}{
		{"x | default([]) + [item]", true},
		{"x | default([]) + [{'n': item, 'pair': (1, 'a'), 'gone': omit, 'from': templated}, omit]", true},
		{"x | default([]) + [item] if item is odd else x | default([])", true},
		{"x | default([]) + [secret]", true},
		{"x | default([]) + ['open', secret if item == 30 else 1]", true},
		{"x | default([]) + ['a' | e]", true},
		{"x | default(longTemplated) + [item]", true},
		{"x | default([]) + [item] + [{'a': [plain]}]", true},
		{"x | default([]) + [secret] + [secret]", true},
		{"x | default([]) + [templated] + [(1, 2), omit]", false},
		{"x | default({}) | combine({item % 2: (x | default({})).get(item % 2, []) + [plain, secret if item == 50 else 'a']})", false},
		{"x | default([]) + [missing if item == 30 else 1]", false},
		{"x | default([]) + ([1] if item < 30 else (1,))", false},
		{"x | default([]) | union(['u' ~ item, 'u' ~ item // 2, 'u' ~ item])", true},
		{"x | default([]) | union([{'n': item // 2}, [item % 20], plain, templated])", true},
		{"x | default([]) | union(['u' ~ item, secret])", true},
		{"x | default([]) | union(['u' ~ item, 'hidden', secret if item == 40 else 'a'])", true},
		{"x | default([]) | union(['u' ~ item, {'a': omit}, (1, 2), ('u' ~ item % 30) | e])", false},
		{"x | default(['a'] * 20) | union(['u' ~ item, item % 9, true, none] if item > 30 else ['u' ~ item])", false},
		{"x | default([]) | union([item * 37 % 64])", false},
		{"x | default([]) | union(['u' ~ item, missing if item == 30 else 'a'])", false},
		{"x | default([]) | union(['u' ~ item] if item < 30 else 7)", false},
		{"(x | default([]) + ['u' ~ item, 'U' ~ item // 2, 'É' ~ item, 'é' ~ item]) | unique", true},
		{"(x | default([]) + [{'n': item // 2}, 'a', 'A', [item % 20], templated]) | unique", true},
		{"(x | default([]) + ['u' ~ item, 'U' ~ item, [1] if item == 40 else 'a']) | unique", false},
		{"(x | default([]) + ['u' ~ item, 'HIDDEN', secret if item == 40 else 'a', omit if item == 50 else 'b']) | unique", false},
		{"(x | default([]) + ['u' ~ item, missing if item == 30 else 'a']) | unique", false},
		{"(x | default([]) + [item // 2]) | unique", false},
		{"(x | default([]) + ['u' ~ item, 'U' ~ item]) | unique(true)", false},
		{"(x | default([]) + ['u' ~ item]) | unique if item % 3 else x | default([]) | union(['U' ~ (item - 1)])", false},
		{"x | default({}) | combine({'u' ~ item: {'uid': item, 'tags': ['a']}})", true},
		{"x | default({}) | combine({item: templated}, {'last': item})", true},
		{"x | default({}) | combine({item % 20: {'all': [item % 3]}}, recursive=true, list_merge='append_rp')", true},
		{"x | default({}) | combine({item: 1, item - 10: omit if item % 5 == 0 else 2})", false},
		{"x | default({}) | combine({item: missing if item == 30 else 1})", false},
		{"x | default({}) | combine({item: 1}, list_merge='keep' if item < 30 else 'other')", false},
	} {
		yaml := "{plain: {a: [b]}, templated: {a: '{{ item }}'}, longTemplated: [" + strings.Repeat("'{{ item }}', ", 20) + "]}"
		loop := func(text string) (shown []string, last value.Value) {
			vars := readVars(t, &value.Source{Text: yaml})
			vars.Set("secret", value.String{Text: "hidden", Marks: value.Secret})
			scope := template.New(template.Options{}).Scope(t.Context(), vars, template.Paths{})
			var states []value.Value
			for i := range 60 {
				vars.Set("item", value.NewInt(i))
				x, err := scope.Resolve(value.TrustedStr(text))
				if err != nil {
					return []string{value.AsProblem(err).Summary}, nil
				}
				vars.Set("x", x)
				states = append(states, x)
			}
			for _, x := range states {
				shown = append(shown, withMarks(x))
			}
			return shown, states[len(states)-1]
		}
		got, last := loop("{{ " + c.step + " }}")
		if want, _ := loop("{% set unused = 1 %}{{ " + c.step + " }}"); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s:\n got %s\nwant %s", c.step, got[len(got)-1], want[len(want)-1])
		}
		if _, shares := value.SummaryOf(last); c.shares && !shares {
			t.Errorf("%s: the result is a copy", c.step)
		}
	}
}

func TestLongStringsAndListsOfMappings(t *testing.T) {
	var yaml strings.Builder
	yaml.WriteString("s: " + strings.Repeat("aé€", 40) + "\nt: " + strings.Repeat("xyz", 40) + "\nl:\n")
	for i := range 40 {
		fmt.Fprintf(&yaml, "- {n: %d, in: [1, '{{ 0 }}']}\n- {in: [true, -0.0], n: %[1]d.0}\n", i)
	}
	scope := scopeOver(t, yaml.String(), template.Options{})
	for expression, want := range map[string]string{
		"s[1] ~ t[1] ~ s[-1] ~ s[118:] ~ s[5:2:-1] ~ t[:7:3] ~ s[9:3] ~ s[120] | default('-')": "éy€é€€éaxxx-",
		"['n' in l[0].keys(), 'x' not in {'x': 1}.keys(), [] in l[0].keys()]":                  "[True, False, False]",
		"[{'a': 1, 'b': 1}, {'c': 2, 'a': 2}, {'d': 3}, {'e': 4, 'c': 4}] | combine":           "{'a': 2, 'b': 1, 'c': 4, 'd': 3, 'e': 4}",
		"'a<!<!-- x -->-- > -->b<i>c<' | striptags":                                            "abc<",
		"l | unique | length":                          "40",
		"l | difference(l[4:]) | map(attribute='n')":   "[0, 1]",
		"l | intersect(l[40:]) | length":               "20",
		"(l + [{'other': missing}]) | unique | length": "41",
	} {
		if got, err := scope.Expression(value.TrustedStr(expression)); err != nil || value.Text(got) != want {
			t.Errorf("%s: got %v, %v", expression, got, err)
		}
	}
	_, err := scope.Expression(value.TrustedStr("(l + [{'n': missing, 'in': 1}]) | unique | length"))
	wantError(t, err, "missing")
}

func TestTablesAreReadAgainOnceTheyChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table")
	scope := scopeOver(t, fmt.Sprintf("path: %q", path), template.Options{})
	for _, want := range []string{"1", "2"} {
		if err := os.WriteFile(path, []byte("[s]\nk="+want+"\n[t]\nk=9\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, lookup := range []string{"'csvfile', 'k', delimiter='='", "'ini', 'k', section='s'"} {
			if got, err := scope.Expression(value.TrustedStr("lookup(" + lookup + ", file=path)")); err != nil || value.Text(got) != want {
				t.Errorf("%s: got %v, %v; want %s", lookup, got, err, want)
			}
		}
	}
	_, err := scope.Expression(value.TrustedStr("lookup('csvfile', '9', delimiter='=', keycol=1, file=path)"))
	wantError(t, err, "has no item 1")
}
