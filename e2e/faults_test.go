package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// fault is something wrong with a host. What real Ansible does there, on a container, is
// recorded in faultRecord.
type fault struct {
	name   string
	setUp  string            // run as root on a container
	flags  string            // of every ad-hoc command
	access func(*lab.Access) // spoils the way in
	probes []string          // beside ping and copy
	// autoFails lists the probes that fail under auto delivery too, or is "all".
	autoFails string
	diagnosis string // the causes that diagnose names, with pipelining on
}

const (
	asPasswordUser = "-e ansible_user=" + lab.PasswordUser
	withPassword   = asPasswordUser + " -e ansible_become_password=" + lab.Password
	requireTTY     = "echo 'Defaults requiretty' >/etc/sudoers.d/tty"
	reloadSSHD     = "; pkill -HUP -o -x sshd; sleep 0.2; until ss -ltn | grep -q :22; do sleep 0.1; done"
)

func tmpfsHome(options string) string {
	return "mount -t tmpfs -o uid=$(id -u ops),mode=700," + options + " none /home/ops"
}

func faults() []fault {
	return []fault{
		{name: "none", setUp: "true", probes: []string{"raw", "script"}},
		{name: "requiretty", diagnosis: "requiretty", setUp: requireTTY, probes: []string{"raw", "script"}},
		{name: "requiretty with password", diagnosis: "requiretty", setUp: requireTTY, flags: withPassword},
		{name: "sudo password missing", diagnosis: "missing-password", setUp: "true", flags: asPasswordUser, autoFails: "all"},
		{name: "sudo password wrong", diagnosis: "wrong-password", setUp: "true", flags: asPasswordUser + " -e ansible_become_password=wrong", autoFails: "all"},
		{name: "not in sudoers", diagnosis: "missing-password", setUp: "rm /etc/sudoers.d/lab", flags: asPasswordUser, autoFails: "all"},
		{name: "not in sudoers with password", diagnosis: "not-in-sudoers", setUp: "rm /etc/sudoers.d/lab", flags: withPassword, autoFails: "all"},
		{name: "noexec home", diagnosis: "noexec", setUp: tmpfsHome("noexec") + "; mount -t tmpfs -o noexec none /root", probes: []string{"script"}},
		{name: "noexec", diagnosis: "noexec", setUp: tmpfsHome("noexec") + "; for d in /root /tmp /var/tmp; do mount -t tmpfs -o noexec none $d; done",
			probes: []string{"script"}, autoFails: "script"},
		{name: "home out of blocks", diagnosis: "full-disk", setUp: tmpfsHome("size=4k") + "; head -c 4096 /dev/zero >/home/ops/fill"},
		{name: "home out of inodes", diagnosis: "no-inodes", setUp: tmpfsHome("nr_inodes=1")},
		{name: "home read-only", diagnosis: "read-only", setUp: tmpfsHome("ro")},
		{name: "home missing", diagnosis: "no-home", setUp: "rm -r /home/ops"},
		{name: "destination full", setUp: "mount -t tmpfs -o size=4k none /opt; echo old >/opt/probe", autoFails: "copy"},
		{name: "no python", diagnosis: "no-python", setUp: "rm /usr/bin/python3*", probes: []string{"raw", "script"}},
		{name: "no sftp", diagnosis: "no-sftp", setUp: "sed -i /^Subsystem/d /etc/ssh/sshd_config" + reloadSSHD},
		{name: "noisy login", diagnosis: "noisy-login", setUp: "echo 'echo Welcome' >/home/ops/.bashrc", probes: []string{"raw"}},
		{name: "one session", setUp: "echo 'MaxSessions 1' >/etc/ssh/sshd_config.d/one.conf" + reloadSSHD},
		{name: "unprivileged become", setUp: "chmod 777 /opt", flags: "--become-user dev"},
		{name: "unprivileged become without setfacl", diagnosis: "no-setfacl", setUp: "chmod 777 /opt; rm /usr/bin/setfacl", flags: "--become-user dev"},
		{name: "changed host key", diagnosis: "host-key", setUp: "true", autoFails: "all", access: func(a *lab.Access) {
			other, _ := lab.NewKey()
			a.Endpoints = []lab.Endpoint{{Name: "n1", Addr: a.Endpoints[0].Addr, HostKey: other.Public}}
		}},
		{name: "refused port", diagnosis: "refused", setUp: "true", flags: "-e ansible_port=1", autoFails: "all"},
		{name: "failed login", diagnosis: "failed-login", setUp: ": >/etc/ssh/lab_authorized_keys", autoFails: "all"},
	}
}

