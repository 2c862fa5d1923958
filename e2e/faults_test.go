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
	"time"

	"shevek/e2e/lab"
	"shevek/simnode"
)

// fault is something wrong with a host. What real Ansible does there, on a container, is
// recorded in faultRecord.
type fault struct {
	name   string
	setUp  string                        // run as root on a container
	sim    simnode.Fault                 // which stands for setUp and access on the simulator
	flags  string                        // of every ad-hoc command
	access func(*testing.T, *lab.Access) // spoils the way in
	probes []string                      // beside ping and copy
	// autoFails lists the probes that fail under auto delivery too, or is "all".
	autoFails string
	diagnosis string // the causes that diagnose names, with pipelining on
}

const (
	asPasswordUser = "-e ansible_user=" + lab.PasswordUser
	withPassword   = asPasswordUser + " -e ansible_become_password=" + lab.Password
	requireTTY     = "echo 'Defaults requiretty' >/etc/sudoers.d/tty"
	holdDpkgLock   = `setsid python3 -c 'import fcntl, time; f = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(f, fcntl.LOCK_EX); ` +
		`open("/run/held", "w"); time.sleep(3600)' >/dev/null 2>&1 & until [ -e /run/held ]; do sleep 0.1; done`
	reloadSSHD = "; pkill -HUP -o -x sshd; sleep 0.2; until ss -ltn | grep -q :22; do sleep 0.1; done"
)

func tmpfsHome(options string) string {
	return "mount -t tmpfs -o uid=$(id -u ops),mode=700," + options + " none /home/ops"
}

func faults() []fault {
	return []fault{
		{name: "none", setUp: "true", probes: []string{"raw", "script"}},
		{name: "requiretty", sim: "requiretty", diagnosis: "requiretty", setUp: requireTTY, probes: []string{"raw", "script"}},
		{name: "requiretty with password", sim: "requiretty", diagnosis: "requiretty", setUp: requireTTY, flags: withPassword},
		{name: "sudo password missing", diagnosis: "missing-password", setUp: "true", flags: asPasswordUser, autoFails: "all"},
		{name: "sudo password wrong", diagnosis: "wrong-password", setUp: "true", flags: asPasswordUser + " -e ansible_become_password=mistaken", autoFails: "all"},
		{name: "not in sudoers", sim: "not-in-sudoers", diagnosis: "missing-password", setUp: "rm /etc/sudoers.d/lab", flags: asPasswordUser, autoFails: "all"},
		{name: "not in sudoers with password", sim: "not-in-sudoers", diagnosis: "not-in-sudoers", setUp: "rm /etc/sudoers.d/lab", flags: withPassword, autoFails: "all"},
		{name: "noexec home", sim: "noexec=/home/ops,/root", diagnosis: "noexec", setUp: tmpfsHome("noexec") + "; mount -t tmpfs -o noexec none /root", probes: []string{"script"}},
		{name: "noexec", sim: "noexec", diagnosis: "noexec", setUp: tmpfsHome("noexec") + "; for d in /root /tmp /var/tmp; do mount -t tmpfs -o noexec none $d; done",
			probes: []string{"script"}, autoFails: "script"},
		{name: "home out of blocks", sim: "full-disk", diagnosis: "full-disk", setUp: tmpfsHome("size=4k") + "; head -c 4096 /dev/zero >/home/ops/fill"},
		{name: "home out of inodes", sim: "no-inodes", diagnosis: "no-inodes", setUp: tmpfsHome("nr_inodes=1")},
		{name: "home read-only", sim: "read-only", diagnosis: "read-only", setUp: tmpfsHome("ro")},
		{name: "home missing", sim: "no-home", diagnosis: "no-home", setUp: "rm -r /home/ops"},
		{name: "destination full", sim: "full-disk=/opt", diagnosis: "full-mount", setUp: "mount -t tmpfs -o size=4k none /opt; echo old >/opt/probe", autoFails: "copy"},
		{name: "no python", sim: "no-python", diagnosis: "no-python", setUp: "rm /usr/bin/python3*", probes: []string{"raw", "script"}},
		{name: "no sftp", sim: "no-sftp", diagnosis: "no-sftp", setUp: "sed -i /^Subsystem/d /etc/ssh/sshd_config" + reloadSSHD},
		{name: "noisy login", sim: "noisy-login", diagnosis: "noisy-login", setUp: "echo 'echo Welcome' >/home/ops/.bashrc", probes: []string{"raw"}},
		{name: "one session", sim: "max-sessions", setUp: "echo 'MaxSessions 1' >/etc/ssh/sshd_config.d/one.conf" + reloadSSHD},
		{name: "unprivileged become", setUp: "chmod 777 /opt", flags: "--become-user dev"},
		{name: "unprivileged become without setfacl", sim: "no-setfacl", diagnosis: "no-setfacl", setUp: "chmod 777 /opt; rm /usr/bin/setfacl", flags: "--become-user dev"},
		{name: "changed host key", sim: "changed-host-key", diagnosis: "host-key", setUp: "true", autoFails: "all", access: func(_ *testing.T, a *lab.Access) {
			other, _ := lab.NewKey()
			a.Endpoints = []lab.Endpoint{{Name: "n1", Addr: a.Endpoints[0].Addr, HostKey: other.Public}}
		}},
		{name: "refused port", sim: "refused", diagnosis: "refused", setUp: "true", autoFails: "all", access: func(t *testing.T, a *lab.Access) {
			closed := serve(t, simnode.Fleet{Nodes: []simnode.Node{{Name: "n1", Faults: []simnode.Fault{simnode.Refused}}}})
			a.Endpoints = closed.Endpoints // a port that is ours, and where nothing listens
		}},
		{name: "failed login", sim: "failed-login", diagnosis: "failed-login", setUp: ": >/etc/ssh/lab_authorized_keys", autoFails: "all"},
		{name: "hanging connection", sim: "hang", diagnosis: "timed-out", setUp: "kill -STOP $(cat /run/sshd.pid)", flags: "-T 1", autoFails: "all"},
		{name: "latency", sim: "latency=10ms", setUp: "true", access: func(t *testing.T, a *lab.Access) {
			slow := must(lab.StartProxy(a.Endpoints[0].Addr, 10*time.Millisecond))(t)
			t.Cleanup(slow.Close)
			a.Endpoints = []lab.Endpoint{{Name: "n1", Addr: slow.Addr(), HostKey: a.Endpoints[0].HostKey}}
		}},
		{name: "dropped connection", sim: "drop-after=0", diagnosis: "unreachable", setUp: `echo 'kill -KILL $PPID' >/home/ops/.bashrc`, autoFails: "all"},
		{name: "dpkg lock", sim: "dpkg-lock", diagnosis: "package-lock", setUp: holdDpkgLock, probes: []string{"apt"}, autoFails: "apt"},
		{name: "failing service", sim: "failing-service=nginx", probes: []string{"service"}, autoFails: "service",
			setUp: "apt-get install -y nginx; sed -i 's/listen 80/listen 22/' /etc/nginx/sites-available/default"},
	}
}

