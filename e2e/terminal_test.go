package e2e

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shevek/core/system"
)

// converse runs p.yml on a terminal. turns are, in turn, text to wait for and keys to type.
func converse(t *testing.T, dir, flag string, turns ...string) (screen string, status int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	terminal := must(system.NewOS().System(system.Context{Dir: dir, Env: []string{"HOME=" + dir}}).
		Terminal(ctx, system.Command{Argv: []string{program("ansible-playbook"), "-i", "a,", "-c", "local", "p.yml", flag}}))(t)
	return talk(t, terminal, turns)
}

func talk(t *testing.T, terminal system.Terminal, turns []string) (screen string, status int) {
	defer terminal.Close()
	for i, from := 0, 0; i < len(turns); i += 2 {
		for !strings.Contains(screen[from:], turns[i]) {
			piece := make([]byte, 4096)
			n, err := terminal.Read(piece)
			if screen += string(piece[:n]); err != nil {
				t.Fatalf("never saw %q:\n%s", turns[i], screen)
			}
		}
		from += strings.Index(screen[from:], turns[i]) + len(turns[i])
		must(io.WriteString(terminal, turns[i+1]))(t)
	}
	rest, _ := io.ReadAll(terminal) // a terminal may end with an error
	return screen + string(rest), must(terminal.Wait())(t)
}

func TestPromptsOnATerminal(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", playHead+`  vars_prompt:
    - {name: shown, prompt: Name, private: false}
    - {name: hidden, confirm: true}
    - {name: usual, default: 5}
    - {name: raw, unsafe: true}
  tasks:
    - {pause: prompt=Ready, register: r}
    - {pause: minutes=10}
    - copy: {dest: answers, content: "{{ shown }} {{ hidden }} {{ usual }} {{ raw }} {{ r.user_input }}"}
    - pause:
`)
	screen, status := converse(t, dir, "--forks=1", "Name: ", "zoex\x7f\r", "hidden: ", "hunter1\r", "confirm hidden: ", "hunter3\r",
		"DO NOT MATCH", "", "hidden: ", "hunter2\r", "confirm hidden: ", "hunter2\r", "usual [5]: ", "\r", "raw: ", "{{ x\r",
		"Ready:", "yes\r", "abort)", "\x03", "'A' to abort", "c", "Press enter", "\x03", "'A' to abort", "a")
	answers := string(must(os.ReadFile(filepath.Join(dir, "answers")))(t))
	if answers != "zoe hunter2 5 {{ x yes" || status != 2 || !strings.Contains(screen, "user requested abort") || strings.Contains(screen, "hunter") {
		t.Errorf("answers %q, status %d:\n%s", answers, status, screen)
	}
}

func TestInterruptAtAStepEndsTheRun(t *testing.T) {
	t.Parallel()
	screen, status := converse(t, project(t, "p.yml", playHead+"  tasks: [debug: ]"), "--step", "(c)ontinue: ", "\x03")
	if status != 99 || strings.Contains(screen, "Hello") {
		t.Errorf("status %d:\n%s", status, screen)
	}
}

func TestConsoleOnATerminal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	terminal := must(system.NewOS().System(system.Context{Dir: dir, Env: []string{"HOME=" + dir, "PATH=" + searchPath()}}).
		Terminal(ctx, system.Command{Argv: []string{program("shevek"), "console", "-i", "alpha,beta", "-c", "local", "-u", "me", "--stream"}}))(t)
	screen, status := talk(t, terminal, []string{
		"me@all (2)", "cd nobody\r", "No host matches", "", "me@all (2)", "cd al\tp\t\r", "me@alpha (1)", "touch never\x03echo $((6 * 7)); sleep 50\r",
		"alpha | 42", "\x03", "me@alpha (1)", "debu\t ms\tagain\r", `"msg": "again"`, "", "me@alpha (1)", "\x1b[A\r", `"msg": "again"`, "", "me@alpha (1)", "\x04",
	})
	if _, err := os.Stat(filepath.Join(dir, "never")); err == nil || status != 0 {
		t.Errorf("status %d:\n%s", status, screen)
	}
}