// probes are the ad-hoc commands that a fault is tried with. Each copy has new content.
func probes() map[string]string {
	return map[string]string{
		"ping": "-m ping", "copy": `-m copy -a "dest=/opt/probe content=$RANDOM$RANDOM"`, "raw": "-m raw -a 'id -un'", "script": "-m script -a probe.sh",
	}
}

// causes are the words by which an operator tells one failure from another.
func causes() []string {
	return []string{
		"you must have a tty to run sudo", "Missing sudo password", "Incorrect sudo password", "is not in the sudoers file",
		"No start of json char found", "Failed to get information on remote file", "Permission denied", `"rc": 126`, `"rc": 127`,
		"The module interpreter", "not found", "failed to transfer file", "No space left on device", "Read-only file system",
		"Failed to create temporary directory", "Failed to replace", "Failed to set permissions on the temporary files", "chmod: invalid mode",
		"sftp transfer mechanism failed", "scp transfer mechanism failed", "Welcome", "Host key verification failed", "Connection refused",
	}
}

// outcome is how one probe went.
type outcome struct {
	Status string   `json:"status"`
	Exit   int      `json:"exit"`
	Causes []string `json:"causes,omitempty"`

	output string
}

func outcomeOf(out lab.Output) outcome {
	o := outcome{Exit: out.Status, output: out.Stdout + out.Stderr}
	if match := regexp.MustCompile(`(?m)^n1 \| ([A-Z]+)`).FindStringSubmatch(out.Stdout); match != nil {
		o.Status = match[1]
	}
	for _, cause := range causes() {
		if strings.Contains(o.output, cause) {
			o.Causes = append(o.Causes, cause)
		}
	}
	return o
}

// agrees allows o to name more of the cause of a failure than want does.
func (o outcome) agrees(want outcome) bool {
	lacks := slices.ContainsFunc(want.Causes, func(cause string) bool { return !slices.Contains(o.Causes, cause) })
	return o.Status == want.Status && o.Exit == want.Exit && !lacks && (o.Exit != 0 || len(o.Causes) == len(want.Causes))
}

// trial is one probe of a fault, with pipelining off or on.
type trial struct{ key, probe, script string }

func (f fault) trials() (trials []trial) {
	for _, probe := range append([]string{"ping", "copy"}, f.probes...) {
		for _, pipelining := range []string{"off", "on"} {
			trials = append(trials, trial{
				key: f.name + ", " + probe + ", pipelining " + pipelining, probe: probe,
				script: fmt.Sprintf("ANSIBLE_PIPELINING=%s ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3 %s-b %s %s", pipelining, adHoc, probes()[probe], f.flags),
			})
		}
	}
	return trials
}

// workdir returns the folder from which the fault's trials run against the node n1.
func (f fault) workdir(t *testing.T, access lab.Access) string {
	if f.access != nil {
		f.access(&access)
	}
	return workdir(t, access, map[string]string{"probe.sh": "#!/bin/sh\nid -un\n"})
}

var faultRecord = filepath.Join("testdata", "faults.json")

func recordedFaults(t *testing.T) (outcomes map[string]outcome) {
	check(t, json.Unmarshal(must(os.ReadFile(faultRecord))(t), &outcomes))
	return outcomes
}

// compare has run do each trial, and holds it to what real Ansible did on a container.
func (f fault) compare(t *testing.T, run func(script string) lab.Output) {
	recorded := recordedFaults(t)
	for _, trial := range f.trials() {
		want, ok := recorded[trial.key]
		if got := outcomeOf(run(trial.script)); !ok || !got.agrees(want) {
			t.Errorf("%s: got %s, exit %d, %q; Ansible gave %s, exit %d, %q\n%s",
				trial.key, got.Status, got.Exit, got.Causes, want.Status, want.Exit, want.Causes, got.output)
		}
	}
}

// checkShevek tries a fault under ansible delivery, and then under the modes that work around it.
func (f fault) checkShevek(t *testing.T, dir string) {
	run := func(mode, script string) lab.Output { return execute(t, dir, "bash", "-c", script+" --delivery "+mode) }
	f.compare(t, func(script string) lab.Output { return run("ansible", script) })
	for _, trial := range f.trials() {
		if !strings.HasSuffix(trial.key, "on") {
			continue
		}
		if got, fails := outcomeOf(run("auto", trial.script)), f.autoFails == "all" || f.autoFails == trial.probe; fails != (got.Exit != 0) {
			t.Errorf("%s, under auto: exit %d\n%s", trial.key, got.Exit, got.output)
		}
	}
}
