package programs

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"shevek/core/system"
	"shevek/core/system/systemtest"
	"shevek/simnode/internal/machine"
)

func logIn(t *testing.T, user string) machine.Process {
	t.Helper()
	return logInTo(t, machine.NewWorld(machine.DefaultLimits(), All()), user)
}

func logInTo(t *testing.T, world *machine.World, user string) machine.Process {
	t.Helper()
	t.Cleanup(world.Close)
	debian, _ := machine.FindDistribution("")
	image, err := world.NewImage(machine.Spec{Distribution: debian, Accounts: []machine.Account{{Name: "ops", Sudo: true}, {Name: "guest", Password: "pw"}}, Packages: []string{"nginx"}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := image.Boot("node")
	if err != nil {
		t.Fatal(err)
	}
	p, _ := m.Login(user)
	t.Cleanup(p.Logout)
	return p
}

func TestVirtualSystem(t *testing.T) {
	systemtest.Run(t, func(t *testing.T) (system.System, string) {
		return logIn(t, "ops").System(system.Context{}), "/home/ops"
	})
}

// The shell implementation must work here too, as it does until a node has the agent.
func TestShellSystemOnVirtualShell(t *testing.T) {
	systemtest.Run(t, func(t *testing.T) (system.System, string) {
		p := logIn(t, "ops")
		script, toShell := io.Pipe()
		fromShell, output := io.Pipe()
		p.Stdin, p.Stdout, p.Stderr = script, output, io.Discard
		go func() {
			p.Shell(t.Context(), "exec /bin/sh")
			_ = output.Close()
		}()
		t.Cleanup(func() { _ = toShell.Close() })
		return system.NewShell(toShell, fromShell).System(system.Context{}), "/home/ops"
	})
}

func TestShell(t *testing.T) {
	for _, test := range []struct {
		user, command, stdin, want string
		status                     int
	}{
		{"ops", "vim", "", "the simulator models only", 127},
		{"ops", "ls -Z /", "", "does not model this use", 127},
		{"ops", "echo x >/etc/motd", "", "Permission denied", 1},
		{"ops", "cat /root/anything", "", "Permission denied", 1},
		{"ops", "echo ~guest ~nobody-here $UID; command -v nginx go", "", "/home/guest ~nobody-here 1000", 1},
		{"ops", "(umask 077; mkdir a); mkdir b; stat -c %a a b", "", "700\n755\n", 0},
		{"ops", "printf '#!/bin/sh\\n./again' >again; chmod 755 again; ./again", "", "nested more than", 126},
		{"ops", "x=$(seq -s, 9000); echo $x >f; sed -i \"s/./$x/g\" f", "", "File too large", 1},
		{"ops", "exec 4>&1", "", "(redirection): not found", 127},
		{"ops", "{ true 4>&2; } 4>&1", "", "two uses at once", 1},
		{"ops", "/usr/sbin/useradd x", "", "Permission denied", 1},
		{"root", "apt-get install -y vim", "", "Unable to locate package vim", 100},
		{"root", "pip install flask", "", "does not model this use", 127},
		{"guest", "sudo -S id", "pw\n", "guest is not in the sudoers file", 1},
		{"root", "echo 'server {}' >c; nginx -t -c c", "", `"server" directive is not allowed here in c:1`, 1},
		{"root", "echo 'events {' >/etc/nginx/nginx.conf; service nginx start || service nginx status", "", "is not running", 3},
	} {
		p := logIn(t, test.user)
		var out machine.Capture
		p.Stdin, p.Stdout, p.Stderr = strings.NewReader(test.stdin), &out, &out
		if status := p.Shell(t.Context(), test.command); status != test.status || !bytes.Contains(out.Bytes(), []byte(test.want)) {
			t.Errorf("%s: status %d and %q, want %d and %q", test.command, status, out.Bytes(), test.status, test.want)
		}
	}
}
