package e2e

import (
	"strings"
	"testing"

	"shevek/simnode"
)

func TestBuiltPayloadRunsByHand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, dir, "shevek payload build lineinfile -a 'path=out line=one create=true mode=0600' && sh Shevek_lineinfile.sh && stat -c %a out && cat out", 0, "600\none\n")
	expect(t, dir, "shevek payload run Shevek_lineinfile.sh -a path=other --unset create", 2, "does not exist")
	expect(t, dir, "shevek payload run Shevek_lineinfile.sh --unset craete", 1, "no argument 'craete'", "create")
	expect(t, dir, "shevek payload build lineinfile -a 'path=a pth=x'", 1, "pth")
	for _, call := range []string{"script -a s.sh", "copy -a 'content=x dest=y'", "fetch -a 'src=x dest=y'"} {
		expect(t, dir, "shevek payload build "+call, 1, "ANSIBLE_KEEP_REMOTE_FILES")
	}
	expect(t, dir, "shevek payload build copy -a 'src=out dest=copied remote_src=yes' -o c.sh && sed s/'\"copy\"'/'\"script\"'/ c.sh >s.sh && sh c.sh && cat copied", 0, "one")
	expect(t, dir, "shevek payload run s.sh --unset src --unset dest --unset remote_src -a cmd=x", 2, "no script")
}

func TestFetchStaysInItsFolder(t *testing.T) {
	t.Parallel()
	dir := workdir(t, simulated(t, "n1"), nil)
	expect(t, dir, adHoc+"-m fetch -a 'src=/tmp/../../../etc/passwd dest=a/b/c'", 2, "directory traversal")
	expect(t, dir, "find . -name passwd | wc -l", 0, "0")
}

// TestLostCallIsNotSentAgain drops the connection at each command in turn. A run may fail, but may not
// repeat a module that has been sent.
func TestLostCallIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, served := range []string{"4", "5", "6", "7"} {
		node := simnode.Node{Name: "n1", Users: []simnode.User{{Name: "ops", Sudo: simnode.SudoNoPassword}}, Faults: []simnode.Fault{simnode.DropAfter.With(served)}}
		dir := workdir(t, serve(t, simnode.Fleet{Nodes: []simnode.Node{node}}), map[string]string{"once": "#!/bin/sh\n# WANT_JSON\necho '{}'\n"})
		expect(t, dir, "[ $("+adHoc+"-b -M . -m once --delivery files -vvv | grep -c BECOME-SUCCESS) -le 1 ]", 0)
	}
}

// simulatedHosts returns a folder whose inventory has n1 and n2, and a way to run a script there as root.
func simulatedHosts(t *testing.T, files map[string]string) (dir string, on func(host, script string, want ...string)) {
	dir = workdir(t, simulated(t, "n1", "n2"), files)
	return dir, func(host, script string, want ...string) {
		t.Helper()
		expect(t, dir, "shevek run -i nodes.ini -b --delivery shell -m shell "+host+" -a '"+script+"'", 0, want...)
	}
}

func TestPayloadsAreReadOnHosts(t *testing.T) {
	t.Parallel()
	dir, on := simulatedHosts(t, nil)
	expect(t, dir, `for n in n1 n2; do shevek payload build ping -a data=$n -o $n.sh &&
		shevek run -i nodes.ini $n -b -m copy -a "src=$n.sh dest=/home/ops/p.sh mode=0600" --delivery shell; done; cp n2.sh n1:local`, 0)
	on("n1", "echo text >/tmp/text; find /home /root /tmp /var/tmp >/srv/before")
	const inspect = "shevek payload inspect -i nodes.ini "
	expect(t, dir, inspect+"-b 'n1:~/p.sh'", 0, `"data": "n1"`)
	expect(t, dir, inspect+"n1:p.sh", 1, "n1:p.sh", "Permission denied")
	expect(t, dir, "truncate -s 65M huge; "+inspect+"localhost:$PWD/huge", 1, "larger than 64 MB")
	expect(t, dir, inspect+"n1:/tmp/text", 1, "not a payload")
	expect(t, dir, inspect+"n1:/tmp", 1, "not a regular file")
	expect(t, dir, inspect+"nodes:p.sh", 1, "not the name of one host")
	expect(t, dir, inspect+"--sim-fault refused n1:p.sh", 4, "Cannot reach n1")
	expect(t, dir, "shevek payload inspect n1:local", 0, `"data": "n2"`)
	expect(t, dir, "shevek payload inspect -b n1:local", 2, "--become: not allowed")
	const diff = "shevek payload diff -i nodes.ini -b "
	expect(t, dir, diff+"n1:/home/ops/p.sh n2:/home/ops/p.sh", 1, `- args.data: "n1"`, `+ args.data: "n2"`)
	expect(t, dir, diff+"n1.sh n1:/home/ops/p.sh", 0)
	expect(t, dir, diff+"n1:/home/ops/p.sh n1:/missing", 2, "No such file")
	on("n1", "find /home /root /tmp /var/tmp | cmp - /srv/before")
}

