package inventory

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"shevek/core/config"
	"shevek/core/value"
)

// What Ansible does with inventories is in the recorded cases. These tests cover
// the engine's interface, and input on which Ansible hangs or says little.

// loadFiles writes files, given as name and text in turn, and loads the first strictly.
func loadFiles(t testing.TB, files ...string) (*Inventory, error) {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path, mode := filepath.Join(dir, pair[0]), os.FileMode(0o600)
		if strings.HasPrefix(pair[1], "#!") {
			mode = 0o700
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), mode); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "SHEVEK_INVENTORY_TIMEOUT=2"}, dir)
	if err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), files[:1], Options{Config: cfg, Strict: true})
}

func mustLoad(t testing.TB, files ...string) *Inventory {
	t.Helper()
	inv, err := loadFiles(t, files...)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func listed(t testing.TB, inv *Inventory) string {
	t.Helper()
	var out bytes.Buffer
	if err := (View{Inventory: inv}).WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLiterals(t *testing.T) {
	data, err := os.ReadFile("testdata/literals.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var recorded [2]string
		if err := json.Unmarshal([]byte(line), &recorded); err != nil {
			t.Fatal(err)
		}
		if got, err := parseLiteral(value.Str(recorded[0])); err != nil || value.Repr(got) != recorded[1] {
			t.Errorf("%s: got %s, %v; want %s", recorded[0], value.Repr(got), err, recorded[1])
		}
	}
}

func TestBadInputNamesFileAndCause(t *testing.T) {
	bomb := "a0: &a0 {hosts: {h: }}\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d {children: {x: *a%d, y: *a%[2]d}}\n", i, i-1)
	}
	for _, c := range [][3]string{
		{"hosts", "[g]\nh[1:1000000000]", "hosts:2: .*more than 1000000 hosts"},
		{"hosts", "h[0:999]-[0:999]-[0:999]", "hosts:1: .*more than 1000000 hosts"},
		{"hosts", "[a:children]\nb\n[b:children]\na", "hosts:4: .*cycle"},
		{"hosts", "[web]\n[p:children]\nwbe", "hosts:3: .*not defined"},
		{"hosts", "[g]\nh a = 1", "hosts:2: .*not name=value"},
		{"hosts", "all:\n  hosts:\n   - a", "hosts:2:3: .*must be a mapping"},
		{"inv.yml", "a: {children: {b: {children: {a: }}}}", "inv.yml:1:.*cycle"},
		{"inv.yml", "all:\n\thosts:", "inv.yml:2:1: .*replace the tab"},
		{"inv.yml", bomb, "inv.yml:.*Aliases expand"},
		{"inv.yml", "plugin: amazon.aws.aws_ec2", "inv.yml:1:1: .*inventory plugin 'amazon.aws.aws_ec2' was not found"},
		{"inv.yml", "{plugin: generator, hosts: {name: h}, layers: {a: &l [" + strings.Repeat("1,", 200) + "], b: *l, c: *l}}", "inv.yml:.*more than 1000000 hosts"},
		{"inv.toml", "[g]\nx = ", "inv.toml:2:"},
		{"run", "#!/bin/sh\necho no token >&2; exit 3", "run --list' failed: exit status 3.*no token"},
		{"run", "#!/bin/sh\necho Welcome", "run --list>:1:1: .*not JSON"},
		{"run", "#!/bin/sh\nexec sleep 60", "run --list' did not finish in 2 seconds"},
		{"run", "#!/bin/sh\r\necho {}\r\n", "run --list' cannot start.*carriage return"},
		{"run", "#!/bin/sh\n[ $1 = --list ] && echo '{\"g\": [\"h\"]}'", "run --host h' failed"},
	} {
		if _, err := loadFiles(t, c[0], c[1]); err == nil || !value.LazyRegexp("(?s)"+c[2])().MatchString(err.Error()) {
			t.Errorf("%.50q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"hosts":    "[g]\nh a=1\n[g:vars]\nb=text\n",
		"inv.yml":  "g:\n  hosts:\n    h: {a: 1}\n  vars:\n    b: text\n",
		"inv.toml": "[g.hosts.h]\na = 1\n[g.vars]\nb = 'text'\n",
	} {
		want := listed(t, mustLoad(t, name, text))
		for _, saved := range []string{
			"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "  \n"), strings.TrimSpace(text),
			"\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
		} {
			if got := listed(t, mustLoad(t, name, saved)); got != want {
				t.Errorf("%q gave %s", saved, got)
			}
		}
	}
}

func TestListingLoadsBack(t *testing.T) {
	want := listed(t, mustLoad(t, "inv.yml", "all: {hosts: {u: }}\np: {vars: {v: !unsafe x, s: !vault y}, children: {g: {hosts: {'h[1:1500]:22': }}, e: }}"))
	if got := listed(t, mustLoad(t, "out.json", want)); got != want || !json.Valid([]byte(want)) {
		t.Errorf("got %.500s\nwant %.500s", got, want)
	}
}

func TestScriptIsAskedInParallel(t *testing.T) {
	// Each call waits for the other, so one at a time would run into the time limit.
	inv := mustLoad(t, "run", `#!/bin/sh
[ $1 = --list ] && exec echo '{"g": ["a", "b"]}'
touch $2; until [ -e a ] && [ -e b ]; do sleep 0.01; done; echo "{\"me\": \"$2\"}"`)
	if vars, err := (View{Inventory: inv}).HostVars(inv.Host("b")); err != nil || value.Repr(vars) != "{'me': 'b'}" {
		t.Errorf("got %s, %v", value.Repr(vars), err)
	}
}

func TestLayersAreSharedAndReadOnce(t *testing.T) {
	inv := mustLoad(t, "hosts", "[g]\nh[1:20]\n[g:vars]\na=1", "group_vars/g", "b: '{{ a }}'")
	hosts := inv.Hosts()
	layers := make([][]*value.Map, len(hosts))
	var readers sync.WaitGroup
	for i, h := range hosts {
		readers.Go(func() { layers[i], _ = inv.Layers(h) })
	}
	readers.Wait()
	for i := range layers {
		if len(layers[i]) != 3 || !slices.Equal(layers[i], layers[0]) {
			t.Fatalf("%s has the layers %v, and the first host %v", hosts[i].Name, layers[i], layers[0])
		}
	}
	if b, _ := layers[0][1].Get("b"); !b.(value.String).Is(value.Trusted) || !strings.HasSuffix(value.PosOf(b).String(), "group_vars/g:1:4") {
		t.Errorf("got %+v", b)
	}
}

func TestChangesDuringARun(t *testing.T) {
	inv := mustLoad(t, "hosts", "old\n[g]\nh", "group_vars/new", "v: 1")
	before := inv.Groups()
	vars := value.NewMap(1).Set("a", value.NewInt(1))
	for _, want := range []bool{true, false} {
		_, added := inv.AddHost("n", []string{"new"}, vars)
		grouped, err := inv.AddToGroup(inv.Host("old"), "child", []string{"g"})
		if added != want || grouped != want || err != nil {
			t.Errorf("changed: %t and %t, %v; want %t", added, grouped, err, want)
		}
	}
	const want = "{'all': ['n', 'h', 'old'], 'ungrouped': [], 'g': ['h', 'old'], 'new': ['n'], 'child': ['old']}"
	if got := value.Repr(inv.Groups()); got != want || before.Len() != 3 {
		t.Errorf("groups became %s, and the earlier map %s", got, value.Repr(before))
	}
	if got, err := (View{Inventory: inv}).HostVars(inv.Host("n")); err != nil || value.Repr(got) != "{'v': 1, 'a': 1}" {
		t.Errorf("got %s, %v", value.Repr(got), err)
	}
	if _, err := inv.AddToGroup(inv.Host("h"), "g", []string{"child"}); err == nil {
		t.Error("a cycle was accepted")
	}
}

func FuzzINI(f *testing.F) {
	f.Add("u\n[g]\nh[01:03]:22 a='[1, {\"k\": (2,)}]' # c\n[g:vars]\nv = 0x1f\n[p:children]\ng\n[::1]:22")
	cfg, err := config.Load([]string{"SHEVEK_INVENTORY_MAX_RANGE=100"}, f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l := &loader{Inventory: newInventory(Options{Config: cfg}.withDefaults()), ctx: t.Context()}
		source := l.newFile("hosts", nil, nil)
		source.text = func() (*value.Source, error) { return &value.Source{Text: text}, nil }
		if err := source.readINI(); err != nil {
			if value.AsProblem(err).Pos == nil {
				t.Errorf("%v has no position", err)
			}
			return
		}
		if l.reconcile() == nil && len(l.all.members()) != len(l.hosts) {
			t.Errorf("all has %d of %d hosts", len(l.all.members()), len(l.hosts))
		}
	})
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"web:&db:!w1", "w[!1]*,~^d", "web[1:]", "web[-1]", "fe80::1", "localhost"} {
		f.Add(seed)
	}
	inv := mustLoad(f, "hosts", "[web]\nw[1:3]\n[db]\nd1\nw2\nfe80::1")
	f.Fuzz(func(t *testing.T, text string) {
		pattern := ParsePattern(text)
		hosts, err := inv.Select(pattern, nil)
		if err != nil {
			return
		}
		var set hostSet
		set.add(hosts...)
		if limited, err := inv.Select(pattern, pattern); err != nil || !slices.Equal(limited, hosts) || len(set.order) != len(hosts) {
			t.Errorf("selected %v, and under itself as a limit %v, %v", hosts, limited, err)
		}
	})
}
