package simnode

import (
	"strings"
	"testing"

	"shevek/simnode/internal/machine"
)

func TestLoginVersionFollowsWhatALoginRestsOn(t *testing.T) {
	const login = `id; pwd; [ -x /opt/agent ] && echo agent; for f in /opt/notes/*; do echo $f; done; exec sudo -n -u app /bin/sh -c 'id; echo $HOME'`
	for _, test := range []struct {
		before, change string
		stays, differs bool
	}{
		{change: "echo a >/etc/motd; mkdir /var/log/a /home/ops/b; cat /etc/sudoers >/dev/null", stays: true},
		{change: "usermod -aG disk ops", differs: true},
		{change: "usermod -aG disk app", differs: true},
		{change: "usermod -d /srv app", differs: true},
		{change: "usermod -s /usr/sbin/nologin ops", differs: true},
		{change: "chmod 0 /home/ops", differs: true},
		{change: "chmod 700 /home", differs: true},
		{change: "mv /home/ops /home/gone", differs: true},
		{change: "echo 'echo hello' >/home/ops/.bashrc", differs: true},
		{change: "echo 'Defaults requiretty' >>/etc/sudoers", differs: true},
		{change: "echo 'Defaults requiretty' >/etc/sudoers.d/new", differs: true},
		{change: "echo 'ops ALL=(ALL) PASSWD: ALL' >/opt/more", before: "echo '@include /opt/more' >>/etc/sudoers", differs: true},
		{change: "chmod 666 /etc/sudoers.d/00-ops", differs: true},
		{change: "chmod 644 /usr/bin/sudo", differs: true},
		{change: "printf '#!/bin/sh\\necho no\\n' >/usr/local/bin/sudo; chmod +x /usr/local/bin/sudo", differs: true},
		{change: "rm /opt/agent", differs: true},
		{change: "chmod 700 /opt/agent", differs: true},
		{change: "touch /opt/notes/a", differs: true},
		{change: "echo 'MaxSessions 2' >>/etc/ssh/sshd_config"},
		{before: "echo 'echo $RANDOM >/dev/null' >/home/ops/.bashrc"},
		{before: `printf '#!/bin/sh\nexec /usr/bin/id\n' >/usr/local/bin/id; chmod +x /usr/local/bin/id`},
		{before: "echo 'Defaults umask=077' >>/etc/sudoers"},
	} {
		t.Run(test.before+test.change, func(t *testing.T) {
			h := oneHost(t)
			h.machine.Admit("ops")
			asRoot(t, h, "useradd -m app; mkdir /opt/notes; touch /opt/agent; chmod 755 /opt/agent; "+test.before)
			version, known := h.LoginVersion()
			first := logIn(t, h, "ops", login)
			asRoot(t, h, test.change)
			if now, _ := h.LoginVersion(); !known || (now == version) != test.stays {
				t.Errorf("the version went from %d to %d", version, now)
			}
			if second := logIn(t, h, "ops", login); (second != first) != test.differs {
				t.Errorf("the login gave %v, and then %v", first, second)
			}
		})
	}
}

func TestLoginVersionChangesAfterALoginThatRestsOnMoreThanFiles(t *testing.T) {
	h := oneHost(t)
	h.machine.Admit("ops")
	for _, command := range []string{"date", "stat -c %Y /etc", "stat -f -c %a /", "[ /etc -nt /var ]", "echo true | sh", "echo >>/tmp/count"} {
		version, _ := h.LoginVersion()
		logIn(t, h, "ops", command)
		if now, _ := h.LoginVersion(); now == version {
			t.Errorf("%s has left the version as it was", command)
		}
	}
}

func TestLoginVersionIsUnknownOverAFaultyConnection(t *testing.T) {
	for _, fault := range []Fault{"drop-after=3", Latency} {
		if _, known := oneHost(t, fault).LoginVersion(); known {
			t.Errorf("it is known with %s", fault)
		}
	}
}

// logIn does without SSH, and so returns only once the login has ended.
func logIn(t *testing.T, h *Host, user, command string) Output {
	p, _ := h.machine.Login(user)
	defer p.Logout()
	return runAs(t, p, command)
}

// asRoot runs a script that is not watched, as an agent's commands are not.
func asRoot(t *testing.T, h *Host, script string) {
	p, _ := h.machine.Login("root")
	p.Logout()
	if out := runAs(t, p, "set -e; "+script); out.Status != 0 {
		t.Fatalf("%s gave %v", script, out)
	}
}

func runAs(t *testing.T, p machine.Process, command string) Output {
	var stdout, stderr machine.Capture
	p.Stdin = strings.NewReader("")
	p.Stdout = &stdout
	p.Stderr = &stderr
	status := p.Shell(t.Context(), command)
	return Output{Stdout: string(stdout.Bytes()), Stderr: string(stderr.Bytes()), Status: status}
}
