package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// numbered repeats text, with NTH in each standing for its number from 1.
func numbered(text string, count int) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "NTH", strconv.Itoa(i+1)))
	}
	return all.String()
}

// BenchmarkScaleTemplates goes from 5,000 items in one template to 50,000.
func BenchmarkScaleTemplates(b *testing.B) {
	growTemplates(b, []shape{
		{name: "unique", tasks: "{{ users | unique | length }}"},
		{name: "sets", tasks: "{{ users | union(users) | intersect(users) | difference(users[9:]) | length }}"},
		{name: "index", tasks: "{% for i in range(text | length) %}{{ text[i] }}{{ text[i:i + 1] }}{% endfor %}"},
		{name: "combine", tasks: "{{ users | batch(1) | map('items2dict') | combine | length }}"},
		{name: "sum", tasks: "{{ users | batch(1) | sum(start=[]) | length }}"},
		{name: "keys", tasks: "{% for name in names if name not in byName.keys() %}{% endfor %}"},
		{name: "omit", tasks: "{{ dict(names | zip([omit] * n)) }}"},
		{name: "striptags", tasks: "{{ text | striptags | wordwrap }}"},
	})
}

// growTemplates is grow for shapes whose tasks are one template.
func growTemplates(b *testing.B, shapes []shape) {
	const keywords = `vars: {names: "{{ range(n) | map('string') | list }}", byName: "{{ dict(names | zip(names)) }}", ` +
		`users: "{{ byName | dict2items }}", text: "{{ names | join('<b>é') }}"},`
	grow(b, shapes, 5000, func(f fleetFolder, s shape, items int) cost {
		s.keywords = keywords
		s.more = 1
		return f.playOnTwo(s, fmt.Sprintf("{set_fact: {x: %q}, vars: {n: %d}}", s.tasks, items), items)
	})
}

// BenchmarkScaleLookups goes from 2,000 hosts to 20,000, of which each looks itself up in one file.
func BenchmarkScaleLookups(b *testing.B) {
	grow(b, []shape{
		{name: "csvfile", tasks: "lookup('csvfile', inventory_hostname, file='table', delimiter='=')"},
		{name: "ini", tasks: "lookup('ini', inventory_hostname, file='table')"},
	}, 2000, func(f fleetFolder, s shape, hosts int) cost {
		f.write("hosts.ini", numbered("webNTH\n", hosts))
		f.write("table", "[global]\n"+numbered("webNTH=NTH\n", hosts))
		f.write("shape.yml", s.playbook(fmt.Sprintf(`{assert: {that: "%s == inventory_hostname[3:]"}}`, s.tasks)))
		return f.play(hosts, ": ok=1 ", nil, "shape.yml", "-i", "hosts.ini")
	})
}

// BenchmarkScaleHandlers goes from 1,000 handlers to 10,000. Each has a template in its name, and is notified.
func BenchmarkScaleHandlers(b *testing.B) {
	grow(b, []shape{{name: "templated"}}, 1000, func(f fleetFolder, _ shape, count int) cost {
		f.write("shape.yml", fmt.Sprintf("- {hosts: all, gather_facts: false, vars: {app: x}, handlers: [%s], tasks: [%s]}",
			numbered("{name: 'hNTH {{ app }}', debug: },\n  ", count), numbered("{debug: , changed_when: true, notify: hNTH x},\n  ", count)))
		return f.play(1, fmt.Sprintf(": ok=%d ", 2*count), nil, "shape.yml", "-i", "a,")
	})
}

// editShapes change the file that writeOptions has written.
func editShapes() []shape {
	return []shape{
		{name: "lineinfile", tasks: "lineinfile: {path: file, regexp: '^option_5000 ', line: x}"},
		{name: "lineinfile-absent", tasks: "lineinfile: {path: file, regexp: '[0-5]$', state: absent}"},
		{name: "blockinfile", tasks: "blockinfile: {path: file, insertafter: '^option_5000 ', block: x}"},
		{name: "replace-one", tasks: `replace: {path: file, regexp: '^#?\s*option_5000\s*=.*$', replace: x}`},
		{name: "replace-some", tasks: "replace: {path: file, regexp: 'length 3$', replace: x}"},
		{name: "replace-all", tasks: `replace: {path: file, regexp: '^(option_\d+) = ', replace: '\1: '}`},
		{name: "replace-section", tasks: "replace: {path: file, after: 'option_500 ', regexp: 'option_5000 ', replace: x}"},
		{name: "diff", tasks: "replace: {path: file, regexp: 'length 3$', replace: x}, diff: true", size: 20_000},
	}
}

// writeOptions writes a file a line at a time, to keep this process's peak low.
func (f fleetFolder) writeOptions(lines int) {
	file := must(os.Create(filepath.Join(f.dir, "file")))(f)
	text := bufio.NewWriter(file)
	for i := range lines {
		fmt.Fprintf(text, "option_%d = some value of the usual length %d\n", i, i%7)
	}
	check(f, errors.Join(text.Flush(), file.Close()))
}

// BenchmarkScaleEdits goes from a file of 100,000 lines to one of a million, which is 49 MB.
func BenchmarkScaleEdits(b *testing.B) {
	grow(b, editShapes(), 100_000, func(f fleetFolder, s shape, lines int) cost {
		f.writeOptions(lines)
		f.write("shape.yml", s.playbook("{"+s.tasks+"}"))
		return f.play(1, ": ok=1 changed=1 ", nil, "shape.yml", "-i", "a,", "-c", "local")
	})
}

// diamonds returns layers of two roles, aN and bN, that each depend on both of the next layer, and a play of the first.
func diamonds(layers int) map[string]string {
	files := map[string]string{"shape.yml": "- {hosts: all, gather_facts: false, roles: [a1, b1]}"}
	for n := 1; n <= layers; n++ {
		for _, side := range []string{"a", "b"} {
			role := fmt.Sprint(side, n)
			for file, text := range map[string]string{
				"defaults": "last: ROLE", "vars": "of_ROLE: 1", "handlers": "[{name: after ROLE, debug: }]",
				"tasks": "[{assert: {that: last == 'ROLE'}, changed_when: true, notify: after ROLE, tags: of_ROLE}]",
			} {
				files["roles/"+role+"/"+file+"/main.yml"] = strings.ReplaceAll(text, "ROLE", role)
			}
			if n < layers {
				files["roles/"+role+"/meta/main.yml"] = fmt.Sprintf("dependencies: [{role: a%d, tags: a%[1]d}, b%[1]d]", n+1)
			}
		}
	}
	return files
}

// BenchmarkScaleRoles goes from 10 layers of roles to 100.
func BenchmarkScaleRoles(b *testing.B) {
	grow(b, []shape{{name: "diamonds"}}, 10, func(f fleetFolder, _ shape, layers int) cost {
		writeFiles(f, f.dir, diamonds(layers))
		return f.play(1, fmt.Sprintf(": ok=%d ", 4*layers), nil, "shape.yml", "-i", "a,")
	})
}
