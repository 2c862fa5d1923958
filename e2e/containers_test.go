//go:build containers

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"shevek/e2e/lab"
)

func containers(t *testing.T, names ...string) lab.Access {
	return startFleet(t, lab.Nodes(names...)...).Access
}

func TestNodeCasesOnContainers(t *testing.T) { replayNodeCases(t, containers) }

func TestSSHOnContainers(t *testing.T) { sshSuite(t, containers) }

// TestExampleOnContainers gives Shevek one node with no Python, and real Ansible
// twins that all have it. Both must print the same, on the first run and the second.
func TestExampleOnContainers(t *testing.T) {
	specs := lab.Nodes(exampleHosts()...)
	theirs := startFleet(t, specs...)
	specs[1].Recipe = lab.BareNodeRecipe()
	ours := startFleet(t, specs...)
	must(ours.Nodes[1].Sh(t.Context(), "! command -v python3"))(t)
	ourDir, theirDir := workdir(t, ours.Access, nil), workdir(t, theirs.Access, nil)
	reference := startReference(t, lab.Reference{Shared: []string{theirDir, must(filepath.Abs(exampleDir))(t)}, Loopback: true})
	ansible := append([]string{"env", "LC_ALL=C.UTF-8", "ANSIBLE_PIPELINING=1"}, exampleCommand(t, "ansible-playbook", theirDir)...)

	for _, want := range []struct{ ok, changed int }{{5, 4}, {4, 0}} {
		got := execute(t, ourDir, exampleCommand(t, program("ansible-playbook"), ourDir)...)
		checkExample(t, got, want.ok, want.changed)
		if real := must(reference.Run(t.Context(), theirDir, ansible...))(t); real.Stdout != got.Stdout {
			t.Errorf("%s\n%s", diff.Diff("ansible", []byte(real.Stdout), "shevek", []byte(got.Stdout)), real.Stderr)
		}
	}
	const state = `stat -c '%a %U %G' /etc/nginx/nginx.conf; cat /etc/nginx/nginx.conf; ls /etc/rc2.d
		bash -c 'exec 3<>/dev/tcp/127.0.0.1/8080; printf "GET / HTTP/1.0\r\n\r\n" >&3; tail -n 1 <&3'`
	for i, name := range exampleHosts() {
		got, want := must(ours.Nodes[i].Sh(t.Context(), state))(t), must(theirs.Nodes[i].Sh(t.Context(), state))(t)
		if got != want || !strings.HasSuffix(got, name+"\n") {
			t.Errorf("%s after Shevek:\n%s\nafter Ansible:\n%s", name, got, want)
		}
	}
}

// awkwardNode is one container whose set-up a test changes.
type awkwardNode struct {
	*testing.T
	node *lab.Container
	dir  string
}

func startAwkward(t *testing.T, setUp string, files map[string]string) awkwardNode {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe()})
	n := awkwardNode{T: t, node: fleet.Nodes[0], dir: workdir(t, fleet.Access, files)}
	n.sh(setUp)
	return n
}

func (n awkwardNode) sh(script string) string {
	n.Helper()
	return must(n.node.Sh(n.Context(), script))(n.T)
}

func (n awkwardNode) expect(script string, status int, want ...string) {
	n.Helper()
	expect(n.T, n.dir, script, status, want...)
}

// TestAutoDelivery follows a cold node from shell to agent, and spoils the cached agent.
func TestAutoDelivery(t *testing.T) {
	const cached = "/home/ops/.cache/shevek"
	n := startAwkward(t, "true", map[string]string{"site.yml": `
- hosts: n1
  gather_facts: false
  tasks:
    - {shell: "ps -e -o comm= | grep ^agent-", register: r, until: r.rc == 0, retries: 120, delay: 0.5}
    - {command: sleep 0.5}
    - ping:
`})
	ping := adHoc + "-m ping -vvv"
	n.expect(ping, 0, "CALL ping (shell)")
	n.sh("test ! -e " + cached)
	n.expect("ansible-playbook -i nodes.ini site.yml -vvv", 0, "shell (shell)", "PUT agent-", "CALL ping (agent)")
	n.expect(ping, 0, "CALL ping (agent)")
	n.sh("for i in $(seq 50); do pgrep ^agent- || exit 0; sleep 0.1; done; exit 1")
	for spoil, mend := range map[string]string{"chmod 720 agent-*": "chmod 700 agent-*", "chmod 770 .": "chmod 700 .", "chown dev agent-*": "chown ops agent-*"} {
		n.sh("cd " + cached + "; " + spoil)
		n.expect(ping, 0, "CALL ping (shell)")
		n.sh("cd " + cached + "; " + mend)
	}
	n.sh("truncate -s -1 " + cached + "/agent-*")
	n.expect(ping, 0, "CALL ping (shell)")
	n.expect(ping+" --delivery agent", 0, "PUT agent-", "CALL ping (agent)")
}

