package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/diagnose/finding"
)

// Cause is something wrong with a host.
type Cause string

// The causes. The first are those for which Ansible calls a host unreachable.
const (
	Refused         Cause = "refused"
	TimedOut        Cause = "timed-out"
	UnknownName     Cause = "unknown-name"
	HostKey         Cause = "host-key"
	LoginFailed     Cause = "failed-login"
	ExpiredPassword Cause = "expired-password"
	Unreachable     Cause = "unreachable"
	NoHome          Cause = "no-home"
	ReadOnly        Cause = "read-only"
	Unwritable      Cause = "unwritable"
	NoInodes        Cause = "no-inodes"

	BadSettings     Cause = "bad-settings"
	Stuck           Cause = "stuck"
	OldPython       Cause = "old-python"
	NoShell         Cause = "no-shell"
	FullDisk        Cause = "full-disk"
	NoSetfacl       Cause = "no-setfacl"
	RequireTTY      Cause = "requiretty"
	MissingPassword Cause = "missing-password"
	WrongPassword   Cause = "wrong-password"
	NotInSudoers    Cause = "not-in-sudoers"
	SudoersList     Cause = "sudoers-list"
	BecomeFailed    Cause = "become-failed"
	NoPython        Cause = "no-python"

	NoExec        Cause = "noexec"
	NoisyLogin    Cause = "noisy-login"
	NoSFTP        Cause = "no-sftp"
	FullMount     Cause = "full-mount"
	ReadOnlyMount Cause = "read-only-mount"
	PackageLock   Cause = "package-lock"

	TaskFailed Cause = "task-failed" // in a run, for none of the causes above
)

// about is what a report says of a cause.
type about struct {
	title, effect, remedy string
	setting               string // a line of variables that mends it, if there is one
	unreachable           bool
	autoCopes             bool // auto delivery works around it
}

