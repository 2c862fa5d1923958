package simnode

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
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
		"version: 2\nnodes: [{hosts: a}]":                       "fleet.yml:1:1: This Shevek reads",
		head + "- hosts: a\n  user: {}":                         "fleet.yml:4:3: 'user' is not a key of a fleet file here.\nDid you mean 'users'?",
		head + "- {hosts: a, packages: [vim]}":                  "fleet.yml:3:25: The simulator has no package 'vim'",
		head + "- {hosts: [a, a]}":                              "fleet.yml:3:15: The host a is described twice",
		head + "- {hosts: a, users: {o: {sudo: yes}}}":          "Text is needed here, not a bool",
		head + "- {hosts: a, files: {etc/motd: x}}":             "must start with '/'",
		head + "- {hosts: a, users: {o: {sudo: password}}}":     "needs a password",
		head + "- hosts: a\n  mounts:\n    /tmp: {noexc: true}": "fleet.yml:5:12: 'noexc' is not a key of a fleet file here.\nDid you mean 'noexec'?",
		head + "- {hosts: a, mounts: {/tmp: {free: 1MB}}}":      "free must be a whole number",
		head + "- {hosts: a, faults: requirety}":                "fleet.yml:3:22: 'requirety' is not a fault.\nDid you mean 'requiretty'?",
		head + "- {hosts: a, faults: [drop-after]}":             "After 'drop-after=' must come a number",
		head + "- {hosts: a, faults: [hang=2]}":                 "takes no value",
		head + "- {hosts: a, groups: old}\nfaults: [hang@olde]": "fleet.yml:4:10: The fault hang is for 'olde', which matches no host.\nDid you mean 'old'?",
		head + "- {hosts: a}\nfaults: [hang@0%]":                "must be above 0%",
		head + "- {hosts: a, distribution: debain-12}":          "Did you mean 'debian'?",
		head + "- hosts: a\n  python: 3.10":                     "fleet.yml:4:3: Text is needed here, not a float",
		head + "- {hosts: a, sudoers: ops ALL}":                 "In sudoers, line 1 has a syntax error",
		head + "- {hosts: a, files: {/a: {mode: 0644}}}":        "Put quotes around it",
		head + "- {hosts: a, replies: [{rc: 1}]}":               "A reply needs a command",
		head + "- {hosts: a, users: {'a:b': }}":                 "cannot be a name",
		"":                                                      "The fleet has no nodes",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestMarshalIsReadBack(t *testing.T) {
	fleet, err := LoadFleet("testdata/everything.yml")
	if err != nil {
		t.Fatal(err)
	}
	text, err := fleet.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if again, err := load(t, string(text)); err != nil || !reflect.DeepEqual(again, fleet) || strings.Count(string(text), "hosts:") != 2 {
		t.Fatalf("%v, from\n%s", err, text)
	}
	for i, node := 0, reflect.ValueOf(fleet.Nodes[0]); i < node.NumField(); i++ {
		if name := node.Type().Field(i).Name; node.Field(i).IsZero() && !strings.HasSuffix(name, "Container") && name != "Mocks" { // which have tests of their own
			t.Errorf("the file says nothing of %s", node.Type().Field(i).Name)
		}
	}
}

func TestShareIsSeeded(t *testing.T) {
	picked := func(seed int64, rule string) (names []string) {
		parsed, err := ParseFaultRule(rule)
		if err != nil || parsed.String() != rule {
			t.Fatalf("%s reads as %s: %v", rule, parsed, err)
		}
		fleet := Fleet{Seed: seed, Faults: []FaultRule{parsed}}
		for i := range 60 {
			fleet.Nodes = append(fleet.Nodes, Node{Name: fmt.Sprint("h", i), Groups: []string{[]string{"even", "odd"}[i%2]}})
		}
		nodes, err := fleet.withFaults()
		if err != nil {
			t.Fatal(err)
		}
		for _, node := range nodes {
			if len(node.Faults) > 0 {
				names = append(names, node.Name)
			}
		}
		return names
	}
	for rule, want := range map[string]int{"hang": 60, "hang@odd": 30, "hang@all:!h1*": 49, "hang@33%": 20, "hang@odd@10%": 3, "hang@0.1%": 1, "sudo-password=a@b@h1": 1} {
		if got := picked(0, rule); len(got) != want {
			t.Errorf("%s picks %v, want %d hosts", rule, got, want)
		}
	}
	if first := picked(1, "hang@33%"); !slices.Equal(first, picked(1, "hang@33%")) || slices.Equal(first, picked(2, "hang@33%")) {
		t.Error("the seed alone must decide the share")
	}
}
