package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func rootPlay(tasks string) string {
	return fmt.Sprintf("- {hosts: all, become: true, gather_facts: false, tasks: [%s]}", tasks)
}

// TestVerdicts has a task of each kind that the model cannot answer for, beside like ones that it can.
func TestVerdicts(t *testing.T) {
	const site = `{apt: {name: nginx}}, {copy: {dest: /etc/nginx/conf.d/a.conf, content: "%s"}}, %s`
	const test, restart = "{command: nginx -t}", "{service: {name: nginx, state: restarted}}"
	for name, c := range map[string]struct {
		tasks  string
		status int
		says   string
	}{
		"guard":              {`{shell: "if frobnicate --busy; then exit 1; fi"}`, 8, "changed: [a] (inconclusive: frobnicate is not modelled)"},
		"raw":                {`{raw: "perl -v || true"}`, 8, "perl is not modelled"},
		"script":             {`{script: s.sh}`, 8, "(inconclusive: perl is not modelled)"},
		"failed_when":        {`{command: perl -v, failed_when: false}`, 8, "perl is not modelled"},
		"command -v":         {`{shell: "! command -v perl"}`, 8, "perl is not modelled, and a real host may have it"},
		"item":               {`{shell: "{{ item }} || true", loop: [id, perl]}`, 8, "(item=id)\nchanged: [a] => (item=perl) (inconclusive: perl"},
		"later failure":      {`{shell: "perl || true"}, {fail: }`, 8, "FAILED! (inconclusive: an earlier result on this host is in doubt)"},
		"earlier failure":    {`{block: [fail: ], always: [shell: "perl || true"]}`, 2, "perl is not modelled"},
		"rescued failure":    {`{block: [fail: ], rescue: [command: perl]}`, 8, "perl is not modelled"},
		"stat":               {`{stat: {path: /etc/issue}}`, 8, "/etc/issue is not modelled"},
		"stat of its own":    {`{stat: {path: /etc/shop.conf}}`, 0, ""},
		"creates":            {`{command: id, args: {creates: /var/log/wtmp}}`, 8, "/var/log/wtmp is not modelled"},
		"create":             {`{lineinfile: {path: /etc/inputrc, line: x, create: true}}`, 8, "/etc/inputrc is not modelled"},
		"home":               {`{lineinfile: {path: "~/.bashrc", line: x}}`, 8, "/root/.bashrc is not modelled"},
		"overwrite":          {`{copy: {dest: /etc/motd, content: x}}, {command: cat /etc/motd}`, 0, ""},
		"stock folder":       {`{copy: {dest: /etc/udev/rules.d/x, content: x}}`, 8, "/etc/udev/rules.d/x is not modelled"},
		"dropped file":       {`{lineinfile: {path: /etc/sysctl.conf, line: x}}`, 8, "/etc/sysctl.conf is assumed to exist"},
		"no folder":          {`{copy: {dest: /etc/shop/x, content: x}}`, 2, "does not exist"},
		"test":               {`{shell: "cd /etc; [ ! -e hosts.deny ]"}`, 8, "/etc/hosts.deny is not modelled"},
		"pattern":            {`{shell: "echo /etc/pam.d/*"}`, 8, "only a part of /etc/pam.d is modelled"},
		"abridged":           {`{command: cat /etc/group}`, 8, "only a part of /etc/group is modelled"},
		"base account":       {`{command: grep -q plugdev /etc/group}, {user: {name: bob, groups: plugdev}}, {shell: "awk -F: '$3==0' /etc/passwd"}`, 0, ""},
		"sought account":     {`{shell: "! grep ^chrony /etc/passwd"}`, 8, "the user chrony is not modelled"},
		"writable":           {`{command: find -L /usr/bin -perm /go+w -type f}`, 0, ""},
		"programs":           {`{command: find /usr/bin -perm /u+s -type f}`, 8, "only a part of /usr/bin is modelled"},
		"controller's file":  {`{stat: {path: "{{ playbook_dir }}/s.sh"}, delegate_to: localhost, register: s, failed_when: not s.stat.exists}`, 0, ""},
		"controller changed": {`{file: {path: /tmp/a, state: touch}, delegate_to: localhost}, {stat: {path: "{{ playbook_dir }}/s.sh"}, delegate_to: localhost}`, 8, "the stand-in"},
		"device":             {`{shell: echo a >/dev/full}`, 8, "a write to /dev/full"},
		"needed package":     {`{apt: {name: tar, state: absent}}`, 8, "the removal of tar"},
		"release link":       {`{stat: {path: /etc/os-release}, register: s, failed_when: not s.stat.islnk}`, 0, ""},
		"shell link":         {`{file: {path: /bin/sh, src: bash, state: link}}`, 8, "is a link on a real host"},
		"carriage return":    {`{copy: {dest: /srv/s, mode: "755", content: "#!/bin/sh\r\ntrue\r\n"}}, {command: /srv/s}`, 2, "FAILED"},
		"reload":             {`{apt: {name: cron}}, {service: {name: cron, state: started}}, {service: {name: cron, state: reloaded}}`, 8, "cron"},
		"open sudoers":       {`{copy: {dest: /etc/sudoers.d/a, mode: "666", content: "nobody ALL=(ALL) NOPASSWD: ALL\n"}}, {command: su -s /bin/sh nobody -c 'sudo -n true'}`, 2, "a password is required"},
		"fetched":            {`{fetch: {src: /etc/hostname, dest: got, flat: true}}, {copy: {src: got, dest: /srv/got}}`, 8, "stand-in"},
		"stock group":        {`{user: {name: bob, groups: "sudo,netdev"}}`, 8, "the group netdev is not modelled"},
		"no group":           {`{user: {name: bob, groups: shop}}`, 2, "Group shop does not exist"},
		"stock id":           {`{group: {name: shop, gid: 101}}`, 8, "the id 101"},
		"tool":               {`{apt: {name: git}}`, 0, ""},
		"version":            {`{apt: {name: "nginx=1.26.3-3"}}`, 8, "versions"},
		"source":             {`{copy: {dest: /etc/apt/sources.list.d/a.list, content: x}}, {apt: {update_cache: true}}`, 8, "a.list was not read"},
		"no package":         {`{cron: {name: a, job: id}}`, 8, "the package cron is not installed"},
		"stock service":      {`{service: {name: dbus, enabled: true}}`, 8, "the service dbus is not modelled"},
		"no service":         {`{service: {name: shop, state: started}}`, 2, "Could not find the requested service"},
		"daemon":             {`{copy: {dest: /etc/systemd/system/a.service, content: "[Service]\nExecStart=/bin/false"}}, {service: {name: a, state: started}}`, 8, "nothing run"},
		"good site":          {fmt.Sprintf(site, "server { listen 8080; location / { return 204; } }", test+", "+restart), 0, ""},
		"broken site":        {fmt.Sprintf(site, "server { listne 80 }}}", test), 2, `in /etc/nginx/conf.d/a.conf:1`},
		"broken restart":     {fmt.Sprintf(site, "gzip on;", restart), 2, "nginx.service failed"},
		"unknown in site":    {fmt.Sprintf(site, "server { listne 80; }", restart), 8, "nginx -t did not fully check listne"},
		"unknown variable":   {fmt.Sprintf(site, "server { return 200 $nope; }", test), 8, "nginx -t did not fully check return"},
		"fact":               {`{setup: }, {debug: {msg: "{{ ansible_nvme0 }}"}}`, 8, "only some of a real host's facts"},
		"variable":           {`{setup: }, {debug: {msg: "{{ shop }}"}}`, 2, "'shop' is undefined"},
		"selinux":            {`{selinux: {state: disabled}}`, 8, "SELinux is not modelled"},
		"disk":               {`{filesystem: {dev: /dev/sdb, state: absent}}`, 8, "disks are not modelled"},
		"firewalld":          {`{firewalld: {service: http, state: enabled}}`, 8, "firewalld needs is not modelled"},
		"bashism":            {`{shell: "[[ -d /tmp ]]"}`, 8, "sh was given bash's syntax"},
		"bash":               {`{shell: "[[ -d /tmp ]]", args: {executable: /bin/bash}}`, 0, ""},
		"builtin":            {`{shell: "ulimit -n || true"}`, 8, "ulimit is not modelled"},
		"own program":        {`{command: /opt/shop/run}`, 2, "No such file"},
		"network":            {`{uri: {url: "http://shop.example.test/"}, ignore_errors: true}`, 8, "a network connection is not modelled"},
		"job":                {`{shell: "perl || true", async: 30, poll: 1}`, 8, "(inconclusive: perl is not modelled)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "p.yml", rootPlay(c.tasks), "s.sh", "#!/bin/sh\nif perl -v; then exit 1; fi\n")
			for _, mode := range []string{"agent", "shell", "files", "pipelined"} {
				expect(t, dir, "shevek playbook -i a, p.yml --sim --delivery "+mode, c.status, c.says)
			}
		})
	}
}

