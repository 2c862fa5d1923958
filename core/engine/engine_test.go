package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shevek/core/config"
	"shevek/core/transport"
	"shevek/core/value"
)

const failOnB = `{command: "{{ 'fail' if inventory_hostname == 'b' else 'pass' }}"}`

func TestOrderOfCalls(t *testing.T) {
	for name, c := range map[string]struct {
		play, calls string
		status      Status
	}{
		"linear":             {`hosts: all, tasks: [command: one, command: two]`, "a:one b:one c:one a:two b:two c:two", OK},
		"serial":             {`hosts: all, serial: [1, 2], tasks: [command: one, command: two]`, "a:one a:two b:one c:one b:two c:two", OK},
		"order":              {`hosts: all, order: reverse_sorted, tasks: [command: one]`, "c:one b:one a:one", OK},
		"host_pinned":        {`hosts: "a,b", strategy: host_pinned, tasks: [command: one, command: two]`, "a:one a:two b:one b:two", OK},
		"a host fails":       {`hosts: all, tasks: [` + failOnB + `, command: two]`, "a:pass b:fail c:pass a:two c:two", HostsFailed},
		"any_errors_fatal":   {`hosts: all, any_errors_fatal: true, tasks: [` + failOnB + `, command: two]`, "a:pass b:fail c:pass", HostsFailed},
		"too many fail":      {`hosts: all, max_fail_percentage: 30, tasks: [` + failOnB + `, command: two]`, "a:pass b:fail c:pass", HostsFailed},
		"a batch fails":      {`hosts: all, serial: 1, tasks: [` + failOnB + `]`, "a:pass b:fail", HostsFailed},
		"unreachable":        {`hosts: a, tasks: [{block: [command: lose], rescue: [command: never], always: [command: never]}]`, "a:lose", HostsUnreachable},
		"rescue and always":  {`hosts: "a,b", tasks: [{block: [` + failOnB + `, command: rest], rescue: [command: mend], always: [command: last]}]`, "a:pass b:fail a:rest b:mend a:last b:last", OK},
		"run_once":           {`hosts: "a,b", tasks: [{command: one, run_once: true, register: r}, command: "{{ r.stdout }}"]`, "a:one a:one b:one", OK},
		"delegate_to":        {`hosts: "a,b", tasks: [{command: "{{ inventory_hostname }}", delegate_to: c}]`, "c:a c:b", OK},
		"a loop":             {`hosts: a, tasks: [{command: "n{{ item }}", loop: [1, 2, 3], when: item != 2}]`, "a:n1 a:n3", OK},
		"a loop goes on":     {`hosts: a, tasks: [{command: "{{ item }}", loop: [fail, next]}, command: never]`, "a:fail a:next", HostsFailed},
		"break_when":         {`hosts: a, tasks: [{command: "n{{ item }}", loop: [1, 2, 3], loop_control: {break_when: item == 2}}]`, "a:n1 a:n2", OK},
		"retries":            {`hosts: a, tasks: [{command: flaky, retries: 5, delay: 0}]`, "a:flaky a:flaky a:flaky", OK},
		"retries run out":    {`hosts: a, tasks: [{command: flaky, retries: 1, delay: 0}]`, "a:flaky a:flaky", HostsFailed},
		"handlers":           {`hosts: a, tasks: [{command: one, notify: [y, x]}, {command: two, notify: y}], handlers: [{name: x, command: x}, {name: y, command: y}]`, "a:one a:two a:x a:y", OK},
		"flush_handlers":     {`hosts: a, tasks: [{command: one, notify: x}, meta: flush_handlers, command: two], handlers: [{name: x, command: x}]`, "a:one a:x a:two", OK},
		"force_handlers":     {`hosts: a, force_handlers: true, tasks: [{command: one, notify: x}, command: fail], handlers: [{name: x, command: x}]`, "a:one a:fail a:x", HostsFailed},
		"end_host":           {`hosts: "a,b", tasks: [{meta: end_host, when: inventory_hostname == 'a'}, command: one]`, "b:one", OK},
		"an include":         {`hosts: "a,b", tasks: [{include_tasks: more.yml, when: inventory_hostname == 'b'}, command: two]`, "b:more a:two b:two", OK},
		"a role runs once":   {`hosts: a, roles: [web, base]`, "a:base a:web", OK},
		"a role's variables": {`hosts: a, roles: [{role: base, word: given}]`, "a:given", OK},
	} {
		t.Run(name, func(t *testing.T) {
			p := play(t, Flags{Forks: 1}, map[string]string{
				"site.yml": "- {" + c.play + "}", "more.yml": "- command: more",
				"roles/base/tasks/main.yml": `- command: "{{ word }}"`, "roles/base/defaults/main.yml": "word: base",
				"roles/web/tasks/main.yml": "- command: web", "roles/web/meta/main.yml": "dependencies: [base]",
			})
			check(t, p.err)
			if got := strings.Join(p.calls, " "); got != c.calls || p.status != c.status {
				t.Errorf("got %s and status %d, want %s and %d", got, p.status, c.calls, c.status)
			}
		})
	}
}

