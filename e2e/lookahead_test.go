package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"shevek/e2e/lab"
	"shevek/simnode"
)

var lookAhead = flag.String("look-ahead", "32", "the setting for the cases with nodes and the seeded plays, whose hosts are near")

// runAhead runs a playbook twice on new hosts, and returns the output of both runs.
func runAhead(t *testing.T, tasks, flags, site string, faults ...simnode.Fault) (first, second string) {
	t.Helper()
	nodes := []simnode.Node{labNode("a"), labNode("b"), labNode("c")}
	for i := range nodes {
		nodes[i].Faults = faults
	}
	server := simnode.NewServer(nodes...)
	t.Cleanup(server.Close)
	dir := workdir(t, accessTo(server), map[string]string{"site.yml": site, "big": strings.Repeat("x", 100_000), "t.j2": "{{ item }} {{ word }}"})
	command := "SHEVEK_LOOK_AHEAD=" + tasks + " ansible-playbook -i nodes.ini site.yml --delivery agent " + flags
	return expect(t, dir, command, 0), expect(t, dir, command, 0)
}

// TestLookingAheadChangesNoResult has tasks whose early answers would be wrong by their turn.
func TestLookingAheadChangesNoResult(t *testing.T) {
	t.Parallel()
	const site = `
- hosts: all
  become: true
  gather_facts: false
  vars: {word: old}
  tasks:
    - ping:
    - file: {path: /srv/d, state: directory}
    - {stat: {path: /srv/d/flag}, register: before}
    - {copy: {dest: /srv/d/flag, content: x}}
    - {stat: {path: /srv/d/flag}, register: after, failed_when: not after.stat.exists}
    - {command: rm /srv/d/flag}
    - {stat: {path: /srv/d/flag}, register: gone, failed_when: gone.stat.exists}
    - {file: {path: /srv/d/never, state: touch}, when: after is not defined}
    - set_fact: {word: new}
    - {template: {src: t.j2, dest: "/srv/d/{{ item }}"}, loop: [p, q, r]}
    - {lineinfile: {path: /srv/d/p, line: p new, state: "{{ item }}"}, loop: [present, absent, present, present]}
    - {copy: {src: big, dest: /srv/d/big}}
    - {command: touch /srv/d/once, args: {creates: /srv/d/once}}
    - {shell: "echo {{ inventory_hostname }} >>/srv/d/list", delegate_to: a}
    - {slurp: {src: /srv/d/list}, register: list, failed_when: list.content | b64decode | wordcount % 3 != 0, when: inventory_hostname == 'a'}
    - {raw: echo more >>/srv/d/q}
    - {slurp: {src: /srv/d/q}, register: q, failed_when: "'more' not in q.content | b64decode"}
    - become: false
      block:
        - {copy: {dest: ~/.bashrc, content: export PLACE=/srv/none}}
        - {stat: {path: $PLACE}, register: place, failed_when: place.stat.exists}
        - {copy: {dest: ~/.bashrc, content: export PLACE=/srv/d}}
        - {stat: {path: $PLACE}, register: place, failed_when: not place.stat.exists}
    - {stat: {path: /srv/d/never}, register: never, failed_when: never.stat.exists}
`
	offFirst, offSecond := runAhead(t, "0", "-f 1", site)
	for _, delivery := range []string{"agent", "shell"} {
		for _, channels := range []string{"10", "2", "1"} {
			onFirst, onSecond := runAhead(t, "32", "-f 1 --delivery "+delivery, site, simnode.MaxSessions.With(channels))
			if onFirst != offFirst || onSecond != offSecond {
				t.Errorf("with look-ahead, by %s on %s channels:\n%s%s\nand without:\n%s%s", delivery, channels, onFirst, onSecond, offFirst, offSecond)
			}
		}
	}
}

func TestWhatIsSentEarly(t *testing.T) {
	t.Parallel()
	const site = `
- hosts: a
  gather_facts: false
  vars: {key: "{{ 'hunter22' | register_secret }}"}
  tasks:
    - {command: echo token, register: token, no_log: true}
    - set_fact: {derived: "{{ token.stdout | b64encode }}"}
    - ping:
    - stat: {path: /srv}
    - {name: From a hidden task, stat: {path: "/srv/{{ token.stdout }}"}}
    - {name: Derived, stat: {path: "/srv/{{ item }}"}, loop: ["{{ derived }}"]}
    - {name: Through hostvars, stat: {path: "/srv/{{ hostvars.a.derived }}"}}
    - {name: Items, file: {path: "/tmp/{{ item }}", state: directory}, with_items: [p, q, r]}
    - {name: Skipped command, command: mkdir /tmp/p, args: {creates: /tmp/p}}
    - {name: Hidden, stat: {path: /srv/a}, no_log: true}
    - {name: Secret, stat: {path: "/srv/{{ key }}"}}
    - {name: Looked up, stat: {path: "/srv/{{ lookup('pipe', 'echo b') | length }}"}, when: false}
    - {name: Throttled, stat: {path: /srv/c}, throttle: 1}
    - {name: Another user, stat: {path: /srv/d}, become: true, become_user: ` + lab.PasswordUser + `}
    - {name: Command, command: id}
`
	for _, delivery := range []string{"agent", "shell"} {
		_, converged := runAhead(t, "32", "-vvv --delivery "+delivery, site)
		for name, want := range map[string]int{
			"Items": 3, "Skipped command": 1, "Hidden": 0, "Secret": 0, "Throttled": 0, "Another user": 0, "Command": 0,
			"From a hidden task": 0, "Derived": 0, "Through hostvars": 0,
		} {
			task := taskOutput(converged, name)
			if got := strings.Count(task, "answered early"); got != want || task == "" {
				t.Errorf("by %s, %s has %d early answers, and not %d:\n%s", delivery, name, got, want, task)
			}
		}
	}
}

