//go:build containers

package e2e

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/e2e/lab"
)

// operatorsNode gives each way of logging in a user of its own, and sshd a key of each
// type, two of them with a certificate. The certificates' authority is in /ca.
const operatorsNode = `
cd /etc/ssh
for user in certified interactive twice ticketed; do useradd -m $user; echo $user:` + lab.Password + ` | chpasswd -c SHA256; done
ssh-keygen -q -N '' -t ed25519 -f /ca
ssh-keygen -q -N '' -t ecdsa -f ecdsa
ssh-keygen -q -N '' -t rsa -b 2048 -f rsa
ssh-keygen -yf lab_host_key >ed25519.pub
ssh-keygen -q -s /ca -h -I node -n '127.0.0.1,*.example.test' ecdsa.pub ed25519.pub
cat >>sshd_config.d/lab.conf <<END
HostKey /etc/ssh/ecdsa
HostKey /etc/ssh/rsa
HostCertificate /etc/ssh/ecdsa-cert.pub
HostCertificate /etc/ssh/ed25519-cert.pub
TrustedUserCAKeys /ca.pub
KbdInteractiveAuthentication yes
GSSAPIAuthentication yes
GSSAPIStrictAcceptorCheck no
AcceptEnv GREETING
Ciphers aes128-ctr,aes256-gcm@openssh.com
MaxStartups 100
Match User certified,ticketed
	AuthorizedKeysFile none
Match User interactive
	AuthenticationMethods keyboard-interactive
Match User twice
	AuthenticationMethods publickey,keyboard-interactive
END
pkill -HUP -o sshd
until [ -n "$(ssh-keyscan -t rsa localhost)" ]; do sleep 0.1; done`

// sshSetup is one test's view of the node that they share.
type sshSetup struct {
	awkwardNode
	access lab.Access
	port   string
}

// name is the node's in known_hosts.
func (s sshSetup) name() string { return "[127.0.0.1]:" + s.port }

func (s sshSetup) write(name, content string) {
	check(s.T, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o700))
}

// withOptions is an ad-hoc run of id with further OpenSSH options.
func withOptions(options string) string {
	return adHoc + "-v -a 'id -un' --ssh-extra-args=" + shlex.Quote(options) + " "
}

// expectOwnClient is expect for a run that must succeed without OpenSSH's client.
func (s sshSetup) expectOwnClient(script string, want ...string) {
	s.Helper()
	if text := expect(s.T, s.dir, script, 0, want...); strings.Contains(text, "ssh for ") {
		s.Errorf("%s ran ssh:\n%s", script, text)
	}
}

// startAgent returns the socket of an ssh-agent that holds the node's key.
func (s sshSetup) startAgent() string {
	socketDir := must(os.MkdirTemp("", "agent"))(s.T) // a socket's path must be short
	socket := filepath.Join(socketDir, "s")
	agent := exec.CommandContext(s.Context(), "ssh-agent", "-D", "-a", socket)
	check(s.T, agent.Start())
	s.Cleanup(func() { _, _ = agent.Wait(), os.RemoveAll(socketDir) })
	s.expect("for i in {1..100}; do SSH_AUTH_SOCK="+socket+" ssh-add -q id_ed25519 && exit; sleep 0.1; done; exit 1", 0)
	return socket
}

// onTerminal runs a script on a terminal. turns are, in turn, text to wait for and a line to type.
func (s sshSetup) onTerminal(script string, turns ...string) (screen string, status int) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	machine := system.NewOS().System(system.Context{Dir: s.dir, Env: []string{"HOME=" + s.dir, "PATH=" + searchPath(), "SSH_AUTH_SOCK="}})
	return talk(s.T, must(machine.Terminal(ctx, system.Command{Argv: []string{"bash", "-c", script}}))(s.T), turns)
}

func runSetups(t *testing.T, fleet *lab.Fleet, tests map[string]func(sshSetup)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := awkwardNode{T: t, node: fleet.Nodes[0], dir: workdir(t, fleet.Access, nil)}
			test(sshSetup{node, fleet.Access, strconv.Itoa(int(fleet.Endpoints[0].Addr.Port()))})
		})
	}
}

