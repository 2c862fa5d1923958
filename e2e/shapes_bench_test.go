package e2e

import (
	"fmt"
	"testing"
)

// BenchmarkScaleFilters goes from 5,000 items in one template to 50,000.
func BenchmarkScaleFilters(b *testing.B) {
	growTemplates(b, []shape{
		{name: "select-in", tasks: "{{ byName | dict2items | selectattr('key', 'in', names) | length }}"},
		{name: "search", tasks: "{% for name in names if name not in names %}{% endfor %}"},
		{name: "search-growing", tasks: "{% set seen = [] %}{% for name in names if name not in seen %}{{ seen.append(name) }}{% endfor %}"},
		{name: "namespace-list", tasks: "{% set ns = namespace(all=[]) %}{% for name in names %}{% set ns.all = ns.all + [name] %}{% endfor %}"},
		{name: "namespace-text", tasks: "{% set ns = namespace(all='') %}{% for name in names %}{% set ns.all = ns.all ~ name ~ ',' %}{% endfor %}"},
		{name: "namespace-mapping", tasks: "{% set ns = namespace(all={}) %}{% for name in names %}{% set ns.all = ns.all | combine({name: 1}) %}{% endfor %}"},
		{name: "path_join", tasks: "{{ names | path_join }}"},
		{name: "xmlattr", tasks: "{{ byName | xmlattr }}"},
		{name: "pow", tasks: "{{ range(n) | map('pow', 2) | map('root') | sum }}"},
		{name: "to_datetime", tasks: "{{ (['2020-01-02 03:04:05'] * n) | map('to_datetime') | max }}"},
	})
}

// BenchmarkScaleSettings goes from a file of 2,000 settings to one of 20,000.
func BenchmarkScaleSettings(b *testing.B) {
	entries := map[string]string{
		"authorized_key": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINTH userNTH\n",
		"pam_limits":     "userNTH soft nofile 1024\n",
		"yum_repository": "[repoNTH]\nname = repoNTH\n",
	}
	grow(b, []shape{
		{name: "authorized_key", tasks: `authorized_key: {user: root, path: file.repo, key: "{{ lookup('file', 'file.repo') }}", comment: x, exclusive: true}`},
		{name: "pam_limits", tasks: "pam_limits: {dest: ./file.repo, domain: x, limit_type: soft, limit_item: nofile, value: '1'}"},
		{name: "yum_repository", tasks: "yum_repository: {reposdir: ., file: file, name: x, description: x, baseurl: 'file:///x'}"},
	}, 2000, func(f fleetFolder, s shape, count int) cost {
		f.write("file.repo", numbered(entries[s.name], count))
		f.write("shape.yml", s.playbook("{"+s.tasks+"}"))
		return f.play(1, ": ok=1 changed=1 ", nil, "shape.yml", "-i", "a,", "-c", "local", "--check")
	})
}

// BenchmarkScalePlays goes from 2,000 hosts to 20,000, half of which a limit file leaves out by name.
func BenchmarkScalePlays(b *testing.B) {
	grow(b, []shape{
		{name: "exclusions", tasks: say},
		{name: "set_stats", tasks: "{set_stats: {data: {all: ['{{ inventory_hostname }}'], each: '{{ {inventory_hostname: 1} }}'}}}"},
		{name: "vars_files", keywords: "vars_files: [" + numbered("vars.yml, ", 20) + "],", tasks: say},
	}, 2000, func(f fleetFolder, s shape, hosts int) cost {
		f.write("hosts.ini", numbered("webNTH\ndbNTH\n", hosts/2))
		f.write("limit", "all\n"+numbered("!dbNTH\n", hosts/2))
		f.write("vars.yml", "x: 1")
		f.write("shape.yml", s.playbook(s.tasks))
		return f.play(hosts/2, ": ok=1 ", nil, "shape.yml", "-i", "hosts.ini", "--limit", "@limit")
	})
}

// BenchmarkScaleImports goes from 300 playbooks in one folder to 3,000.
func BenchmarkScaleImports(b *testing.B) {
	grow(b, []shape{{name: "import_playbook", tasks: say}}, 300, func(f fleetFolder, s shape, count int) cost {
		for i := range count {
			f.write(fmt.Sprintf("play%d.yml", i+1), s.playbook(s.tasks))
		}
		f.write("shape.yml", numbered("- import_playbook: playNTH.yml\n", count))
		return f.play(1, fmt.Sprintf(": ok=%d ", count), nil, "shape.yml", "-i", "a,")
	})
}
