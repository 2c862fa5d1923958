package payload

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// ansiballZ has only the lines that are read. The container suite reads real ones.
func ansiballZ(t testing.TB, args string, headers ...*zip.FileHeader) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, header := range headers {
		create := w.CreateHeader
		if header.UncompressedSize64 > 0 {
			create = w.CreateRaw
		}
		file, err := create(header)
		if err == nil {
			_, err = io.WriteString(file, "content of "+header.Name)
		}
		check(t, err)
	}
	check(t, w.Close())
	params := value.Repr(value.Str(`{"ANSIBLE_MODULE_ARGS": {"_ansible_module_name": "uri", ` + args + `}}`))
	return "_ansiballz_main(\nparams=" + params + ",\nzip_data='" + base64.StdEncoding.EncodeToString(archive.Bytes()) + "',\n)\n"
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, text string) *Payload {
	t.Helper()
	p, err := Parse([]byte(text))
	check(t, err)
	return p
}

// TestFormatOneOpens reads a wrapper as a release left it on a node.
func TestFormatOneOpens(t *testing.T) {
	p, err := Load("testdata/format1.sh")
	check(t, err)
	got := value.Repr(p.Args) + p.Module + strings.Join(p.Env, "") + p.Source.Upload.SHA1
	if want := `{'dest': '/tmp/out', 'mode': '0600'}ansible.legacy.copyA=baaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWrapperKeepsItsCall(t *testing.T) {
	args := value.NewMap(2).Set("cmd", value.Str("a\nSHEVEK_CALL\n'$(b)'\\ \xff\x00")).Set("stdin", value.String{Text: "hush", Marks: value.Secret})
	text, err := New(module.Call{Name: "command", Args: args, Check: true}, []string{"A=1"}).Wrap(":")
	check(t, err)
	for _, saved := range []string{string(text), "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"), strings.TrimSpace(string(text))} {
		p := parse(t, saved)
		if !value.Equal(p.Args, args) || !p.Check || !slices.Equal(p.Secrets(), []string{"stdin"}) || !slices.Equal(p.Env, []string{"A=1"}) {
			t.Errorf("got %+v with %s", p, value.Repr(p.Args))
		}
	}
	for old, edit := range map[string][2]string{
		"format 1": {"format 2", "needs a later Shevek"}, `"check"`: {`"chek"`, "check"}, `"check": true`: {`"check": "yes"`, "must be a bool"},
	} {
		if _, err := Parse(bytes.Replace(text, []byte(old), []byte(edit[0]), 1)); err == nil || !strings.Contains(err.Error(), edit[1]) {
			t.Errorf("with %s: %v", edit[0], err)
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	for args, want := range map[string]string{
		`"url": "http://a/", "use_proxy": false, "bypass": "x", "url_password": null`: "",
		`"password": "hush"`:                       "password",
		`"url": "https://me:hush@a/"`:              "url",
		`"headers": {"Authorization": "hush"}`:     "headers",
		`"body": "user=me&db_pass=hush"`:           "body",
		`"argv": ["login", "--api-token", "hush"]`: "argv",
		`"cmd": "login --password hush"`:           "cmd",
		`"a": "hush", "_ansible_no_log": true`:     "a",
	} {
		p := parse(t, ansiballZ(t, args))
		masked, _, secrets := p.Masked()
		differences, err := Diff(parse(t, ansiballZ(t, strings.ReplaceAll(args, "hush", "hush2"))), p, false)
		check(t, err)
		shown := value.Repr(masked)
		for _, d := range differences {
			shown += value.Repr(d.Before) + value.Repr(d.After)
		}
		if strings.Join(secrets, "") != want || strings.Contains(shown, "hush") || len(differences) != len(secrets) {
			t.Errorf("%s: secrets %q, shown as %s", args, secrets, shown)
		}
	}
}

func TestExtractStaysInItsFolder(t *testing.T) {
	for _, name := range []string{"../out", "a/../../out", "/out", ArgsFile} {
		top := t.TempDir()
		err := parse(t, ansiballZ(t, `"a": 1`, &zip.FileHeader{Name: "fine"}, &zip.FileHeader{Name: name})).Extract(top + "/dir")
		if left, _ := os.ReadDir(top); err == nil || len(left) > 0 {
			t.Errorf("%s: error %v, and left %v", name, err, left)
		}
	}
	link := &zip.FileHeader{Name: "a/link"}
	link.SetMode(os.ModeSymlink)
	dir := filepath.Join(t.TempDir(), "dir")
	check(t, parse(t, ansiballZ(t, `"a": 1`, link)).Extract(dir))
	if info, err := os.Lstat(dir + "/a/link"); err != nil || info.Mode() != 0o600 {
		t.Errorf("a link was extracted as %v, %v", info, err)
	}
}

func TestBadPayloadsAreRefused(t *testing.T) {
	if _, err := Parse([]byte("print(1)")); !errors.Is(err, ErrUnknown) {
		t.Errorf("a script gave %v", err)
	}
	if _, err := Parse(make([]byte, MaxSize+1)); err == nil || errors.Is(err, ErrUnknown) {
		t.Errorf("a large file gave %v", err)
	}
	if _, err := Parse([]byte(ansiballZ(t, `"a": 1`, &zip.FileHeader{Name: "bomb", UncompressedSize64: 1 << 40}))); err == nil {
		t.Error("an archive of a terabyte was taken")
	}
	if _, err := parse(t, ansiballZ(t, `"a": 1`, &zip.FileHeader{Name: "liar", UncompressedSize64: 2})).Entries[0].Content(); err == nil {
		t.Error("an entry was longer than it said")
	}
	wrapper, err := os.ReadFile("testdata/format1.sh")
	check(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, whole := range []string{ansiballZ(t, `"a": "it's"`, &zip.FileHeader{Name: "a"}), string(wrapper)} {
		for end := range len(whole) - len("',\n)\n") {
			if _, err := Parse([]byte(whole[:end])); err == nil {
				t.Fatalf("this was taken as whole: %s", whole[:end])
			}
			spoilt := []byte(whole)
			spoilt[end] = byte(random.UintN(256))
			if p, err := Parse(spoilt); err == nil && p.Module == "" {
				t.Fatalf("this has no module: %s", spoilt)
			}
		}
	}
}

func TestSourceGivesTheFilesOfATree(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".source")
	check(t, os.WriteFile(path, []byte("onethree"), 0o600))
	source := Source{Path: path, Upload: &module.Upload{Tree: &module.Tree{Entries: []module.TreeEntry{{Size: 3}, {Kind: system.KindDir}, {}, {Size: 5}}}}}
	r, err := source.On(t.Context(), system.NewOS().System(system.Context{})).Tree.Open([]int{3, 2, 0})
	check(t, err)
	if got, err := io.ReadAll(r); string(got) != "threeone" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