func TestOperatorsSSH(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.AwkwardRecipe(), Binds: []string{binDir + ":/opt/shevek"}})
	must(fleet.Nodes[0].Sh(t.Context(), operatorsNode))(t)
	runSetups(t, fleet, map[string]func(sshSetup){
		"Config": testConfigFiles, "UserCertificates": testUserCertificates, "EncryptedKeys": testEncryptedKeys, "Interactive": testInteractive,
		"KnownHosts": testKnownHosts, "HostCertificates": testHostCertificates, "Algorithms": testAlgorithms, "KeepAlive": testKeepAlive,
		"Retries": testRetries, "OpenSSH": testOpenSSH, "OwnMaster": testOwnMaster, "GSSAPI": testGSSAPI, "Failures": testFailuresMatchAnsible,
	})
}

func testConfigFiles(s sshSetup) {
	s.write("config", "Include conf.d/*\nMatch originalhost app? exec \"test %p = "+s.port+"\"\n User ops\n IdentityFile ${KEYS}/id_ed25519\n"+
		"Match host 127.*\n UserKnownHostsFile %d/.ssh/hosts\n SetEnv GREETING=\"hello there\"\n SendEnv LC_PAPER\n")
	s.write("included", "Host app* !app9\n HostName 127.0.0.1\n Port "+s.port+"\n")
	const setUp = "mkdir -p ~/.ssh/conf.d; cp config ~/.ssh; cp included ~/.ssh/conf.d; cp known_hosts ~/.ssh/hosts; export KEYS=$PWD LC_PAPER=C; "
	s.expectOwnClient(setUp+`ansible -v -i app1, all -m shell -a 'echo $USER $GREETING $LC_PAPER'`, "ops hello there C")
	s.expect(setUp+"unset KEYS; ansible -i app1, all -m ping", 4, "${KEYS} has no value")

	// The stock file of Debian 13, which says GSSAPIAuthentication yes and sends the locale.
	const stock = `mkdir /tmp/stock; cd /tmp/stock; HOME=$PWD LC_TIME=C.UTF-8 /opt/shevek/ansible -v -i localhost, all -u dev -m shell -a 'echo $LC_TIME' \
		-e 'ansible_connection=ssh ansible_host_key_checking=no ansible_password=` + lab.Password + `'; cut -c1-3 .ssh/known_hosts`
	if said := s.sh(stock); !strings.HasSuffix(said, ">>\nC.UTF-8\n|1|\n") || strings.Contains(said, "ssh for ") {
		s.Errorf("with the stock ssh_config:\n%s", said)
	}

	// A jump host has its settings from the same -F.
	s.write("jump", "Host bastion\n HostName 127.0.0.1\n Port "+s.port+"\nHost inner\n HostName 127.0.0.2\n HostKeyAlias "+s.name()+"\n ProxyJump bastion\n"+
		"Host *\n User ops\n IdentityFile id_ed25519\n UserKnownHostsFile known_hosts\n")
	const behind = "ansible -v -i inner, all -a 'id -un' --ssh-common-args='-F jump' "
	s.expectOwnClient(behind, ">>\nops\n")
	s.expect("sed -i '1a CheckHostIP yes' jump; "+behind, 0, "<bastion> using", ">>\nops\n")
}

func testUserCertificates(s sshSetup) {
	s.write("ca", s.sh("cat /ca"))
	const asCertified = "-e ansible_user=certified "
	s.expect(withOptions("")+asCertified, 4, "Permission denied")
	s.expect(`ssh-keygen -yf id_ed25519 >id_ed25519.pub; ssh-keygen -q -s ca -I t -n certified id_ed25519.pub
		ssh-keygen -q -N '' -t rsa -b 2048 -f rsa; ssh-keygen -q -s ca -I t -n certified rsa.pub; mv rsa-cert.pub signed`, 0)
	s.expectOwnClient(withOptions("")+asCertified, ">>\ncertified\n")
	s.expectOwnClient(withOptions("-i rsa -o CertificateFile=signed")+asCertified+noKey, ">>\ncertified\n")
	viaAgent := "-o IdentityAgent=" + s.startAgent()
	s.expectOwnClient(withOptions(viaAgent)+asCertified+noKey, ">>\ncertified\n")
	s.expect(withOptions(viaAgent+" -o IdentitiesOnly=yes")+asCertified+noKey, 4, "Permission denied")
	s.expect("SSH_AUTH_SOCK="+s.startAgent()+" "+withOptions("-o IdentityAgent=none")+noKey, 4, "Permission denied")
}

