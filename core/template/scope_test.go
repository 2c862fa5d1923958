package template_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"shevek/core/template"
	"shevek/core/template/templatetest"
	"shevek/core/value"
)

func TestTextFromANodeIsNeverEvaluated(t *testing.T) {
	dir := t.TempDir()
	const call = "lookup('pipe', 'touch evaluated')"
	out := value.Str("{{ " + call + " }}")
	vars := value.NewMap(0).Set("out", out).Set("bare", value.Str(call)).Set("indirect", value.TrustedStr("{{ out }}")).
		Set("result", value.NewMap(1).Set("lines", value.NewList(out)))
	vars.Set("hostvars", template.HostVars(templatetest.Hosts{Map: value.NewMap(1).Set("a", vars.Clone())}))
	scope := template.New(template.Options{}).Scope(t.Context(), template.MapVars{Map: vars}, template.Paths{Base: dir})
	for _, source := range []string{
		"out", "indirect", "result.lines[0]", "hostvars.a.indirect", "vars.out", "lookup('vars', 'out')", "lookup('list', out)",
		"lookup('items', [out])", "out | to_json | from_json", "out | to_yaml | from_yaml", "'{{ ' ~ bare ~ ' }}'", "result | json_query('lines[0]')",
	} {
		v, err := scope.Expression(value.TrustedStr(source))
		if err == nil {
			v, err = scope.Resolve(v) // as a later task would, after set_fact
		}
		if err != nil || value.Text(v) != out.Text {
			t.Errorf("%s: got %v, %v", source, v, err)
		}
	}
	for _, condition := range []value.String{out, value.Str(call), value.TrustedStr("{{ bare }}"), value.TrustedStr("{{ out }}")} {
		_, err := scope.Condition(condition)
		wantError(t, err, "untrusted")
	}
	if items, err := scope.Loop("items", value.TrustedStr("{{ result.lines }}")); err != nil || value.Text(items[0]) != out.Text {
		t.Errorf("with_items: got %v, %v", items, err)
	}
	if _, err := os.Stat(filepath.Join(dir, "evaluated")); err == nil {
		t.Error("the node's text was run")
	}
}

// The race detector, and the later cases, see any change to the shared variables.
func TestGoroutinesShareAnEngineAndVariables(t *testing.T) {
	fixture, cases := openFixture(t), recorded(t)["ansible.cases"]
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for _, c := range cases {
				if got, _ := fixture.Outcome(t.Context(), c.Source); c.Source != "" && got != c.Outcome {
					t.Errorf("%s: got %s, want %s", c.Source, got, c.Outcome)
				}
			}
		})
	}
	group.Wait()
}

func TestResolveSharesWhatHasNoTemplate(t *testing.T) {
	args := readVars(t, &value.Source{Text: "path: /a\nlist: [1, {b: c}]"}).Map
	if got, err := scopeOver(t, "{}", template.Options{}).Resolve(args); got != value.Value(args) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAScopeSeesVariablesChangeBetweenCalls(t *testing.T) {
	vars := readVars(t, &value.Source{Text: "done: '{{ rc == 0 }}'"})
	scope := template.New(template.Options{}).Scope(t.Context(), vars, template.Paths{})
	for rc, want := range []bool{true, false} {
		vars.Set("rc", value.NewInt(rc))
		if got, err := scope.Condition(value.TrustedStr("done")); got != want || err != nil {
			t.Errorf("rc %d: got %v, %v", rc, got, err)
		}
	}
}

// Without the results of variables being kept, this would take 2^60 steps.
func TestChainsOfVariablesAreEvaluatedOnce(t *testing.T) {
	var yaml strings.Builder
	yaml.WriteString("a0: 1\nb0: 1\n")
	for i := range 60 {
		fmt.Fprintf(&yaml, "a%[1]d: '{{ a%[2]d + b%[2]d }}'\nb%[1]d: '{{ b%[2]d + a%[2]d }}'\n", i+1, i)
	}
	got, err := scopeOver(t, yaml.String(), template.Options{}).Expression(value.TrustedStr("a60 == 2 ** 60"))
	if got != value.Bool(true) {
		t.Errorf("got %v, %v", got, err)
	}
}

func BenchmarkCondition(b *testing.B) {
	vars := readVars(b, &value.Source{Text: "facts: {family: Debian}\nenabled: true"})
	engine, condition := template.New(template.Options{}), value.Value(value.TrustedStr("facts.family == 'Debian' and enabled | bool"))
	for b.Loop() {
		if holds, err := engine.Scope(b.Context(), vars, template.Paths{}).Condition(condition); !holds {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoopOverHostVars(b *testing.B) {
	hosts := value.NewMap(0)
	for i := range 1000 {
		hosts.Set(fmt.Sprint("host", i), value.NewMap(2).Set("address", value.TrustedStr("10.0.0.1")).Set("listen", value.NewInt(i)))
	}
	vars := template.MapVars{Map: value.NewMap(2).Set("all", value.Strs(hosts.Names())).Set("hostvars", template.HostVars(templatetest.Hosts{Map: hosts}))}
	src := &value.Source{Text: "{% for h in all %}\nserver {{ h }} {{ hostvars[h].address }}:{{ hostvars[h].listen }}\n{% endfor %}\n"}
	engine := template.New(template.Options{})
	for b.Loop() {
		if _, err := engine.Scope(b.Context(), vars, template.Paths{}).RenderFile(src, template.FileOptions{TrimBlocks: true}); err != nil {
			b.Fatal(err)
		}
	}
}
