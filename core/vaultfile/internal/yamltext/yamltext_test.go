package yamltext

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"shevek/core/value"
)

func set(text, key string, s Scalar) (string, error) {
	path, err := ParsePath(key)
	if err != nil {
		return "", err
	}
	d, err := Parse(value.Source{Name: "f", Text: text})
	if err != nil {
		return "", err
	}
	return d.Set(path, s)
}

func TestSetChangesOneValue(t *testing.T) {
	line := Scalar{Text: "new"}
	block := Scalar{Tag: VaultTag, Text: "head\nbody\n"}
	for _, c := range []struct {
		text, key string
		to        Scalar
		want      string
	}{
		{"a: 1 # note\nb: 2\n", "a", line, "a: \"new\" # note\nb: 2\n"},
		{"a: 1 # note\nb: 2\n", "a", block, "a: !vault | # note\n  head\n  body\nb: 2\n"},
		{"\ufeffé: ü\r\nb: 2\r\n", "é", block, "\ufeffé: !vault |\r\n  head\r\n  body\r\nb: 2\r\n"},
		{"a: two\n  lines\n\nb: 2", "a", line, "a: \"new\"\n\nb: 2"},
		{"a: 'it''s # so'\nb: \"\\\" \\\n  x\"\n", "b", line, "a: 'it''s # so'\nb: \"new\"\n"},
		{"a: !vault | # why\n      x\n      y\n\n# next\nb: 2\n", "a", block, "a: !vault | # why\n      head\n      body\n\n# next\nb: 2\n"},
		{"a: >-\n  x\n\n  y\nb: 2\n", "a", line, "a: \"new\"\nb: 2\n"},
		{"a: |\nb: 2\n", "a", line, "a: \"new\"\nb: 2\n"},
		{"a:\nb: 2\n", "a", line, "a: \"new\"\nb: 2\n"},
		{"a: # none\nb: 2\n", "a", line, "a: \"new\" # none\nb: 2\n"},
		{"a: &x old\nb: *x\n", "a", line, "a: &x \"new\"\nb: *x\n"},
		{"a: &x old\nb: *x\n", "b", line, "a: &x old\nb: \"new\"\n"},
		{"a: 1\n    # deep\nb: 2\n", "a", block, "a: !vault \"head\\nbody\\n\"\n    # deep\nb: 2\n"},
		{"a: 1\na: 2\n", "a", line, "a: 1\na: \"new\"\n"},
		{"u:\n- n: x\n  p: y\n-   z\n", "u[0].p", block, "u:\n- n: x\n  p: !vault |\n    head\n    body\n-   z\n"},
		{"u:\n  - x\n  - z\n", "u.1", block, "u:\n  - x\n  - !vault |\n    head\n    body\n"},
		{"h: {a.b: [x, http://y/?q], c: d}\n", `h["a.b"][1]`, block, "h: {a.b: [x, !vault \"head\\nbody\\n\"], c: d}\n"},

		{"", "a", line, "a: \"new\"\n"},
		{"---\n", "a.b", line, "---\na:\n  b: \"new\"\n"},
		{"# only\n", "yes", line, "# only\n\"yes\": \"new\"\n"},
		{"a: 1", "b", line, "a: 1\nb: \"new\""},
		{"a:\r\n    x: [1,\r\n      2 ] # c\r\n# end\r\nb: 2\r\n", "a.y", line, "a:\r\n    x: [1,\r\n      2 ] # c\r\n    y: \"new\"\r\n# end\r\nb: 2\r\n"},
		{"a: ~ # c\nb: 2\n...\n", "a.y", line, "a: # c\n  y: \"new\"\nb: 2\n...\n"},
		{"a:\nb: 2\n", "a.y", line, "a:\n  y: \"new\"\nb: 2\n"},
		{"a: {}\n", "a.y.z", line, "a: {\"y\": {\"z\": \"new\"}}\n"},
		{"a: &m {x: 1}\nb:\n  <<: *m\n", "b.x", line, "a: &m {x: 1}\nb:\n  <<: *m\n  x: \"new\"\n"},
		{"{\n\t\"a\": 1\n}\n", "b", block, "{\n\t\"a\": 1,\n\t\"b\": {\"__ansible_vault\": \"head\\nbody\\n\"}\n}\n"},
		{`{"a": { "__ansible_vault": "x" }, "b": 2}`, "a", line, `{"a": "new", "b": 2}`},
	} {
		if got, err := set(c.text, c.key, c.to); got != c.want {
			t.Errorf("%s in %q:\n got %q, %v\nwant %q", c.key, c.text, got, err, c.want)
		}
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"a: {b: 1}", "a", "holds other values"},
		{"a: text", "a.b", "is not a mapping"},
		{"just text", "a", "is not a mapping"},
		{"a: [1]", "a[1]", "no item '1'"},
		{"a: &m {x: 1}\nb: *m", "b.x", "is an alias"},
		{"a: &m {x: {y: 1}}\nb: {<<: *m}", "b.x.z", "could hide"},
		{"a: 1\n---\nb: 2", "a", "several YAML documents"},
		{"a: |\n  no line end", "b", "without changing another"},
		{"a: [", "a", "YAML parsing failed"},
		{"\xff\xfea\x00", "a", "UTF-16"},
		{"a: 1", "a..b", "is not a key"},
		{"a: 1", "", "is not a key"},
	} {
		if _, err := set(c[0], c[1], Scalar{Text: "new"}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s in %q: %v, want %q", c[1], c[0], err, c[2])
		}
	}
}

func TestAnyTextIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", "\n", "\n", "\r", "\t", "#", ": ", "'", `"`, `\`, "é", "\u2028", "\u0085", "\ufeff", "\x00", "---", "😀"}
	for range 2000 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		before := []string{"k:\n  v: 1 # c\n\nz: 2\n", "k:\r\n  w: 1\r\nz: 2", `{"k": {"v": 1}, "z": 2}`}[random.IntN(3)]
		after, err := set(before, "k.v", Scalar{Text: text})
		parsed, _ := value.Reader{}.Data(&value.Source{Text: after})
		m, _ := parsed.(*value.Map)
		if got := value.Field[value.String](value.Field[*value.Map](m, "k"), "v").Text; err != nil || got != text {
			t.Fatalf("%q in %q gives %q, %v", text, before, after, err)
		}
	}
}

func noResolver(Versions[string]) (string, bool) { return "", false }

func TestMerge(t *testing.T) {
	conflict := func(ours, theirs string) string {
		return "<<<<<<< ours\n" + ours + "=======\n" + theirs + ">>>>>>> theirs\n"
	}
	for name, c := range map[string][5]string{
		"neighbours":  {"a: 1\nb: 1\n", "a: 2\nb: 1\n", "a: 1\nb: 2\n", "a: 2\nb: 2\n"},
		"both append": {"---\na: 1\n# end\n", "---\na: 1\nb: 1\n# end\n", "---\na: 1\n# of c\nc: 1\n# end\n", "---\na: 1\nb: 1\n# of c\nc: 1\n# end\n"},
		"nested":      {"d:\n  a: 1\n  b: 1\n", "d:\n  a: 2\n  b: 1\n", "d: # x\n  a: 1\n", "d: # x\n  a: 2\n"},
		"no base":     {"", "a: 1\n", "b: 1\n", "b: 1\na: 1\n"},
		"comment":     {"z: 0\n# x\na: 1\n", "z: 0\n# y\na: 1\n", "z: 0\n# x\na: 2\n", "z: 0\n# y\na: 2\n"},
		"moved":       {"a: 1\nb: 1\n", "a: 2\nb: 1\n", "b: 1\na: 1\n", "b: 1\na: 2\n"},
		"saved as":    {"a: 1\nb: 1\n", "\ufeffa: 2\r\nb: 1", "a: 1\nb: 1\nc: 1\n", "\ufeffa: 2\r\nb: 1\r\nc: 1"},
		"list":        {"l:\n- 1\n- 2\n- 3\n", "l:\n- 0\n- 2\n- 3\n", "l:\n- 1\n- 2\n- 4\n", "l:\n- 0\n- 2\n- 4\n"},
		"not YAML":    {"x\n[y\nz\n", "X\n[y\nz\n", "x\n[y\nZ\n", "X\n[y\nZ\n"},

		"same key":   {"a: 1\nb: 1\n", "a: 2\nb: 1\n", "a: 3\nb: 2\n", conflict("a: 2\n", "a: 3\n") + "b: 2\n", "a"},
		"added key":  {"a: 1\nb: 1\n", "n: 1\na: 1\nb: 1\n", "a: 1\nb: 1\nn: 2\n", conflict("n: 1\n", "n: 2\n") + "a: 1\nb: 1\n", "n"},
		"removed":    {"a: 1\nd:\n  x: 1\n", "a: 1\n", "a: 1\nd:\n  x: 1\n  y: 1\n", "a: 1\n" + conflict("", "d:\n  x: 1\n  y: 1\n"), "d"},
		"one secret": {"k: |\n 1\n 2\n 3\n", "k: |\n 0\n 2\n 3\n", "k: |\n 1\n 2\n 4\n", conflict("k: |\n 0\n 2\n 3\n", "k: |\n 1\n 2\n 4\n"), "k"},
		"lost alias": {"a: &x 1\nb: 1\n", "b: 1\n", "a: &x 1\nb: *x\n", conflict("b: 1\n", "a: &x 1\nb: *x\n"), ""},
	} {
		got, conflicts := Merge(Versions[string]{c[0], c[1], c[2]}, noResolver)
		want := "[]"
		if HasConflict(c[3]) {
			want = "[" + c[4] + "]"
		}
		if got != c[3] || fmt.Sprint(conflicts) != want || HasConflict(got) != (conflicts != nil) {
			t.Errorf("%s: got %q with conflicts %v, want %q", name, got, conflicts, c[3])
		}
	}
}

// TestChangesToDifferentKeysMerge has each side change, remove and add keys of its own.
func TestChangesToDifferentKeysMerge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	forms := []string{"%s: v%d\n", "# about\n%s: |\n  x\n  %d\n", "\n%s:\n  n: %d\n", "%s:\n- %d\n", "%s: [1,\n  %d]\n"}
	for range 500 {
		var base, ours, theirs, want string
		for i := range 2 + random.IntN(8) {
			entry := func(n int) string {
				if i > 0 && random.IntN(4) == 0 {
					return ""
				}
				return fmt.Sprintf(forms[random.IntN(len(forms))*min(i, 1)], fmt.Sprint("k", i), n)
			}
			was := entry(0)
			now := entry(random.IntN(2))
			base += was
			want += now
			if random.IntN(2) == 0 {
				ours += now
				theirs += was
			} else {
				ours += was
				theirs += now
			}
		}
		got, conflicts := Merge(Versions[string]{base, ours, theirs}, noResolver)
		gotValue, _ := value.Reader{}.YAML(&value.Source{Text: got})
		wantValue, _ := value.Reader{}.YAML(&value.Source{Text: want})
		if conflicts != nil || len(got) != len(want) || !value.Equal(gotValue, wantValue) {
			t.Fatalf("base %q\nours %q\ntheirs %q\ngot %q\nwant %q", base, ours, theirs, got, want)
		}
	}
}
