//go:build containers

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// keepRealPayloads has an ansible-core write py, an AnsiballZ file, and ps, a PowerShell payload, in a new folder.
func keepRealPayloads(t *testing.T, recipe lab.Recipe) string {
	dir := workdir(t, lab.Access{}, map[string]string{"mine.ps1": "#!powershell\n#Requires -Module Ansible.ModuleUtils.Legacy\nExit-Json @{}\n"})
	check(t, os.WriteFile(dir+"/ssh", []byte("#!/bin/sh\ncat >"+dir+"/ps\n"), 0o755))
	reference := startReference(t, lab.Reference{Recipe: recipe, Shared: []string{dir}})
	must(reference.Sh(t.Context(), "cd "+dir+`; export LC_ALL=C.UTF-8
		ANSIBLE_KEEP_REMOTE_FILES=1 ANSIBLE_REMOTE_TMP=$PWD/tmp ansible localhost -m lineinfile -a "{\"path\": \"$PWD/out\", \"create\": true, \"line\": \"é 'a' password=hush\"}"
		cp tmp/*/AnsiballZ_lineinfile.py py; rm out
		ansible all -i w, -M . -m mine -a 'a=b password=hush' -e "ansible_shell_type=powershell ansible_ssh_executable=$PWD/ssh ansible_pipelining=true" || true`))(t)
	return dir
}

func TestRealPayloads(t *testing.T) {
	t.Parallel()
	dirs := map[string]string{"2.14": keepRealPayloads(t, lab.OldReferenceRecipe()), "2.19": keepRealPayloads(t, lab.ReferenceRecipe())}
	for version, dir := range dirs {
		for file, want := range map[string]struct{ format, module, entry, secret string }{
			"py": {"ansiballz", "lineinfile", "ansible/modules/lineinfile.py", "line"},
			"ps": {"powershell", "mine", "Ansible.ModuleUtils.Legacy.psm1", "password"},
		} {
			var got struct {
				Format, Version, Module string
				Secrets                 []string
				Entries                 []struct{ Name string }
			}
			text := expect(t, dir, "shevek payload inspect --json "+file, 0)
			check(t, json.Unmarshal([]byte(text), &got))
			if got.Format != want.format || !strings.HasPrefix(got.Version, version) || got.Module != want.module || !slices.Equal(got.Secrets, []string{want.secret}) ||
				!slices.Contains(got.Entries, struct{ Name string }{want.entry}) || strings.Contains(text+expect(t, dir, "shevek payload inspect "+file, 0, want.entry), "hush") {
				t.Errorf("%s of %s:\n%s", file, version, text)
			}
			expect(t, dir, "shevek payload inspect --reveal "+file, 0, "hush")
			expect(t, dir, "shevek payload extract "+file+" && test -s "+file+".d/"+want.entry+" && cat "+file+".d/args.json", 0, "hush", "secrets in clear")
		}
		expect(t, dir, "shevek payload run py && shevek payload run py -a line=other && shevek payload run py -C -a line=not && cat out", 0, "é 'a' password=hush\nother\n")
		expect(t, dir, "shevek payload run ps", 1, "Windows hosts are not supported")
		expect(t, dir, "head -c 100000 py >cut; shevek payload inspect cut", 1, "damaged")
	}
	expect(t, dirs["2.14"], "shevek payload diff py py", 0)
	expect(t, dirs["2.14"], "shevek payload diff py "+dirs["2.19"]+"/py", 1, `- version: "2.14`, `+ args.path: "`+dirs["2.19"], "+ entries.ansible/module_utils/basic.py")
}

const ownModule = `from ansible.module_utils.basic import AnsibleModule
import os
m = AnsibleModule({"word": {"default": "unset"}}, supports_check_mode=True)
lines = os.popen("ps -eo args").read()
m.exit_json(said="%s %s %s" % (m.params["word"], m.check_mode, os.getuid()), shown=m.params["word"] in lines, room=m.tmpdir)
`

