package e2e

import (
	"os"
	"testing"
)

// TestWithoutAnsibleCore needs no Python for a module that imports nothing of Ansible, and names the
// task that does need it.
func TestWithoutAnsibleCore(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", playHead+`  tasks:
    - {plain: , register: r, failed_when: r.said != 'hello'}
    - {portage: {name: x}, when: reach == 'portage'}
    - {community.docker.docker_image: , when: false}
    - {name: Needs it, packed: , when: reach == 'module'}
    - {name: Filters, debug: {msg: "{{ 1 | mine }}"}, when: reach == 'filter'}
`, "library/plain", "#!/bin/sh\n# WANT_JSON\necho '{\"said\": \"hello\"}'\n", "library/packed.py", "from ansible.module_utils.basic import AnsibleModule\n",
		"filter_plugins/mine.py", "{'mine': 1}\n")
	check(t, os.WriteFile(dir+"/ansible.cfg", []byte("[defaults]\ncollections_scan_sys_path = false\n[shevek]\npython = /no/python\n"), 0o644))
	const run = "ansible-playbook -i a, -c local p.yml -e reach="
	expect(t, dir, run+"none", 0, "[WARNING]: The module 'portage' is in the collection community.general", "community.docker, which is not installed", "[WARNING]: 'packed'", "skipped=4")
	expect(t, dir, run+"portage", 2, "galaxy collection install community.general")
	expect(t, dir, run+"module", 2, "TASK [Needs it]", "needs an installed ansible-core", "apt install ansible-core")
	expect(t, dir, run+"filter", 2, "The filter plugin 'mine' is written in Python", "apt install ansible-core")
}
