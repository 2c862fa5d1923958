package e2e

import (
	"bytes"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"shevek/e2e/lab"
)

func TestSSHOnSimulator(t *testing.T) { sshSuite(t, simulated) }

func sshSuite(t *testing.T, nodes nodeSource) {
	access := nodes(t, "n1")
	for name, test := range map[string]func(*testing.T, lab.Access){
		"Passwords": testPasswords, "SSHAgent": testSSHAgent, "HostKeys": testHostKeys, "UserConfig": testUserConfig,
		"SilentHost": testSilentHost, "OneConnection": testOneConnection, "LargeFile": testLargeFile, "Parallel": testParallelCalls,
	} {
		t.Run(name, func(t *testing.T) { test(t, access) })
	}
}

const (
	adHoc = "ansible -i nodes.ini n1 "
	noKey = "-e ansible_ssh_private_key_file=/dev/null "
)

func testPasswords(t *testing.T, access lab.Access) {
	dir := workdir(t, access, map[string]string{"secret": lab.Password + "\n"})
	asDev := adHoc + noKey + "-e ansible_user=dev -a 'id -un' "
	expect(t, dir, asDev+"-k <secret", 0, "SSH password:", ">>\ndev\n")
	expect(t, dir, "{ cat secret; echo; } | "+asDev+"-bkK", 0, "defaults to SSH password", ">>\nroot\n")
	text := expect(t, dir, asDev+"-b --conn-pass-file secret --become-pass-file secret -vvv", 0, ">>\nroot\n")
	if strings.Contains(text, lab.Password) {
		t.Errorf("the password is shown:\n%s", text)
	}
	expect(t, dir, asDev+"-e ansible_password=wrong", 4, "UNREACHABLE", "Permission denied")
	expect(t, dir, asDev, 4, "UNREACHABLE", "Permission denied")
}

func testSSHAgent(t *testing.T, access lab.Access) {
	keys := agent.NewKeyring()
	check(t, keys.Add(agent.AddedKey{PrivateKey: must(ssh.ParseRawPrivateKey(access.KeyPEM))(t)}))
	socketDir := must(os.MkdirTemp("", "agent"))(t) // a socket's path must be short
	defer os.RemoveAll(socketDir)
	listener := must(net.Listen("unix", filepath.Join(socketDir, "s")))(t)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keys, conn) // ends when the client goes
		}
	}()
	dir := workdir(t, access, nil)
	expect(t, dir, adHoc+noKey+"-m ping", 4, "Permission denied")
	expect(t, dir, "SSH_AUTH_SOCK="+listener.Addr().String()+" "+adHoc+noKey+"-m ping", 0, "SUCCESS")
}

func testHostKeys(t *testing.T, access lab.Access) {
	ping := adHoc + "-m ping "
	dir := workdir(t, access, nil)
	expect(t, dir, "{ echo 'a damaged line'; cat known_hosts; } >k && mv k known_hosts && "+ping, 0, "SUCCESS")
	expect(t, dir, "rm known_hosts; "+ping, 4, "No host key is on file", "Host key verification failed")
	expect(t, dir, ping+"--ssh-extra-args='-o StrictHostKeyChecking=accept-new'", 0, "SUCCESS")
	expect(t, dir, ping, 0, "SUCCESS")

	access.Endpoints = slices.Clone(access.Endpoints)
	access.Endpoints[0].HostKey = must(lab.NewKey())(t).Public
	dir = workdir(t, access, nil)
	expect(t, dir, ping, 4, "UNREACHABLE", "IDENTIFICATION HAS CHANGED", "known_hosts:1", "Host key verification failed")
	expect(t, dir, ping+"--ssh-extra-args='-o StrictHostKeyChecking=accept-new'", 4, "HAS CHANGED")
	expect(t, dir, "ANSIBLE_HOST_KEY_CHECKING=no "+ping, 0, "SUCCESS")
	expect(t, dir, "ANSIBLE_HOST_KEY_CHECKING=no "+ping+noKey+"-e 'ansible_user=dev ansible_password="+lab.Password+"'", 4, "password was not sent")
}

func testUserConfig(t *testing.T, access lab.Access) {
	dir := workdir(t, access, nil)
	config := "Host alias\n HostName 127.0.0.1\n Port " + strings.Split(access.Endpoints[0].Addr.String(), ":")[1] + "\n User ops\n" +
		" IdentityFile " + dir + "/id_ed25519\n UserKnownHostsFile " + dir + "/known_hosts\n"
	setUp := "mkdir ~/.ssh; printf '" + config + "' >~/.ssh/config; "
	expect(t, dir, setUp+"ansible -i alias, all -a 'id -un'", 0, ">>\nops\n")
	expect(t, dir, "printf '"+config+"' >mine; ansible -i alias, all -a 'id -un' --ssh-common-args='-F mine'", 0, ">>\nops\n")
	expect(t, dir, adHoc+"-m ping --ssh-extra-args='-o IdentitiesOnly=perhaps'", 4, "IdentitiesOnly must be one of no, yes")
}