// TestLaterHostsAreAskedEarly has few forks, which must still bound the hosts that run a command.
func TestLaterHostsAreAskedEarly(t *testing.T) {
	t.Parallel()
	const hosts = 12
	names := make([]string, hosts)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	dir := workdir(t, simulated(t, names...), map[string]string{"site.yml": `
- hosts: all
  become: true
  tasks:
    - {file: {path: "/srv/{{ item }}", state: directory}, loop: [a, b, c]}
    - {shell: "date +%s.%N; sleep 0.05; date +%s.%N", register: span, changed_when: false}
    - {stat: {path: /srv/c}, register: made, failed_when: not made.stat.exists}
    - vars:
        spans: "{{ hostvars.values() | map(attribute='span.stdout_lines') | map('map', 'float') }}"
        began: "{{ span.stdout_lines[0] | float }}"
      assert:
        that: spans | selectattr(0, 'le', began) | selectattr(1, 'gt', began) | length <= 2
`})
	const command = "SHEVEK_LOOK_AHEAD=32 ansible-playbook -i nodes.ini site.yml --delivery agent -f 2 -vvv"
	for _, recap := range []string{": ok=5    changed=1 ", ": ok=5    changed=0 "} {
		if text := expect(t, dir, command, 0, "answered early"); strings.Count(text, recap) != hosts {
			t.Errorf("not every host has %q:\n%s", recap, text[strings.Index(text, "PLAY RECAP"):])
		}
	}
}

const sentAlong = "sent with the item before it"

// taskOutput returns what a run has printed for the task with a name.
func taskOutput(output, name string) string {
	return regexp.MustCompile(`(?s)TASK \[` + name + `\].*?\n(TASK|PLAY RECAP)`).FindString(output)
}

// TestWhichItemsGoTogether runs commands, which the fence would stop.
func TestWhichItemsGoTogether(t *testing.T) {
	t.Parallel()
	const site = `
- hosts: a
  gather_facts: false
  vars: {abc: [a, b, c], previous: "{{ chained.stdout | d('none') }}", live: "{{ lookup('env', 'HOME') }}"}
  tasks:
    - {name: Plain, command: "echo {{ item }}", loop: "{{ abc }}", register: r, changed_when: "'b' in r.stdout"}
    - {name: Hidden, command: "echo {{ item }}", loop: "{{ abc }}", no_log: true}
    - {name: Failing, command: "{{ item }}", loop: ["false", "false", "true"], ignore_errors: true}
    - {name: Skipping, command: "echo {{ item }}", loop: [a, b, c, d], when: item != 'b'}
    - {name: Other user, command: id, loop: [false, false, true], become: "{{ item }}"}
    - {name: Chained, command: "echo {{ previous }}{{ item }}", loop: "{{ abc }}", register: chained}
    - {name: Guarded, command: "echo {{ item }}", loop: "{{ abc }}", register: guard, when: guard is not defined or item == 'c'}
    - {name: Listed, command: "echo {{ 'listed' in vars }}", loop: "{{ abc }}", register: listed}
    - {name: Environment, command: printenv E, environment: {E: "x{{ e.stdout | d('') }}"}, loop: "{{ abc }}", register: e}
    - {name: Lookup, command: "echo {{ live | length > 0 }}", loop: "{{ abc }}"}
    - {name: File test, command: "echo {{ item is exists }}", loop: "{{ abc }}"}
    - {name: Late lookup, command: "echo {{ item }}", loop: "{{ abc }}", failed_when: live == item}
    - {name: Label, command: "echo {{ item }}", loop: "{{ abc }}", loop_control: {label: "{{ live | length > 0 }}"}}
    - {name: Retried, command: "echo {{ item }}", loop: "{{ abc }}", until: true}
    - {name: Limited, command: "echo {{ item }}", loop: "{{ abc }}", timeout: 600}
    - {name: Broken off, command: "echo {{ item }}", loop: "{{ abc }}", loop_control: {break_when: item == 'b'}}
    - {name: Facts, getent: {database: passwd, key: "{{ 'root' if getent_passwd is undefined else 'nobody' }}"}, loop: [1, 2]}
    - assert: {that: ["chained.results[2].stdout == 'noneabc'", "e.results[2].stdout == 'xxx'", "'nobody' in getent_passwd"]}
`
	first, _ := runAhead(t, "32", "-vvv", site)
	together := map[string]int{"Plain": 2, "Hidden": 2, "Failing": 2, "Skipping": 2, "Other user": 1}
	for _, match := range regexp.MustCompile(`\{name: ([^,]+),`).FindAllStringSubmatch(site, -1) {
		name := match[1]
		task := taskOutput(first, name)
		if got := strings.Count(task, sentAlong); got != together[name] || task == "" {
			t.Errorf("%s has %d items that were sent along, and not %d:\n%s", name, got, together[name], task)
		}
	}
	on, _ := runAhead(t, "32", "", strings.Replace(site, "ignore_errors: true", "failed_when: false", 1))
	off, _ := runAhead(t, "0", "", strings.Replace(site, "ignore_errors: true", "failed_when: false", 1))
	if on != off {
		t.Errorf("with look-ahead:\n%s\nand without:\n%s", on, off)
	}
}

