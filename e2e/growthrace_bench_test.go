//go:build containers

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// leastLead is how many times as fast as Ansible each shape should be.
const leastLead = 5

// racedShape is a play that both programs run, at a size that takes Ansible a few seconds.
type racedShape struct {
	name, play string
	files      map[string]string
	lines      int // of the file that it edits
}

// shown is a task that prints a digest of a template's result, so that both programs can be seen to agree.
func shown(template string) string {
	return fmt.Sprintf(`{debug: {msg: "digest {{ (%s) | to_json | checksum }}"}}`, template)
}

func racedTemplates() []racedShape {
	const users = `vars: {users: "{{ dict(range(%d) | zip(range(%[1]d))) | dict2items }}"}, tasks: [%s]`
	loop := func(items int, next string) string {
		return fmt.Sprintf(`tasks: [{set_fact: {all: "{{ %s }}"}, loop: "{{ range(%d) | list }}", no_log: true}, %s]`, next, items, shown("all | sort"))
	}
	return []racedShape{
		{name: "combine-loop", play: loop(150, "all | default({}) | combine({'u' ~ item: {'uid': item, 'tags': ['a', 'b']}})")},
		{name: "union-loop", play: loop(350, "all | default([]) | union(['u' ~ item])")},
		{name: "index", play: `vars: {text: "{{ 'abé' * 100000 }}"}, tasks: [{set_fact: {text: "{{ text }}"}}, ` +
			`{set_fact: {x: "{% for i in range(text | length) %}{{ text[i] }}{% endfor %}"}}, ` + shown("x") + "]"},
		{name: "unique", play: fmt.Sprintf(users, 1000, shown("users | unique"))},
		{name: "sets", play: fmt.Sprintf(users, 500, shown("users | union(users) | intersect(users) | difference(users[9:])"))},
		{name: "handlers", play: fmt.Sprintf("vars: {app: x}, handlers: [%s], tasks: [%s]",
			numbered("{name: 'hNTH {{ app }}', debug: {msg: digest NTH}},\n  ", 100), numbered("{debug: , changed_when: true, notify: hNTH x},\n  ", 100))},
		{
			name: "csvfile", play: "tasks: [" + shown("lookup('csvfile', inventory_hostname, file='table', delimiter='=')") + "]",
			files: map[string]string{"hosts": numbered("webNTH\n", 100), "table": numbered("webNTH=NTH\n", 100)},
		},
	}
}

func racedEdits() (shapes []racedShape) {
	for _, s := range editShapes() {
		shapes = append(shapes, racedShape{name: s.name, play: "tasks: [{" + s.tasks + "}]", lines: cmp.Or(s.size/2, 1_000_000)})
	}
	return shapes
}

// results matches the lines of output that must be the same from both programs: digests, diffs and the recap.
var results = regexp.MustCompile(`(?m)digest \w+|^[-+@]+ ?[^-+ ].*|^\S+ +: ok=.*`)

// run returns the median time of some runs, and their results and files.
func (s racedShape) run(r commandRace, runs int, playbook string) (seconds float64, outcome []string) {
	var times []float64
	var output []byte
	for range runs {
		fleetFolder{r.B, r.dir}.writeOptions(s.lines)
		seconds, _, output = r.measure(1, playbook, "-i", "hosts", "-c", "local", "-e", "ansible_python_interpreter=/usr/bin/python3", "shape.yml")
		times = append(times, seconds)
	}
	outcome = results.FindAllString(string(output), -1)
	slices.Sort(outcome) // hosts finish in any order
	if s.lines > 0 {
		outcome = append(outcome, string(must(os.ReadFile(filepath.Join(r.dir, "file")))(r)))
	}
	return middle(times), outcome
}

// BenchmarkGrowthBesideAnsible times the shapes whose cost could grow with the square of their size,
// under both programs. It fails unless their results are equal.
func BenchmarkGrowthBesideAnsible(b *testing.B) {
	race := newCommandRace(b)
	for _, s := range slices.Concat(racedTemplates(), racedEdits()) {
		b.Run(s.name, func(b *testing.B) {
			r := commandRace{b, race.dir, race.container}
			r.write("hosts", "a\n")
			for name, text := range s.files {
				r.write(name, text)
			}
			r.write("shape.yml", "- {hosts: all, gather_facts: false, "+s.play+"}")
			theirs, want := s.run(r, 1, "ansible-playbook")
			ours, got := s.run(r, 3, program("ansible-playbook"))
			if len(want) < 2 || !slices.Equal(got, want) {
				b.Fatalf("the results differ: %.300s from Ansible, %.300s from Shevek", fmt.Sprint(want), fmt.Sprint(got))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(theirs*1000, "ansible-ms")
			b.ReportMetric(ours*1000, "shevek-ms")
			b.ReportMetric(theirs/ours, "times-as-fast")
			if theirs/ours < leastLead {
				b.Logf("MISSED: Shevek should be %d times as fast", leastLead)
			}
		})
	}
}