func TestAnsiballZRunsOnAHost(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.Nodes("n1")...)
	n := awkwardNode{T: t, node: fleet.Nodes[0], dir: workdir(t, fleet.Access, map[string]string{"mine.py": ownModule, "sent": "sent\n"})}
	for version, recipe := range map[string]lab.Recipe{"old": lab.OldReferenceRecipe(), "new": lab.ReferenceRecipe()} {
		reference := startReference(t, lab.Reference{Recipe: recipe, Shared: []string{n.dir}})
		must(reference.Sh(t.Context(), "cd "+n.dir+"; export LC_ALL=C.UTF-8 ANSIBLE_KEEP_REMOTE_FILES=1 ANSIBLE_REMOTE_TMP=/tmp/kept; mkdir "+version+`
			ansible localhost -M . -m mine -a word=first
			ansible localhost -m copy -a 'src=sent dest=/tmp/missing/sent' || true
			find /tmp/kept -type f -exec cp {} `+version+` ';'`))(t)
		run := "shevek payload run -i nodes.ini --on n1 " + version
		n.expect(run+"/AnsiballZ_mine.py", 0, `"said": "first False 1000"`, `"shown": false`)
		n.expect(run+`/AnsiballZ_mine.py -b --check -a '{"word": "é\\ '"'"'"}'`, 0, `"said": "\u00e9\\ ' True 0"`)
		n.expect(run+"/AnsiballZ_mine.py --unset word", 0, `"said": "unset`)
		n.expect(run+"/AnsiballZ_mine.py --sim", 2, "simulated host has no Python")
		n.expect(run+"/AnsiballZ_copy.py", 2, "/tmp/missing does not exist")
		n.expect(run+"/AnsiballZ_copy.py --sim -a dest=/tmp/sent", 0, `"changed": true`)
		n.expect(run+"/AnsiballZ_copy.py -b -a dest=/srv/"+version, 0, `"changed": true`)
		n.expect("rm -f "+version+"/source "+version+"/.source*; "+run+"/AnsiballZ_copy.py", 1, "not beside it")
		n.sh("find /tmp/kept -maxdepth 0 -empty -delete") // the payloads' remote_tmp
	}
	if got := n.sh("cat /srv/old /srv/new; find /home /root /tmp /var/tmp | grep -i -e shevek -e ansible -e kept || true"); got != "sent\nsent\n" {
		t.Errorf("the host has %q", got)
	}
}

const keptPlay = `
- hosts: n1
  gather_facts: false
  become: true
  tasks:
    - shell: echo $WORD >>/tmp/log
      environment: {WORD: again}
    - copy: {content: "{{ sealed }}", dest: /tmp/sealed}
    - {command: echo hush, no_log: true}
    - copy: {src: tree, dest: /tmp}
    - script: tree/a.sh /tmp/scripted
`

func TestKeptPayloads(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.Nodes("n1")...)
	n := awkwardNode{T: t, node: fleet.Nodes[0], dir: workdir(t, fleet.Access, map[string]string{"site.yml": keptPlay, "pw": "pw"})}
	n.expect(`mkdir tree; echo 'echo ran >$1' >tree/a.sh; echo b >tree/b; ansible-vault encrypt_string --vault-password-file pw -n sealed hush >vars.yml`, 0)
	text := expect(t, n.dir, "ANSIBLE_KEEP_REMOTE_FILES=1 ansible-playbook -i nodes.ini site.yml -e @vars.yml --vault-password-file pw", 0,
		"Shevek_shell.sh (holds no known secret)", "Shevek_copy.sh (holds vault values", "Shevek_command.sh (holds no_log values)")
	kept := regexp.MustCompile(`n1:(\S+)`).FindAllStringSubmatch(text, -1)
	if len(kept) != 5 || strings.Contains(text, "hush") {
		t.Fatal(text)
	}
	n.sh("rm -r /tmp/sealed /tmp/tree /tmp/scripted; chmod 666 /tmp/log; su ops -c 'sh " + kept[0][1] + "'")
	for _, path := range kept[1:] {
		n.sh("sh " + path[1])
	}
	if got := n.sh("cd /tmp; cat log sealed tree/b scripted"); got != "again\nagain\nhushb\nran\n" {
		t.Errorf("the payloads made %q", got)
	}

	run := realAnsible(t, n.dir)
	if out := run("ANSIBLE_KEEP_REMOTE_FILES=1 " + adHoc + "-b --become-user dev -m ping -a data=token=hush"); out.Status != 0 {
		t.Fatal(out)
	}
	n.sh("mkdir -p /home/ops/.ansible/tmp/mine /srv/precious; ln -s /srv/precious /var/tmp/ansible-tmp-1-1; echo x >/srv/precious/x")
	scan := "shevek payload scan n1 -i nodes.ini "
	if text := expect(t, n.dir, scan, 0, "AnsiballZ_ping.py: ping, SECRETS in data", "folders=6 payloads=6 with_secrets=3 removed=0"); strings.Contains(text, "hush") {
		t.Error(text)
	}
	n.expect(scan+"-u dev -e ansible_user=www-data", 4, "Failed to connect")
	n.expect(scan+"-b --delete --older-than 1h", 0, "folders=0")
	n.expect(scan+"-b --delete --json", 0, `"removed": true`)
	n.expect(scan+"-b", 0, "folders=0")
	n.sh("test -d /home/ops/.ansible/tmp/mine -a -f /srv/precious/x")
}

