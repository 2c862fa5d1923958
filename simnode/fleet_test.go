package simnode

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func load(t *testing.T, text string) (Fleet, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "fleet.yml")
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return LoadFleet(file)
}

// Files of version 1 must load like this in every later release.
func TestLoadFleetVersion1(t *testing.T) {
	fleet, err := load(t, `
version: 1
nodes:
  - hosts: w[08:09]
    users: {ops: {sudo: nopasswd}, dev: {sudo: password, password: pw}, guest: }
    packages: [nginx]
    files: {/etc/motd: hi}
`)
	first := Node{
		Name: "w08", Packages: []string{"nginx"}, Files: map[string]string{"/etc/motd": "hi"},
		Users: []User{{Name: "ops", Sudo: SudoNoPassword}, {Name: "dev", Password: "pw", Sudo: SudoWithPassword}, {Name: "guest"}},
	}
	second := first
	second.Name = "w09"
	if want := (Fleet{Nodes: []Node{first, second}}); err != nil || !reflect.DeepEqual(fleet, want) {
		t.Fatalf("got %+v, %v\nwant %+v", fleet, err, want)
	}
}

func TestLoadFleetErrors(t *testing.T) {
	const head = "version: 1\nnodes:\n"
	for text, want := range map[string]string{
		"version: 2\nnodes: [{hosts: a}]":                   "fleet.yml:1:1: This Shevek reads",
		head + "- hosts: a\n  user: {}":                     "fleet.yml:4:3: 'user' is not a key of a fleet file here.\nDid you mean 'users'?",
		head + "- {hosts: a, packages: [vim]}":              "fleet.yml:3:25: The simulator has no package 'vim'",
		head + "- {hosts: [a, a]}":                          "fleet.yml:3:15: The host a is described twice",
		head + "- {hosts: a, users: {o: {sudo: yes}}}":      "Text is needed here, not a bool",
		head + "- {hosts: a, files: {etc/motd: x}}":         "must start with '/'",
		head + "- {hosts: a, users: {o: {sudo: password}}}": "needs a password",
		"": "The fleet has no nodes",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
