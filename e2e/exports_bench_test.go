package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// shell runs a script in the folder, and fails unless it succeeds and prints want.
func (f fleetFolder) shell(script, want string) cost {
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = f.dir
	cmd.Env = []string{"PATH=" + searchPath(), "HOME=" + f.dir, "ANSIBLE_VAULT_PASSWORD_FILE=" + filepath.Join(f.dir, "pw")}
	began := time.Now()
	out, err := cmd.CombinedOutput()
	spent := time.Since(began)
	if err != nil || !strings.Contains(string(out), want) {
		f.Fatalf("%s: %v, and no %q in: %.500s", script, err, want, out)
	}
	return costOf(cmd.ProcessState, spent)
}

// BenchmarkScaleVault goes from 100 !vault values in a file to 1,000, and likewise for the keys of a vault file.
func BenchmarkScaleVault(b *testing.B) {
	const sides = `cp v.yml base; cp v.yml theirs; echo one | shevek vault set v.yml k1; echo two | shevek vault set theirs k2`
	type step struct{ setUp, timed, want string }
	steps := map[string]step{
		"get":      {"", "shevek vault get v.yml k99", "text"},
		"set":      {"", "echo new | shevek vault set v.yml added", ""},
		"grep":     {"", "shevek vault grep k99: v.yml", "k99: text"},
		"edit":     {"", "EDITOR='sed -i /^k99:/s/text/new/' shevek vault edit v.yml", ""},
		"decrypt":  {"", "shevek vault decrypt v.yml", ""},
		"textconv": {"", "shevek vault git-textconv v.yml", "k99: "},
		"merge":    {sides, "shevek vault git-merge base v.yml theirs v.yml", ""},
	}
	var shapes []shape
	for _, name := range []string{"get", "set", "grep", "edit", "decrypt", "textconv", "merge"} {
		shapes = append(shapes, shape{name: name + "-inline"}, shape{name: name + "-whole"})
	}
	grow(b, shapes, 100, func(f fleetFolder, s shape, count int) cost {
		name, kind, _ := strings.Cut(s.name, "-")
		f.write("pw", "first-password\n")
		if kind == "whole" {
			f.write("v.yml", numbered("kNTH: text\n", count))
			f.shell("shevek vault encrypt v.yml", "")
		} else {
			f.shell("shevek vault encrypt_string -n kNTH text >v.yml", "") // each copy has its key derived anew
			f.write("v.yml", numbered(string(must(os.ReadFile(filepath.Join(f.dir, "v.yml")))(f)), count))
		}
		f.shell(steps[name].setUp, "")
		return f.shell(steps[name].timed, steps[name].want)
	})
}

// BenchmarkScaleExports goes from 1,000 hosts to 10,000. Each has 12 variables, of which 4 are templates and 2 are secrets.
func BenchmarkScaleExports(b *testing.B) {
	const shared = `[web:vars]
ansible_user=ops
ansible_password=hush-hush
ansible_host={{ inventory_hostname }}.{{ domain }}
domain=example.test
mtu=1500
admins=["a", "b"]
limits={"files": 4096}
url=https://{{ ansible_host }}/{{ slot }}
peers={{ groups.web | length }}
login={{ ansible_password | upper }}
`
	const facts = "export ANSIBLE_CACHE_PLUGIN=jsonfile ANSIBLE_CACHE_PLUGIN_CONNECTION=facts; "
	grow(b, []shape{
		{name: "resolve", tasks: "shevek inventory -i hosts --list --resolve"},
		{name: "csv", tasks: "shevek inventory -i hosts --format csv"},
		{name: "ssh-config", tasks: "shevek inventory -i hosts --format ssh-config"},
		{name: "file-sd", tasks: "shevek inventory -i hosts --format file-sd --port 9100 --fields rack,url"},
		{name: "diff", keywords: "shevek inventory -i hosts --list -e mtu=9000 --output old.json", tasks: "shevek inventory -i hosts --diff old.json -v || test $? = 6"},
		{
			name:     "cached-script",
			keywords: `shevek inventory -i hosts --list --output old.json; printf '#!/bin/sh\ncat old.json' >script; chmod +x script; SHEVEK_INVENTORY_FALLBACK=1 shevek inventory -i script --graph; rm old.json`,
			tasks:    "SHEVEK_INVENTORY_CACHE_AGE=600 shevek inventory -i script --graph",
		},
		{
			name: "constructed-facts", keywords: facts + "shevek run all -i hosts -m set_fact -a 'zone=a cacheable=true'",
			tasks: facts + "shevek inventory -i hosts -i made.yml --graph zone_a",
		},
	}, 1000, func(f fleetFolder, s shape, hosts int) cost {
		f.write("pw", "first-password\n")
		f.write("hosts", "[web]\n"+numbered("webNTH slot=NTH rack=rNTH\n", hosts)+shared)
		f.write("made.yml", "plugin: constructed\nkeyed_groups: [{key: zone, prefix: zone}]\n")
		f.shell(s.keywords, "")
		return f.shell(s.tasks, fmt.Sprint("web", hosts))
	})
}
