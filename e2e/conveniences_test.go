package e2e

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"shevek/core/system"
)

func TestDemoNeedsNoFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, dir, "shevek demo && ls | wc -l", 0, "ok=5", "changed=4", "\n0\n")
	expect(t, dir, "shevek demo kept | sed -n 's/^To run it again: //p' | sh", 0, "ok=5")
	expect(t, dir, "shevek demo kept", 1, "Name a new folder")
}

func TestSlicesShareOutTheHosts(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "[web]\ne\nb\nd\n[db]\na\nc\n")
	const show = `ansible all -i hosts -c local -o -m debug -a 'msg={{ groups.all | sort | join }}' --slice `
	expect(t, dir, show+"1/2 | cut -c1 | sort | xargs; "+show+"2/2", 0, "a c e\n", `"bd"`)
	expect(t, dir, show+"3/2", 5, "from 1 to N")
}

func TestHelpHasExamples(t *testing.T) {
	t.Parallel()
	expect(t, t.TempDir(), "ansible-vault view --help", 0, "examples:\n  shevek vault view")
}

func TestManualPagesRender(t *testing.T) {
	t.Parallel()
	needProgram(t, "man")
	dir := t.TempDir()
	expect(t, dir, "shevek man man1 && MANWIDTH=200 man -M . shevek shevek-vault-view", 0, "shevek-playbook(1)", "--vault-id", "shevek vault view group_vars")
	if warnings := expect(t, dir, "groff -man -Tutf8 -ww -z man1/*", 0); warnings != "" {
		t.Error(warnings)
	}
}

// needProgram skips the test where a program is missing. In CI that is a failure.
func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// startOnTerminal runs a shell script on a terminal of its own.
func startOnTerminal(t *testing.T, dir, script string, env ...string) system.Terminal {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	node := system.NewOS().System(system.Context{Dir: dir})
	argv := append([]string{"env", "-i", "HOME=" + dir, "PATH=" + searchPath(), "LC_ALL=C.UTF-8", "TERM=xterm"}, env...)
	return must(node.Terminal(ctx, system.Command{Argv: append(argv, "bash", "-c", script)}))(t)
}

func TestNoColor(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, command := range []string{
		"shevek demo", "ansible-playbook -i a,b p.yml --sim --diff -v", "ansible all -i a, -m ping --sim", "shevek diagnose all -i a,b --sim-fault no-python@a -v",
		"shevek check p.yml -v", "ansible-inventory --graph", "ansible-vault view p.yml --vault-id p.yml", "ansible-galaxy install", "ansible-pull", "ansible-doc nothing",
		"ANSIBLE_FORKS=x ansible-config dump", "shevek payload inspect p.yml", "shevek sim diff", "shevek link p.yml",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "p.yml", playHead+"  tasks: [copy: {dest: /tmp/f, content: x}, fail: ]")
			for _, setting := range []string{"", "1", "please"} {
				screen, _ := talk(t, startOnTerminal(t, dir, command, "NO_COLOR="+setting), nil)
				if colour.MatchString(screen) != (setting == "") || strings.Contains(screen, "not a boolean") {
					t.Errorf("with NO_COLOR=%s:\n%q", setting, screen)
				}
			}
		})
	}
}