func TestPayloadRunsOnAnotherHost(t *testing.T) {
	t.Parallel()
	dir, on := simulatedHosts(t, map[string]string{"p.yml": `
- hosts: n1
  gather_facts: false
  become: true
  tasks:
    - {shell: echo $WORD >>/srv/log, environment: {WORD: again}}
    - copy: {src: tree, dest: /srv}
    - script: tree/a.sh /srv/scripted
`})
	expect(t, dir, `mkdir tree; echo 'echo ran >$1' >tree/a.sh; echo b >tree/b
		ANSIBLE_KEEP_REMOTE_FILES=1 shevek playbook -i nodes.ini p.yml 2>&1 | grep -o '/home/ops/\S*Shevek_\S*' | while read -r kept; do
			name=${kept##*_}
			for file in $kept ${kept%/*}/.source; do shevek run -i nodes.ini n1 -m fetch -a "src=$file dest=${name%.sh}/ flat=true" </dev/null; done
		done; ls copy/.source`, 0)
	const run = "ANSIBLE_KEEP_REMOTE_FILES=1 shevek payload run -i nodes.ini --on n2 "
	expect(t, dir, run+"shell/*.sh", 2, "Permission denied")
	expect(t, dir, run+"shell/*.sh -b --check && "+run+"shell/*.sh -b && "+run+"copy/*.sh -b && "+run+"script/*.sh -b", 0)
	expect(t, dir, run+"copy/*.sh -b -a dest=/opt", 0, `"changed": true`)
	on("n2", "cat /srv/log /srv/tree/b /opt/tree/b /srv/scripted; find /home /root /tmp /var/tmp | grep -ci -e shevek -e ansible-tmp; true", ">>\nagain\nb\nb\nran\n0\n")

	expect(t, dir, "echo more >>copy/.source; "+run+"copy/*.sh -b", 1, "is not the file that the payload's task sent")
	expect(t, dir, "rm copy/.source; "+run+"copy/*.sh -b", 1, "not beside it")
	expect(t, dir, run+"shell/*.sh -b --sim-fault refused", 4, "Cannot reach n2")
	expect(t, dir, "shevek payload run -i nodes.ini --on nodes shell/*.sh -b", 1, "not the name of one host")
	expect(t, dir, "shevek payload run --sim shell/*.sh", 2, "--sim: not allowed without argument --on")
	on("all", "test $(wc -l </srv/log) = 1")
}

func TestPayloadOfARecordedCall(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "pw", "vault-pw", "large", strings.Repeat("x", 100_000), "library/mine", "#!/bin/sh\n# WANT_JSON\necho '{}'\n", "p.yml", `
- hosts: new
  gather_facts: false
  become: true
  tasks:
    - {name: expected, command: "false", ignore_errors: true}
    - {name: folders, file: {path: "/srv/{{ item }}", state: directory}, loop: [a, b]}
    - {name: large, copy: {src: large, dest: /srv/large}}
    - {name: own, mine: }
    - {name: bare, raw: "true"}
    - {name: hidden, command: echo hush-hush, no_log: true}
    - {name: broken, copy: {content: "for {{ inventory_hostname }}", dest: "/srv/{{ 'a' if inventory_hostname == 'web1' else 'c' }}/f"}}
`)
	expect(t, dir, recordInSim, 2)
	const build = "shevek payload build --from run.rec "
	expect(t, dir, "touch Shevek_copy.sh; "+build+"&& stat -c %a Shevek_copy.sh*", 0, "copy on web2, in the task 'broken', which became root", "600\n600\n")
	expect(t, dir, "shevek payload run Shevek_copy.sh -i hosts --sim --on web1 -b", 2, "/srv/c does not exist")
	expect(t, dir, build+"-a dest=$PWD/made -o here.sh && sh here.sh && cat made", 0, "for web2")
	expect(t, dir, build+"--host web1 --task folders", 1, "2 calls match", "file on web1, in the task 'folders'", "--call")
	expect(t, dir, build+"-o - --call $("+build+"--host web1 --task folders 2>&1 | awk '/file on/ {n = $1} END {print n}')", 0, `"path": "/srv/b"`)
	for flags, why := range map[string]string{
		"--task large": "only the sum", "--task own": "does not hold the code", "--task bare": "has no payload", "--task hidden": "no_log", "--task none": "No call matches",
	} {
		expect(t, dir, build+"--host web1 "+flags, 1, why)
	}
	for _, flags := range []string{"ping", "-M .", "-o -", "-o run.rec"} {
		expect(t, dir, build+flags, 2)
	}
	expect(t, dir, "shevek payload build ping --host web1", 2, "--host: not allowed without argument --from")

	expect(t, dir, recordInSim+"--vault-password-file pw", 2)
	expect(t, dir, build, 1, "no vault password was given")
	shown := expect(t, dir, build+"--vault-password-file pw --host web1 --task hidden && shevek payload inspect Shevek_command.sh", 0, "secrets in clear")
	if strings.Contains(shown, "hush") {
		t.Error(shown)
	}
	expect(t, dir, "sh Shevek_command.sh", 0, "hush-hush")
}