func testEncryptedKeys(s sshSetup) {
	s.expect("ssh-keygen -q -p -a 1 -N opensesame -f id_ed25519; ssh-keygen -q -a 1 -N other -t ed25519 -f unwanted; sed 's/^n1/n2/; /^n2/s/$/ ansible_ssh_timeout=11/' nodes.ini >more.ini", 0)
	s.expect(withOptions(""), 4, "Permission denied", "has a passphrase")
	screen, status := s.onTerminal("ANSIBLE_SSH_ARGS='-i unwanted' ansible -i nodes.ini -i more.ini all -m ping",
		"id_ed25519': ", "wrong\n", "id_ed25519': ", "opensesame\n")
	if status != 0 || strings.Count(screen, "SUCCESS") != 2 || strings.Count(screen, "Enter passphrase") != 2 {
		s.Errorf("status %d:\n%s", status, screen)
	}
	s.write("askpass", "#!/bin/sh\necho opensesame\n")
	s.expect("SSH_ASKPASS=./askpass SSH_ASKPASS_REQUIRE=force "+withOptions(""), 0, "ssh for a passphrase", ">>\nops\n")
}

func testInteractive(s sshSetup) {
	const password = " ansible_password=" + lab.Password + "'"
	s.expectOwnClient(withOptions("")+"-e 'ansible_user=interactive"+password, ">>\ninteractive\n")
	s.expectOwnClient(withOptions("")+"-e 'ansible_user=twice"+password, ">>\ntwice\n")
	s.expect(withOptions("")+"-e ansible_user=twice", 4, "Permission denied (keyboard-interactive)")
	const asked = "ANSIBLE_SSH_ARGS='-o KbdInteractiveAuthentication=yes -o PreferredAuthentications=publickey,keyboard-interactive' "
	if screen, status := s.onTerminal(asked+withOptions("")+"-e ansible_user=twice", "(twice@127.0.0.1) Password: ", lab.Password+"\n"); status != 0 {
		s.Errorf("status %d:\n%s", status, screen)
	}
}

func testKnownHosts(s sshSetup) {
	for _, kind := range []string{"rsa", "ecdsa"} {
		s.write("known_hosts", s.name()+" "+s.sh("cat /etc/ssh/"+kind+".pub"))
		s.expectOwnClient("ssh-keygen -q -H -f known_hosts; ! grep 127 known_hosts && "+withOptions(""), ">>\nops\n")
	}
	s.write("known_hosts", "127.0.0.? "+s.sh("cat /etc/ssh/rsa.pub"))
	s.expectOwnClient(withOptions(""), ">>\nops\n")
	s.expect(withOptions("-o RequiredRSASize=3072"), 4, "Invalid key length")
	s.expect("sed -i 'p; s/^/@revoked /' known_hosts; "+withOptions(""), 4, "REVOKED HOST KEY", "Host key verification failed")

	const store = "-o StrictHostKeyChecking=accept-new -o HashKnownHosts="
	s.expectOwnClient("rm known_hosts; "+withOptions(store+"yes")+"&& ssh-keygen -F '"+s.name()+"' -f known_hosts", "\n|1|")
	s.expectOwnClient("rm known_hosts; "+withOptions(store+"no")+"&& cat known_hosts", s.name()+" ssh-ed25519")
	if screen, status := s.onTerminal("rm known_hosts; "+withOptions("")+"&& "+withOptions("-o BatchMode=yes"), "(yes/no)? ", "yes\n"); status != 0 {
		s.Errorf("status %d:\n%s", status, screen)
	}
}

