package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

const editsInventory = "[web]\nweb1\nweb2\nweb3\n[web:vars]\nansible_user=deploy\n"

// editsFleet has a host with nothing wrong, one with a full disk and one with a folder that is read-only.
const editsFleet = `
version: 1
nodes:
  - hosts: [web1]
    users: &users {deploy: {sudo: nopasswd}}
    unix_groups: {app: [deploy]}
    files: &files
      /srv/a/one: "k=1\nj=2\n"
      /srv/a/secret: {content: "k=9\n", mode: "0600"}
      /srv/b: {directory: true, owner: deploy, group: deploy}
      /srv/b/one: {content: "k=3\n", owner: deploy, group: deploy}
      /srv/c: {link: /srv/b}
      /srv/a/two: {link: one}
  - hosts: [web2]
    users: *users
    files: *files
    mounts: {/srv/b: {free: 0}}
  - hosts: [web3]
    users: *users
    files: *files
    mounts: {/srv/a: {read_only: true}}
`

func playOf(tasks ...string) string {
	return "- hosts: web\n  gather_facts: false\n  become: true\n  tasks:\n    - ping:\n    - " + strings.Join(tasks, "\n    - ") + "\n"
}

// incidental matches what no two runs have in common.
var incidental = regexp.MustCompile(`shevek-[A-Z2-7]{12,20}|shevek-temp\d+|\.\d+\.[\d@:-]{19}~|"(start|end|stop|delta|version)": "[^"]*"|Paused for [\d.]+|"delta": \d+|"([amc]time|inode|dev)": [\d.e+]+`)

// replayEdited reports whether the replay of the project as it is now is conclusive, and then
// fails unless it prints what a simulated run does.
func replayEdited(t *testing.T, dir, flags string) (output string, conclusive bool) {
	t.Helper()
	replayed := execute(t, dir, "sh", "-c", replayIt+"-v "+flags+" 2>&1")
	if replayed.Status == 8 {
		return replayed.Stdout, false
	}
	simulated := execute(t, dir, "sh", "-c", playOnOneFork+"--sim fleet.yml -v "+flags+" 2>&1")
	clean := func(text string) []string {
		return slices.DeleteFunc(strings.Split(incidental.ReplaceAllString(text, ""), "\n"), func(line string) bool { return strings.HasPrefix(line, "<") })
	}
	want, got := clean(simulated.Stdout), clean(replayed.Stdout)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Fatalf("simulated: %s\nreplayed:  %s", want[i], got[i])
		}
	}
	if simulated.Status != replayed.Status || len(want) != len(got) {
		t.Fatalf("simulated, with %d:\n%s\nreplayed, with %d:\n%s", simulated.Status, simulated.Stdout, replayed.Status, replayed.Stdout)
	}
	return replayed.Stdout, true
}

func recordPlay(t *testing.T, play, flags string) (dir string) {
	t.Helper()
	dir = project(t, "hosts", editsInventory, "fleet.yml", editsFleet, "p.yml", play, "t.j2", "port=80\nname={{ inventory_hostname }}\n")
	if out := execute(t, dir, "sh", "-c", recordInSim+"fleet.yml "+flags); !strings.Contains(out.Stdout, "PLAY RECAP") {
		t.Fatalf("%+v", out)
	}
	return dir
}

