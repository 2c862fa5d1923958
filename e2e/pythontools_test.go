//go:build containers

package e2e

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

// newToolsRecipe has the newest Ansible with all its collections, ansible-runner and Redis.
func newToolsRecipe() lab.Recipe {
	return lab.Recipe{Name: "tools-new", Suite: "forky", Setup: "true", Packages: []string{
		"ansible", "python3-ansible-runner", "redis-server", "python3-redis", "python3-netaddr", "python3-jmespath", "python3-passlib", "git", "procps",
	}}
}

// araRecipe is Debian 12, the last release that has ARA.
func araRecipe() lab.Recipe {
	return lab.Recipe{Name: "ara", Suite: "bookworm", Setup: "true", Packages: []string{"ansible-core", "python3-ara", "ara-server"}}
}

// toolsBox is a container with a real Ansible, and the files of a txtar as its working folder.
type toolsBox struct {
	*lab.Container
	dir string
}

func startTools(t *testing.T, recipe lab.Recipe, archive string) toolsBox {
	var files []string
	for _, f := range must(txtar.ParseFile(archive))(t).Files {
		files = append(files, f.Name, string(f.Data))
	}
	source := project(t, files...)
	box := toolsBox{startReference(t, lab.Reference{Recipe: recipe, Shared: []string{source, binDir}}), "/root/work"}
	must(box.Sh(t.Context(), "cp -r "+source+" "+box.dir))(t)
	return box
}

// script runs with the Ansible or the Shevek that path leads to, and checks the status and parts of the output.
func (box toolsBox) script(t *testing.T, path, script string, status int, want ...string) string {
	t.Helper()
	out := must(box.Run(t.Context(), box.dir, "env", "LC_ALL=C.UTF-8", "ANSIBLE_FORKS=1", "PATH="+path, "bash", "-c", script))(t)
	return checkOutput(t, script, out, status, want...)
}

func (box toolsBox) sameUnderBoth(t *testing.T, script string, want ...string) {
	t.Helper()
	theirs := box.script(t, lab.SystemPath, script, 0, want...)
	if ours := box.script(t, searchPath(), script, 0); ours != theirs {
		t.Errorf("%s", diff.Diff("ansible", []byte(theirs), "shevek", []byte(ours)))
	}
}

func TestAnsibleRunnerRecordsTheSame(t *testing.T) {
	t.Parallel()
	box := startTools(t, newToolsRecipe(), "testdata/tools.txtar")
	box.sameUnderBoth(t, "rm -f /tmp/made-*; python3 runner.py $PWD/hosts", "playbook_on_notify", "runner_on_async_ok", "RUNNING HANDLER [Ring", "[ERROR]: Task failed")
}

func TestARARecordsTheSame(t *testing.T) {
	t.Parallel()
	box := startTools(t, araRecipe(), "testdata/tools.txtar")
	box.sameUnderBoth(t, "rm -rf /tmp/made-* ~/.ara; export ANSIBLE_CALLBACK_PLUGINS=$(python3 -m ara.setup.callback_plugins)\n"+
		"ansible-playbook -i hosts -c ssh project/site.yml >/dev/null 2>&1; python3 ara_records.py 2>&1 | grep -v '^.ara.'", "playbook Tools", "result Delegated a ok False ['b']")
}

