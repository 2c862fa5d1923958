//go:build containers

package e2e

import "testing"

// The recorded cases of these modules run on the local connection. This is for what
// SSH adds: further channels under shell delivery, and the agent's frames.
const streamsPlay = playHead + `  tasks:
    - wait_for: {port: 22, search_regex: OpenSSH, timeout: 20}
    - wait_for: {port: 81, state: stopped, timeout: 20}
    - wait_for_connection:
    - {uri: {url: "http://localhost/", return_content: true}, register: page}
    - {uri: {url: "http://localhost:81/", status_code: -1}, register: refused}
    - {get_url: {url: "http://localhost/", dest: "~/{{ mode }}.html"}, register: got}
    - expect: {command: "sh -c 'printf Name:; read a; echo $a $V $(id -un) $PWD'", responses: {"Name:": ann}, chdir: /srv}
      environment: {V: "a\nb"}
      become: true
      register: asked
    - {script: both.sh "an argument", become: true, register: ran}
    - copy: {src: tree/, dest: "~/{{ mode }}"}
    - fetch: {src: "~/{{ mode }}/9", dest: fetched, flat: true}
    - assert:
        that:
          - page.content == "served\n" and got.size == 7 and 'Errno 111' in refused.msg
          - asked.stdout == "Name:ann a b root /srv"
          - ran.stdout_lines == ["an argument root", "error"]
`

func TestStreamsOverSSH(t *testing.T) {
	n := startAwkward(t, "apt-get install --yes nginx; echo served >/var/www/html/index.html; service nginx start", map[string]string{
		"p.yml": streamsPlay, "both.sh": "#!/bin/sh\necho \"$1\" $(id -un); echo error >&2\n",
		"uri.yml": playHead + "  tasks: [{uri: {url: 'http://localhost/'}}]",
	})
	n.expect("mkdir tree; for i in $(seq 8); do echo $i >tree/$i; done; head -c 5000000 /dev/urandom >tree/9", 0)
	for _, mode := range []string{"shell", "agent"} {
		n.expect("rm -f fetched; ansible-playbook -i nodes.ini p.yml --delivery "+mode+" -e mode="+mode+" && cmp fetched tree/9", 0, "failed=0")
	}
	n.sh(`test -z "$(find /home/ops/.ansible/tmp /root/.ansible/tmp -mindepth 1)"`)

	// Without forwarding, the shell says so and auto turns to the agent.
	n.sh(`rm -rf /home/ops/.cache/shevek /var/cache/shevek; echo 'restrict ssh-ed25519' "$(cut -d' ' -f2 /etc/ssh/lab_authorized_keys)" >/tmp/keys; cat /tmp/keys >/etc/ssh/lab_authorized_keys`)
	n.expect("ansible-playbook -i nodes.ini uri.yml --delivery shell", 2, "does not allow forwarding")
	n.expect("ansible-playbook -i nodes.ini uri.yml", 0, "ok=1")
}
