package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"shevek/e2e/lab"
)

// These tests are for what Shevek does and Ansible does not, so nothing can be recorded.

const playHead = "- hosts: all\n  gather_facts: false\n"

// project writes files, given as names and contents in turn, to a new folder.
func project(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(files[i+1]), 0o644))
	}
	return dir
}

func playLocally(t testing.TB, dir string, flags ...string) lab.Output {
	return execute(t, dir, append([]string{program("ansible-playbook"), "-i", "a,", "-c", "local", "p.yml"}, flags...)...)
}

func TestPlaybookMistakesAreNamedWithTheirPlace(t *testing.T) {
	for _, c := range []struct {
		play, says, at string
		status         int
		files          []string
	}{
		{play: "  tasks: [5]", says: "A task must be a mapping", at: "p.yml:3:10", status: 4},
		{play: "  roles: [5]", says: "a role needs a name", at: "p.yml:3:10", status: 4},
		{play: "  vars: {5: x}", says: "Invalid variable name '5'", at: "p.yml:3:9", status: 1},
		{play: "  force_handlers: 5", says: "'force_handlers'", at: "p.yml:1:3", status: 4},
		{play: "  tasks: [{ping: , run_once: 5}]", says: "'run_once'", at: "p.yml:3:11", status: 4},
		{play: "  tasks: [{ping: , register: 5}]", says: "Invalid variable name '5'", at: "p.yml:3:20", status: 4},
		{play: "  tasks: [{import_tasks: no.yml}]", says: "no.yml", at: "p.yml:3:11", status: 1},
		{play: "  tasks: [{import_tasks: '{{ x }}'}]", says: "'x' is undefined", at: "p.yml:3:26", status: 4},
		{play: "  tasks: [{import_tasks: t.yml}]", files: []string{"t.yml", "5"}, says: "a list of tasks", at: "t.yml:1:1", status: 4},
		{play: "  tasks: [{debug: , changed_when: true, notify: h}]", says: "handler 'h'", at: "p.yml:3:49", status: 1},
		{play: "  roles: [r]", files: []string{"roles/r/meta/main.yml", "[x]"}, says: "a mapping", at: "main.yml:1:1", status: 4},
		{play: "  module_defaults: {pong: {}}", says: "module_defaults names 'pong'", at: "p.yml:3:21", status: 4},
		{play: "  tasks: [{ping: , connection: ssh, vars: {ansible_ssh_private_key: text, ansible_host: 127.0.0.1, ansible_port: 99999}}]", says: "'private_key' is not supported", at: "p.yml:3:11", status: 2},
		{play: "  module_defaults: {qqqqqq: {}}", says: "module_defaults names 'qqqqqq'", at: "p.yml:3:21"},
		{play: "  vars_files: [no.yml]\n  tasks: [{debug: }]", status: 1, says: "no.yml was not found", at: "p.yml:3:16"},
		{play: "  tasks: [{import_tasks: t.yml, register: r}]", files: []string{"t.yml", "[]"}, says: "'register' has no effect", at: "p.yml:3:33"},
	} {
		t.Run(c.says, func(t *testing.T) {
			t.Parallel()
			out := playLocally(t, project(t, append(c.files, "p.yml", playHead+c.play)...))
			if text := out.Stdout + out.Stderr; out.Status != c.status || !strings.Contains(text, c.says) || !strings.Contains(text, c.at) {
				t.Errorf("want status %d and %q at %s, got %d:\n%s", c.status, c.says, c.at, out.Status, text)
			}
		})
	}
}

func TestNoLogLetsNothingThrough(t *testing.T) {
	dir := project(t, "s.yml", "s: hunter2", "p.yml", playHead+`  ignore_errors: true
  no_log: true
  tasks:
    - command: false hunter2
    - {command: "false {{ item }}", loop: ["{{ s }}"], retries: 1, delay: 0}
    - {debug: "msg={{ s }}", until: false, retries: 1, delay: 0}
    - {raw: "echo {{ s }}"}
    - {copy: {content: "{{ s }}", dest: f}}
    - {debug: , loop: "{{ s }}"}
    - {debug: , loop: ["{{ s }}"], loop_control: {break_when: "{}[item]"}, no_log: "{{ item == s }}"}
    - {debug: {var: "{}[s]"}}
    - {assert: {that: false, fail_msg: "{{ s }}"}}
    - {include_tasks: "{{ s }}"}
`)
	out := playLocally(t, dir, "-e", "@s.yml", "--diff", "-vvvv")
	if text := out.Stdout + out.Stderr; strings.Contains(text, "hunter2") || !strings.Contains(text, "TASK [include_tasks]") {
		t.Errorf("the secret shows, or the play did not finish:\n%s", text)
	}
}

func TestInterruptEndsCommandsAndPrintsTheRecap(t *testing.T) {
	dir := project(t, "p.yml", playHead+`  tasks:
    - shell: test {{ inventory_hostname }} = a || { echo $$ >new; mv new pid; exec sleep 60; }
    - {name: never, debug: }
`)
	var out bytes.Buffer
	cmd := exec.Command(program("ansible-playbook"), "-i", "a,b", "-c", "local", "-f", "1", "p.yml")
	cmd.Dir, cmd.Env, cmd.Stdout = dir, []string{"PATH=" + searchPath(), "HOME=" + dir}, &out
	detach(cmd)
	check(t, cmd.Start())
	eventually := func(what string, done func() bool) {
		for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				_ = cmd.Process.Kill()
				t.Fatalf("the command never %s", what)
			}
		}
	}
	var pid int
	eventually("started", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	check(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait() // its status is checked below
	eventually("ended", func() bool { return syscall.Kill(pid, 0) != nil })
	if text := out.String(); cmd.ProcessState.ExitCode() != 99 || strings.Contains(text, "never") || !regexp.MustCompile(`(?m)^a +: ok=1 +changed=1`).MatchString(text) {
		t.Errorf("status %d:\n%s", cmd.ProcessState.ExitCode(), text)
	}
}

// BenchmarkManyHosts is for plays whose cost could grow with the square of their hosts.
func BenchmarkManyHosts(b *testing.B) {
	for _, play := range [][2]string{
		{"serial", "  serial: 1\n  tasks: [{debug: }]"},
		{"includes", "  tasks: [{include_tasks: t.yml, loop: ['{{ inventory_hostname }}']}]"},
		{"handlers", "  vars_files: [v.yml]\n  tasks: [{debug: , changed_when: true, notify: h}]\n  handlers: [{name: '{{ v }}', debug: }]"},
	} {
		for _, hosts := range []int{1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d", play[0], hosts), func(b *testing.B) {
				dir := project(b, "p.yml", playHead+play[1], "t.yml", "- debug:", "v.yml", "v: h", "hosts", fmt.Sprintf("h[1:%d]", hosts))
				for b.Loop() {
					if out := playLocally(b, dir, "-i", "hosts"); out.Status != 0 {
						b.Fatal(out.Stderr)
					}
				}
			})
		}
	}
}
