package e2e

import (
	"os"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// persistence is a node behind a proxy that counts logins, and a folder for the keeper's socket.
type persistence struct {
	*testing.T
	dir, sockets string
	proxy        *lab.Proxy
}

func newPersistence(t *testing.T, access lab.Access) persistence {
	access, proxy := behindProxy(t, access)
	sockets := must(os.MkdirTemp("", "cp"))(t) // a socket's path must be short
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	return persistence{t, workdir(t, access, nil), sockets, proxy}
}

// logsIn runs a script, and checks its status, its output and how many connections it has made.
func (p persistence) logsIn(times int, script string, status int, want ...string) {
	p.Helper()
	before := p.proxy.Accepted()
	expect(p.T, p.dir, "export HOME=$PWD ANSIBLE_TIMEOUT=100 ANSIBLE_SSH_CONTROL_PATH_DIR="+p.sockets+" CP="+p.sockets+"; "+script, status, want...)
	if made := p.proxy.Accepted() - before; made != times {
		p.Fatalf("%s: %d connections, want %d", script, made, times)
	}
}

// noticingSilence is for a test that has a connection fall silent. The others never take a slow host for a dead one.
const noticingSilence = "-T 25 "

const whoAmI = adHoc + "-a 'id -un' "

func TestControlPersistOnSimulator(t *testing.T) {
	t.Parallel()
	persistSuite(t, simulated(t, "n1"))
}

func persistSuite(t *testing.T, access lab.Access) {
	for name, test := range map[string]func(persistence){
		"Reuse": testReuse, "Changes": testChangesGetANewConnection, "Options": testPersistOptions, "Reset": testResetEndsAKeptConnection,
		"Broken": testBrokenKeptConnection, "Keeper": testKeeperHoldsNothing, "TwoRuns": testTwoRunsAtOnce, "ProxyCommand": testKeptProxyCommand,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newPersistence(t, access))
		})
	}
}

func testReuse(p persistence) {
	p.logsIn(1, whoAmI+"&& "+whoAmI+"-b", 0, ">>\nops\n", ">>\nroot\n")
	for _, mode := range []string{"shell", "agent", "files"} {
		p.logsIn(0, whoAmI+"-vvv --delivery "+mode, 0, "connection that ControlPersist has kept", ">>\nops\n")
	}
	p.logsIn(0, adHoc+"-m raw -a 'echo out; echo err >&2; exit 3'", 2, "rc=3", "out", "err")
	p.logsIn(1, "cp $(type -p shevek) other; ./other run -i nodes.ini n1 -m ping; ls $CP | wc -l", 0, "SUCCESS", "2\n")
}

func testChangesGetANewConnection(p persistence) {
	p.logsIn(1, whoAmI, 0)
	p.logsIn(1, whoAmI+"-e ansible_user=dev", 0, ">>\ndev\n")
	p.logsIn(1, whoAmI+"--ssh-extra-args='-o Ciphers=aes128-ctr'", 0)
	p.logsIn(1, whoAmI+noKey, 4, "Permission denied")
	p.logsIn(0, whoAmI, 0, ">>\nops\n")

	byPassword := whoAmI + noKey + "-e ansible_user=dev -e ansible_password="
	p.logsIn(1, byPassword+lab.Password+" && "+byPassword+lab.Password, 0, ">>\ndev\n")
	p.logsIn(1, byPassword+"wrong", 4, "Permission denied")

	other := must(lab.NewKey())(p)
	check(p, os.WriteFile(p.dir+"/other", other.PEM, 0o600))
	p.logsIn(1, "mv known_hosts good; "+whoAmI, 4, "No host key is on file")
	p.logsIn(1, "sed 's/^/@revoked /' good | cat - good >known_hosts; "+whoAmI, 4, "REVOKED")
	p.logsIn(0, "{ cat good; sed 's/^[^ ]*/elsewhere/' good; } >known_hosts; "+whoAmI, 0)
	storing := whoAmI + "--ssh-extra-args='-o StrictHostKeyChecking=accept-new -o HashKnownHosts=yes' "
	p.logsIn(1, "rm known_hosts; "+storing+"&& "+storing, 0)
	p.logsIn(1, "cat other >id_ed25519; "+storing, 4, "Permission denied")
}

