//go:build containers

package e2e

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

var everyTrial = flag.Bool("every-trial", false, "have real Ansible try each module on each simulated fault, and not just one")

// TestAnsibleOnSimulatedFaults holds real Ansible on the simulator to what it did on containers.
func TestAnsibleOnSimulatedFaults(t *testing.T) {
	t.Parallel()
	all, dirs := faults(), []string{}
	for _, f := range all {
		dirs = append(dirs, f.simulate(t))
	}
	reference := startReference(t, lab.Reference{Shared: []string{filepath.Dir(dirs[0])}, Loopback: true})
	for i, f := range all {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			trials := f.trials()
			if !*everyTrial {
				trials = trials[len(trials)-2:] // the last probe, with pipelining off and on
			}
			if testing.Short() {
				trials = trials[i%2:][:1]
			}
			compareTrials(t, trials, func(script string) lab.Output {
				return must(reference.Run(t.Context(), dirs[i], "env", "LC_ALL=C.UTF-8", "bash", "-c", script))(t)
			})
		})
	}
}

// TestAnsibleOnSimServe has Ansible's own actions call our modules with their own arguments.
// The playbook checks the outcome.
func TestAnsibleOnSimServe(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", "{version: 1, nodes: [{hosts: web1, users: {ops: {sudo: nopasswd}}}]}", "tree/sub/a", "text\n", "tree/b", "b\n",
		"site.j2", "on {{ ansible_facts.distribution }}\n", "site.yml", ansibleActions)
	serveFleet(t, dir, "fleet.yml")
	run := realAnsible(t, dir)
	const play = "ansible-playbook -i .shevek-sim/inventory.yml site.yml --diff"
	for _, step := range [][2]string{{play, "changed=10 "}, {"ANSIBLE_PIPELINING=1 " + play, "changed=2 "}, {openSSHScript, "all is well"}} {
		if out := run(step[0]); out.Status != 0 || !strings.Contains(out.Stdout, step[1]) {
			t.Fatalf("%s: status %d, and no %q\n%s%s", step[0], out.Status, step[1], out.Stdout, out.Stderr)
		}
	}
	expect(t, dir, "shevek sim diff", 0, "+ /srv/app/tree/sub/a  file 0644 root:root", "+on Debian", "service nginx  started")
}

const ansibleActions = `
- hosts: all
  become: true
  tasks:
    - package: {name: nginx}
    - service: {name: nginx, state: started, enabled: true}
    - file: {path: /srv/app, state: directory, mode: "0755"}
    - template: {src: site.j2, dest: /srv/app/site, mode: "0640", owner: ops, validate: "test -s %s"}
    - copy: {src: tree, dest: /srv/app, mode: "0644"}
    - copy: {src: tree/b, dest: /srv/app/made/}
    - copy: {src: /srv/app/site, dest: /srv/app/again, remote_src: true}
    - fetch: {src: /srv/app/site, dest: fetched, flat: true}
    - {shell: "cat site again tree/sub/a made/b", args: {chdir: /srv/app}, register: all, changed_when: false}
    - {command: sleep 1, async: 30, poll: 1, register: job}
    - {script: "tree/sub/a", args: {executable: /bin/cat}, register: script}
    - {slurp: {src: /root/missing}, register: missing, ignore_errors: true}
    - assert:
        that:
          - all.stdout_lines == ['on Debian', 'on Debian', 'text', 'b']
          - lookup('file', 'fetched') == 'on Debian'
          - job.rc == 0 and 'text' in script.stdout and missing is failed
`