// probes are the ad-hoc commands that a fault is tried with. Each copy has new content.
func probes() map[string]string {
	return map[string]string{
		"ping": "-m ping", "copy": `-m copy -a "dest=/opt/probe content=$RANDOM$RANDOM"`, "raw": "-m raw -a 'id -un'", "script": "-m script -a probe.sh",
		"apt": "-m apt -a 'name=hello lock_timeout=1'", "service": "-m service -a 'name=nginx state=started'",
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
		"Connection timed out during banner exchange", "Unable to acquire the dpkg frontend lock", "nginx failed!",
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
		f.access(t, &access)
	}
	return workdir(t, access, map[string]string{"probe.sh": "#!/bin/sh\nid -un\n"})
}

var faultRecord = filepath.Join("testdata", "faults.json")

func recordedFaults(t *testing.T) (outcomes map[string]outcome) {
	check(t, json.Unmarshal(must(os.ReadFile(faultRecord))(t), &outcomes))
	return outcomes
}

// compareTrials has run do each trial, and holds it to what real Ansible did on a container.
func compareTrials(t *testing.T, trials []trial, run func(script string) lab.Output) {
	recorded := recordedFaults(t)
	for _, trial := range trials {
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
	trials := f.trials()
	if testing.Short() {
		trials = trials[len(trials)-2:] // the last probe, with pipelining off and on
	}
	compareTrials(t, trials, func(script string) lab.Output { return run("ansible", script) })
	for _, trial := range trials {
		if !strings.HasSuffix(trial.key, "on") {
			continue
		}
		if got, fails := outcomeOf(run("auto", trial.script)), f.autoFails == "all" || f.autoFails == trial.probe; fails != (got.Exit != 0) {
			t.Errorf("%s, under auto: exit %d\n%s", trial.key, got.Exit, got.output)
		}
	}
}