func (c Cause) about() about {
	const down, noTmp = "The host is unreachable.", "Ansible cannot make its temporary folder: every task fails, or with pipelining every one that sends a file."
	const become, moveTmp = "Every task with become fails.", "ansible_remote_tmp: /tmp/.ansible-$USER"
	return map[Cause]about{
		Refused:         {title: "the connection is refused", effect: down, remedy: "Check ansible_host and ansible_port, and that sshd is running.", unreachable: true},
		TimedOut:        {title: "the connection times out", effect: down, remedy: "Check that the host is up, and that no firewall drops the connection.", unreachable: true},
		UnknownName:     {title: "the name does not resolve", effect: down, remedy: "Correct the name, or set ansible_host.", unreachable: true},
		HostKey:         {title: "the host key is unknown or has changed", effect: down, remedy: "Verify the key, then correct known_hosts; ssh-keygen -R HOST forgets an old one.", unreachable: true},
		LoginFailed:     {title: "the login is refused", effect: down, remedy: "Check ansible_user, and that its key is in authorized_keys.", unreachable: true},
		ExpiredPassword: {title: "the login user's password has expired", effect: down, remedy: "Set a new one, or end its ageing with chage.", unreachable: true},
		Unreachable:     {title: "the connection fails", effect: down, remedy: "Try ssh -v to one of these hosts.", unreachable: true},
		NoHome:          {"the login user has no home", noTmp, "Make the home, or move remote_tmp.", moveTmp, true, true},
		ReadOnly:        {"remote_tmp is on a read-only file system", noTmp, "Look in the kernel's log for why it is read-only, or move remote_tmp.", moveTmp, true, true},
		Unwritable:      {"the login user cannot write to remote_tmp", noTmp, "Give the folder to that user, or move remote_tmp.", moveTmp, true, true},
		NoInodes:        {"remote_tmp is out of inodes", noTmp, "Remove small files there, or move remote_tmp.", moveTmp, true, true},
		FullDisk: {"remote_tmp is out of space", "Ansible cannot transfer files: every task fails, or with pipelining every one that sends a file.",
			"Free some space, or move remote_tmp.", moveTmp, false, true},
		BadSettings: {title: "the connection settings make no sense", effect: "Every task fails.", remedy: "Correct the variable that the message names."},
		Stuck:       {title: "the login works, but commands hang", effect: "Every task hangs.", remedy: "Look at the shell's start-up files, and for a home on a dead network mount."},
		OldPython: {title: "its Python is older than 3.8", effect: "ansible-core 2.19 cannot run modules there.", autoCopes: true,
			remedy: "Install a later Python, or use an older ansible-core."},
		NoShell: {title: "the login shell runs no commands", effect: "Every task fails.", remedy: "Give the login user a POSIX shell."},
		NoSetfacl: {title: "there is no setfacl for an unprivileged become user", remedy: "Install the acl package.", autoCopes: true,
			effect: "Ansible cannot share its files with that user: every such task fails, or with pipelining every one that sends a file."},
		RequireTTY: {title: "sudo needs a terminal (requiretty)", effect: "With pipelining, Ansible gives it none, so every task with become fails.",
			remedy: "Remove 'Defaults requiretty' from sudoers, or turn pipelining off for these hosts.", setting: pipeliningVar + ": false", autoCopes: true},
		MissingPassword: {title: "become asks for a password, and none is given", effect: become,
			remedy: "Give it with -K or ansible_become_password. sudo also asks a user who is not in sudoers at all."},
		WrongPassword: {title: "the become password is wrong", effect: become, remedy: "Set ansible_become_password for these hosts, in a vault."},
		NotInSudoers:  {title: "sudoers does not allow the login user", effect: become, remedy: "Add the user to sudoers, or log in as another."},
		SudoersList: {title: "sudoers allows only a list of commands", effect: become,
			remedy: "Allow the user ALL commands: become runs a shell, which no list can name."},
		FullMount: {title: "a file system is full", effect: "Tasks that write there fail.", remedy: "Free some space or inodes there."},
		ReadOnlyMount: {title: "a file system is read-only", effect: "Tasks that write there fail.",
			remedy: "Unless that is meant, look in the kernel's log for why, and remount it."},
		PackageLock: {title: "a package manager's lock is held", effect: "Package tasks wait for it, and then fail.",
			remedy: "Wait for the process that holds it, which lslocks names, or raise the task's lock_timeout."},
		BecomeFailed: {title: "become fails", effect: become, remedy: "Check become_method, become_user and become_flags."},
		NoPython: {title: "there is no Python", effect: "Under Ansible only raw and script work.", autoCopes: true,
			remedy: "Install python3 with a raw task, or correct ansible_python_interpreter."},
		NoExec: {title: "remote_tmp is mounted noexec", effect: "Ansible's script tasks fail with status 126.",
			remedy: "Move remote_tmp, or give those tasks an executable, such as /bin/sh."},
		NoisyLogin: {title: "the login prints text", effect: "SFTP fails, so Ansible warns and sends files more slowly, and the text enters the output of raw.",
			remedy: "Have the shell's start-up files print only when it is interactive.", autoCopes: true},
		NoSFTP: {title: "there is no SFTP", effect: "Ansible warns, and sends files more slowly.", remedy: "Enable the subsystem, or skip the attempts.",
			setting: "ansible_ssh_transfer_method: piped", autoCopes: true},
	}[c]
}

const pipeliningVar = "ansible_pipelining"

// causes returns what would make Ansible fail on the host, in the order in which it would meet
// them, and what would only trouble it.
func (h *Host) causes() (failing, troubling []Cause) {
	if h.Down != "" {
		return []Cause{h.Down}, nil
	}
	add := func(list *[]Cause, found bool, cause Cause) {
		if found && cause != "" {
			*list = append(*list, cause)
		}
	}
	if len(h.Folders) > 0 {
		tmp := h.Folders[h.usedFolder()]
		add(&failing, true, h.causeAt(tmp))
		add(&troubling, tmp.NoExec, NoExec)
	}
	add(&failing, h.Become.LacksSetfacl, NoSetfacl)
	if h.Pipelining || !h.Terminal {
		add(&failing, true, h.Become.Plain)
		add(&failing, h.Become.WithTTY != h.Become.Plain, h.Become.WithTTY)
	} else {
		add(&failing, true, h.Become.WithTTY)
		add(&troubling, h.Become.Plain == RequireTTY && h.Become.allowsPipelining, RequireTTY)
	}
	add(&failing, h.Python == "", NoPython)
	add(&failing, h.hasOldPython(), OldPython)
	add(&troubling, h.Noisy, NoisyLogin)
	add(&troubling, h.SFTP == No && !h.Noisy, NoSFTP)
	for _, cause := range []Cause{FullMount, ReadOnlyMount, PackageLock} {
		add(&troubling, h.obstructed(cause, failing) != nil, cause)
	}
	return failing, troubling
}