// TestNoItemRunsTwice has a host that cannot repeat a login, and so stops each batch at its first change.
func TestNoItemRunsTwice(t *testing.T) {
	t.Parallel()
	runAhead(t, "32", "", `
- hosts: a
  gather_facts: false
  tasks:
    - {shell: "{{ 'echo %d >>log' % item if item % 3 == 0 else 'true' }}", loop: "{{ range(20) | list }}"}
    - {shell: cat log && rm log, register: log, failed_when: "log.stdout_lines | map('int') != range(0, 20, 3) | list"}
`)
}

// seededLoops returns a play of loops over a few files in dir, some of whose items depend on earlier ones. Its last task shows every result.
func seededLoops(seed uint64, dir string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	actions := []string{
		`lineinfile: {path: "DIR/{{ item % 2 }}", line: "l{{ item }}", create: true, state: "{{ 'absent' if item > 3 else 'present' }}"}`,
		`copy: {dest: "DIR/{{ item % 3 }}", content: "{{ item }}"}`,
		`copy: {dest: "DIR/{{ item % 3 }}", content: "{{ R.changed | d(0) }}"}`,
		`file: {path: "DIR/{{ item % 3 }}", state: absent}`,
		`shell: "echo {{ item }} >>DIR/0; cat DIR/0"`,
		`shell: "cat DIR/{{ item % 3 }}"`,
		`shell: "echo {{ R.stdout | d('') }}{{ item }} | tee DIR/1"`,
		`command: {cmd: "touch DIR/{{ item % 3 }}", creates: "DIR/{{ item % 3 }}"}`,
	}
	conditions := []string{"true", "true", "item != 2", "R is undefined or R is changed"}
	play := "- hosts: all\n  gather_facts: false\n  tasks:\n"
	var results []string
	for i := range 10 {
		name := fmt.Sprint("r", i)
		items := fmt.Sprint(random.IntN(6), random.IntN(6), random.IntN(6), random.IntN(6), random.IntN(6))
		task := fmt.Sprintf("    - {%s, loop: [%s], when: %s, register: R, failed_when: false}\n",
			actions[random.IntN(len(actions))], strings.ReplaceAll(items, " ", ","), conditions[random.IntN(len(conditions))])
		play += strings.NewReplacer("DIR", dir, "R", name).Replace(task)
		results = append(results, name+".results")
	}
	return play + "    - debug: {msg: \"SEEN {% for r in " + strings.Join(results, " + ") + " %}{{ r.changed }}:{{ r.stdout_lines | d([]) | join(',') }} {% endfor %}\"}\n"
}

func TestSeededLoops(t *testing.T) {
	t.Parallel()
	var site string
	for seed := range uint64(4) {
		site += seededLoops(seed, "/tmp")
	}
	site = strings.ReplaceAll(site, "hosts: all", "hosts: a")
	offFirst, offSecond := runAhead(t, "0", "--diff", site)
	if first, second := runAhead(t, "32", "--diff", site); first != offFirst || second != offSecond {
		t.Errorf("%s\nwith look-ahead:\n%s%s\nand without:\n%s%s", site, first, second, offFirst, offSecond)
	}
}

func TestAnItemWhoseSourceHasChangedSaysSo(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	first, _ := runAhead(t, "32", "--check", `
- hosts: a
  gather_facts: false
  tasks:
    - {template: {src: /proc/sys/kernel/random/uuid, dest: "/tmp/{{ item }}"}, loop: [p, q], register: r, ignore_errors: true}
    - assert: {that: ["r.results[0] is success", "r.results[1] is failed"]}
`)
	if !strings.Contains(first, "has run as it was then") {
		t.Error(first)
	}
}
