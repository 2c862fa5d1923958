package e2e

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

const loggedPlay = `
- hosts: localhost
  gather_facts: false
  vars_files: [vaulted.yml]
  tasks:
    - ansible.builtin.ping: {data: "a\nb"}
    - {ping: {data: hush-task}, no_log: true}
    - {ping: {data: hush-host}, vars: {ansible_no_target_syslog: true}}
    - {ping: {unknown: hush}, ignore_errors: true}
    - {ping: {data: elsewhere}, vars: {ansible_syslog_facility: LOG_LOCAL1}}
    - shell: "echo {{ token }} https://me:hush-url@example.test"
    - ping: {data: "{{ pin }}"}
    - copy: {content: hush-file, dest: out}
    - blockinfile: {path: out, block: hush-block}
    - {uri: {url: "file:///", url_password: hush-option, creates: out}}
    - {command: "true", async: 60, poll: 0}
    - ping: {data: "{{ 'long ' * 5000 }}"}
    - raw: "true"
    - ping: {data: last}
`

// TestModulesLogEachCall holds the lines to those of ansible-core 2.19, less what could leak.
func TestModulesLogEachCall(t *testing.T) {
	want := []string{
		`<14> ansible-ansible.builtin.ping: Invoked with data=a#012b$`,
		`<142> ansible-ping: Invoked with data=elsewhere$`,
		`<14> ansible-ansible.legacy.command: Invoked with _raw_params=echo \$REDACTED\$ https://me:\$REDACTED\$@example.test .*_uses_shell=True`,
		`<14> ansible-ping: Invoked with data=\$REDACTED\$$`,
		`<14> ansible-ansible.legacy.copy: Invoked with .*dest=out `,
		`<14> ansible-blockinfile: Invoked with path=out block=NOT_LOGGING_PARAMETER state=present .* owner=None`,
		`<14> ansible-ansible.legacy.uri: Invoked with .*url_password=NOT_LOGGING_PARAMETER`,
		`<14> ansible-ansible.legacy.command: Invoked with _raw_params=true `,
		`<14> ansible-ping: Invoked with data=long long [long ]*\.\.\.$`,
		`<14> ansible-ping: Invoked with data=last$`,
	}
	for _, mode := range []string{"auto", "shell", "files", "pipelined"} {
		t.Run(mode, func(t *testing.T) {
			if mode != "auto" && exec.Command("logger", "--version").Run() != nil {
				t.Skip("needs util-linux's logger")
			}
			t.Parallel()
			dir := t.TempDir()
			for name, text := range map[string]string{"site.yml": loggedPlay, "vaulted.yml": "token: hush-vault\npin: ab\n", "pw": "pw"} {
				check(t, os.WriteFile(dir+"/"+name, []byte(text), 0o600))
			}
			entries := listenAsSyslog(t, dir+"/syslog.sock", "data=last")
			expect(t, dir, "shevek vault encrypt --vault-id pw vaulted.yml && shevek playbook site.yml --vault-id pw --delivery "+mode, 0)
			got := <-entries
			if len(got) != len(want) || strings.Contains(strings.Join(got, ""), "hush") {
				t.Fatalf("got %d entries:\n%s", len(got), strings.Join(got, "\n"))
			}
			for i, pattern := range want {
				if !regexp.MustCompile("^" + pattern).MatchString(got[i]) {
					t.Errorf("got %s\nwant %s", got[i], pattern)
				}
			}
		})
	}
}

// listenAsSyslog gives the entries, without their times, once one has ended in last or none has come for a minute.
func listenAsSyslog(t *testing.T, socket, last string) <-chan []string {
	conn := must(net.ListenPacket("unixgram", socket))(t)
	t.Cleanup(func() { _ = conn.Close() })
	stamp := regexp.MustCompile(`>\w+ +\d+ [\d:]+`)
	all := make(chan []string, 1)
	go func() {
		var entries []string
		buffer := make([]byte, 64<<10)
		for len(entries) == 0 || !strings.HasSuffix(entries[len(entries)-1], last) {
			_ = conn.SetDeadline(time.Now().Add(time.Minute))
			n, _, err := conn.ReadFrom(buffer)
			if err != nil {
				break
			}
			entries = append(entries, stamp.ReplaceAllString(string(buffer[:n]), ">"))
		}
		all <- entries
	}()
	return all
}
