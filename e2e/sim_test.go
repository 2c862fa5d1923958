package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// simInventory names only addresses that lead nowhere, so a task that got past the simulator would fail.
const simInventory = `[new]
web1 ansible_host=web1.invalid ansible_user=deploy ansible_ssh_common_args='-o ProxyCommand=false'
web2 ansible_host=web2.invalid ansible_user=deploy ansible_python_interpreter=/opt/venv/bin/python
[old]
web3 ansible_host=web3.invalid ansible_user=deploy
`

func TestSimOfTheInventory(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "p.yml", "- {hosts: all, gather_facts: false, tasks: [ping: ]}")
	const ping = "ANSIBLE_PIPELINING=1 shevek run -i hosts -o -b -m ping "
	expect(t, dir, ping+"--sim all", 0, "web1 | SUCCESS", "web3 | SUCCESS")
	expect(t, dir, "shevek playbook -i hosts --sim p.yml", 0, "ok: [web2]")
	expect(t, dir, "shevek playbook -i hosts --sim p.yml p.yml", 1, "put --sim after it")
	expect(t, dir, ping+"all --sim-fault requiretty@old", 0, "web3 | SUCCESS")
	expect(t, dir, ping+"all --sim --sim-fault requiretty@old --delivery ansible", 2, "web2 | SUCCESS", "web3 | FAILED", "must have a tty")
	expect(t, dir, ping+"all --sim-fault refused@web1 --sim-fault changed-host-key@web2 --sim-fault hang@web3 -T 1", 4,
		"connect to host web1 port 22: Connection refused", "Host key verification failed", "timed out")
	expect(t, dir, "shevek run -i hosts web1 --sim -m wait_for -a 'host=db.example.test port=80'", 8, "inconclusive: a network connection is not modelled")
	expect(t, dir, ping+"all --sim-fault requirety", 5, "Did you mean 'requiretty'?")
	expect(t, dir, ping+"all --sim-fault hang@olde", 1, "matches no host", "Did you mean 'old'?")
}

func TestSimLeavesTheControllerAlone(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "p.yml", `
- hosts: web1
  tasks:
    - {copy: {dest: "{{ playbook_dir }}/delegated", content: a}, delegate_to: localhost}
    - {local_action: "shell echo b >{{ playbook_dir }}/local"}
    - {command: hostname, delegate_to: other.invalid, register: other}
    - {fetch: {src: /etc/hostname, dest: fetched/}}
    - {shell: "cd {{ playbook_dir }}; cat delegated local fetched/web1/etc/hostname", delegate_to: localhost, register: seen}
    - {assert: {that: ["seen.stdout_lines == ['ab', 'web1']", "other.stdout == 'other.invalid'"]}}
    - {add_host: {name: added, ansible_host: added.invalid}}
- {hosts: added, tasks: [ping: ]}
`)
	expect(t, dir, "ANSIBLE_CACHE_PLUGIN=jsonfile ANSIBLE_CACHE_PLUGIN_CONNECTION=cache shevek playbook -i hosts p.yml --sim", 8, "All assertions passed", "ok: [added]")
	if entries := must(os.ReadDir(dir))(t); len(entries) != 2 {
		t.Errorf("the run left %v", entries)
	}
}

func TestSimTasksInEveryDelivery(t *testing.T) {
	for _, mode := range []string{"auto", "agent", "shell", "files", "pipelined"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "hosts", simInventory, "p.yml", `
- hosts: web1
  tasks:
    - {shell: {cmd: "sleep 0.1; cat", stdin: late}, async: 30, poll: 1, register: job}
    - {assert: {that: "job.stdout == 'late'"}}
    - {command: psql -l, ignore_errors: true}
    - {shell: psql; redis-cli, ignore_errors: true}
    - {command: nginx -t, ignore_errors: true}
`)
			expect(t, dir, "shevek playbook -i hosts p.yml --sim --delivery "+mode, 8, "FAILED! (inconclusive: psql is not modelled) =>",
				"some results: psql is not modelled; redis-cli is not modelled.")
		})
	}
}

func TestSimDropsDuringAPlay(t *testing.T) {
	for _, mode := range []string{"agent", "shell"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "p.yml", "- {hosts: all, gather_facts: false, tasks: [{command: 'true', loop: '{{ range(30) | list }}'}]}")
			expect(t, dir, "shevek playbook -i a, p.yml --sim-fault drop-after=12 --delivery "+mode, 4, "changed: [a] => (item=2)", "The connection was lost")
		})
	}
}

// serveFleet runs `sim serve` in dir until the test ends.
func serveFleet(t *testing.T, dir string, args ...string) {
	cmd := exec.Command(program("shevek"), append([]string{"sim", "serve"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + t.TempDir()}, t.Output()
	said := must(cmd.StdoutPipe())(t)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		check(t, cmd.Wait())
		if _, err := os.Stat(filepath.Join(dir, ".shevek-sim")); err == nil {
			t.Error("the folder with the key was left behind")
		}
	})
	if line := must(bufio.NewReader(said).ReadString('\n'))(t); !strings.Contains(line, "hosts on 127.0.0.1") {
		t.Fatal(line)
	}
}

