package e2e

import (
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

func playWith(t *testing.T, dir string, env []string, flags ...string) lab.Output {
	argv := append(append([]string{"env"}, env...), program("ansible-playbook"), "-i", "a,", "-c", "local", "p.yml")
	return execute(t, dir, append(argv, flags...)...)
}

// written returns the content of every file under dir.
func written(t *testing.T, dir string) (all string) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all += string(must(os.ReadFile(path))(t))
		}
		return err
	}))
	return all
}

func TestNoLogHoldsInEveryFormat(t *testing.T) {
	const play = playHead + `  strategy: "{{ lookup('env', 'STRATEGY') }}"
  no_log: true
  ignore_errors: true
  tasks:
    - debug: {msg: hunter2}
    - set_fact: {key: hunter2}
    - command: echo hunter2
    - shell: echo hunter2; echo hunter2 >&2; exit 1
    - command: hunter2
    - copy: {dest: f, content: hunter2}
    - {copy: {dest: g, content: "{{ item }}"}, loop: [hunter2]}
    - {debug: {msg: "{{ item }}"}, loop: [hunter2, hunter2], failed_when: true}
    - {debug: {}, loop: [hunter2], when: "item != 'hunter2'"}
    - {debug: {msg: hunter2}, until: false, retries: 1, delay: 0}
    - {debug: {msg: "{{ {}['hunter2'] }}"}}
    - {debug: {var: "{}['hunter2']"}}
    - {debug: {}, loop: "{{ 'hunter2' }}"}
    - {assert: {that: "key != 'hunter2'"}}
    - {file: {path: f, state: hunter2}}
    - {include_tasks: t.yml, loop: [hunter2]}
    - {debug: {msg: "{{ item }}"}, loop: [open, hunter2], no_log: "{{ item != 'open' }}"}
    - {ping: {data: hunter2}, delegate_to: localhost}
    - {command: echo hunter2, async: 5, poll: 1}
    - include_vars: {file: v.yml}
    - {name: the end, debug: {msg: reached}, no_log: false}
`
	for _, format := range []string{"default", "default ANSIBLE_CALLBACK_RESULT_FORMAT=yaml", "minimal", "oneline", "json", "ansible.posix.jsonl", "yaml"} {
		for verbosity, strategy := range map[string]string{"0": "linear", "1": "free", "2": "linear", "3": "linear", "6": "free"} {
			t.Run(format+"/"+verbosity, func(t *testing.T) {
				t.Parallel()
				dir, files := project(t, "p.yml", play, "t.yml", "- debug: {var: item}", "v.yml", "key: hunter2"), t.TempDir()
				out := playWith(t, dir, append(strings.Fields("ANSIBLE_STDOUT_CALLBACK="+format), "ANSIBLE_VERBOSITY="+verbosity,
					"ANSIBLE_CALLBACKS_ENABLED=junit,tree,profile_tasks,profile_roles,timer", "JUNIT_FAIL_ON_IGNORE=true", "STRATEGY="+strategy,
					"ANSIBLE_DISPLAY_ARGS_TO_STDOUT=1", "ANSIBLE_SHOW_PER_HOST_START=1", "ANSIBLE_LOG_VERBOSITY=6",
					"JUNIT_OUTPUT_DIR="+files, "ANSIBLE_CALLBACK_TREE_DIR="+files, "ANSIBLE_LOG_PATH="+files+"/log"), "--diff", "--stream")
				if !strings.Contains(out.Stdout, "reached") || len(must(os.ReadDir(files))(t)) != 3 {
					t.Fatalf("the run did not end with a log, a report and a tree:\n%s%s", out.Stdout, out.Stderr)
				}
				for line := range strings.Lines(out.Stdout + out.Stderr + written(t, files)) {
					if at := strings.Index(line, "hunter2"); at >= 0 {
						t.Errorf("shown: %s", line[max(at-150, 0):at+len("hunter2")])
					}
				}
			})
		}
	}
}

func TestTreeCensorsItsResult(t *testing.T) {
	dir := project(t, "p.yml", playHead+"  tasks: [{fail: {msg: hunter2}, no_log: true}]")
	playWith(t, dir, []string{"ANSIBLE_CALLBACKS_ENABLED=tree", "ANSIBLE_CALLBACK_TREE_DIR=tree"}, "-vvv")
	if text := written(t, dir+"/tree"); !strings.Contains(text, "censored") || strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}

