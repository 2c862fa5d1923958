package transport

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The handshake must not depend on how the node's output is cut into reads.
func TestHandshakeOnBytes(t *testing.T) {
	const key = "KEY"
	h := &handshake{marker: marker(key), prompt: prompt(key), become: Become{Password: "secret"}}
	var passwords int
	for _, b := range []byte("lecture\n" + prompt(key)) {
		if h.feed(stderrStream, []byte{b}).sendPassword {
			passwords++
		}
	}
	for _, b := range []byte("Welcome" + marker(key) + " shell Linux\r") {
		if next := h.feed(stdoutStream, []byte{b}); next.ready || next.err != nil {
			t.Fatalf("ready before the end of the line: %+v", next)
		}
	}
	next := h.feed(stdoutStream, []byte("\nrest"))
	if passwords != 1 || !next.ready || next.greeting != "shell Linux" || string(next.rest) != "rest" {
		t.Errorf("%d passwords, then %+v", passwords, next)
	}
}

// launchThrough runs a script through a stand-in for sudo, which is given as shell.
func launchThrough(t *testing.T, sudo string, become Become, script string, timeout time.Duration) (string, error) {
	t.Helper()
	become.User, become.Exe = "root", filepath.Join(t.TempDir(), "sudo")
	if err := os.WriteFile(become.Exe, []byte(sudo), 0o644); err != nil {
		t.Fatal(err)
	}
	become.Exe = "sh " + become.Exe
	launch := Launch{Script: func(marker string) string { return "echo " + marker + "; " + script }, Become: become, Timeout: timeout}
	p, _, err := launch.Start(t.Context(), Local{})
	if err != nil {
		return "", err
	}
	defer p.Close()
	_, _ = io.WriteString(p.Stdin, "input\n")
	out, err := io.ReadAll(p.Stdout)
	return string(out), err
}

const askingSudo = `
case "$*" in *secret*|*" -n "*|*-Sn*) echo "bad command line: $*"; exit 1 ;; esac
while [ "$1" != /bin/sh ]; do [ "$1" = -p ] && prompt=$2; shift; done
while printf %s "$prompt" >&2 && read -r typed; do [ "$typed" = secret ] && exec "$@"; done
`

func TestLaunchAnswersSudo(t *testing.T) {
	const script = `read -r line; printf '%s' "it's $line"`
	if out, err := launchThrough(t, askingSudo, Become{Password: "secret", Flags: "-H -Sn -n"}, script, 0); out != "it's input" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
	if _, err := launchThrough(t, askingSudo, Become{Password: "wrong"}, script, 0); !errors.Is(err, ErrWrongPassword) {
		t.Errorf("a wrong password gave %v", err)
	}
}

func TestLaunchExplainsRefusals(t *testing.T) {
	for sudo, want := range map[string]string{
		"echo 'sudo: a password is required' >&2; exit 1":                 ErrMissingPassword.Error(),
		"echo 'sudo: sorry, you must have a tty to run sudo' >&2; exit 1": "Cannot become root: sudo: sorry, you must have a tty to run sudo",
		"echo 'ops is not in the sudoers file.' >&2; exit 1":              "Cannot become root: ops is not in the sudoers file.",
	} {
		if _, err := launchThrough(t, sudo, Become{}, "true", 0); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", sudo, err, want)
		}
	}
	for _, said := range []string{"sudo: Sie müssen ein TTY haben", "sudo: 抱歉，您必须拥有一个终端来执行 sudo", "su: must be run from a terminal"} {
		if _, err := launchThrough(t, "echo '"+said+"' >&2", Become{}, "true", 0); !errors.Is(err, ErrNeedsTerminal) {
			t.Errorf("%s: got %v", said, err)
		}
	}
	_, err := launchThrough(t, "read -r never", Become{}, "true", time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "waiting for privilege escalation prompt") {
		t.Errorf("a sudo that hangs gave %v", err)
	}
}

func TestExecSendsAnsiblesLine(t *testing.T) {
	sudo := filepath.Join(t.TempDir(), "sudo")
	if err := os.WriteFile(sudo, []byte("echo lecture\n"+askingSudo), 0o644); err != nil {
		t.Fatal(err)
	}
	var line string
	e := Exec{Command: "cat", Become: Become{User: "root", Exe: "sh " + sudo, Flags: "-H -S -n", Password: "secret"}, Trace: func(l string) { line = l }}
	p, err := e.Start(t.Context(), Local{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	_, _ = io.WriteString(p.Stdin, "input")
	_ = p.Stdin.Close()
	if out, _ := io.ReadAll(p.Stdout); string(out) != "lecture\ninput" {
		t.Errorf("the output is %q", out)
	}
	if !strings.Contains(line, ` -H -S -p "[sudo via ansible, key=`) || !strings.HasSuffix(line, " && sleep 0'") {
		t.Errorf("the line is %s", line)
	}
	e.Become.Exe = "echo no >&2; exit 3;"
	_, err = e.Start(t.Context(), Local{})
	if refused, ok := errors.AsType[*RefusedError](err); !ok || refused.Status != 3 || refused.Stderr != "no\n" {
		t.Errorf("a refusal gave %#v", err)
	}
}
