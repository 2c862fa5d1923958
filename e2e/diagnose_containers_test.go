//go:build containers

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

func TestStoryOnContainers(t *testing.T) {
	t.Parallel()
	var names []string
	for _, short := range strings.Fields("web5 web6 db3 web1 web2 web3 web4 db1 db2") {
		names = append(names, short+".example.test")
	}
	fleet := startFleet(t, lab.Nodes(names...)...)
	for _, old := range fleet.Nodes[:3] {
		must(old.Sh(t.Context(), requireTTY))(t)
	}
	dir := workdir(t, fleet.Access, nil)
	const production = "-i inventory.ini -i nodes.ini"
	tellStory(t, dir, production)

	run := realAnsible(t, dir)
	for _, step := range []struct {
		before string
		failed int
	}{{"true", 0}, {"rm -r group_vars", 3}} {
		out := run(step.before + "; ANSIBLE_CONFIG=ansible.cfg ansible all -m ping -b -o -e ansible_python_interpreter=/usr/bin/python3 " + production)
		if strings.Count(out.Stdout, "SUCCESS") != 9-step.failed || strings.Count(out.Stdout, "must have a tty") != step.failed {
			t.Errorf("real Ansible, after %s:\n%s%s", step.before, out.Stdout, out.Stderr)
		}
	}
}

// checkDiagnosis has diagnose name a fault and change nothing. The fleet file that it saves must
// then give what real Ansible gave on the container.
func (f fault) checkDiagnosis(t *testing.T, node *lab.Container, dir string) {
	must(node.Sh(t.Context(), "touch /var/cache/before"))(t) // two listings may differ anyway: overlays cache the times of folders
	got := diagnosed(t, dir, "--save saved.yml "+f.flags)
	if want := strings.Fields(f.diagnosis); !slices.Equal(got, want) {
		t.Errorf("diagnose found %q, want %q", got, want)
	}
	if changed := must(node.Sh(t.Context(), "find /home /root /tmp /var/tmp /opt /etc -newer /var/cache/before"))(t); changed != "" {
		t.Errorf("diagnose changed\n%s", changed)
	}
	if saved := string(must(os.ReadFile(dir + "/saved.yml"))(t)); strings.Contains(saved, lab.Password) || strings.Contains(saved, "127.0.0.1") {
		t.Errorf("the fleet file has a secret:\n%s", saved)
	}
	if replayed := diagnosed(t, dir, "--sim saved.yml "+f.flags); !slices.Equal(replayed, got) {
		t.Errorf("on the saved fleet diagnose found %q, and on the host %q", replayed, got)
	}
}

// TestQuestionsOnContainers has each task fail on one real host, for a cause that only a question finds.
func TestQuestionsOnContainers(t *testing.T) {
	t.Parallel()
	var specs []lab.NodeSpec
	for _, name := range []string{"bad", "good1", "good2"} {
		specs = append(specs, lab.NodeSpec{Name: name, Recipe: lab.NodeRecipe(), Mounts: true})
	}
	fleet := startFleet(t, specs...)
	for _, node := range fleet.Nodes {
		must(node.Sh(t.Context(), `mkdir /srv/data /srv/ro; printf '#!/bin/sh\ntouch /srv/ran; exit 0\n' >/usr/local/bin/tool; chmod 755 /usr/local/bin/tool`))(t)
	}
	must(fleet.Nodes[0].Sh(t.Context(), `
		mount -t tmpfs -o size=4k none /srv/data; head -c 4096 /dev/zero >/srv/data/fill; mount -t tmpfs -o ro none /srv/ro
		sed -i 's/.*exit 0/exit 3/' /usr/local/bin/tool; rm /usr/bin/tac
		echo 'http_proxy=http://user:planted@127.0.0.1:9' >>/etc/environment; echo 'Defaults env_keep += "http_proxy"' >/etc/sudoers.d/proxy
		setsid python3 -c 'import fcntl, socket, time
lock = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(lock, fcntl.LOCK_EX)
server = socket.create_server(("127.0.0.1", 8099)); open("/run/ready", "w"); time.sleep(600)' >/dev/null 2>&1 &
		until [ -e /run/ready ]; do sleep 0.05; done`))(t)
	cases := []struct{ task, want string }{
		{"copy: {content: x, dest: /srv/data/x}", "space /srv/data: full, on /srv/data"},
		{"command: touch /srv/ro/x", "mount /srv/ro: read-only, on /srv/ro"},
		{"command: tool", "content /usr/local/bin/tool: differs"},
		{"shell: echo | tac", "program tac: missing"},
		{`command: "python3 -c 'import socket; socket.create_server((\"127.0.0.1\", 8099))'"`, "port 8099: in use by python3"},
		{"command: dpkg --configure -a", "lock /var/lib/dpkg/lock-frontend: held by python3"},
		{`shell: 'test -z "$http_proxy" || { echo cannot connect >&2; false; }'`, "proxy in the environment: http_proxy=127.0.0.1:9"},
	}
	play := "- hosts: all\n  become: true\n  tasks:\n"
	for _, c := range cases {
		play += "  - {block: [{" + c.task + "}], rescue: [meta: noop]}\n"
	}
	dir := workdir(t, fleet.Access, map[string]string{"p.yml": play})
	expect(t, dir, "shevek playbook -i nodes.ini p.yml --record run.rec", 0, "rescued=7")
	found := explained(t, dir, "", 2)
	t.Log(expect(t, dir, "shevek diagnose --from run.rec", 2))
	if len(found.Failing) != len(cases) {
		t.Fatalf("%d failures", len(found.Failing))
	}
	for i, c := range cases {
		if s := found.Failing[i].Separators; len(s) == 0 || s[0].Name+": "+s[0].Value != c.want {
			t.Errorf("%s: the first separator is not %s", c.task, c.want)
		}
	}
	expect(t, dir, "shevek diagnose all -i nodes.ini", 0, "bad: /srv/data\n", "bad: /srv/ro\n", "bad: /var/lib/dpkg/lock-frontend\n", "WARNING on 1 host: a file system is read-only")
}

func TestQuestionsGiveNoWrongPasswordAgain(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.Nodes("n1")...)
	node := fleet.Nodes[0]
	must(node.Sh(t.Context(), `echo 'auth optional pam_exec.so expose_authtok /usr/local/bin/count' | cat - /etc/pam.d/sudo >/etc/pam.d/new; mv /etc/pam.d/new /etc/pam.d/sudo
		printf '#!/bin/sh\ngrep -ao mistaken >>/run/given\n' >/usr/local/bin/count; chmod 755 /usr/local/bin/count; install -m 666 /dev/null /run/given`))(t)
	dir := workdir(t, fleet.Access, nil)
	for _, flags := range []string{"-m ping", "-m ping --delivery ansible", "-m raw -a id"} {
		var given []string
		for _, record := range []string{"", " --record run.rec"} {
			expect(t, dir, "shevek run n1 -i nodes.ini -b -e ansible_become_password=mistaken "+asPasswordUser+" "+flags+record, 2, "Incorrect sudo password")
			given = append(given, must(node.Sh(t.Context(), "cat /run/given; : >/run/given"))(t))
		}
		if given[0] == "" || given[0] != given[1] {
			t.Errorf("%s: the password was given as %q", flags, given)
		}
		expect(t, dir, "shevek diagnose --from run.rec", 2, "the become password is wrong")
	}
}