// With several forks the order is chance, but each host's calls and tally are not.
func TestStrategiesAgree(t *testing.T) {
	for _, strategy := range []string{"linear", "free", "host_pinned"} {
		p := play(t, Flags{Forks: 3}, map[string]string{"more.yml": "- {command: more, throttle: 1}", "site.yml": `
- hosts: all
  strategy: ` + strategy + `
  tasks:
    - {command: flaky, retries: 3, delay: 0, notify: x}
    - {block: [` + failOnB + `], rescue: [command: mend]}
    - {command: fail, ignore_errors: true}
    - {command: never, when: false}
    - include_tasks: more.yml
  handlers: [{name: x, command: x}]`})
		check(t, p.err)
		onB := slices.DeleteFunc(p.calls, func(call string) bool { return !strings.HasPrefix(call, "b:") })
		if got := strings.Join(onB, " "); got != "b:flaky b:flaky b:flaky b:fail b:mend b:fail b:more b:x" {
			t.Errorf("%s: %s", strategy, got)
		}
		if p.recap != "a=6/0/0/1/0/1 b=6/0/0/1/1/1 c=6/0/0/1/0/1 " {
			t.Errorf("%s: %s", strategy, p.recap)
		}
	}
}

func TestFlagsChooseTasks(t *testing.T) {
	files := map[string]string{"site.yml": `- {hosts: a, tasks: [{name: first, command: one, tags: x}, {name: second, command: two}, {command: three, tags: always}]}`}
	for want, flags := range map[string]Flags{
		"[a:one a:three]": {Forks: 1, Tags: []string{"x"}},
		"[a:two]":         {Forks: 1, SkipTags: []string{"x", "always"}},
		"[a:two a:three]": {Forks: 1, StartAtTask: "sec*"},
	} {
		if got := fmt.Sprint(play(t, flags, files).calls); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTargets(t *testing.T) {
	flags := Flags{Forks: 1}
	flags.BecomePassword = value.Str("typed")
	p := play(t, flags, map[string]string{"site.yml": `
- hosts: a
  remote_user: keyword
  tasks:
    - command: plain
    - {command: variables, port: 1, vars: {ansible_user: variable, ansible_port: 2, ansible_host: address}}
    - {command: su, become: true, become_method: su, become_user: app}
    - {command: same user, become: true, become_user: keyword}
    - {command: container, connection: community.docker.docker}
    - {command: local, delegate_to: localhost}
    - meta: reset_connection`})
	check(t, p.err)
	if len(p.targets) != 6 {
		t.Fatal(p.calls)
	}
	if ssh := p.targets[0].Place.SSH; ssh.Host != "a" || ssh.User != "keyword" || !slices.Contains(p.resets, p.targets[0].Place) {
		t.Errorf("plain: %+v, with %d resets", ssh, len(p.resets))
	}
	if ssh := p.targets[1].Place.SSH; ssh.Host != "address" || ssh.User != "variable" || ssh.Port != 2 {
		t.Errorf("a variable must beat a keyword: %+v", ssh)
	}
	if b := p.targets[2].Become; b.Method != transport.Su || b.User != "app" || b.Password != "typed" {
		t.Errorf("su: %+v", b)
	}
	if b := p.targets[3].Become; b != (transport.Become{}) {
		t.Errorf("nobody becomes themselves: %+v", b)
	}
	if c := p.targets[4].Place.Container; c.Program != "docker" || c.Name != "a" || c.User != "keyword" {
		t.Errorf("container: %+v", c)
	}
	if !p.targets[5].Place.Local {
		t.Errorf("localhost: %+v", p.targets[5].Place)
	}
}

func TestDelegateIsReachedAtItsOwnAddress(t *testing.T) {
	for _, s := range config.Settings() {
		names := s.VarNames()
		if !slices.Contains(names, "inventory_hostname") {
			continue
		}
		for _, name := range names[1:] {
			p := play(t, Flags{Forks: 1}, map[string]string{
				"group_vars/all.yml": fmt.Sprintf("{ansible_connection: %s, %s: 'box-{{ inventory_hostname }}'}", s.Plugin, name),
				"site.yml":           "- {hosts: a, tasks: [{command: id, delegate_to: b}]}",
			})
			check(t, p.err)
			if place := p.targets[0].Place; place.SSH.Host+place.Container.Name != "box-b" {
				t.Errorf("%s with %s: %+v", s.Plugin, name, place)
			}
		}
	}
}

// The loader finds these before any host is touched, and gives the line.
func TestLoaderRefusals(t *testing.T) {
	for bad, want := range map[string]string{
		"- {command: two, wehn: true}":                 "wehn",
		"- {command: two, shell: three}":               "conflicting action",
		"- {block: [command: two], loop: [1]}":         "loop",
		"- import_tasks: absent.yml":                   "absent.yml",
		"- import_role: {name: absent}":                "absent",
		"- {command: two, loop: [1], with_items: [1]}": "loop",
		"- name: no action":                            "action",
	} {
		p := play(t, Flags{Forks: 1}, map[string]string{"site.yml": "- hosts: a\n  tasks:\n  - command: one\n  " + bad})
		if p.err == nil {
			t.Errorf("%s was taken", bad)
			continue
		}
		problem := value.AsProblem(p.err)
		if len(p.calls) > 0 || !strings.Contains(problem.Message(), want) || problem.Pos == nil || problem.Pos.Line != 4 {
			t.Errorf("%s: %v at %+v, after %v", bad, problem.Message(), problem.Pos, p.calls)
		}
	}
}
