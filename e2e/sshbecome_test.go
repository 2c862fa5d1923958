//go:build containers

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

func TestBecomeMethods(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.AwkwardRecipe()})
	must(fleet.Nodes[0].Sh(t.Context(), `rm /usr/bin/setfacl; useradd -m app; useradd -m guest
		printf '%s:`+lab.Password+`\n' root app guest | chpasswd -c SHA256
		printf 'permit nopass ops\npermit dev\n' >/etc/doas.conf
		echo 'export PROFILED=yes' | tee -a /root/.profile >>/home/app/.profile`))(t)
	tests := map[string]func(sshSetup){"chdir": func(s sshSetup) {
		s.expect(adHoc+"-b -a pwd -e ansible_sudo_chdir=/usr", 0, ">>\n/usr\n")
	}, "not permitted": func(s sshSetup) {
		s.expect(adHoc+"-b -m ping --become-method doas -e ansible_user=guest", 2, "doas: Operation not permitted")
	}, "no prompt": func(s sshSetup) {
		s.expect(adHoc+"-b -m ping -T 1 -e '{ansible_become_exe: sleep 9 ||}'", 4, "UNREACHABLE", "Timeout (3s) waiting for privilege escalation prompt")
	}}
	for name, method := range map[string]struct{ choose, login, missing, wrong string }{
		"sudo":    {"", "-i", "Missing sudo password", "Incorrect sudo password"},
		"sudo-rs": {"-e ansible_become_exe=sudo-rs", "-i", "interactive authentication is required", "Incorrect sudo password"},
		"su":      {"--become-method su", "-l", "Missing su password", "Incorrect su password"},
		"doas":    {"--become-method community.general.doas", "", "doas: Authentication required", "doas: Authentication failed"},
	} {
		const asDev = " -e ansible_user=dev "
		tests[name] = func(s sshSetup) {
			s.write("controls", strings.Repeat("\x03\x04\r\n~.\x11\x13\x7f\xff", 9000))
			s.write("site.yml", strings.ReplaceAll(becomePlay, "www-data", "app"))
			password := asDev + "-e ansible_become_password=" + lab.Password
			for _, mode := range []string{"shell", "agent"} {
				s.expect("ansible-playbook -i nodes.ini site.yml -e mode="+name+mode+" --delivery "+mode+" "+method.choose+password, 0, "ok=5")
				s.expect(adHoc+"-b --become-user app -m copy -a 'src=controls dest=~/"+name+mode+"' --delivery "+mode+" "+method.choose+password, 0, `"owner": "app"`)
				if method.login != "" {
					s.expect(adHoc+`-b -m shell -a 'echo $PROFILED $PWD' -e '{ansible_become_flags: `+method.login+`}' --delivery `+mode+" "+method.choose+password, 0, ">>\nyes /root\n")
				}
			}
			s.expect(adHoc+"-b -a 'id -un' --delivery ansible "+method.choose+password, 0, ">>\nroot\n")
			if name != "su" {
				s.expect(adHoc+"-b -a 'id -un' "+method.choose, 0, ">>\nroot\n")
			}
		}
		for _, mode := range []string{"auto", "ansible"} {
			// With this time limit, a prompt that is waited for would outlast the test.
			run := adHoc + "-b -m ping -T 900 --delivery " + mode + " " + method.choose + asDev
			tests[name+" refuses "+mode] = func(s sshSetup) {
				s.expect(run, 2, "FAILED", method.missing)
				if strings.HasPrefix(name, "sudo") {
					s.expect(run+"-e ansible_become_flags=-i", 2, "FAILED", "Missing sudo password")
				}
				s.expect(run+"-e ansible_become_password=wrong", 2, "FAILED", method.wrong)
			}
		}
	}
	runSetups(t, fleet, tests)
}

// TestContainerConnections has a script stand in for podman, whose exec takes the same words as docker's.
func TestContainerConnections(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe()})
	id := fleet.Nodes[0].ID()
	dir := workdir(t, fleet.Access, map[string]string{
		"site.yml": strings.ReplaceAll(becomePlay, "www-data", "ops") + "    - {expect: {command: sh -c 'read -p Name x; echo $x', responses: {Name: me}}, when: mode != 'shell'}\n",
		"controls": strings.Repeat("\x03\x04\r\n~.\x10\x11\x13\x7f\xff", 9000),
	})
	check(t, os.WriteFile(filepath.Join(dir, "podman"), []byte("#!/bin/sh\n[ \"$1\" = --remote ] && shift && exec docker \"$@\"\n"), 0o755))
	inside := " -i n1, -e ansible_host=" + id + " "
	for _, mode := range []string{"shell", "agent"} {
		expect(t, dir, "ansible-playbook site.yml -c community.docker.docker -u dev"+inside+"-e 'ansible_become_password="+lab.Password+" mode="+mode+"' --delivery "+mode, 0, "failed=0")
	}
	const say = `ansible all -m shell -a 'echo $(id -un) $PWD $A' `
	expect(t, dir, say+"-c docker -vvv"+inside, 0, "ESTABLISH DOCKER CONNECTION FOR USER: None", ">>\nroot /\n")
	expect(t, dir, say+"-c docker -i n1, -e '{ansible_docker_host: "+id+", ansible_docker_user: ops, ansible_docker_working_dir: /usr, "+
		"ansible_docker_extra_env: {A: b c}, ansible_docker_extra_args: --log-level error}'", 0, ">>\nops /usr b c\n")
	expect(t, dir, "ansible all -m copy -a 'src=controls dest=/tmp/staged' --delivery files -c docker"+inside, 0, "CHANGED")
	expect(t, dir, "ansible all -m raw -a 'echo out; echo err >&2' -o -c docker"+inside, 0, `(stdout) out\n (stderr) err\n`)
	expect(t, dir, say+"-c docker -i "+id+"-gone,", 4, "UNREACHABLE", "No such container")
	podman := "-u ops -e ansible_podman_extra_args=--remote" + inside
	expect(t, dir, "PATH=$PWD:$PATH "+say+"-c podman "+podman, 0, ">>\nops /\n")
	expect(t, dir, say+"-c containers.podman.podman -e ansible_podman_executable=./podman "+podman, 0, ">>\nops /\n")
	expect(t, dir, say+"-c podman -e ansible_podman_executable=./none "+podman, 2, "command not found in PATH")
	check(t, os.WriteFile(filepath.Join(dir, "stop.yml"), []byte(playHead+"  tasks: [{ping: }, {local_action: command docker kill "+id+"}, {ping: }]\n"), 0o644))
	expect(t, dir, "ansible-playbook stop.yml -c docker"+inside, 4, "UNREACHABLE", "ok=2")
}