// obstructed returns the paths that have one of the causes that only some tasks meet. It leaves out
// the mount of remote_tmp, if the host is failing for that.
func (h *Host) obstructed(cause Cause, failing []Cause) (paths []string) {
	if cause == PackageLock {
		return h.Locks
	}
	for _, m := range h.Mounts {
		told := len(h.Folders) > 0 && h.Folders[h.usedFolder()].Mount == m.Path && slices.Contains(failing, h.causeAt(h.Folders[h.usedFolder()]))
		if !told && m.ReadOnly == (cause == ReadOnlyMount) {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

// usedFolder is the index of the one that payloads go to.
func (h *Host) usedFolder() int {
	if h.Become.Unprivileged && len(h.Folders) > 1 {
		return 1
	}
	return 0
}

func (h *Host) hasOldPython() bool {
	var major, minor int
	_, err := fmt.Sscanf(h.Python, "%d.%d", &major, &minor)
	return err == nil && (major < 3 || major == 3 && minor < 8)
}

// causeAt returns why no file can be put in a folder, or "".
func (h *Host) causeAt(f Folder) Cause {
	switch {
	case !f.Writable && h.HomeMissing && len(f.Path) < len(h.Login.Home) && f.Name == h.Folders[0].Name:
		return NoHome
	case f.ReadOnly:
		return ReadOnly
	case !f.Writable:
		return Unwritable
	case f.NoInodes():
		return NoInodes
	case f.Full():
		return FullDisk
	}
	return ""
}

// Level says how a check went.
type Level string

// The levels.
const (
	Neutral Level = "info"
	Good    Level = "ok"
	Trouble Level = "warning"
	Bad     Level = "failed"
)

// Check is one thing that was asked of a host. Hosts are compared by Value.
type Check struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Level  Level  `json:"level"`
	Detail string `json:"detail,omitempty"`
}

// checks returns all that was found.
func (h *Host) checks() []Check {
	verdict := func(name string, cause Cause, level Level) Check {
		if cause == "" {
			return Check{Name: name, Value: "ok", Level: Good}
		}
		return Check{Name: name, Value: string(cause), Level: level}
	}
	checks := []Check{verdict("connection", h.Down, Bad), {Name: "pipelining", Value: map[bool]string{true: "on", false: "off"}[h.Pipelining], Level: Neutral}}
	if h.Down != "" {
		return checks
	}
	if b := h.Become; b.Method != "" {
		plain := map[bool]Level{true: Bad, false: Trouble}[h.Pipelining || !h.Terminal || b.WithTTY != ""]
		checks = append(checks, verdict(b.Method+" without a tty", b.Plain, plain), verdict(b.Method+" with a tty", b.WithTTY, Bad))
	}
	for i, f := range h.Folders {
		check := verdict(f.Name, h.causeAt(f), map[bool]Level{true: Bad, false: Trouble}[i == h.usedFolder()])
		if check.Level == Good && f.NoExec {
			check = verdict(f.Name, NoExec, Trouble)
		}
		check.Detail = f.Path + " on " + cmp.Or(f.Mount, "an unknown mount")
		if f.Space != nil {
			check.Detail += fmt.Sprintf(", %d MB and %d inodes free", f.Free()>>20, f.Space.InodesFree)
		}
		checks = append(checks, check)
	}
	for _, cause := range []Cause{FullMount, ReadOnlyMount, PackageLock} {
		check := Check{Name: string(cause), Value: "ok", Level: Good}
		if paths := h.obstructed(cause, nil); paths != nil {
			check.Value = strings.Join(paths, ", ")
			check.Level = Trouble
		}
		checks = append(checks, check)
	}
	python := Check{Name: "python", Value: finding.MinorVersion(h.Python), Level: Good, Detail: h.PythonPath}
	if h.Python == "" {
		python.Value = "none"
		python.Level = Bad
	} else if h.hasOldPython() {
		python.Level = Bad
	}
	checks = append(checks, python, verdict("login output", map[bool]Cause{true: NoisyLogin}[h.Noisy], Trouble))
	if h.SFTP != "" {
		checks = append(checks, verdict("sftp", map[Answer]Cause{No: NoSFTP}[h.SFTP], Trouble))
	}
	return append(checks, Check{Name: "login user", Value: h.Login.Name, Level: Neutral},
		Check{Name: "shell", Value: h.Login.Shell, Level: Neutral, Detail: "/bin/sh is " + h.Shell}, Check{Name: "distribution", Value: h.Distribution, Level: Neutral})
}