func TestAFirmFailureOutweighsADoubt(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", rootPlay(`{command: "{{ 'perl' if inventory_hostname == 'a' else 'false' }}"}`),
		"once.yml", rootPlay(`{shell: "perl || true", run_once: true}, {fail: , when: inventory_hostname == 'b'}`),
		"change.yml", rootPlay(`{shell: "perl || true"}, {command: id}`), "firm.yml", rootPlay(`{command: id}, {shell: "perl || true"}`))
	expect(t, dir, "shevek playbook -i a,b p.yml --sim", 2, "fatal: [b]: FAILED! =>")
	expect(t, dir, "shevek playbook -i a,b p.yml --sim-fault refused@b", 4)
	expect(t, dir, "shevek playbook -i a,b once.yml --sim", 8)
	expect(t, dir, "shevek playbook -i a, change.yml --sim --expect-no-changes", 8)
	expect(t, dir, "shevek playbook -i a, firm.yml --sim --expect-no-changes", 6)
}

func TestDoubtsInEveryFormat(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", rootPlay(`{shell: "perl || true", changed_when: false}, {shell: "{{ 'plan' + 'ted' }} || true", no_log: true}`))
	const play, run = " shevek playbook -i a, p.yml --sim", "shevek run a -i a, --sim -m shell -a 'if frobnicate --busy; then exit 1; fi'"
	expect(t, dir, run, 8, "a | CHANGED (inconclusive: frobnicate is not modelled) | rc=0 >>")
	expect(t, dir, run+" -o", 8, "a | CHANGED (inconclusive: frobnicate is not modelled) | rc=0 | (stdout)")
	shown := expect(t, dir, "ANSIBLE_DISPLAY_OK_HOSTS=0"+play, 8, "ok: [a] (inconclusive: perl is not modelled)", "(inconclusive: the reason is hidden by no_log)")
	shown += expect(t, dir, "ANSIBLE_STDOUT_CALLBACK=ansible.posix.jsonl"+play, 8, `"shevek_inconclusive":["perl is not modelled"]`)
	expect(t, dir, "JUNIT_OUTPUT_DIR=junit ANSIBLE_CALLBACKS_ENABLED=junit"+play, 8)
	report := string(must(os.ReadFile(must(filepath.Glob(dir + "/junit/*.xml"))(t)[0]))(t))
	if !strings.Contains(report, `<skipped message="inconclusive: perl is not modelled">`) || strings.Contains(shown+report, "planted") {
		t.Errorf("the mark is missing, or no_log has leaked:\n%s%s", shown, report)
	}
}

