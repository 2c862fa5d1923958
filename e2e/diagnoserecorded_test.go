package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shevek/core/diagnose"
)

// troubledFleet has three healthy hosts, and one for each kind of failure.
func troubledFleet(t *testing.T) string {
	return project(t, "hosts", `
[web]
ok1
undef
bad closing=''
full
ro
lock
ok2
nogroup
nofolder
[legacy]
old
[rest]
down
list
ok3
[all:vars]
closing=}
ansible_user=ops
`, "group_vars/all.yml", `port: "{{ nowhere if inventory_hostname == 'undef' else 80 }}"`,
		"fleet.yml", `
version: 1
nodes:
- {hosts: [ok1, ok2, ok3, undef, bad], users: &u {ops: {sudo: nopasswd}}, unix_groups: &g {app: []}, files: &f {/srv/app/conf: "a = 1\n"}}
- {hosts: full, users: *u, unix_groups: *g, files: *f, mounts: {/var/log: {free: 0}}}
- {hosts: ro, users: *u, unix_groups: *g, files: *f, mounts: {/opt: {read_only: true}}}
- {hosts: lock, users: *u, unix_groups: *g, files: *f, faults: [dpkg-lock]}
- {hosts: nogroup, users: *u, files: *f}
- {hosts: nofolder, users: *u, unix_groups: *g}
- {hosts: old, users: *u, unix_groups: *g, files: *f, distribution: debian-11}
- {hosts: down, users: *u, faults: [refused]}
- {hosts: list, users: {ops: }, sudoers: "ops ALL=(root) NOPASSWD: /usr/bin/id, /usr/bin/true"}
`, "t.j2", "events {}\nhttp {\n  server { listen {{ port }}; server_name {{ inventory_hostname }}; }\n{{ closing }}\n", "p.yml", `
- hosts: all
  become: true
  tasks:
  - {name: ignored, command: "false", ignore_errors: true}
  - {name: release, assert: {that: "ansible_facts.distribution_major_version | int > 11"}}
  - {name: package, apt: {name: nginx, lock_timeout: 0}}
  - {name: validate, template: {src: t.j2, dest: /etc/n.conf, validate: "nginx -t -c %s"}}
  - {name: user, user: {name: web, groups: app}}
  - {name: loop, copy: {content: hello, dest: "{{ item }}/{{ inventory_hostname }}.log"}, loop: [/srv, /var/log]}
  - {name: line, lineinfile: {path: /srv/app/conf, line: b = 2}}
  - block: [{name: rescued, command: mkdir /opt/app}]
    rescue: [debug: ]
`)
}

func explained(t *testing.T, dir, flags string, status int) (found diagnose.Report) {
	t.Helper()
	out := execute(t, dir, "sh", "-c", "shevek diagnose --from run.rec --json "+flags)
	if err := json.Unmarshal([]byte(out.Stdout), &found); err != nil || out.Status != status {
		t.Fatalf("status %d, %v\n%s%s", out.Status, err, out.Stdout, out.Stderr)
	}
	return found
}

// firstSeparators returns the task and the best separator of each failing host.
func firstSeparators(found diagnose.Report) map[string]string {
	first := map[string]string{}
	for _, o := range found.Failing {
		for _, host := range o.Hosts {
			first[host] = o.Task + ":"
			for _, s := range o.Separators[:min(1, len(o.Separators))] {
				first[host] += " " + s.Name + ": " + s.Value + s.Diff
			}
		}
	}
	return first
}

func recapOf(output string) string {
	_, recap, _ := strings.Cut(output, "PLAY RECAP")
	return regexp.MustCompile(`changed=\d+|(?m)^\[WARN.*\n`).ReplaceAllString(recap, "")
}

