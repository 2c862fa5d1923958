package config

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shevek/core/value"
)

// What Ansible does with settings is in the recorded cases. These tests cover what is ours.

func loadText(t *testing.T, text string, environ ...string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(append(environ, "ANSIBLE_CONFIG=."), dir)
}

func TestHandlesFitTheTable(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "handles.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string][]Kind{"Any": {Raw}, "Bool": {Boolean, Untyped}, "Int": {Integer}, "String": {Text, Path, Untyped}, "List": {Words, PathSpec, PathList}}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			s := table().byID[value.Unquote(spec.Values[0].(*ast.BasicLit).Value)]
			if s == nil || !slices.Contains(kinds[spec.Type.(*ast.Ident).Name], s.Kind) {
				t.Errorf("%s does not fit %+v", spec.Names[0], s)
			}
		}
	}
}

func TestHostPrecedence(t *testing.T) {
	cfg, err := loadText(t, "[defaults]\nremote_port = 1", "ANSIBLE_REMOTE_PORT=2")
	if err != nil {
		t.Fatal(err)
	}
	vars := &value.Map{}
	host := cfg.ForHost(func(name string) (value.Value, bool, error) {
		v, ok := vars.Get(name)
		return v, ok, nil
	})
	check := func(given value.Value, want int) {
		t.Helper()
		if got, err := host.Int(SSHPort, given); got != want || err != nil {
			t.Errorf("with %s and %v: got %d, %v; want %d", value.Repr(vars), given, got, err, want)
		}
	}
	check(nil, 2)
	check(value.NewInt(3), 3)
	vars.Set("ansible_port", value.Str("4")).Set("ansible_ssh_port", value.Null{})
	check(value.NewInt(3), 4)
	vars.Set("ansible_ssh_port", value.NewInt(5))
	check(nil, 5)

	vars.Set("ansible_ssh_port", value.String{Text: "hidden", Marks: value.Secret}).Set("shevek_delivery", value.Str("post"))
	if _, err := host.Int(SSHPort, nil); err == nil || !strings.Contains(err.Error(), "ansible_ssh_port") || strings.Contains(err.Error(), "hidden") {
		t.Errorf("a vaulted value of the wrong type gave %v", err)
	}
	if _, err := host.String(Delivery, nil); err == nil || !strings.Contains(err.Error(), "Choose from: auto") {
		t.Errorf("a value outside the choices gave %v", err)
	}
	undefined := errors.New("undefined")
	if _, err := cfg.ForHost(func(string) (value.Value, bool, error) { return nil, false, undefined }).Int(SSHPort, nil); !errors.Is(err, undefined) {
		t.Errorf("a failing variable gave %v", err)
	}
}

func TestWarnings(t *testing.T) {
	cfg, err := loadText(t, "[defaults]\ncow_selection = tux\nsu = no\ninventory = hosts", "ANSIBLE_COW_PATH=/cow")
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(cfg.Warnings, cfg.Unhonoured())
	want := []string{"ANSIBLE_COW_PATH", "ansible.cfg:2: Shevek does not honour the setting ANSIBLE_COW_SELECTION"}
	if !slices.EqualFunc(got, want, func(p *value.Problem, part string) bool { return strings.Contains(p.Error(), part) }) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split("[defaults]\r\nforks=7", ""), "\x00") + "\x00"
	for _, text := range []string{"\ufeff[defaults]\nforks=7", "[defaults]\rforks=7\r", utf16} {
		if cfg, err := loadText(t, text); err != nil || cfg.Int(DefaultForks) != 7 {
			t.Errorf("%q: got %d, %v", text, cfg.Int(DefaultForks), err)
		}
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for _, line := range []string{"forks = many", "forks", "timeout = 2", "[defaults]", "gathering = never", "nocows = true # always"} {
		if _, err := loadText(t, "[defaults]\ntimeout = 1\n"+line); err == nil || !strings.Contains(err.Error(), "ansible.cfg:3: ") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}