// TestCollectionFactCaches has each program read what the other has cached.
func TestCollectionFactCaches(t *testing.T) {
	t.Parallel()
	box := startTools(t, newToolsRecipe(), "testdata/tools.txtar")
	box.script(t, lab.SystemPath, "redis-server --daemonize yes --bind 127.0.0.1 --save ''; for i in $(seq 100); do redis-cli ping && exit; sleep 0.1; done; exit 1", 0)
	settings := func(plugin, place string) string {
		return "export ANSIBLE_CACHE_PLUGIN=" + plugin + " ANSIBLE_CACHE_PLUGIN_CONNECTION=" + place + "; "
	}
	const show = `ansible a -i hosts -m debug -a "msg={{ rack | default('none') }},{{ hostvars.b.rack | default('none') }}"`
	for plugin, place := range map[string]string{"redis": "127.0.0.1:6379:0", "community.general.yaml": "/root/yaml", "community.general.pickle": "/root/pickle"} {
		use := settings(plugin, place)
		box.script(t, searchPath(), use+"ansible a -i hosts -m set_fact -a 'rack=ours cacheable=true'", 0)
		box.script(t, lab.SystemPath, use+"ansible b -i hosts -m set_fact -a 'rack=theirs cacheable=true' && "+show, 0, "ours,theirs")
		box.script(t, searchPath(), use+"ansible a -i hosts --sim --flush-cache -m set_fact -a 'rack=simulated cacheable=true' && "+show, 0, "ours,theirs")
		box.script(t, searchPath(), use+"ansible b -i hosts -m meta -a clear_facts && "+show, 0, "ours,none")
	}
	use := settings("redis", "127.0.0.1:6379:0")
	box.script(t, searchPath(), use+"shevek check project/site.yml | tr -s ' '", 0, "cache redis", "unsupported=0")
	box.script(t, searchPath(), use+"redis-cli shutdown; "+show, 1, "Cannot read the fact cache 'redis'", "refused")
}

// TestNewestCollections replays the cases that use real collections, with the newest of those.
func TestNewestCollections(t *testing.T) {
	t.Parallel()
	box := startBridged(t, newToolsRecipe())
	for _, c := range must(casefile.Find("cases/python"))(t) {
		if needsCollections(c) {
			t.Run(caseName(c), func(t *testing.T) {
				work, out := box.run(t, c, lab.SystemPath)
				compare(t, recording(t, c), work, out)
			})
		}
	}
}

func TestCallbackGuards(t *testing.T) {
	t.Parallel()
	box := startTools(t, lab.ReferenceRecipe(), "testdata/callbacks.txtar")
	run := func(script string, status int, want ...string) string {
		t.Helper()
		return box.script(t, searchPath(), script, status, want...)
	}
	const meddle = "ANSIBLE_CALLBACK_PLUGINS=meddling ansible-playbook -i a, -c local touch.yml"
	for how, changed := range map[string]string{
		"play": "'vars' of the play", "task": "'args' of the task 'Touch'", "keyword": "'become' of the task 'Touch'", "host": "'x' of the host a",
		"extra": "'x' of the extra variables", "manager": "the run with set_host_variable()", "group": "'ansible_group_priority' of the group ungrouped",
	} {
		run("HOW="+how+" "+meddle+"; status=$?; ! test -e touched && exit $status", 5, "'meddler' has changed "+changed, "meddler.py:", "skip_callbacks = meddler")
	}
	run("HOW=play SHEVEK_SKIP_CALLBACKS=meddler "+meddle+" && rm touched", 0)
	run("HOW=copies "+meddle+" && rm touched", 0)

	const spy = `ANSIBLE_CALLBACK_PLUGINS=spying ansible-playbook -i hosts secrets.yml --vault-password-file key -e @vaulted.yml -e ansible_become_password=planted-flag`
	run("ansible-vault encrypt --vault-password-file key vaulted.yml group_vars/all.yml && ansible-vault encrypt_string --vault-password-file key -n inline planted-inline >inline.yml", 0)
	if seen := run(spy+" >/dev/null && cat seen", 0, "public-value", "$REDACTED$"); strings.Contains(seen, "planted") {
		t.Error(seen)
	}
	run(spy+" --reveal >/dev/null && cat seen", 0, "planted-flag", "planted-inline", "planted-extra", "planted-group", "planted-login", "planted-option")

	shown := run(`rm -r group_vars; ANSIBLE_CALLBACK_PLUGINS=showing ANSIBLE_LOAD_CALLBACK_PLUGINS=1 ANSIBLE_STDOUT_CALLBACK=shower ansible a -i a, -c local -a "printf '\033[2J'"`, 0)
	if shown != "\x1b[Kcommand \\u001b[2J\n" {
		t.Errorf("a host's text must not drive the terminal, and the callback's own may: %q", shown)
	}
}