func testHostCertificates(s sshSetup) {
	authority := s.sh("cat /ca.pub")
	s.write("known_hosts", "@cert-authority "+s.name()+",*.test "+authority)
	s.expectOwnClient(withOptions(""), ">>\nops\n")
	s.expectOwnClient(withOptions("-o HostKeyAlias=web.example.test"), ">>\nops\n")
	s.expect(withOptions("-o HostKeyAlias=web.other.test"), 4, "name is not a listed principal", "Host key verification failed")
	s.expect(withOptions("-o CASignatureAlgorithms=-ssh-ed25519"), 4, "CASignatureAlgorithms")
	s.write("known_hosts", "@cert-authority * "+authority+"@revoked * "+authority)
	s.expect(withOptions(""), 4, "REVOKED HOST KEY")

	// Another's authority vouches for nothing, and hides no key that is on file.
	s.write("known_hosts", "@cert-authority * "+s.sh("cat /etc/ssh/lab_authorized_keys"))
	s.expect(withOptions(""), 4, "No host key is on file")
	s.write("plain", s.name()+" "+s.sh("cat /etc/ssh/ecdsa.pub"))
	s.expectOwnClient("cat plain >>known_hosts; "+withOptions(""), ">>\nops\n")
}

func testAlgorithms(s sshSetup) {
	s.expectOwnClient(withOptions("-c aes128-ctr -m hmac-sha2-512 -o KexAlgorithms=ecdh-sha2-nistp384 -4 -b 127.0.0.1"), ">>\nops\n")
	s.expect(withOptions("-o Ciphers=-aes*"), 4, "no matching cipher found")
	s.expect(withOptions("-o HostKeyAlgorithms=rsa-sha2-512"), 4, "now shows ssh-rsa")
	s.expect(withOptions("-o PubkeyAcceptedAlgorithms=-ssh-ed25519"), 4, "Permission denied")
	s.expect(withOptions("-c aes128-ctr -m umac-128@openssh.com"), 0, "ssh for the option MACs", ">>\nops\n")
}

// testKeepAlive has a task stop its own sshd, which then holds the connection and says nothing.
func testKeepAlive(s sshSetup) {
	const freeze = `-m raw -a 'echo $PPID >>/tmp/frozen; kill -STOP $PPID' -e ansible_ssh_retries=2 `
	s.expect(adHoc+freeze+"--ssh-extra-args='-o ServerAliveInterval=1 -o ServerAliveCountMax=1'", 4, "UNREACHABLE", "may have run")
	if runs := s.sh("xargs kill -KILL </tmp/frozen; wc -l </tmp/frozen"); runs != "1\n" {
		s.Errorf("the task ran %s times", runs)
	}
}

func testRetries(s sshSetup) {
	s.write("flaky", "#!/bin/bash\necho >>tries; [ $(wc -l <tries) -gt 2 ] || exit 1\nexec 3<>/dev/tcp/$1/$2; cat <&3 2>&- & exec cat >&3\n")
	flaky := "rm -f tries; " + withOptions("-o ProxyCommand='./flaky %h %p'")
	s.expect(flaky+"-e ansible_ssh_retries=1", 4, "UNREACHABLE")
	s.expect(withOptions("")+"-vv -e 'ansible_ssh_retries=2 ansible_user=interactive ansible_password=wrong' | grep -c ssh_retry", 1, "0\n")
	s.expectOwnClient(flaky+"-vv -e ansible_ssh_retries=2", "ssh_retry: attempt: 2", "pausing for 1 seconds", ">>\nops\n")
}

