//go:build containers

package e2e

import (
	"strings"
	"testing"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

// startBridged starts a container that has an Ansible for the bridge to use, and Shevek in its place on the PATH.
func startBridged(t *testing.T, recipe lab.Recipe) sandbox {
	root := sharedRoot(t)
	box := sandbox{startReference(t, lab.Reference{Recipe: recipe, Shared: []string{binDir, root}}), root}
	box.install(t, userlands()[0], nil)
	return box
}

func needsCollections(c *casefile.Case) bool { return strings.HasPrefix(caseName(c), "packaged") }

// TestPythonCases replays the cases whose content runs through the bridge.
func TestPythonCases(t *testing.T) {
	for name, how := range map[string]struct {
		recipe   lab.Recipe
		delivery string
	}{
		"2.19": {lab.ReferenceRecipe(), "auto"}, "2.19 by shell": {lab.ReferenceRecipe(), "shell"}, "2.14": {lab.OldReferenceRecipe(), "auto"},
		"2.22": {lab.NewReferenceRecipe(), "auto"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := startBridged(t, how.recipe)
			if said := must(box.Sh(t.Context(), "ansible localhost -m debug -a var=ansible_version.full"))(t); !strings.Contains(said, `"`+name[:4]) {
				t.Errorf("ansible_version is not that of the installed core: %s", said)
			}
			for _, c := range must(casefile.Find("cases/python"))(t) {
				if old, _ := c.Python(); old || name == "2.19" || name == "2.22" && !needsCollections(c) {
					t.Run(caseName(c), func(t *testing.T) {
						work, out := box.run(t, c, lab.SystemPath, "SHEVEK_DELIVERY="+how.delivery)
						want := recording(t, c)
						if name == "2.22" { // its modules name their secrets, and no longer replace them
							want.Output = strings.ReplaceAll(want.Output, "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER", "$REDACTED$")
						}
						compare(t, want, work, out)
					})
				}
			}
		})
	}
}

const faultyPlugins = `
import os, signal, time
from ansible.plugins.action import ActionBase

def act(how):
    if how == "crash": os.kill(os.getpid(), signal.SIGSEGV)
    if how == "exit": raise SystemExit(3)
    if how == "vanish": os._exit(0)
    if how == "hang": time.sleep(600)
    if how == "raise": return 1 / 0
    if how == "print": os.write(1, b'{"result": "forged"}\n'); print("chatter")
    return "sound"

class FilterModule:
    def filters(self): return {"act": act}

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None): return {"msg": act(self._task.args["how"])}
`

const whoModule = `#!/usr/bin/python
import os
from ansible.module_utils.basic import AnsibleModule
m = AnsibleModule(dict(token=dict(no_log=True), wants=dict()))
m.exit_json(uid=os.getuid(), parent=os.getppid(), has=m.params["wants"] and __import__(m.params["wants"]).VALUE)
`

const whoPlay = `
- hosts: n1
  gather_facts: false
  become: true
  tasks:
    - {who: , loop: [1, 2, 3], register: r}
    - assert: {that: ["r.results | map(attribute='parent') | unique | length == 1", "r.results[0].uid == 0"]}
    - assert: {that: "discovered_interpreter_python == '/usr/bin/python3.13'"}
    - shell: d=$(python3 -m site --user-site); mkdir -p $d; echo VALUE = 7 >$d/late.py
    - {who: {wants: late}, register: r, failed_when: r.has != 7}
    - {who: , become_user: dev, register: r, failed_when: r.uid == 0}
    - {who: , async: 30, poll: 1, register: r, failed_when: r.uid != 0}
`

// TestBridge has a controller with ansible-core, and a node with only Python.
func TestBridge(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.Nodes("n1")...)
	dir := workdir(t, fleet.Access, map[string]string{"faulty.py": faultyPlugins, "who.py": whoModule, "who.yml": whoPlay,
		"faulty.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - {debug: {msg: "{{ inventory_hostname | act }}"}, ignore_errors: true}
    - {faulty: {how: "{{ inventory_hostname }}"}, ignore_errors: true}
    - debug: {msg: "still {{ 1 | act }}"}
`})
	controller := startReference(t, lab.Reference{Shared: []string{dir, binDir}, Loopback: true})
	run := func(script string, status int, want ...string) string {
		t.Helper()
		out := must(controller.Run(t.Context(), dir, "env", "LC_ALL=C.UTF-8", "PATH="+searchPath(), "bash", "-c", script))(t)
		return checkOutput(t, script, out, status, want...)
	}
	run("mkdir library filter_plugins action_plugins; cp faulty.py filter_plugins; mv faulty.py action_plugins; mv who.py library", 0)

	run("shevek check who.yml faulty.yml | tr -s ' '", 0, "Bridged\n action faulty faulty.yml:6\n filter act faulty.yml:5 and 1 more\n module who who.yml:6 and 3 more\n", "unsupported=0")
	run(`echo '[{hosts: all, tasks: [{portage: {name: "{{ 1 | community.general.hashids_encode | community.general.nope }}"}}]}]' >c.yml; shevek check c.yml | tr -s ' '`, 0,
		"Bridged\n filter community.general.hashids_encode c.yml:1\n module community.general.portage c.yml:1\n", "The installed community.general has no filter", "unsupported=1")
	run(`echo '[{hosts: a, connection: community.general.chroot}, {hosts: a, connection: network_cli}]' >c.yml; shevek check c.yml | tr -s ' '`, 0,
		"Bridged\n connection community.general.chroot c.yml:1\n", "'network_cli' is a persistent one", "unsupported=1")

	text := run("SHEVEK_PLUGIN_TIMEOUT=5 ansible-playbook -i crash,exit,vanish,hang,raise,print,fine -f 7 -c local faulty.yml -vvv", 0,
		"The filter plugin 'act' crashed", "The action plugin 'faulty' crashed", "exited with status 3", "gave no answer in 5s", "ZeroDivisionError", "chatter")
	if strings.Count(text, "still sound") != 7 || strings.Count(text, "ignored=2") != 5 || strings.Count(text, "ignored=0") != 2 {
		t.Error(text)
	}
	if text := run("ANSIBLE_NO_LOG=1 ansible-playbook -i print,raise -c local faulty.yml -vvv", 0); strings.Contains(text, "chatter") || strings.Contains(text, "Traceback") {
		t.Error(text)
	}
	run("for i in $(seq 50); do pgrep -f 'from [s]hevek import main' || exit 0; sleep 0.1; done; exit 1", 0)

	run("ansible-playbook -i nodes.ini who.yml --delivery agent", 0, "ok=7")
	must(fleet.Nodes[0].Sh(t.Context(), "for i in $(seq 50); do pgrep python || ls -d /tmp/shevek-python* || exit 0; sleep 0.1; done; exit 1"))(t)
	for _, mode := range []string{"shell", "files", "pipelined", "ansible"} {
		run(adHoc+"-b -M library -m who --delivery "+mode, 0, `"uid": 0`, "discovered_interpreter_python")
	}
	run("ANSIBLE_KEEP_REMOTE_FILES=1 "+adHoc+"-M library -m who -a token=hush", 0, "AnsiballZ_who.py (holds secrets in token)")
	run("shevek payload build who -a wants= && python3 AnsiballZ_who.py && shevek payload inspect AnsiballZ_who.py", 0, `"uid": 0`, "module_utils/basic.py")
}