func testPersistOptions(p persistence) {
	twice := func(settings string) string { return "export " + settings + "; " + whoAmI + "&& " + whoAmI }
	const master = "ANSIBLE_SSH_ARGS='-o ControlMaster=auto "
	for _, settings := range []string{
		"ANSIBLE_SSH_ARGS=-C", master + "-o ControlPersist=no'", master + "-o ControlPersist=60 -o ControlPath=none'",
		"ANSIBLE_SSH_ARGS='-o ControlMaster=no -o ControlPersist=60'", "ANSIBLE_SSH_CONTROL_PATH=none",
	} {
		p.logsIn(2, twice(settings)+"&& test -z \"$(ls $CP)\"", 0)
	}
	p.logsIn(1, twice(master+"-o ControlPersist=yes'"), 0)
	p.logsIn(1, twice(master+"-o ControlPersist=0'"), 0)
	p.logsIn(1, twice("ANSIBLE_SSH_CONTROL_PATH='%(directory)s/a/%%h-%%r'")+"&& test -S $CP/a/shevek-*", 0)
	p.logsIn(1, `mkdir .ssh; printf 'ControlMaster auto\nControlPersist 10m\nControlPath %s/b/%%C\n' $CP >.ssh/config; `+
		twice("ANSIBLE_SSH_ARGS=-C")+"&& test -S $CP/b/shevek-*", 0)
	p.logsIn(0, master+"-o ControlPersist=soon' "+whoAmI, 4, "ControlPersist must be yes, no or a time")
	p.logsIn(1, "ANSIBLE_SSH_CONTROL_PATH_DIR=/dev/null/cp "+whoAmI+"-v", 0, "ControlPersist cannot keep", "not a directory", ">>\nops\n")
	p.logsIn(1, "ANSIBLE_SSH_CONTROL_PATH_DIR=$CP/"+strings.Repeat("x", 100)+" "+whoAmI+"-v", 0, "too long for a socket", ">>\nops\n")
	// The keeper removes its socket when its last connection has expired.
	p.logsIn(1, "ANSIBLE_SSH_CONTROL_PATH_DIR=$CP/c "+master+"-o ControlPersist=1' "+whoAmI+"&& until rmdir $CP/c 2>&-; do sleep 0.1; done", 0)
}

func testResetEndsAKeptConnection(p persistence) {
	const play = "echo '- {hosts: n1, gather_facts: false, tasks: [%s]}' >site.yml; ansible-playbook -i nodes.ini site.yml"
	p.logsIn(2, strings.Replace(play, "%s", "ping: , meta: reset_connection, ping: ", 1), 0, "ok=2")
	p.logsIn(0, whoAmI, 0)
	p.logsIn(0, strings.Replace(play, "%s", "meta: reset_connection", 1), 0)
	p.logsIn(1, whoAmI, 0)
}

func testBrokenKeptConnection(p persistence) {
	const count = adHoc + "-m shell -a 'echo >>/tmp/counted; echo runs=$(wc -l </tmp/counted)' " + noticingSilence
	p.logsIn(1, count, 0, "runs=1\n")
	p.proxy.Cut()
	p.logsIn(1, count, 0, "runs=2\n")
	p.proxy.Silence()
	p.logsIn(1, count, 0, "runs=3\n")
	p.logsIn(0, count, 0, "runs=4\n")
}

// keeperPID is the process whose command line names the test's socket.
const keeperPID = `keeper=$(grep -ls "$CP/[s]hevek-" /proc/[0-9]*/cmdline | cut -d/ -f3); test -n "$keeper" || exit 9; `

func testKeeperHoldsNothing(p persistence) {
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		p.Skip("needs /proc")
	}
	// cat ends only when no process has the pipe, which the run is given as three of its files.
	p.logsIn(1, "TOKEN=planted "+whoAmI+"2>&1 7>&1 | cat", 0, ">>\nops\n")
	p.logsIn(0, keeperPID+"! grep -a planted /proc/$keeper/environ && echo cwd=$(readlink /proc/$keeper/cwd) mode=$(stat -c %a $CP/*)", 0, "cwd=/ mode=600")
	const untilEnded = `while grep -qs shevek /proc/$keeper/cmdline; do sleep 0.1; done; `
	p.logsIn(1, keeperPID+"kill -KILL $keeper; "+untilEnded+whoAmI+"&& "+whoAmI, 0)
	p.logsIn(0, keeperPID+"rm $CP/*; "+untilEnded, 0)
	p.logsIn(0, "shevek run -i a, all --sim -m ping && test -z \"$(ls $CP)\"", 0, "SUCCESS")
}

func testTwoRunsAtOnce(p persistence) {
	meet := func(own, other string) string {
		return adHoc + "-m shell -a 'touch /tmp/met-" + own + "; until [ -e /tmp/met-" + other + " ]; do sleep 0.05; done' "
	}
	p.logsIn(1, whoAmI, 0)
	p.logsIn(1, meet("a", "b")+"& "+meet("b", "a")+"&& wait $!", 0)
	p.logsIn(0, meet("c", "d")+"& "+meet("d", "c")+"&& wait $!", 0)
}

func testKeptProxyCommand(p persistence) {
	proxied := whoAmI + `--ssh-extra-args='-o ProxyCommand="bash relay %h %p"' `
	relay := []byte(`echo $$ >>relays; exec 3<>/dev/tcp/$1/$2; cat <&3 2>&- & exec cat >&3`)
	check(p, os.WriteFile(p.dir+"/relay", relay, 0o644))
	p.logsIn(1, proxied+"&& "+proxied, 0, ">>\nops\n")
	p.logsIn(1, "CLOUD_PROFILE=other "+proxied, 0)
	p.logsIn(0, "rm $CP/*; for pid in $(cat relays); do while ps -o stat= -p $pid | grep -qv Z; do sleep 0.1; done; done", 0)
}