func testOpenSSH(s sshSetup) {
	access, proxy := behindProxy(s.T, s.access)
	check(s.T, access.Write(s.dir))
	s.write("site.yml", becomePlay)
	s.write("controls", strings.Repeat("\x03\x04\r\n~.\x11\x13\x7f\xff", 9000))
	const unkept = "tmp=$(mktemp -d); ANSIBLE_SSH_ARGS=-C TMPDIR=$tmp "
	const play = unkept + "ansible-playbook -v -i nodes.ini site.yml -e mode=openssh "
	for i, mode := range []string{"shell", "agent", "files"} {
		s.expect(play+"--ssh-extra-args='-o CheckHostIP=yes' --delivery "+mode+" && rmdir $tmp", 0, "ssh for the option CheckHostIP", "ok=5")
		if proxy.Accepted() != i+1 {
			s.Fatalf("%d connections after %d runs", proxy.Accepted(), i+1)
		}
	}
	s.write("wrapper", "#!/bin/sh\necho >>wrapped; exec ssh \"$@\"\n")
	s.expect(play+"--delivery shell -e ansible_ssh_executable=./wrapper; rmdir $tmp; wc -l wrapped", 0, "ok=5", "1 wrapped")
	s.write("wrapper", "#!/bin/sh\nexec ssh -o ControlPath=none \"$@\"\n")
	s.expect(play+"--delivery shell -e ansible_ssh_executable=./wrapper && rmdir $tmp", 0, "ok=5")
	s.expect(withOptions("")+"-e ansible_ssh_executable=./missing", 4, "OpenSSH's client is needed for ssh_executable")
	s.expect(withOptions("-o NoSuchOption=1"), 4, "Bad configuration option: nosuchoption")
	s.expect(withOptions("")+"-e ansible_ssh_pkcs11_provider=/no/such.so", 0, "ssh for the option PKCS11Provider")
	s.expect(withOptions("-o CheckHostIP=yes")+noKey+"-e 'ansible_user=dev ansible_password="+lab.Password+"'", 0, "ssh for ", ">>\ndev\n")
	s.expect(adHoc+"--ssh-extra-args='-o CheckHostIP=yes' -m raw -a 'kill -KILL $PPID'", 4, "may have run")

	// The master of a run that is killed does not stay.
	s.expect(unkept+adHoc+"--ssh-extra-args='-o CheckHostIP=yes' -a 'sleep 100' & until [ -S $tmp/*/s ]; do sleep 0.1; done; sleep 1; kill -KILL $!; "+
		"while [ -S $tmp/*/s ]; do sleep 0.2; done; rm -r $tmp", 0)

	// x/crypto cannot read a key that is sealed with this cipher, as it cannot a security key.
	s.expect("ssh-keygen -q -p -a 1 -Z aes256-gcm@openssh.com -N opensesame -f id_ed25519", 0)
	if screen, status := s.onTerminal(withOptions(""), "': ", "opensesame\n"); status != 0 || !strings.Contains(screen, "ssh for a security key") {
		s.Errorf("status %d:\n%s", status, screen)
	}
}

// testOwnMaster has a user who logged in beforehand, with something that Shevek is not given.
func testOwnMaster(s sshSetup) {
	master := "ssh -F none -S master -p " + s.port + " -o UserKnownHostsFile=known_hosts ops@127.0.0.1 "
	s.expect(master+"-i id_ed25519 -M -o ControlPersist=30 true >/dev/null 2>&1 && "+withOptions("-o ControlPath=master")+noKey+"&& "+master+"-O exit", 0,
		"using the open master connection", ">>\nops\n")
}

// testGSSAPI runs on the node, which is also the realm's server.
func testGSSAPI(s sshSetup) {
	s.sh(`printf '[libdefaults]\ndefault_realm=LAB\ndns_lookup_kdc=false\ndns_canonicalize_hostname=false\nqualify_shortname=""\nrdns=false\nforwardable=true\n[realms]\nLAB={\nkdc=127.0.0.1\n}\n' >/etc/krb5.conf
		: >/etc/krb5kdc/kdc.conf; kdb5_util create -s -P master
		kadmin.local addprinc -pw secret ticketed; kadmin.local addprinc -randkey host/n1; kadmin.local ktadd host/n1
		krb5kdc; mkdir /tmp/realm; echo secret | KRB5CCNAME=/tmp/realm/ticket kinit ticketed`)
	const run = `HOME=/tmp/realm /opt/shevek/ansible -v -i n1, all -u ticketed --ssh-extra-args='-o StrictHostKeyChecking=accept-new -K' -a klist 2>&1`
	plain := strings.NewReplacer(" -K", "", "klist", "whoami").Replace(run)
	for script, want := range map[string][]string{
		plain + " || true":                      {"UNREACHABLE", "Permission denied (publickey,gssapi-keyex,gssapi-with-mic"},
		"KRB5CCNAME=/tmp/realm/ticket " + plain: {"ssh for GSSAPI", ">>\nticketed\n"},
		"KRB5CCNAME=/tmp/realm/ticket " + run:   {"ssh for the flag -K", "Default principal: ticketed@LAB"},
	} {
		if said := s.sh(script); !strings.Contains(said, want[0]) || !strings.Contains(said, want[1]) {
			s.Errorf("%s: want %q in:\n%s", script, want, said)
		}
	}
}