func TestReportsParseWhateverACommandPrints(t *testing.T) {
	dir := project(t, "p.yml", playHead+`  tasks:
    - {name: "<a\e[0m & \"b\">", shell: 'printf "\033[1m\001]]>\r\n"'}
    - fail: {msg: "one\ntwo \x01"}
`)
	out := playWith(t, dir, []string{"ANSIBLE_STDOUT_CALLBACK=json", "ANSIBLE_CALLBACKS_ENABLED=junit", "JUNIT_OUTPUT_DIR=junit"})
	if !json.Valid([]byte(out.Stdout)) {
		t.Errorf("not JSON: %s", out.Stdout)
	}
	var report struct {
		Errors []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>error"`
	}
	check(t, xml.Unmarshal([]byte(written(t, dir+"/junit")), &report))
	if len(report.Errors) != 1 || !strings.Contains(report.Errors[0].Message, "one\ntwo") {
		t.Errorf("got %+v", report)
	}
}

func TestOutputMistakesAreNamed(t *testing.T) {
	for _, c := range []struct {
		env, says string
		status    int
	}{
		{"ANSIBLE_STDOUT_CALLBACK=community.general.dense", "Could not load 'community.general.dense' callback plugin", 1},
		{"ANSIBLE_STDOUT_CALLBACK=my.own.json", "Could not load 'my.own.json'", 1},
		{"ANSIBLE_CALLBACKS_ENABLED=profile_task", "Did you mean 'profile_tasks'?", 2},
		{"ANSIBLE_CALLBACKS_ENABLED=profile_tasks PROFILE_TASKS_TASK_OUTPUT_LIMIT=many", "'many'", 5},
		{"ANSIBLE_COLOR_OK=mauve", "COLOR_OK is 'mauve', which is not a colour", 2},
		{"ANSIBLE_CALLBACKS_ENABLED=junit JUNIT_OUTPUT_DIR=p.yml", "The JUnit report cannot be written", 2},
		{"ANSIBLE_CALLBACKS_ENABLED=tree ANSIBLE_CALLBACK_TREE_DIR=p.yml", "The result of 'a' is not saved", 2},
		{"ANSIBLE_RETRY_FILES_ENABLED=1 ANSIBLE_RETRY_FILES_SAVE_PATH=p.yml", "The retry file cannot be written", 2},
		{"ANSIBLE_LOG_PATH=/dev/full", "The log is not complete", 2},
	} {
		t.Run(c.says, func(t *testing.T) {
			t.Parallel()
			out := playWith(t, project(t, "p.yml", playHead+"  tasks: [fail: ]"), strings.Fields(c.env))
			if out.Status != c.status || !strings.Contains(out.Stderr, c.says) {
				t.Errorf("want status %d, got %d:\n%s", c.status, out.Status, out.Stderr)
			}
		})
	}
}

func TestTreeStaysInItsFolder(t *testing.T) {
	dir := project(t, "hosts.yml", "all: {hosts: {../out: }}")
	out := execute(t, dir, program("ansible"), "all", "-i", "hosts.yml", "-m", "debug", "--tree", "tree")
	if _, err := os.Stat(dir + "/out"); err == nil || !strings.Contains(out.Stderr, "leads out of") {
		t.Errorf("%v: %s", err, out.Stderr)
	}
}

func TestStatusLineIsForTerminalsOnly(t *testing.T) {
	if _, err := exec.LookPath("script"); err != nil {
		t.Skip(err)
	}
	const run, line = "ansible-playbook -i a, -c local p.yml", "0/1 done, 1 running, slowest a"
	for command, want := range map[string]bool{run: true, run + " | cat": false, "SHEVEK_STATUS_LINE=0 " + run: false, "TERM=dumb " + run: false,
		"TERM= " + run: false, "CI=true " + run: false, "stty cols 0; " + run: false} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			out := execute(t, project(t, "p.yml", playHead+"  tasks: [command: sleep 1]"), "script", "-qec", "export TERM=xterm CI=; stty cols 80; "+command, "/dev/null")
			if strings.Contains(out.Stdout, line) != want || !strings.Contains(out.Stdout, "PLAY RECAP") {
				t.Errorf("%q", out.Stdout)
			}
		})
	}
}