// TestTraceIsAnsibles compares the commands that each sends, up to the payload's own.
func TestTraceIsAnsibles(t *testing.T) {
	t.Parallel()
	dir := workdir(t, containers(t, "n1", "n2"), nil)
	steps := func(trace string) (found []string) {
		for line := range strings.Lines(trace) {
			step := regexp.MustCompile(`> (?:PUT|SSH: EXEC.*?(-tt )?[^-]*/bin/sh -c \W+(echo ~ops|umask 77 && mkdir -p|chmod u\+rwx|setfacl -m u:dev:r-x|sudo -H -S -n  -u \w+|rm -f -r))`).FindStringSubmatch(line)
			if step != nil {
				found = append(found, step[1]+step[2])
			}
		}
		return found
	}
	run := realAnsible(t, dir)
	for _, flags := range []string{"-b", "-b --become-user dev", "-b -e ansible_pipelining=true", "-b -e ansible_remote_tmp='/tmp/$USER'"} {
		script := adHoc + "-m ping -vvv -e ansible_python_interpreter=/usr/bin/python3 " + flags
		got, want := steps(expect(t, dir, script+" --delivery ansible", 0, "ESTABLISH SSH CONNECTION FOR USER: ops")), steps(run(script).Stdout)
		if !slices.Equal(got, want) || len(want) == 0 {
			t.Errorf("%s: got %q, and Ansible sent %q", flags, got, want)
		}
	}
	check(t, os.WriteFile(filepath.Join(dir, "groups.ini"), []byte("[fast]\nn2\n[fast:vars]\nansible_pipelining=true\n"), 0o644))
	if text := expect(t, dir, "ansible -i nodes.ini -i groups.ini all -m ping -vvv --delivery ansible", 0, "<n1> PUT", "<n1> SSH: EXEC /bin/sh -c 'echo FOUND"); strings.Contains(text, "<n2> PUT") {
		t.Error(text)
	}
	for _, method := range []string{"sftp", "piped", "scp", "scp --scp-extra-args=-O"} {
		expect(t, dir, adHoc+`--delivery files -m copy -a "dest=/tmp/x content=$RANDOM" -e ansible_ssh_transfer_method=`+method+" 2>&1 | grep -v WARNING -c && "+
			adHoc+"-m shell -a 'ls -A .ansible/tmp | wc -l; test -s /tmp/x && rm /tmp/x'", 0, ">>\n0\n")
	}
}

func TestDropbearWithBusyBox(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.AwkwardRecipe(), Server: `
		mkdir -p /opt/box /home/ops/.ssh; busybox --install -s /opt/box; cp /etc/ssh/lab_authorized_keys /home/ops/.ssh/authorized_keys
		dropbearconvert openssh dropbear /etc/ssh/lab_host_key /etc/dropbear-key; usermod -s /bin/sh ops; usermod -s /bin/sh www-data
		rm /usr/bin/python3* /usr/lib/openssh/sftp-server /usr/bin/bash
		for p in /opt/box/*; do [ ! -e /usr/bin/${p##*/} ] || [ ${p##*/} = busybox ] || busybox ln -sf busybox /usr/bin/${p##*/}; done
		echo Server listening on; exec dropbear -F -E -r /etc/dropbear-key`})
	n := awkwardNode{T: t, node: fleet.Nodes[0], dir: workdir(t, fleet.Access, map[string]string{"site.yml": becomePlay, "controls": controlBytes()})}
	n.sh("stat --help 2>&1 | grep BusyBox; for i in $(seq 100); do ss -ltn | grep -q :22 && break; sleep 0.1; done")
	for _, setUp := range []string{"true", requireTTY} {
		n.sh(setUp + "; rm -rf /root/* /var/cache/shevek")
		for _, mode := range []string{"auto", "shell", "agent"} {
			n.expect("ansible-playbook -i nodes.ini site.yml --delivery "+mode+" -e mode="+mode, 0, "ok=5")
		}
	}
}

// TestAgentAvoidsAnAwkwardHome has the agent run from /var/tmp.
func TestAgentAvoidsAnAwkwardHome(t *testing.T) {
	for _, f := range faults() {
		if strings.Contains(f.name, "home") {
			t.Run(f.name, func(t *testing.T) {
				t.Parallel()
				node, dir := f.startContainer(t)
				expect(t, dir, adHoc+"-m ping -vvv --delivery agent && "+adHoc+"-m ping -vvv | grep 'ping (agent)'", 0)
				must(node.Sh(t.Context(), "test -x /var/tmp/shevek-*/agent-*"))(t)
			})
		}
	}
}

func TestWaysToShareWithoutSetfacl(t *testing.T) {
	t.Parallel()
	_, dir := fault{setUp: "rm /usr/bin/setfacl; groupadd both; usermod -aG both ops; usermod -aG both dev"}.startContainer(t)
	const ping = adHoc + "-m ping -b --become-user dev --delivery files -vvv -e "
	expect(t, dir, ping+"ansible_common_remote_group=both", 0, "chgrp both")
	expect(t, dir, ping+"ansible_shell_allow_world_readable_temp=true", 0, "chmod a+rx", "world-readable")
	expect(t, dir, ping+`'{"ansible_admin_users": ["dev"]}'`, 2, "/home/ops/.ansible/tmp", "Permission denied")
}
