//go:build containers

package e2e

import (
	"os"
	"strconv"
	"testing"

	"shevek/e2e/lab"
)

func TestControlPersistOnContainers(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.AwkwardRecipe()})
	must(fleet.Nodes[0].Sh(t.Context(), operatorsNode))(t)
	persistSuite(t, fleet.Access)
	for name, test := range map[string]func(persistence, sshSetup){
		"KilledRun": testKilledRunLeavesNoSession, "Code": testCodeIsAskedOnce, "OpenSSH": testKeptMaster, "Jump": testKeptJumpHost,
		"Forwarding": testForwardingOnAKeptConnection,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPersistence(t, fleet.Access)
			test(p, sshSetup{awkwardNode{T: t, node: fleet.Nodes[0], dir: p.dir}, fleet.Access, strconv.Itoa(int(p.proxy.Addr().Port()))})
		})
	}
}

func testKilledRunLeavesNoSession(p persistence, s sshSetup) {
	s.sh("useradd -m -p '*' killed; echo 'killed ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/killed")
	const run = adHoc + "-e ansible_user=killed "
	onNode := "docker exec " + s.node.ID() + " "
	logins := 1
	for _, mode := range []string{"shell", "agent"} {
		p.logsIn(logins, run+"-b -a 'sleep 4321' --delivery "+mode+" & until "+onNode+"pgrep -fx 'sleep 4321'; do sleep 0.1; done; kill -KILL $!; "+
			"while "+onNode+"sh -c 'pgrep -fx \"sleep 4321\" || ps -o comm= -U killed | grep -v sshd'; do sleep 0.1; done", 0)
		logins = 0
	}
	p.logsIn(0, run+"-m ping", 0, "SUCCESS")
	p.logsIn(0, run+"-m meta -a reset_connection; while "+onNode+"pgrep -U killed; do sleep 0.1; done", 0)
}

func testCodeIsAskedOnce(p persistence, s sshSetup) {
	run := "ANSIBLE_TIMEOUT=100 ANSIBLE_SSH_CONTROL_PATH_DIR=" + p.sockets + " ANSIBLE_SSH_ARGS='-o ControlMaster=auto -o ControlPersist=10m " +
		"-o KbdInteractiveAuthentication=yes -o PreferredAuthentications=publickey,keyboard-interactive' " + whoAmI + "-e ansible_user=twice "
	if screen, status := s.onTerminal(run, "Password: ", lab.Password+"\n"); status != 0 {
		s.Fatalf("status %d:\n%s", status, screen)
	}
	p.logsIn(0, run, 0, ">>\ntwice\n")
}

func testKeptMaster(p persistence, _ sshSetup) {
	run := "TMPDIR=$CP " + withOptions("-o CheckHostIP=yes -o UpdateHostKeys=no")
	p.logsIn(1, run, 0, "ssh for the option CheckHostIP")
	p.logsIn(0, run+"-b", 0, ">>\nroot\n")
	p.logsIn(0, run+"-m meta -a reset_connection; while [ -d $CP/shevek-ssh* ]; do sleep 0.1; done", 0)
	p.logsIn(1, run, 0, ">>\nops\n")
}

func testKeptJumpHost(p persistence, s sshSetup) {
	s.write("jump", "Host bastion\n HostName 127.0.0.1\n Port "+s.port+"\nHost 127.0.0.? !127.0.0.1\n HostKeyAlias "+s.name()+"\n ProxyJump bastion\n"+
		"Host *\n User ops\n IdentityFile id_ed25519\n UserKnownHostsFile known_hosts\n")
	const behind = "ansible all " + noticingSilence + "-vvv -a 'id -un' --ssh-common-args='-F jump' -i "
	p.logsIn(1, behind+"127.0.0.2,", 0, ">>\nops\n")
	p.logsIn(0, behind+"127.0.0.2,127.0.0.3", 0, "<127.0.0.2> using the connection that", "<bastion> using the connection that")
	p.proxy.Silence()
	p.logsIn(1, behind+"127.0.0.2,127.0.0.3", 0)
	p.logsIn(1, "sed -i '1a User dev' jump; "+behind+"127.0.0.2,", 0)
	p.logsIn(0, "sed -i 's/^ HostKeyAlias.*/ Port 1/' jump; "+behind+"127.0.0.2,", 4, "Connection refused (through bastion)")
}

func testForwardingOnAKeptConnection(p persistence, s sshSetup) {
	first := s.startAgent()
	const list = adHoc + "--ssh-extra-args=-A -m shell -a 'ssh-add -l' "
	p.logsIn(1, "export SSH_AUTH_SOCK="+first+"; "+list+"&& "+list, 0, "ED25519")
	check(p, os.WriteFile(p.dir+"/second", must(lab.NewKey())(p).PEM, 0o600))
	p.logsIn(1, "export SSH_AUTH_SOCK="+s.startAgent()+"; ssh-add -D; ssh-add second; "+list, 0, "second (ED25519)")
	p.logsIn(1, "SSH_AUTH_SOCK="+first+" "+adHoc+"-a 'ssh-add -l'", 2, "Could not open a connection")
}