func TestNowhereToPutTheAgent(t *testing.T) {
	n := startAwkward(t, "chown root /home/ops /var/tmp; chmod 755 /home/ops /var/tmp", map[string]string{
		"site.yml": "- {hosts: n1, gather_facts: false, tasks: [{command: sleep 8}, {ping: }]}",
	})
	n.expect("ansible-playbook -i nodes.ini site.yml -v", 0, "staying with shell delivery", "ok=2")
	n.expect(adHoc+"-m ping --delivery agent", 2, "The agent cannot run on this host")
}

const becomePlay = `
- hosts: n1
  gather_facts: false
  tasks:
    - {copy: {src: controls, dest: "/root/{{ mode }}", mode: "600"}, become: true, register: sent}
    - {command: "sha1sum /root/{{ mode }}", become: true, register: r, failed_when: sent.checksum not in r.stdout}
    - {command: id -un, register: r, failed_when: r.stdout == 'root'}
    - {raw: id -un, become: true, register: r, failed_when: "'root' not in r.stdout"}
    - {command: id -un, become: true, become_user: www-data, register: r, failed_when: r.stdout != 'www-data'}
`

// controlBytes is content that a terminal would act on.
func controlBytes() string { return strings.Repeat("\x03\x04\r\n~.\x11\x13\x7f\xff", 9000) }

func TestAwkwardSudoAndSSHD(t *testing.T) {
	for name, test := range map[string]struct{ setUp, flags string }{
		"requiretty":               {requireTTY, ""},
		"requiretty with password": {requireTTY, withPassword},
		"one session":              {"echo 'MaxSessions 1' >/etc/ssh/sshd_config.d/one.conf; pkill -HUP -o sshd; sleep 1", withPassword},
		"noisy login":              {"echo 'printf Welcome; echo noise >&2' >/home/ops/.bashrc", ""},
		"login shell":              {"usermod -s /bin/sh www-data", "-e 'ansible_become_flags=\"-i -S -n\"'"},
	} {
		t.Run(name, func(t *testing.T) {
			n := startAwkward(t, test.setUp, map[string]string{"site.yml": becomePlay, "controls": controlBytes()})
			for _, mode := range []string{"shell", "auto", "agent"} {
				n.expect("ansible-playbook -i nodes.ini site.yml --delivery "+mode+" -e mode="+mode+" "+test.flags, 0, "ok=5")
			}
		})
	}
}

func TestNotInSudoers(t *testing.T) {
	n := startAwkward(t, "rm /etc/sudoers.d/lab", nil)
	n.expect(adHoc+"-b -m copy -a 'content=x dest=/x' -e 'ansible_user=dev ansible_become_password="+lab.Password+"'", 2, "Cannot become root", "not in the sudoers file")
}

// TestBecomeSeesNewGroups holds because Ansible starts sudo afresh for each task.
func TestBecomeSeesNewGroups(t *testing.T) {
	n := startAwkward(t, "groupadd agent; groupadd shell", map[string]string{"site.yml": `
- hosts: n1
  gather_facts: false
  become: true
  tasks:
    - {command: id -Gn, become_user: dev}
    - {command: "usermod -aG {{ mode }} dev"}
    - {command: id -Gn, become_user: dev, register: r, failed_when: mode not in r.stdout}
`})
	for _, mode := range []string{"shell", "agent"} {
		n.expect("ansible-playbook -i nodes.ini site.yml --delivery "+mode+" -e mode="+mode, 0, "ok=3")
	}
}

func TestDroppedConnectionIsNotRetried(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe()})
	access, proxy := behindProxy(t, fleet.Access)
	n := awkwardNode{T: t, node: fleet.Nodes[0], dir: workdir(t, access, nil)}
	for _, mode := range []string{"shell", "agent"} {
		log := "/tmp/" + mode
		go func() {
			_, _ = n.node.Sh(t.Context(), "until [ -s "+log+" ]; do sleep 0.1; done")
			proxy.Cut()
		}()
		n.expect(adHoc+"--delivery "+mode+" -m shell -a 'echo ran >>"+log+"; sleep 100'", 4, "UNREACHABLE", "may have run")
		time.Sleep(time.Second)
		if got := n.sh("cat " + log); got != "ran\n" {
			t.Errorf("%s: the task logged %q", mode, got)
		}
	}
}

func TestJobOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	dir := workdir(t, containers(t, "n1"), map[string]string{"p.yml": playHead + `  become: true
  tasks:
    - {shell: "until [ -e {{ flag }} ]; do sleep 0.1; done; echo ran as $(id -un)", async: 60, poll: 0, register: job}
    - meta: reset_connection
    - file: {path: "{{ flag }}", state: touch}
    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: r, until: r is finished, retries: 100, delay: 0.2}
    - debug: var=r.stdout
    - {ping: , async: 60, poll: 1, when: flag == '/root/agent'}
`})
	for _, mode := range []string{"shell", "auto", "agent"} {
		expect(t, dir, "ansible-playbook -i nodes.ini p.yml -e flag=/root/"+mode+" --delivery "+mode, 0, "ran as root")
	}
}

func TestJumpHosts(t *testing.T) {
	t.Parallel()
	access, proxy := behindProxy(t, containers(t, "n1"))
	port := strconv.Itoa(int(proxy.Addr().Port()))
	// The node is its own jump host. Only from there do these addresses lead to its sshd.
	dir := workdir(t, access, map[string]string{
		"behind": "h[1:3]\n[all:vars]\nansible_user=ops\nansible_host=127.0.0.{{ inventory_hostname[1] }}\nansible_ssh_private_key_file=key\n",
		"config": "Host bastion\n HostName 127.0.0.1\n Port " + port + "\nHost 127.0.0.9\n ProxyJump 127.0.0.9\n" +
			"Host *\n User ops\n IdentityFile key\n StrictHostKeyChecking accept-new\n",
	})
	check(t, os.WriteFile(filepath.Join(dir, "key"), access.KeyPEM, 0o600))
	through := func(args string) string {
		return "mkdir ~/.ssh; cp config ~/.ssh; ansible all -i behind -m ping --ssh-common-args='" + args + "'"
	}
	expect(t, dir, through("-J bastion"), 0, "h1 | SUCCESS", "h2 | SUCCESS", "h3 | SUCCESS")
	if got := proxy.Accepted(); got != 1 {
		t.Errorf("%d connections to the jump host", got)
	}
	expect(t, dir, through("-o ProxyJump=bastion,ops@127.0.0.8:22"), 0, "h3 | SUCCESS")
	expect(t, dir, through(`-o ProxyCommand="ssh -F config -o UserKnownHostsFile=/dev/null -W %h:%p bastion"`), 0, "h3 | SUCCESS")
	expect(t, dir, through("-J bastion -p 1"), 4, "UNREACHABLE", "Connection refused", "through bastion")
	expect(t, dir, through("-J guest@bastion"), 4, "jump host bastion", "Permission denied")
	expect(t, dir, through("-J 127.0.0.9"), 4, "more than 8 jump hosts")
	expect(t, dir, through("-o ProxyCommand=no-such-program"), 4, "no-such-program: not found")
	expect(t, dir, through(`-o ProxyCommand="sleep 60"`)+" -T 1", 4, "timed out")
	expect(t, dir, through("-o ProxyCommand=true")+` -e '{"ansible_host": "a;b"}'`, 4, "hostname contains invalid characters")
}

func TestSu(t *testing.T) {
	t.Parallel()
	dir := workdir(t, containers(t, "n1"), nil)
	const asDev = adHoc + "-b --become-method su --become-user dev "
	for _, how := range []string{"--delivery shell -a 'id -un'", "--delivery agent -a 'id -un'", "-m raw -a 'id -un'", "-e ansible_su_flags=-l -a 'id -un'"} {
		expect(t, dir, asDev+"-e ansible_become_password="+lab.Password+" "+how, 0, "\ndev")
	}
	expect(t, dir, asDev+"-m ping", 2, "Missing su password")
	expect(t, dir, asDev+"-m ping -e ansible_su_pass=wrong", 2, "Incorrect su password")
}

func TestAuthorizedKeyRefusesAUsersLink(t *testing.T) {
	t.Parallel()
	dir := workdir(t, containers(t, "n1"), nil)
	const addKey = adHoc + `-b -m authorized_key -a 'user=dev key="ssh-ed25519 AAAA"'`
	for _, link := range []string{"ln -s /root ~/.ssh", "rm ~/.ssh; mkdir ~/.ssh; ln -s /etc/shadow ~/.ssh/authorized_keys"} {
		expect(t, dir, adHoc+"-b --become-user dev -m shell -a '"+link+"' && "+addKey, 2, "which dev does not own")
	}
}
