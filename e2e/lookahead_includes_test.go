package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func TestLookingAheadIntoIncludes(t *testing.T) {
	t.Parallel()
	files := map[string]string{"site.yml": `
- hosts: all
  gather_facts: false
  vars: {which: first}
  tasks:
    - ping:
    - stat: {path: /srv}
    - {include_tasks: each.yml, loop: [p, q, r]}
    - {include_tasks: only_a.yml, when: inventory_hostname == 'a'}
    - {include_tasks: hidden.yml, no_log: true}
    - include_role: {name: shown}
    - {include_tasks: "{{ item }}", loop: [broken.yml, warns.yml, itself.yml, pipe.yml], when: which == 'first' and done is not defined}
      # Looking ahead takes that condition to hold, and in its turn it does not.
`,
		"each.yml":   "- {name: Each, stat: {path: '/srv/{{ item }}'}}",
		"only_a.yml": "- {name: Only a, slurp: {src: /etc/passwd}}",
		"hidden.yml": "- {name: Hidden, stat: {path: /srv/hidden}}",
		"broken.yml": "- stat: [",
		"warns.yml":  "- {name: one, name: two, ping: }",
		"itself.yml": "- include_tasks: itself.yml\n- include_tasks: itself.yml",

		"roles/shown/defaults/main.yml": "where: /srv/shown",
		"roles/shown/tasks/main.yml":    "- {name: In a role, stat: {path: '{{ where }}'}}\n- set_fact: {done: true}",
	}
	dir := workdir(t, simulated(t, "a", "b"), nil)
	writeFiles(t, dir, files)
	text := expect(t, dir, "mkfifo pipe.yml; SHEVEK_LOOK_AHEAD=32 ansible-playbook -i nodes.ini site.yml --delivery agent -vvvv", 0)
	for name, want := range map[string]int{"Each": 6, "Only a": 1, "Hidden": 0, "shown : In a role": 2} {
		got := 0
		for _, task := range strings.Split(text, "TASK [") {
			if strings.HasPrefix(task, name+"]") {
				got += strings.Count(task, "answered early")
			}
		}
		if got != want {
			t.Errorf("%s has %d early answers, and not %d:\n%s", name, got, want, text)
		}
	}
	if unwanted := regexp.MustCompile(`<b> CALL slurp|WARNING|ERROR`).FindString(text); unwanted != "" {
		t.Errorf("the output has %q:\n%s", unwanted, text)
	}
}