func TestWindowsIsRefused(t *testing.T) {
	config := &ssh.ServerConfig{ServerVersion: "SSH-2.0-OpenSSH_for_Windows_9.5", PasswordCallback: func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) {
		t.Error("the password was sent")
		return nil, os.ErrPermission
	}}
	key := must(lab.NewKey())(t)
	config.AddHostKey(must(ssh.ParsePrivateKey(key.PEM))(t))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _, _, _ = ssh.NewServerConn(conn, config) // nobody logs in
		}
	}()
	node := lab.Endpoint{Name: "n1", Addr: listener.Addr().(*net.TCPAddr).AddrPort(), HostKey: key.Public}
	dir := workdir(t, lab.Access{KeyPEM: key.PEM, Endpoints: []lab.Endpoint{node}}, nil)
	for flags, cause := range map[string]string{
		"-e ansible_password=x": "OpenSSH_for_Windows", "-c winrm": "'winrm'", "-c ansible.builtin.psrp": "psrp'",
		"-e ansible_shell_type=powershell": "'powershell'", "-e ansible_shell_type=cmd": "'cmd'",
	} {
		expect(t, dir, adHoc+"-m ping "+flags, 2, "Windows hosts are not supported", cause)
	}
}

// testSilentHost has a host that takes the connection and never answers.
func testSilentHost(t *testing.T, access lab.Access) {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer silent.Close()
	_, port, _ := net.SplitHostPort(silent.Addr().String())
	dir := workdir(t, access, map[string]string{
		"silent.ini": "silent ansible_host=127.0.0.1 ansible_port=" + port,
		"site.yml":   "- {hosts: all, gather_facts: false, tasks: [{ping: }, {ping: }]}",
	})
	expect(t, dir, "ansible-playbook -i silent.ini -i nodes.ini -T 2 site.yml | tr -s ' '; exit $PIPESTATUS", 4,
		"fatal: [silent]: UNREACHABLE!", "timed out", "n1 : ok=2")
}

func behindProxy(t *testing.T, access lab.Access) (lab.Access, *lab.Proxy) {
	proxy := must(lab.StartProxy(access.Endpoints[0].Addr, 0))(t)
	t.Cleanup(proxy.Close)
	access.Endpoints = slices.Clone(access.Endpoints)
	access.Endpoints[0].Addr = proxy.Addr()
	return access, proxy
}

func testOneConnection(t *testing.T, access lab.Access) {
	access, proxy := behindProxy(t, access)
	const play = "- {hosts: n1, tasks: [{ping: }, {ping: , become: true}, {raw: id}, {ping: , become: true, become_user: dev}]}\n"
	expect(t, workdir(t, access, map[string]string{"site.yml": play + play}), "ansible-playbook -i nodes.ini site.yml", 0, "ok=10")
	if n := proxy.Accepted(); n != 1 {
		t.Errorf("%d connections, want 1", n)
	}
}

func testLargeFile(t *testing.T, access lab.Access) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, mode := range []string{"agent", "shell"} {
		dir := workdir(t, access, map[string]string{"big": string(bytes.Repeat(data, 2))})
		run := adHoc + "--delivery " + mode
		copyIt := run + " -m copy -a 'src=big dest=/tmp/big-" + mode + "'"
		sum := strings.Fields(expect(t, dir, "sha256sum big || shasum -a 256 big", 0))[0]
		expect(t, dir, copyIt, 0, "CHANGED")
		expect(t, dir, run+" -a 'sha256sum /tmp/big-"+mode+"'", 0, sum)
		expect(t, dir, copyIt, 0, "SUCCESS")
	}
}

// testParallelCalls has two hosts' tasks, delegated to one node, wait for each other.
func testParallelCalls(t *testing.T, access lab.Access) {
	dir := workdir(t, access, map[string]string{"site.yml": `
- hosts: a,b
  gather_facts: false
  tasks:
    - shell: touch /tmp/{{ run }}-{{ inventory_hostname }}; until [ -e /tmp/{{ run }}-a ] && [ -e /tmp/{{ run }}-b ]; do sleep 0.05; done
      delegate_to: n1
      timeout: 60
`})
	for _, mode := range []string{"agent", "shell"} {
		expect(t, dir, "ansible-playbook -i nodes.ini -i a,b site.yml --delivery "+mode+" -e run="+mode, 0, "changed: [a -> n1", "changed: [b -> n1")
	}
}
