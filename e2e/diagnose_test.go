package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shevek/core/diagnose"
)

const storyDir = "../examples/requiretty"

// tellStory follows docs/requiretty.md in dir. production is the flags that reach the real hosts.
func tellStory(t *testing.T, dir, production string) {
	check(t, os.CopyFS(dir, os.DirFS(storyDir)))
	failed := func(flags string, status int) (hosts []string) {
		text := expect(t, dir, "shevek playbook site.yml --delivery ansible "+flags, status)
		for _, match := range regexp.MustCompile(`fatal: \[(\w+).*must have a tty`).FindAllStringSubmatch(text, -1) {
			hosts = append(hosts, match[1])
		}
		slices.Sort(hosts)
		return hosts
	}
	old := []string{"db3", "web5", "web6"}
	if got := failed(production, 2); !slices.Equal(got, old) {
		t.Errorf("in production %q failed", got)
	}
	text := expect(t, dir, "shevek diagnose all --save fleet.yml "+production, 2, "would work on 6, and fail on 3", "add to group_vars/old.yml:\n      ansible_pipelining: false")
	if !regexp.MustCompile(`apart.*\n +sudo without a tty: requiretty +3/3 +0/6\n(?s:.*)group: old +3/3 +0/6`).MatchString(text) {
		t.Errorf("the cause is not ranked first:\n%s", text)
	}
	if got := failed("--sim fleet.yml", 2); !slices.Equal(got, old) {
		t.Errorf("in the replay %q failed", got)
	}
	expect(t, dir, "shevek playbook site.yml --sim fleet.yml", 0)
	expect(t, dir, "mkdir group_vars; echo 'ansible_pipelining: false' >group_vars/old.yml", 0)
	failed("--sim fleet.yml", 0)
	failed(production, 0)
	expect(t, dir, "shevek diagnose all "+production, 0, "would work on 9", "WARNING on 3 hosts: sudo needs a terminal")
}

func TestStoryOnSimulator(t *testing.T) {
	t.Parallel()
	tellStory(t, t.TempDir(), "--sim production.yml")
}

// diagnosed returns every cause that a diagnosis of one host names.
func diagnosed(t *testing.T, dir, flags string) (causes []string) {
	out := execute(t, dir, "bash", "-c", "ANSIBLE_PIPELINING=1 shevek diagnose n1 -i nodes.ini --json "+flags)
	var found diagnose.Report
	if err := json.Unmarshal([]byte(out.Stdout), &found); err != nil || (out.Status == 0) != (len(found.Failing) == 0) {
		t.Fatalf("status %d, %v\n%s%s", out.Status, err, out.Stdout, out.Stderr)
	}
	for _, o := range slices.Concat(found.Failing, found.Warnings) {
		causes = append(causes, string(o.Cause))
	}
	return causes
}

func TestDiagnosisPageIsEscaped(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts.yml", `all: {hosts: {"<script>a</script>": , b: , c: }}`)
	expect(t, dir, "shevek diagnose all -i hosts.yml --sim --sim-fault no-python@b --sim-fault refused@c --html page.html", 4)
	page := string(must(os.ReadFile(dir + "/page.html"))(t))
	if strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;a") || strings.Count(page, `<th scope="row">`) != 3 || strings.Count(page, `<td class="failed"`) != 2 {
		t.Error(page)
	}
}

func TestFailuresAreGroupedOnATerminal(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", playHead+`  tasks:
    - {fail: {msg: passed over}, ignore_errors: true}
    - {name: Lost, fail: {msg: "{{ inventory_hostname }} lost 10.0.0.{{ inventory_hostname[-1] }}"}, when: "'web' in inventory_hostname"}
    - {name: Hidden, fail: {msg: hush}, no_log: true}
`)
	screen, _ := converse(t, dir, "-iweb1,web2")
	_, digest, _ := strings.Cut(screen, "FAILURES BY CAUSE")
	if !regexp.MustCompile(`(?s)2 hosts at \[Lost\]: .*web1 lost.*web1, web2.*1 host at \[Hidden\]: hidden by no_log`).MatchString(digest) || strings.Contains(digest, "passed over") {
		t.Error(screen)
	}
	if text := expect(t, dir, "ansible-playbook -i web1,web2 -c local p.yml", 2); strings.Contains(text, "BY CAUSE") {
		t.Errorf("without a terminal:\n%s", text)
	}
}

func TestDiagnosisOfHardCases(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "[old]\ntty\n[rest]\nstuck\nancient\nhomeless ansible_become_user=nobody\n[all:vars]\nansible_pipelining=true\n", "group_vars/old/vars.yml", "",
		"fleet.yml", `
version: 1
nodes:
  - {hosts: tty, users: &ops {ops: {sudo: nopasswd}}, faults: [requiretty]}
  - {hosts: stuck, users: *ops, files: {/home/ops/.bashrc: sleep 1000}}
  - {hosts: ancient, users: *ops, python: "3.6"}
  - {hosts: homeless, users: *ops, faults: [no-home]}
`)
	expect(t, dir, "shevek diagnose all -i hosts --sim fleet.yml -T 1 -l '!stuck'", 2, "add to group_vars/old/requiretty.yml", "older than 3.8", "WORKING on 1 host\n  homeless")
	expect(t, dir, "shevek diagnose stuck,tty -i hosts --sim fleet.yml -T 0", 2, "commands hang", "requiretty")
}

func TestSimulatedLocalTasksKeepTheirUserAndFolder(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", "{version: 1, nodes: [{hosts: a, users: {ops: {sudo: nopasswd}}}]}", "p.yml", playHead+`  tasks:
    - {command: id -un, become: true, register: r, failed_when: r.stdout != 'root'}
    - {copy: {content: x, dest: made}, delegate_to: localhost}
    - {stat: {path: "{{ playbook_dir }}/made"}, delegate_to: localhost, register: r, failed_when: not r.stat.exists}
`)
	expect(t, dir, "ansible-playbook -i a, -c local p.yml --sim fleet.yml && test ! -e made", 0, "ok=3")
}