func TestRecordedFailuresAreExplainedAndSaved(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"auto", "ansible"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			dir := troubledFleet(t)
			recorded := expect(t, dir, recordInSim+"fleet.yml --delivery "+mode, 4)
			if strings.Contains(recorded, "not modelled") {
				t.Errorf("the questions show in the run:\n%s", recorded)
			}
			found := explained(t, dir, "--save saved.yml", 4)
			first := firstSeparators(found)
			for host, want := range map[string]string{
				"undef":    "validate: variable nowhere: undefined",
				"bad":      "validate: uploaded content: differs@@ -3,2 +3 @@\n   server { listen 80; server_name bad; }\n-}\n",
				"full":     "loop: space /var/log: full, on /var/log",
				"ro":       "rescued: mount /opt: read-only, on /opt",
				"lock":     "package: lock /var/lib/dpkg/lock-frontend: held by unattended-upgr",
				"nogroup":  "user: unix group app: missing",
				"nofolder": "line: path /srv/app: missing",
				"old":      "release: fact distribution: Debian 11.0 bullseye",
				"down":     "Gathering Facts: connection: refused",
				"list":     "Gathering Facts: become: missing-password",
			} {
				if first[host] != want {
					t.Errorf("%s: got %q, want %q", host, first[host], want)
				}
			}
			if !slices.Equal(slices.Sorted(slices.Values(found.Working)), []string{"ok1", "ok2", "ok3"}) {
				t.Errorf("%q are working", found.Working)
			}
			if again := expect(t, dir, playOnOneFork+"--sim saved.yml --delivery "+mode, 4); recapOf(again) != recapOf(recorded) {
				t.Errorf("recorded:\n%s\non the saved fleet:\n%s", recorded, again)
			}
			expect(t, dir, "shevek diagnose --from run.rec web", 2, "9 hosts recorded", "as after a rescue")
			expect(t, dir, "shevek diagnose --from run.rec -l 'list,ok*'", 2, "only a list of commands", "NOPASSWD: /usr/bin/id")
			expect(t, dir, "shevek diagnose --from run.rec 'ok*'", 0)
			expect(t, dir, "shevek diagnose --from run.rec full", 2, "No host passed it", "full, on /var/log")
			expect(t, dir, "shevek diagnose --from run.rec nobody", 1, "No host in the recording")
		})
	}
}

func TestDiagnoseFromRefusesWhatCannotApply(t *testing.T) {
	t.Parallel()
	dir := project(t, "notes", "text")
	for _, flag := range []string{"--inventory hosts", "--become", "--sim-fault refused", "--forks 2", "--extra-vars a=b", "--ask-pass"} {
		expect(t, dir, "shevek diagnose --from notes "+flag, 2, "argument "+strings.Fields(flag)[0]+": not allowed")
	}
	expect(t, dir, "shevek diagnose --from ''", 2, "needs the name")
	expect(t, dir, "shevek diagnose --from notes", 1, "not a recording")
	expect(t, dir, "shevek diagnose", 2, "PATTERN")
}

func TestFewHostsAreAskedAndAllAreSaved(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "[a]\na[01:20]\n[b]\nb[01:20]\n", "p.yml", "- {hosts: all, gather_facts: false, become: true, tasks: [copy: {content: x, dest: /srv/x}]}")
	expect(t, dir, recordInSim+"--sim-fault full-disk=/srv@b", 2)
	found := explained(t, dir, "--save saved.yml", 2)
	var got []string
	for _, s := range found.Failing[0].Separators {
		got = append(got, fmt.Sprintf("%s %d/%d %d/%d", s.Name, s.Affected, s.AffectedOf, s.Others, s.OthersOf))
	}
	if want := []string{"space /srv 3/3 0/3"}; len(found.Failing) != 1 || !slices.Equal(got[:1], want) {
		t.Errorf("the separators are %q", got)
	}
	if text := expect(t, dir, playOnOneFork+"--sim saved.yml", 2); strings.Count(text, "fatal: [b") != 20 || strings.Contains(text, "fatal: [a") {
		t.Error(text)
	}
}

func TestDiagnosisShowsNoSecretAndNoMarkup(t *testing.T) {
	t.Parallel()
	dir := project(t, "pw", "vault-pw", "hosts", "a db_password=planted-a note=plain\nb db_password=planted-a note=plain\nc pin=planted-pin db_password=planted-c note='<script>\x1b]0;x\a'\nd word=planted-for-d\n",
		"fleet.yml", `
version: 1
nodes:
- {hosts: [a, b, d], any_user: true, files: {/srv/open: "x\npassword=planted-1\n", /srv/shut: {content: planted-2, mode: "0600"}}}
- {hosts: c, any_user: true, files: {/srv/open: "y\npassword=planted-3\n", /srv/shut: {content: planted-4, mode: "0600"}}}
`, "p.yml", `
- hosts: all
  gather_facts: false
  become: true
  tasks:
  - {set_fact: {drawn: "planted-{{ inventory_hostname == 'c' }}{{ pin | default('') }}"}, no_log: true}
  - {command: "test {{ word | default('') }}x = x", no_log: true}
  - {command: "grep -q x /srv/open /srv/shut", when: drawn is defined and db_password is defined and note is defined}
`)
	for _, vault := range []string{"", " --vault-password-file pw"} {
		expect(t, dir, recordInSim+"fleet.yml"+vault, 2)
		text := expect(t, dir, "shevek diagnose --from run.rec --save saved.yml --html page.html"+vault+" 2>&1", 2, "hidden by no_log", "+y", "the content of /srv/open, /srv/shut")
		text += expect(t, dir, "shevek diagnose --from run.rec --json"+vault, 2)
		page := string(must(os.ReadFile(dir + "/page.html"))(t))
		if all := text + page + string(must(os.ReadFile(dir+"/saved.yml"))(t)); strings.Contains(all, "planted") || strings.Contains(text, "\x1b") || strings.Contains(page, "<script") {
			t.Error(all)
		}
	}
	expect(t, dir, "shevek diagnose --from run.rec --vault-password-file pw", 2, "variable pin")
	expect(t, dir, "shevek diagnose --from run.rec", 1, "no vault password was given")
}