func TestReplayOfAnEditedProject(t *testing.T) {
	t.Parallel()
	const (
		write    = "{template: {src: t.j2, dest: /etc/t}}"
		validate = "{template: {src: t.j2, dest: /etc/t, validate: 'cmp -s %s %s'}}"
		line     = "{lineinfile: {path: /etc/t, line: more}}"
		read     = "{command: cat /etc/t}"
		opaque   = "{command: touch /etc/u}"
		pause    = "{pause: {seconds: 1}}"
		other    = "{copy: {content: x, dest: /etc/x}}"
	)
	for _, c := range []struct {
		name          string
		before, after []string
		template      string
		both, flags   string // for the recording too, and for the replay alone
		inconclusive  bool
		want          string
	}{
		{name: "template", before: []string{write, line, other}, template: "port=81\n", flags: "--diff", want: "+port=81"},
		{name: "template in a shell", before: []string{write, line}, template: "port=81\n", both: "--delivery shell"},
		{name: "template in files", before: []string{write, line}, template: "port=81\n", both: "--delivery files"},
		{name: "template, pipelined", before: []string{write, line}, template: "port=81\n", both: "--delivery pipelined"},
		{name: "template as Ansible", before: []string{write, line}, template: "port=81\n", both: "--delivery ansible"},
		{name: "template by the agent", before: []string{write, line}, template: "port=81\n", both: "--delivery agent"},
		{name: "stale output", before: []string{write, read}, template: "port=81\n", inconclusive: true, want: `"/etc/t" is not as it was`},
		{name: "stale validation", before: []string{validate}, template: "port=81\n", inconclusive: true, want: `from line 1: -"port=80"`},
		{name: "variable", before: []string{"{copy: {content: x, dest: /etc/x, mode: \"{{ m | default('0644') }}\"}}"}, flags: "-e m=0640", want: `"mode": "0640"`},
		{name: "condition", before: []string{other, write, read}, after: []string{"{copy: {content: x, dest: /etc/x}, when: false}", write, read}},
		{name: "added", before: []string{write}, after: []string{write, line, "{slurp: {src: /etc/t}}"}},
		{name: "added and unknown", before: []string{write}, after: []string{write, other}, inconclusive: true, want: "never got this far"},
		{name: "reordered", before: []string{write, other, opaque}, after: []string{other, write, opaque}},
		{name: "removed write", before: []string{write, line}, after: []string{line}, want: "does not exist"},
		{name: "removed write before a command", before: []string{other, opaque}, after: []string{opaque}, inconclusive: true, want: `"/etc/x" is not as it was`},
		{name: "removed command", before: []string{opaque, other}, after: []string{other}, inconclusive: true, want: "only after the task"},
		{name: "order of keys", before: []string{"{command: {cmd: touch u, chdir: /tmp}}"}, after: []string{"{command: {chdir: /tmp, cmd: touch u}}"}},
		{name: "argument", before: []string{opaque}, after: []string{"{command: touch /etc/v}"}, inconclusive: true, want: `was "touch /etc/u" and is "touch /etc/v"`},
		{name: "no_log", before: []string{opaque}, after: []string{"{command: touch /etc/v, no_log: true}"}, inconclusive: true, want: "is not shown. "},
		{name: "user", before: []string{other}, after: []string{"{copy: {content: x, dest: /etc/x}, become_user: nobody}"}, inconclusive: true, want: `"become_user" was "root"`},
		{name: "timeout", before: []string{opaque}, after: []string{"{command: touch /etc/u, timeout: 5}"}, inconclusive: true, want: "timeout=5"},
		{name: "retries", before: []string{"{command: cat /etc/none, retries: 1, delay: 0}"}, after: []string{"{command: cat /etc/none, retries: 3, delay: 0}"}, inconclusive: true, want: "further attempt"},
		{name: "times in a diff", before: []string{"{file: {path: /etc/x, state: touch}}"}, flags: "--diff", inconclusive: true, want: "times"},
		{name: "check mode", before: []string{write, opaque}, flags: "--check"},
		{name: "right fix", before: []string{"{copy: {content: x, dest: /etc/x, group: app}}", write}, after: []string{"{copy: {content: x, dest: /etc/x, group: root}}", write}, want: "web3                       : ok=3"},
		{name: "wrong fix", before: []string{"{copy: {content: x, dest: /srv/b/x}}"}, after: []string{"{copy: {content: y, dest: /srv/b/x}}"}, want: "No space left"},
		{
			name: "another host", before: []string{write, "{command: touch /tmp/web1, when: inventory_hostname == 'web2'}"},
			template: "port={{ 81 if inventory_hostname == 'web1' else 80 }}\nname={{ inventory_hostname }}\n", inconclusive: true, want: `may reach "web1"`,
		},
		{
			name: "removed delegate", before: []string{"{copy: {content: x, dest: /etc/t}, delegate_to: web2, run_once: true}", read},
			after: []string{read}, inconclusive: true, want: "did not make that change",
		},
		{name: "login's home", before: []string{"{file: {path: /home/deploy, mode: '0700'}}", "ping:"}, after: []string{"{file: {path: /home/deploy, mode: '0777'}}", "ping:"}, inconclusive: true, want: "/home/deploy"},
		{name: "same pause", before: []string{opaque, pause, write, other}, template: "port=81\n"},
		{name: "same pause, with a limit", before: []string{opaque, pause, other}, flags: "--limit web2"},
		{name: "removed pause", before: []string{opaque, pause, other}, after: []string{opaque, other}, inconclusive: true, want: "pauses before it"},
		{name: "added pause", before: []string{opaque, read}, after: []string{opaque, pause, read}, inconclusive: true, want: "pauses before it"},
		{name: "pause after no command", before: []string{write, other}, after: []string{write, pause, other}},
		{name: "pause in a loop", before: []string{"{command: touch /etc/u, loop: [1, 2], loop_control: {pause: 0.1}}"}, after: []string{"{command: touch /etc/u, loop: [1, 2]}"}, inconclusive: true, want: "pauses before it"},
		{name: "removed wait elsewhere", before: []string{opaque, "{wait_for: {timeout: 0}, delegate_to: localhost, become: false}", read}, after: []string{opaque, read}, inconclusive: true, want: "that the replay left out"},
		{name: "login files", before: []string{"{copy: {content: '#', dest: /etc/sudoers.d/x}}", "ping:"}, after: []string{"{copy: {content: '(', dest: /etc/sudoers.d/x}}", "ping:"}, inconclusive: true, want: "/etc/sudoers.d/x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := recordPlay(t, playOf(c.before...), c.both)
			if c.after != nil {
				writeFiles(t, dir, map[string]string{"p.yml": playOf(c.after...)})
			}
			if c.template != "" {
				writeFiles(t, dir, map[string]string{"t.j2": c.template})
			}
			output, conclusive := replayEdited(t, dir, c.both+" "+c.flags)
			if conclusive == c.inconclusive || !strings.Contains(strings.ReplaceAll(output, "\n", " "), c.want) {
				t.Errorf("conclusive: %v; want %q in:\n%s", conclusive, c.want, output)
			}
		})
	}
}

