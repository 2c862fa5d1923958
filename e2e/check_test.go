package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	projectcheck "shevek/core/check"
)

const checkedProject = `[defaults]
collections_scan_sys_path = false
forks = 9
strategy_plugins = /elsewhere
callbacks_enabled = timer, nowhere
fact_caching = redis
inventory = hosts
[shevek]
python = /no/python
`

// checkedUses has a line for each use that check must report: its support, kind, name and place.
const checkedUses = `unsupported setting defaults.strategy_plugins ansible.cfg:4
unsupported setting ansible_sftp_executable hosts:1
unsupported callback nowhere ansible.cfg:5
unsupported callback meddler callback_plugins/meddler.py:0
unsupported cache redis ansible.cfg:6
unsupported connection winrm hosts:1
unsupported strategy mine site.yml:3
unsupported become pfexec site.yml:9
unsupported module coppy site.yml:8
unsupported module packed site.yml:10
unsupported module community.docker.docker_image handler.yml:1
unsupported filter in_param site.yml:6
unsupported filter after_unknown site.yml:8
unsupported test in_when site.yml:9
unsupported lookup nothing site.yml:10
unsupported filter in_map site.yml:17
unsupported test in_select site.yml:17
unsupported filter in_delimiters odd.txt:1
unsupported filter in_vars_file vars/prod.yml:1
unsupported lookup in_group_vars group_vars/empty/a.yml:1
unsupported filter in_defaults roles/web/defaults/main.yml:1
unsupported filter in_vars roles/web/vars/Debian.yml:1
unsupported filter in_template roles/web/templates/a/b.j2:3
bridged module plain site.yml:9
native module apt roles/web/tasks/deep/Debian.yml:1
native module cron roles/late/tasks/other.yml:1
native filter bool roles/web/defaults/main.yml:1
native keyword rescue site.yml:12
native connection local more.yml:1
native inventory ini hosts:0
native callback timer ansible.cfg:5
native setting defaults.forks ansible.cfg:3`