func TestADescribedNodeDoubtsOnlyWhatIsNotDescribed(t *testing.T) {
	t.Parallel()
	dir := project(t, "fleet.yml", `
version: 1
nodes:
- {hosts: b, users: {ops: {sudo: nopasswd}}}
- hosts: a
  systemd: true
  users: {ops: {sudo: nopasswd}}
  replies: [{command: psql *}]
  services: {shop: {enabled: true}}
  files: {/etc/profile: "", /etc/systemd/system/shop.service: "[Install]\nWantedBy=multi-user.target"}
  repository: {cart: {service: true}}
`, "p.yml", rootPlay(`{apt: {name: cart}}, {service: {name: cart, state: started}}, {copy: {dest: /etc/cart.conf, content: x}}, {service: {name: cart, state: restarted}}`))
	const run = "shevek run -i a, --sim fleet.yml a -b "
	expect(t, dir, run+"-m shell -a 'psql -l && cat /etc/profile && systemctl is-enabled shop'", 0)
	expect(t, dir, "shevek run -i b, --sim fleet.yml b -b -m shell -a 'echo Bogus yes >>/etc/ssh/sshd_config; service ssh restart'", 8, "a real init script may not report")
	expect(t, dir, run+"-m apt -a name=postgresql", 8, "the package postgresql is not modelled, and a real host may find it")
	expect(t, dir, "shevek playbook -i a, --sim fleet.yml p.yml", 8, "changed: [a]\n\nTASK [copy]", "the service cart was started with a configuration that nothing checked")
}

func TestSettingsThatCannotHoldAreRefused(t *testing.T) {
	t.Parallel()
	for settings, says := range map[string]string{
		"distribution: alpine-3.22, systemd: true":                   "systemd cannot be true for alpine",
		"distribution: rocky-9, faults: [dpkg-lock]":                 "dpkg-lock cannot hold for rocky",
		"faults: [failing-service=ngnix]":                            "names ngnix, which is no service",
		"services: {shop.timer: {running: true}}":                    "not shop.timer",
		"users: {ops: {shell: /bin/zsh}}":                            "/bin/zsh, is not on the node",
		"users: {ops: {shell: /bin/sh}}, faults: [noisy-login]":      "noisy-login cannot hold for ops",
		"users: {ops: }, files: {/home/ops/a: x}, faults: [no-home]": "no-home cannot hold for ops",
		"users: {ops: }, files: {/etc/passwd: x}":                    "the user ops cannot hold",
		"files: {/etc/sudoers: x}, faults: [requiretty]":             "requiretty cannot hold",
		"files: {/etc/ssh/sshd_config: x}, faults: [max-sessions]":   "max-sessions cannot hold",
		"files: {/a: {content: x, owner: shop}}":                     "there is no user shop",
		"packages: [acl], faults: [no-setfacl]":                      "no-setfacl cannot hold",
		"packages: [postgresql]":                                     "no package 'postgresql'",
	} {
		dir := project(t, "fleet.yml", "{version: 1, nodes: [{hosts: a, "+settings+"}]}")
		expect(t, dir, "shevek run -i a, --sim fleet.yml a -m ping", 1, says)
	}
}
