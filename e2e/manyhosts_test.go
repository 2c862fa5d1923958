package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"shevek/e2e/lab"
	"shevek/simnode"
)

// TestLoginsAhead holds two forks on their hosts, and sees which of the later hosts are reached meanwhile.
func TestLoginsAhead(t *testing.T) {
	t.Parallel()
	names := []string{"quick", "held1", "held2", "next", "skipped", "asks", "password", "denied", "ready"}
	var nodes []simnode.Node
	for _, name := range names {
		nodes = append(nodes, labNode(name))
	}
	server := simnode.NewServer(nodes...)
	defer server.Close()
	access, proxies := accessTo(server), map[string]*lab.Proxy{}
	for i, endpoint := range access.Endpoints {
		proxy := must(lab.StartProxy(endpoint.Addr, 0))(t)
		defer proxy.Close()
		proxies[endpoint.Name], access.Endpoints[i].Addr = proxy, proxy.Addr()
	}
	dir := workdir(t, access, map[string]string{
		"more.ini": "denied ansible_user=stranger\npassword ansible_password=x\nskipped wanted=False\n" +
			`asks wanted="{{ lookup('pipe', 'echo >>lookups; echo 1') == '1' }}"`,
		"site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - shell: "{{ 'until [ -e /tmp/go ]; do sleep 0.02; done' if 'held' in inventory_hostname else 'true' }}"
      when: wanted | default(true)
`})
	var output strings.Builder
	run := exec.CommandContext(t.Context(), program("ansible-playbook"), "-i", "nodes.ini", "-i", "more.ini", "-f", "2", "site.yml")
	run.Dir, run.Env, run.Stdout, run.Stderr = dir, []string{"PATH=" + searchPath(), "HOME=" + dir}, &output, &output
	detach(run)
	check(t, run.Start())
	for deadline := time.Now().Add(time.Minute); proxies["ready"].Accepted()+proxies["denied"].Accepted() < 2; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no host was reached ahead of its turn")
		}
	}
	for _, name := range []string{"skipped", "asks", "password"} {
		if proxies[name].Accepted() > 0 {
			t.Errorf("%s was reached ahead of its turn", name)
		}
	}
	check(t, server.Host("held1").WriteFile("/tmp/go", nil))
	check(t, server.Host("held2").WriteFile("/tmp/go", nil))
	_ = run.Wait()
	checkOutput(t, "the run", lab.Output{Stdout: output.String(), Status: run.ProcessState.ExitCode()}, 4,
		"fatal: [denied]: UNREACHABLE!", "Permission denied", "changed: [ready]", "changed: [asks]", "changed: [password]", "skipping: [skipped]")
	for name, proxy := range proxies {
		if n := proxy.Accepted(); n > 1 || (n == 0) != (name == "skipped") {
			t.Errorf("%s had %d connections", name, n)
		}
	}
	expect(t, dir, "wc -l <lookups", 0, "1\n")
}

func TestMoreHostsThanOpenFiles(t *testing.T) {
	t.Parallel()
	const hosts = 80
	names := make([]string, hosts)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	dir := workdir(t, simulated(t, names...), map[string]string{"motd.j2": "{{ inventory_hostname }}", "site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - {template: {src: motd.j2, dest: /etc/motd}, become: true}
    - {raw: cat /etc/motd, register: r, failed_when: r.stdout != inventory_hostname}
`})
	for _, flags := range []string{"-f 5", "-f 80", "-f 5 -e '{ansible_ssh_extra_args: -o ProxyCommand=\"bash relay %h %p\"}' -l 'nodes[0:19]'"} {
		text := expect(t, dir, `echo 'exec 3<>/dev/tcp/$1/$2; cat <&3 2>&- & exec cat >&3' >relay; ulimit -n 64
			ansible-playbook -i nodes.ini site.yml --delivery shell `+flags, 0)
		if done := strings.Count(text, ": ok=2 "); done != hosts && (done != 20 || !strings.Contains(flags, "relay")) {
			t.Errorf("%s: %d hosts finished:\n%s", flags, done, text)
		}
	}
}