func TestReplayOfAPartOrFromElsewhere(t *testing.T) {
	t.Parallel()
	dir := recordPlay(t, playOf("{command: touch /etc/u}", "{command: touch /etc/v, delegate_to: web2}",
		"{name: late, template: {src: t.j2, dest: /etc/t}}", "{lineinfile: {path: /etc/t, line: more}}"), "")
	moved := filepath.Join(t.TempDir(), "moved")
	check(t, os.CopyFS(moved, os.DirFS(dir)))
	if output := expect(t, moved, replayIt+"-vvv", 0, "REPLAY copy (as recorded)"); strings.Contains(output, "worked out") {
		t.Error(output)
	}
	expect(t, moved, replayIt+"--limit web2", 0, "ok=5")
	expect(t, moved, replayIt+"--delivery shell -e ansible_ssh_private_key_file=/none", 0)
	writeFiles(t, moved, map[string]string{"t.j2": "more\n"})
	expect(t, moved, replayIt+"--start-at-task late -vvv", 0, "REPLAY copy (worked out", "ok=2    changed=1")
	expect(t, moved, replayIt+"--limit web2", 0, "ok=5    changed=3")
}

func TestReplayOfARefusedLogin(t *testing.T) {
	t.Parallel()
	const play = "- {hosts: web1, gather_facts: false, become: true, tasks: [command: %s]}"
	for fault, status := range map[string]int{"refused": 4, "not-in-sudoers": 2, "sudo-password=right": 2} {
		dir := project(t, "hosts", editsInventory, "p.yml", fmt.Sprintf(play, "id"))
		expect(t, dir, recordInSim+"--sim-fault "+fault, status)
		writeFiles(t, dir, map[string]string{"p.yml": fmt.Sprintf(play, "uname")})
		expect(t, dir, replayIt, status)
		expect(t, dir, replayIt+"-e ansible_become_password=right", 8, "the password")
	}
	dir := project(t, "hosts", editsInventory, "p.yml", fmt.Sprintf(play, "id"))
	expect(t, dir, recordInSim+"--sim-fault sudo-password=right -e ansible_become_password=wrong", 2)
	expect(t, dir, replayIt+"-e ansible_become_password=right", 8, "no vault password")
}