// testFailuresMatchAnsible has real Ansible meet the same faults.
func testFailuresMatchAnsible(s sshSetup) {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))(s.T)
	defer silent.Close()
	closed := must(net.Listen("tcp", "127.0.0.1:0"))(s.T)
	check(s.T, closed.Close())
	portOf := func(l net.Listener) string { return " ansible_port=" + strconv.Itoa(l.Addr().(*net.TCPAddr).Port) }
	s.write("other_hosts", s.name()+" "+s.sh("cat /ca.pub"))
	faults := []struct{ host, vars, words string }{
		{"changed", " ansible_ssh_common_args='-o UserKnownHostsFile=other_hosts'", "REMOTE HOST IDENTIFICATION HAS CHANGED!"},
		{"unknown", " ansible_ssh_common_args='-o UserKnownHostsFile=/dev/null'", "Host key verification failed."},
		{"refused", portOf(closed), "Connection refused"},
		{"silent", portOf(silent) + " ansible_ssh_timeout=1", "Connection timed out during banner exchange"},
		{"nameless", " ansible_host=no..name", "ssh: Could not resolve hostname no..name: Name or service not known"},
		{"stranger", " ansible_user=stranger", "stranger@127.0.0.1: Permission denied (publickey,gssapi-keyex,gssapi-with-mic,password,keyboard-interactive)."},
		{"guesser", " ansible_user=interactive ansible_password=wrong", "interactive@127.0.0.1: Permission denied (keyboard-interactive)."},
	}
	inventory := "[nodes:vars]\nansible_host=127.0.0.1\nansible_port=" + s.port + "\n[nodes]\n"
	for _, fault := range faults {
		inventory += fault.host + fault.vars + "\n"
	}
	check(s.T, os.WriteFile(filepath.Join(s.dir, "faults.ini"), []byte(inventory), 0o644))
	argv := []string{"ansible", "-i", "nodes.ini", "-i", "faults.ini", "!n1", "-f", "9", "-m", "ping", "-o"}
	reference := startReference(s.T, lab.Reference{Shared: []string{s.dir}, Loopback: true})
	theirs := must(reference.Run(s.Context(), s.dir, append([]string{"env", "LC_ALL=C.UTF-8", "ANSIBLE_SSH_ARGS=-C"}, argv...)...))(s.T)
	for who, out := range map[string]lab.Output{"Ansible": theirs, "Shevek": execute(s.T, s.dir, append([]string{program("ansible")}, argv[1:]...)...)} {
		for _, fault := range faults {
			_, said, _ := strings.Cut(out.Stdout, fault.host+" | UNREACHABLE!")
			if said, _, _ = strings.Cut(said, " | UNREACHABLE!"); out.Status != 4 || !strings.Contains(said, "Failed to connect to the host via ssh: ") || !strings.Contains(said, fault.words) {
				s.Errorf("%s ended with %d, and said of %s: %s\n%s", who, out.Status, fault.host, said, out.Stderr)
			}
		}
	}
}

// TestAgentForwarding has the node clone from itself, with a key that only the controller's agent holds.
func TestAgentForwarding(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.SandboxRecipe()})
	must(fleet.Nodes[0].Sh(t.Context(), `su dev -c 'cd; git init -q repo; git -C repo -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m one'`))(t)
	runSetups(t, fleet, map[string]func(sshSetup){"git and command": func(s sshSetup) {
		s.write("site.yml", playHead+`  tasks:
    - {command: ssh-add -l, register: r, failed_when: "'ED25519' not in r.stdout"}
    - git: {repo: "dev@localhost:repo", dest: "/tmp/{{ 999999999 | random }}", accept_newhostkey: true}
`)
		play := "SSH_AUTH_SOCK=" + s.startAgent() + " ansible-playbook -i nodes.ini site.yml "
		s.expect(play, 2, "Could not open a connection to your authentication agent")
		for _, how := range []string{"-A' --delivery shell", "-o ForwardAgent=yes' --delivery agent", "-A' --delivery files", "-A -o CheckHostIP=yes'"} {
			s.expect(play+"--ssh-extra-args='"+how, 0, "ok=2")
		}
		s.expect("echo '"+s.name()+"' $(ssh-keygen -q -N '' -t ed25519 -f other; cat other.pub) >known_hosts; ANSIBLE_HOST_KEY_CHECKING=no "+play+"--ssh-extra-args=-A",
			2, "Could not open a connection to your authentication agent")
	}})
}