func TestDiagnoseSeesWhatOnlySomeTasksMeet(t *testing.T) {
	t.Parallel()
	dir := project(t, "f.yml", `
version: 1
nodes:
- {hosts: a, users: {ops: {sudo: nopasswd}}, mounts: {/var/log: {free: 0}}}
- {hosts: b, users: {ops: {sudo: nopasswd}}, mounts: {/etc: {read_only: true}}}
- {hosts: c, users: {ops: {sudo: nopasswd}}, faults: [dpkg-lock]}
- {hosts: d, users: {ops: }, sudoers: "ops ALL=(root) NOPASSWD: /usr/bin/id"}
`)
	for _, flags := range []string{"--sim f.yml --save saved.yml", "--sim saved.yml"} {
		expect(t, dir, "shevek diagnose all -i a,b,c,d "+flags, 2, "WARNING on 1 host: a file system is full", "a: /var/log", "is read-only", "b: /etc",
			"lock is held", "c: /var/lib/dpkg/lock-frontend", "FAILING on 1 host: sudoers allows only a list of commands", "d: (root) NOPASSWD: /usr/bin/id")
	}
}

func TestFailuresOnATerminalAreCompared(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", playHead+`  tasks: [{add_host: {name: "web{{ item }}", groups: web, size: "{{ (item < 4) | int }}"}, loop: [1, 2, 3, 4]}]
- hosts: web
  gather_facts: false
  tasks:
    - {set_fact: {drawn: "planted-{{ size }}"}, no_log: true}
    - {name: Check, command: "test {{ size }} -gt 0", when: drawn is defined}
`)
	for flag, advice := range map[string]string{"-f1": "run again with --record FILE", "--record=run.rec": "shevek diagnose --from run.rec"} {
		screen, _ := converse(t, dir, flag)
		_, digest, _ := strings.Cut(screen, "FAILURES BY CAUSE")
		if !regexp.MustCompile(`(?s)1 host at \[Check\].*web4.*argument cmd: test 0 -gt 0 +1/1 +0/\d.*variable size: \$REDACTED\$ +1/1 +0/\d`).MatchString(digest) || !strings.Contains(digest, advice) || strings.Contains(digest, "planted") {
			t.Error(screen)
		}
	}
}

func TestQuestionsAddNothingToARun(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "p.yml", "- {hosts: all, gather_facts: false, become: true, tasks: [shell: echo x >/srv/x]}")
	const run = playOnOneFork + "--delivery ansible --sim-fault read-only=/srv@web3 --sim-fault requiretty -v "
	const steady = ` 2>&1 | sed 's/"\(start\|end\|delta\)": "[^"]*"//g'`
	if plain, recorded := expect(t, dir, run+steady, 0, "fatal: [web3]"), expect(t, dir, run+"--record run.rec"+steady, 0); plain != recorded {
		t.Errorf("not recorded:\n%s\nrecorded:\n%s", plain, recorded)
	}
	expect(t, dir, "shevek diagnose --from run.rec", 2, "mount /srv: read-only")
}

// privateFleet differs on c in what only root may read.
func privateFleet(t *testing.T, tasks string) string {
	return project(t, "pw", "vault-pw", "hosts", "a\nb\nc\n", "c.j2", "first\ndsn = app:{{ db_password }}@db\n{{ s.content | b64decode }}",
		"group_vars/all.yml", "db_password: buried-usual", "host_vars/c.yml", "db_password: buried-odd", "fleet.yml", `
version: 1
nodes:
- {hosts: [a, b], any_user: true, files: {/opt/app: {directory: true}, /srv/shut: {content: "key=buried-1\n", mode: "0600"}}}
- {hosts: c, any_user: true, files: {/srv/shut: {content: "key=buried-2\n", mode: "0600"}}}
`, "p.yml", `
- hosts: all
  gather_facts: false
  become: true
  tasks:
  - {slurp: {src: /srv/shut}, register: s}
`+tasks)
}

func TestDiagnosisShowsPrivateContentOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	leak := regexp.MustCompile(`buried|a2V5PWJ1`) // and slurp's form of it
	for name, tasks := range map[string]string{
		"upload":   `  - template: {src: c.j2, dest: /opt/app/c, mode: "0600"}`,
		"line":     `  - lineinfile: {path: /srv/shut, line: "buried-{{ inventory_hostname == 'c' }}", validate: "test -d /opt/app -a -f %s"}`,
		"argument": `  - command: "test -d /opt/app -a -n {{ db_password }}"`,
		"part":     "  - set_fact: {part: \"{{ (s.content | b64decode).split('=')[1] | trim }}\"}\n  - command: test -d /opt/app -a -n x{{ part }}",
		"output":   "  - {command: cat /srv/shut, register: out}\n  - assert: {that: \"'2' not in out.stdout\"}",
		"loop":     "  - {slurp: {src: '{{ item }}'}, loop: [/srv/shut], register: all}\n  - {command: test -d /opt/app, when: all.results | length > 0}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := privateFleet(t, tasks)
			const vault = " --vault-password-file pw"
			for _, flags := range []string{"", vault} {
				expect(t, dir, recordInSim+"fleet.yml"+flags, 2)
				from := "shevek diagnose --from run.rec" + flags
				text := expect(t, dir, from+" --save saved.yml --html page.html 2>&1; "+from+" --json; cat saved.yml page.html", 0, "FAILING on 1 host")
				if leak.MatchString(text) {
					t.Errorf("with %q:\n%s", flags, text)
				}
			}
			if text := expect(t, dir, "shevek diagnose --from run.rec --reveal"+vault, 2); !leak.MatchString(text) {
				t.Errorf("--reveal shows nothing:\n%s", text)
			}
			if name == "upload" {
				expect(t, dir, playOnOneFork+"--sim fleet.yml --record plain.rec; shevek diagnose --from plain.rec --save saved.yml", 2, "what the recording leaves out of [slurp]")
				expect(t, dir, "shevek diagnose --from run.rec"+vault, 2, "uploaded content: differs in lines 2, 3", "--reveal shows it")
			}
		})
	}
}

func TestFailuresOnATerminalShowNothingPrivate(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", playHead+`  tasks: [{add_host: {name: "web{{ item }}", groups: web, size: "{{ (item < 4) | int }}"}, loop: [1, 2, 3, 4]}]
- hosts: web
  gather_facts: false
  vars: {db_password: "buried-{{ size }}"}
  tasks:
    - {slurp: {src: "{{ playbook_dir }}/shut{{ size }}"}, register: s}
    - {command: "cat {{ playbook_dir }}/shut{{ size }}"}
    - {name: Check, command: "test {{ size }} -gt 0 -a -n {{ db_password }}", when: s.content is defined}
`, "shut0", "key=buried-0", "shut1", "key=buried-1")
	for flag, shown := range map[string]bool{"-f1": false, "--reveal": true} {
		screen, _ := converse(t, dir, flag)
		_, digest, _ := strings.Cut(screen, "FAILURES BY CAUSE")
		if !strings.Contains(digest, "argument cmd") || regexp.MustCompile(`buried|a2V5PWJ1`).MatchString(digest) != shown {
			t.Error(screen)
		}
	}
}

func TestDiagnoseReplacesOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "a\n", "p.yml", "- {hosts: all, gather_facts: false, tasks: [ping: ]}")
	expect(t, dir, recordInSim, 0)
	const sums = "cksum run.rec hosts p.yml"
	before := expect(t, dir, "ln -s run.rec link; "+sums, 0)
	for _, flag := range []string{" --save ", " --html "} {
		for _, input := range []string{"run.rec", "link", "hosts", "p.yml"} {
			expect(t, dir, "shevek diagnose --from run.rec"+flag+input, 1, "leaves it alone")
		}
		expect(t, dir, "shevek diagnose all -i hosts --sim"+flag+"hosts", 1, "leaves it alone")
	}
	if after := expect(t, dir, sums, 0); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
	expect(t, dir, "shevek diagnose --from run.rec --save new --html ./new", 2, "the same file")
	for _, from := range []string{"--from run.rec", "all -i hosts --sim"} {
		expect(t, dir, "shevek diagnose "+from+" --save saved.yml --html page.html && stat -c %a saved.yml page.html && chmod 644 saved.yml page.html", 0, "600\n600")
	}
	expect(t, dir, "shevek diagnose all -i hosts --sim saved.yml --save saved.yml", 2, "would replace the fleet file")
}

func TestHostsOfARunThatWasStoppedAreUnfinished(t *testing.T) {
	t.Parallel()
	for _, signal := range []string{"INT", "TERM", "KILL"} {
		dir := project(t, "p.yml", playHead+"  tasks: [ping: , shell: 'sleep 0.5; kill -"+signal+" $(cat pid); sleep 2', ping: ]")
		execute(t, dir, "sh", "-c", "echo $$ >pid; exec shevek playbook -i localhost, -c local p.yml --record run.rec")
		if text := expect(t, dir, "shevek diagnose --from run.rec 2>&1", 8, "ends before its run did", "UNFINISHED on 1 host"); strings.Contains(text, "WORKING") {
			t.Error(text)
		}
		if found := explained(t, dir, "", 8); !found.CutShort || len(found.Unfinished) != 1 || len(found.Working) != 0 {
			t.Errorf("after %s: %+v", signal, found)
		}
	}
}

func TestSavedFleetHasLinksAndBecomeUsers(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "a\nb\nc\n", "fleet.yml", `
version: 1
nodes:
- {hosts: [a, b], users: &u {ops: {sudo: nopasswd}, shop: }, files: {/data/logs: {directory: true}, /var/log/shop: {link: /data/logs}}}
- {hosts: c, users: *u, files: {/var/log/shop: {link: /data/logs}}}
`, "p.yml", `
- hosts: all
  gather_facts: false
  become: true
  tasks:
  - {ping: , become_user: shop}
  - copy: {content: x, dest: /var/log/shop/app.log}
`)
	recorded := expect(t, dir, recordInSim+"fleet.yml", 2, "fatal: [c]")
	if text := expect(t, dir, "shevek diagnose --from run.rec --save saved.yml", 2, "broken link"); strings.Contains(text, "does not reproduce") {
		t.Error(text)
	}
	if again := expect(t, dir, playOnOneFork+"--sim saved.yml", 2); recapOf(again) != recapOf(recorded) {
		t.Errorf("recorded:\n%s\non the saved fleet:\n%s", recorded, again)
	}
}

func TestSavingNamesTheCausesThatItCannotHold(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "ok\nacl\nprogram\n", "fleet.yml", `
version: 1
nodes:
- {hosts: [ok, acl], users: &u {ops: {sudo: nopasswd}, shop: }, files: {/srv/app.conf: good, /opt/up: &d {directory: true, mode: "0777"}}}
- {hosts: program, users: *u, files: {/srv/app.conf: bad, /opt/up: *d}}
`, "p.yml", `
- hosts: all
  gather_facts: false
  become: true
  tasks:
  - command: grep -q good /srv/app.conf
  - {command: "setfacl -m u:shop:r-x /opt/up", when: inventory_hostname == 'acl'}
  - {shell: "chmod 755 /opt/up", when: inventory_hostname == 'acl'}
  - {copy: {content: x, dest: /opt/up/x}, become_user: shop}
`)
	expect(t, dir, recordInSim+"fleet.yml", 2)
	expect(t, dir, "shevek diagnose --from run.rec --save saved.yml", 2, "acl /opt/up: user:shop:r-x", "of acl: acl /opt/up", "grep reacts to /srv/app.conf")
}

func TestProcessesOfANamedAccountAreCompared(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "idle\nbusy\n", "fleet.yml", `
version: 1
nodes:
- {hosts: idle, users: &u {ops: {sudo: nopasswd}, shop: }}
- {hosts: busy, users: *u, replies: [{command: usermod *, stderr: "usermod: user shop is currently used by process 77\n", rc: 8}]}
`, "p.yml", `
- hosts: all
  gather_facts: false
  become: true
  tasks:
  - shell: mkdir /proc/77; printf 'Name:\tworker\nUid:\t%s\n' $(id -u {{ 'shop' if inventory_hostname == 'busy' else 'root' }}) >/proc/77/status
  - {name: move, user: {name: shop, home: /srv/shop}}
`)
	expect(t, dir, recordInSim+"fleet.yml", 8, "/proc/77 is not modelled")
	if got, want := firstSeparators(explained(t, dir, "", 2))["busy"], "move: processes of shop: worker"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