func TestNoEditGetsPastALostConnection(t *testing.T) {
	t.Parallel()
	const play = "- {hosts: web1, gather_facts: false, tasks: [{copy: {content: '{{ item }}%s', dest: /tmp/x}, with_sequence: count=20}]}"
	dir := project(t, "hosts", editsInventory, "p.yml", fmt.Sprintf(play, ""))
	expect(t, dir, recordInSim+"--sim-fault drop-after=12", 4, "changed: [web1]", "connection was lost")
	writeFiles(t, dir, map[string]string{"p.yml": fmt.Sprintf(play, "!")})
	expect(t, dir, replayIt, 8, "changed: [web1]", "could no longer work")
}

func TestReplayDoubtsLookupsAfterAWriteOnTheController(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "", "p.yml", `
- hosts: localhost
  gather_facts: false
  tasks:
    - {copy: {content: made, dest: "{{ playbook_dir }}/made"}}
    - {copy: {content: "{{ lookup('file', 'made') }}{{ more | default('') }}", dest: "{{ playbook_dir }}/copy"}}
`)
	expect(t, dir, playOnOneFork+"--record run.rec && "+replayIt+"-e more=1 && cat copy", 0, "changed=2")
	expect(t, dir, "echo stale >made; "+replayIt, 8, "stale files")
}

// randomTask draws from few paths, so that tasks meet each other's.
func randomTask(random *rand.Rand, module int, path string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	attrs := pick("", "", ", mode: '0644'", ", mode: '0600'", ", mode: '0555'", ", owner: deploy", ", group: app", ", owner: root, group: deploy, mode: '2775'")
	text := pick("k=1", "k=2", "j=2", "other")
	action := []string{
		"file: {path: " + path + ", state: " + pick("touch", "directory", "absent", "file") + attrs + "}",
		"file: {path: " + path + ", state: link, src: " + pick("/srv/b/one", "/srv/a", "one") + "}",
		"copy: {dest: " + path + ", content: '" + pick(text, text, "") + "'" + attrs + pick("", "", ", backup: true", ", force: false", ", validate: 'grep -q k %s'") + "}",
		"copy: {dest: " + path + ", remote_src: true, src: " + pick("/srv/a/one", "/srv/b/one") + attrs + "}",
		"template: {dest: " + path + ", src: t.j2" + attrs + "}",
		"lineinfile: {path: " + path + ", line: " + text + pick("", ", regexp: ^k", ", create: true", ", state: absent") + attrs + "}",
		"blockinfile: {path: " + path + ", block: " + text + pick("", ", create: true") + "}",
		"replace: {path: " + path + ", regexp: " + pick("k", "j") + ", replace: " + text + "}",
		"stat: {path: " + path + "}",
		"slurp: {src: " + path + "}",
		"command: " + pick("cat "+path, "test -e "+path, "touch "+path, "ls /srv/b", "echo creates="+path),
		pick("user: {name: "+pick("deploy", "app2")+"}", "group: {name: "+pick("app", "deploy")+"}"),
	}[module]
	return "{" + action + pick("", "", ", become: false") + pick("", ", ignore_errors: true", ", ignore_errors: true") + "}"
}

// TestReplayOfRandomEdits takes more plays from SHEVEK_TEST_EDITS.
func TestReplayOfRandomEdits(t *testing.T) {
	t.Parallel()
	const modules, editsOfPlay = 12, 4
	plays, _ := strconv.Atoi(os.Getenv("SHEVEK_TEST_EDITS"))
	var conclusive, total atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d replays were conclusive", conclusive.Load(), total.Load())
		if total.Load() > 10*editsOfPlay && conclusive.Load()*5 < total.Load() {
			t.Error("too few were")
		}
	})
	for seed := range max(plays, 12) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 17))
			all := []string{"/srv/a/one", "/srv/a/two", "/srv/a/secret", "/srv/a/new", "/srv/b/one", "/srv/b/new", "/srv/c/one", "/srv/c/new", "/srv/b/new/in", "/srv/b", "/tmp/x"}
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			var tasks, paths []string
			var kinds []int
			for i := range 3 + random.IntN(4) {
				kinds = append(kinds, random.IntN(modules))
				paths = append(paths, all[random.IntN(3)])
				tasks = append(tasks, randomTask(random, kinds[i], paths[i]))
			}
			dir := recordPlay(t, playOf(tasks...), "")
			for range editsOfPlay {
				edited := slices.Clone(tasks)
				i, j := random.IntN(len(tasks)), random.IntN(len(tasks)-1)
				switch random.IntN(4) {
				case 0:
					edited[i] = randomTask(random, kinds[i], paths[i])
				case 1:
					edited = slices.Delete(edited, i, i+1)
				case 2:
					edited = slices.Insert(edited, i, randomTask(random, random.IntN(modules), paths[j]))
				default:
					edited = slices.Insert(slices.Delete(edited, i, i+1), j, tasks[i])
				}
				if slices.Equal(edited, tasks) {
					continue
				}
				writeFiles(t, dir, map[string]string{"p.yml": playOf(edited...)})
				flags := []string{"", "", "", "", "--diff", "--check"}[random.IntN(6)]
				t.Logf("recorded:\n%s\nreplayed %s:\n%s", playOf(tasks...), flags, playOf(edited...))
				total.Add(1)
				if output, ok := replayEdited(t, dir, flags); ok {
					conclusive.Add(1)
				} else {
					_, why, _ := strings.Cut(output, "Unknown: ")
					t.Logf("unknown: %.150s", why)
				}
			}
		})
	}
}

