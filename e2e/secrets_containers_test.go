//go:build containers

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// logEverything has sudo log all input and output, and stores what is sent to syslog.
const logEverything = `echo 'Defaults log_input,log_output,!compress_io' >/etc/sudoers.d/io; mkdir -m 777 /srv/to
setsid python3 -c '
import os, socket
s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind("/dev/log"); os.chmod("/dev/log", 0o666)
while True: open("/var/log/all", "ab").write(s.recv(65536) + b"\n")' >/dev/null 2>&1 &
ln -s /dev/log /home/ops/syslog.sock # where a test build logs
until [ -S /dev/log ]; do sleep 0.1; done`

func TestPlantedSecretsStayOffTheNode(t *testing.T) {
	for i, delivery := range []string{"agent", "shell"} {
		t.Run(delivery, func(t *testing.T) {
			t.Parallel()
			fleet := startFleet(t, lab.Nodes("n1")...)
			node := fleet.Nodes[0]
			must(node.Sh(t.Context(), logEverything))(t)
			dir := workdir(t, fleet.Access, nil)
			p := plantSecrets(t, *secretSeed+uint64(i))
			p.write(t, dir)
			p.expectNone(t, "the output", expect(t, dir, "ANSIBLE_NO_TARGET_SYSLOG=0 "+secretsRun+"-i nodes.ini -b -e to=/srv/to --delivery "+delivery, 0))

			search := "grep -rlaF -D skip -e " + strings.Join(slices.Collect(maps.Values(p.cores)), " -e ") + " /dev/shm /etc /home /root /run /srv /tmp /var/log /var/tmp | sort | xargs"
			const deployed = "/srv/to/deployed.conf /srv/to/deployed.key /srv/to/deployed.template\n"
			if found := must(node.Sh(t.Context(), search))(t); found != deployed {
				t.Errorf("secrets are in %s%s", found, must(node.Sh(t.Context(), "grep -a Invoked /var/log/all"))(t))
			}
			must(node.Sh(t.Context(), "grep -q 'Invoked with' /var/log/all && ls /var/log/sudo-io/00"))(t)
		})
	}
}

const pythonSecretsPlay = `
- hosts: localhost
  gather_facts: false
  tasks:
    - {door: {word: sesame77}, register: r}
    - debug: msg="later {{ 'sesame' ~ 77 }}"
    - {name: "Task {{ token }}", debug: {msg: "{{ token }} {{ lookup('named') }}"}}
`

const doorModule = `#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule
m = AnsibleModule({"word": {"no_log": True}})
m.exit_json(said="used " + m.params["word"])
`

const namedLookup = `
from ansible.plugins.lookup import LookupBase
try:
    from ansible.module_utils.secrets import register_secret
except ImportError:
    register_secret = lambda text: "unnamed"

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs): return [register_secret("walnut-99")]
`

const keepCallback = `
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "keep"
    def v2_playbook_on_play_start(self, play): self.keep(play.get_variable_manager().extra_vars)
    def v2_playbook_on_task_start(self, task, is_conditional): self.keep(task.get_name())
    def v2_runner_on_ok(self, result): self.keep(result._result)
    def keep(self, data): open("kept", "a").write(repr(data) + "\n")
`

// TestPythonSecretsAreMasked has what Python content names as secret, and what a callback is given.
func TestPythonSecretsAreMasked(t *testing.T) {
	for name, recipe := range map[string]lab.Recipe{"2.19": lab.ReferenceRecipe(), "newest": lab.NewReferenceRecipe()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := startBridged(t, recipe)
			writeFiles(t, box.root, map[string]string{
				"site.yml": pythonSecretsPlay, "library/door.py": doorModule, "lookup_plugins/named.py": namedLookup, "callback_plugins/keep.py": keepCallback,
				"pw": "open-up", "v.yml": "token: tangerine-4417",
			})
			const script = "ansible-vault encrypt --vault-id pw v.yml; ansible-playbook site.yml -e @v.yml --vault-id pw -vvv; cat kept"
			out := must(box.Run(t.Context(), box.root, "env", "LC_ALL=C.UTF-8", "sh", "-ec", script))(t)
			text := checkOutput(t, script, out, 0, `"later $REDACTED$"`, "'Task $REDACTED$'", "'token': '$REDACTED$'")
			for _, secret := range []string{"sesame77", "tangerine", "walnut"} {
				if strings.Contains(text, secret) {
					t.Errorf("%s is shown:\n%s", secret, text)
				}
			}
		})
	}
}

// TestSimulationHoldsPluginsBack has a plugin of each kind try to write a file.
func TestSimulationHoldsPluginsBack(t *testing.T) {
	t.Parallel()
	box := startBridged(t, lab.ReferenceRecipe())
	writeFiles(t, box.root, map[string]string{
		"site.yml":               `[{hosts: all, gather_facts: false, ignore_errors: true, tasks: [act: , debug: {msg: "{{ 1 | sift }}"}, debug: {msg: "{{ lookup('look') }}"}]}]`,
		"action_plugins/act.py":  "from ansible.plugins.action import ActionBase\nclass ActionModule(ActionBase):\n    def run(self, tmp=None, task_vars=None): open('made.action', 'w'); return {}\n",
		"filter_plugins/sift.py": "class FilterModule:\n    def filters(self): return {'sift': lambda _: open('made.filter', 'w').name}\n",
		"lookup_plugins/look.py": "from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n    def run(self, terms, variables=None): return [open('made.lookup', 'w').name]\n",
	})
	const script = `run() { ansible-playbook -i a, site.yml "$@" 2>&1 | grep -o "Under [-a-z]*, '[a-z]*'" | sort -u | xargs; echo made.*; }
		run --sim; SHEVEK_DRY_RUN_ALLOW=look run --sim; run --check -c local`
	const want = "Under --sim, act Under --sim, look Under --sim, sift\nmade.*\n" +
		"Under --sim, act Under --sim, sift\nmade.lookup\n" +
		"Under --check, look Under --check, sift\nmade.action made.lookup\n"
	if out := must(box.Run(t.Context(), box.root, "env", "LC_ALL=C.UTF-8", "sh", "-c", script))(t); out.Stdout != want {
		t.Errorf("got:\n%s%s", out.Stdout, out.Stderr)
	}
}