func TestSimServeAndDiff(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "mine/inventory.yml", "precious")
	expect(t, dir, "shevek sim diff", 1, "No fleet is being served")
	expect(t, dir, "shevek sim serve -i hosts --dir mine", 1, "would replace mine/inventory.yml")
	serveFleet(t, dir, "-i", "hosts", "--sim-fault", "refused@old")
	expect(t, dir, "shevek sim serve -i hosts", 1, "already")
	const run = "shevek run -i hosts -i .shevek-sim/inventory.yml -b -o "
	expect(t, dir, run+"all -m apt -a name=nginx", 4, "web2 | CHANGED", "Connection refused")
	expect(t, dir, "shevek sim diff --mark --brief", 0, "web1, web2:\n", "  + /etc/nginx/nginx.conf  file 0644 root:root", "web3: unchanged")
	expect(t, dir, run+"web1 -m shell -a 'service nginx start; echo a >>/etc/hosts; rm /etc/hostname'", 0)
	const want = `web1:
  - /etc/hostname  file 0644 root:root 5 B
      @@ -1 +0,0 @@
      -web1
  ~ /etc/hosts  file 0644 root:root 37 B, was file 0644 root:root 35 B
      @@ -2 +2,2 @@
       127.0.1.1 web1
      +a
  ~ service nginx  started
web2, web3: unchanged
`
	if got := expect(t, dir, "shevek sim diff", 0); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	expect(t, dir, "shevek sim diff web1 --json", 0, `"path": "/etc/hosts"`)
	expect(t, dir, "shevek sim diff web9", 1, "No host named web9")
}

func TestOpenSSHOnSimServe(t *testing.T) {
	if _, err := exec.LookPath("sftp"); err != nil {
		t.Skip("OpenSSH's client is not installed; TestAnsibleOnSimServe has it in a container")
	}
	t.Parallel()
	dir := project(t, "fleet.yml", "{version: 1, nodes: [{hosts: web1, users: {ops: }}]}", "tree/sub/a", "text\n")
	serveFleet(t, dir, "fleet.yml")
	expect(t, dir, openSSHScript, 0, "all is well")
}

// openSSHScript tries the clients on web1, in a folder that has tree/sub/a.
const openSSHScript = `set -ex; F="-F .shevek-sim/ssh_config"
head -c 3000000 /dev/urandom >tree/big; chmod 500 tree/big
[ "$(echo in | ssh $F web1 'cat; whoami')" = $'in\nops' ]
ssh $F web1 'exit 7' || [ $? = 7 ]
[ "$(ssh -tt $F web1 tty </dev/null)" = $'/dev/pts/0\r' ]
for legacy in '' -O; do
	scp $F $legacy -rp tree web1:up$legacy; scp $F $legacy -rp web1:up$legacy down$legacy
	diff -r tree down$legacy; [ "$(stat -c %a:%Y tree/big)" = "$(stat -c %a:%Y down$legacy/big)" ]
	scp $F $legacy tree/sub/a web1:/etc/a 2>&1 | grep 'Permission denied'
done
printf '%s\n' 'mkdir d' 'cd d' 'put tree/big b' 'rename b c' 'ln -s c l' 'chmod 640 c' 'get l got' 'ls -l' 'rm l' 'rm c' 'cd ..' 'rmdir d' 'df' | sftp $F -b - web1 | grep -- '-rw-r-----.* ops .* 3000000 '
cmp got tree/big
ssh -F /dev/null -o IdentitiesOnly=yes -o IdentityFile=none -o BatchMode=yes -o UserKnownHostsFile=.shevek-sim/known_hosts \
	-p "$(sed -n 's/  Port //p' .shevek-sim/ssh_config)" ops@127.0.0.1 true 2>&1 | grep 'Permission denied'
echo all is $(echo well)`

func TestSimCountsARedirectionThatItLacks(t *testing.T) {
	t.Parallel()
	expect(t, t.TempDir(), "ansible all -i a, --sim -m shell -a 'exec 9>/tmp/lock && echo ok'", 8, "inconclusive: (redirection) is not modelled")
}

// A node with latency vouches for no session, so each is checked with a new login.
func TestSimSeesChangesToLogins(t *testing.T) {
	for name, flags := range map[string]string{"vouched": "--sim", "checked": "--sim-fault latency=1ms"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "hosts", simInventory, "p.yml", `
- hosts: web1
  gather_facts: false
  become: true
  tasks:
    - user: {name: app}
    - &who {shell: echo "is $(id -Gn) in $PWD.", become_user: app}
    - user: {name: app, groups: disk}
    - *who
    - file: {path: /home/deploy, state: absent}
    - *who
    - copy: {dest: /etc/sudoers.d/zz, content: "deploy ALL=(ALL) PASSWD: ALL\n", mode: "0440"}
    - ping:
`)
			expect(t, dir, "shevek playbook -v -i hosts p.yml --delivery agent "+flags, 2,
				"is app in /home/", "is app disk in /home/", "is app disk in /.", "Missing sudo password")
		})
	}
}