func TestReplayOfCallsThatMeetOnOneHost(t *testing.T) {
	t.Parallel()
	play := playOf("{command: 'touch /tmp/{{ inventory_hostname }}', delegate_to: web1}", "{lineinfile: {path: /srv/a/one, line: '{{ inventory_hostname }}'}, delegate_to: web1}",
		"{command: cat /srv/a/one}")
	dir := recordPlay(t, strings.Replace(play, "  tasks:", "  strategy: free\n  tasks:", 1), "-f 3")
	for _, flags := range []string{"-f 1", "-f 3", "-f 3 --limit web1", "-f 3 --limit web3"} {
		expect(t, dir, replayIt+flags, 0, "ok=4    changed=3")
	}
}

func TestOnlyAnEncryptedRecordingAnswersAnEditOfAPrivateFile(t *testing.T) {
	t.Parallel()
	const edit = "{lineinfile: {path: /srv/a/secret, line: \"{{ line | default('j=1') }}\"}, when: inventory_hostname == 'web1'}"
	dir := recordPlay(t, playOf(edit), "")
	if records := recordsOf(t, filepath.Join(dir, "run.rec")); strings.Contains(records, "k=9") || !strings.Contains(records, `"withheld":true`) {
		t.Errorf("the recording holds:\n%s", records)
	}
	expect(t, dir, replayIt+"-e line=j=2", 8, "only a sum")
	expect(t, dir, "echo pw >pw; "+recordInSim+"fleet.yml --vault-password-file pw", 0)
	if output, conclusive := replayEdited(t, dir, "-e line=j=2 --diff --vault-password-file pw"); !conclusive || !strings.Contains(output, "+j=2") {
		t.Error(output)
	}
}

func TestTheDebuggerRedoesATaskInAReplay(t *testing.T) {
	t.Parallel()
	const task = "{copy: {content: x, dest: /etc/x, group: missing}, when: inventory_hostname == 'web1'%s}"
	dir := recordPlay(t, playOf(fmt.Sprintf(task, "")), "")
	writeFiles(t, dir, map[string]string{"p.yml": playOf(fmt.Sprintf(task, ", debugger: on_failed")), "typed": "redo\ntask.args['group'] = 'root'\nredo\n"})
	expect(t, dir, replayIt+"<typed", 0, "failed to look up group missing", "(debug)> ok: [web1]")
}

func TestReplayDoubtsAFileOverTheSessionsLimit(t *testing.T) {
	t.Parallel()
	const fleet = `{version: 1, nodes: [{hosts: [web1], users: {deploy: {}}, files: {/proc/self/limits: "Max file size   1024   1024   bytes\n"}}]}`
	dir := project(t, "hosts", "web1 ansible_user=deploy", "fleet.yml", fleet, "p.yml", "- {hosts: web1, gather_facts: false, tasks: [copy: {content: \"{{ 'x' * size | int }}\", dest: /tmp/x}]}")
	expect(t, dir, recordInSim+"fleet.yml -e size=10", 0)
	expect(t, dir, replayIt+"-e size=1000", 0)
	expect(t, dir, replayIt+"-e size=2000", 8)
}