// TestCheckFindsEveryKind hides one thing in each place that check must look in.
func TestCheckFindsEveryKind(t *testing.T) {
	t.Parallel()
	dir := project(t, "ansible.cfg", checkedProject,
		"hosts", "a ansible_connection=winrm ansible_sftp_executable=/x\n",
		"site.yml", `- import_playbook: more.yml
- hosts: all
  strategy: mine
  vars_files: ["vars/{{ stage }}.yml"]
  roles:
    - {role: web, port: "{{ 1 | in_param }}"}
  tasks:
    - coppy: {src: "{{ 1 | after_unknown }}"}
    - {plain: , become_method: pfexec, when: 1 is in_when}
    - {packed: , with_nothing: [1]}
    - block: [{ping: }]
      rescue:
        - include_role: {name: "{{ item }}", tasks_from: "{{ step }}"}
          loop: [late]
    - include_role: {name: "{{ at_run_time }}"}
    - template: {src: odd.txt, dest: /x, variable_start_string: "[[", variable_end_string: "]]"}
    - assert: {that: ["[] | map('in_map') | selectattr('a', 'in_select') == []"]}
    - shell: !unsafe "{{ 1 | never }}"
`,
		"more.yml", "- {hosts: all, connection: local, handlers: [{name: h, include_tasks: handler.yml}]}\n",
		"handler.yml", "- community.docker.docker_image:\n",
		"odd.txt", "{{ not jinja }} [[ 1 | in_delimiters ]]\n",
		"vars/prod.yml", "a: \"{{ 1 | in_vars_file }}\"\n",
		"group_vars/empty/a.yml", "a: \"{{ query('in_group_vars') }}\"\n",
		"library/plain", "#!/bin/sh\n# WANT_JSON\n", "library/packed.py", "from ansible.module_utils.basic import AnsibleModule\n",
		"callback_plugins/meddler.py", "\nplay.vars['a'] = 1\n",
		"roles/web/tasks/main.yml", "- include_tasks: \"{{ family }}.yml\"\n",
		"roles/web/tasks/deep/Debian.yml", "- apt:\n- include_tasks: main.yml\n",
		"roles/web/defaults/main.yml", "a: {b: [\"{{ 1 | in_defaults | bool }}\"]}\n",
		"roles/web/vars/Debian.yml", "a: \"{{ 1 | in_vars }}\"\n",
		"roles/web/templates/a/b.j2", "\n{% if a %}\n{{ a | in_template }}{% endif %}\n", "roles/web/templates/bad.tmpl", "\n{{ .Go }}\n",
		"roles/late/tasks/other.yml", "- cron:\n")
	out := execute(t, dir, "sh", "-c", "shevek check --json site.yml")
	var report projectcheck.Report
	check(t, json.Unmarshal([]byte(strings.ReplaceAll(out.Stdout, dir+"/", "")), &report))
	got := map[string]bool{}
	for _, use := range report.Uses {
		for _, place := range use.Places {
			got[fmt.Sprintf("%s %s %s %s:%d", use.Support, use.Kind, use.Name, place.File, place.Line)] = true
		}
		if use.Support == projectcheck.Unsupported && use.Why == "" {
			t.Errorf("%s has no reason", use.Name)
		}
	}
	for want := range strings.Lines(checkedUses) {
		if want = strings.TrimSpace(want); !got[want] {
			t.Errorf("missing: %s", want)
		}
		delete(got, want)
	}
	for _, extra := range slices.Sorted(maps.Keys(got)) {
		if !strings.HasPrefix(extra, "native") {
			t.Errorf("unexpected: %s", extra)
		}
	}
	var unchecked []string
	for _, note := range report.Unchecked {
		unchecked = append(unchecked, fmt.Sprint(note.File, ":", note.Line))
	}
	if out.Status != 7 || len(report.Errors) > 0 || !slices.Equal(unchecked, []string{"roles/web/templates/bad.tmpl:2", "site.yml:15"}) {
		t.Errorf("status %d, errors %v, unchecked %v\n%s", out.Status, report.Errors, report.Unchecked, out.Stderr)
	}
}

func TestCheckStatusAndText(t *testing.T) {
	t.Parallel()
	dir := project(t, "good.yml", "- hosts: all\n  tasks:\n    - shell: touch ran\n      delegate_to: localhost\n    - shell: \"{{ lookup('pipe', 'touch ran') }}\"\n",
		"bad.yml", "- {hosts: all, roles: [absent], tasks: [{coppy: }, {ping: , whenn: 1}]}\n", "cloud.yml", "plugin: no.such.cloud\n",
		"group_vars/all.yml", "a: hush\n", "password", "pw\n")
	const run = "SHEVEK_PYTHON=/no/python shevek check "
	expect(t, dir, run+"good.yml && test ! -e ran", 0, "good.yml:3 and 1 more", "unsupported=0 unchecked=0 errors=0")
	expect(t, dir, run+"good.yml -v", 0, "good.yml:3, good.yml:5")
	expect(t, dir, run+"bad.yml good.yml", 4, "module coppy: bad.yml:1", "Did you mean 'copy'?", "the role 'absent' was not found", "Did you mean 'when'?", "good.yml:3", "unsupported=1 unchecked=0 errors=2")
	expect(t, dir, run+"good.yml -i cloud.yml", 7, "inventory no.such.cloud: cloud.yml", "good.yml:3")
	expect(t, dir, run+"nowhere.yml", 4, "nowhere.yml")
	expect(t, dir, run, 2, "required: playbook")
	expect(t, dir, "shevek vault encrypt --vault-password-file password group_vars/all.yml; "+run+"good.yml", 0, "group_vars/all.yml: The variables cannot be read", "unchecked=1")
	expect(t, dir, run+"good.yml --vault-password-file password", 0, "unchecked=0")
}
