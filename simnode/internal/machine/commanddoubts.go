package machine

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/interp"

	"shevek/core/value"
	"shevek/simnode/internal/simutil"
)

// isDelivery reports whether the shell that called a handler is the one through which Shevek's
// modules reach the machine. What that looks for is no task's concern.
func isDelivery(ctx context.Context) bool {
	return interp.HandlerCtx(ctx).Env.Get(deliveryVariable).IsSet()
}

// deliveryVariable is set, and not exported, by the first lines that such a shell is sent.
const deliveryVariable = "_m"

// servesModules is isDelivery between two statements.
func (s *shell) servesModules() bool { return s.runner.Vars[deliveryVariable].IsSet() }

// DoubtPath doubts a path that the model lacks and, if its content matters, one that it abridges.
func (p Process) DoubtPath(name string, content bool) {
	if !path.IsAbs(name) {
		name = path.Join(p.FS.Dir, name)
	}
	switch {
	case strings.HasPrefix(name, "/proc/self/") || name == "/dev/fd": // a session's first script asks
	case p.Machine.lacks(name):
		p.Doubt(lackingPath(name))
	case p.Machine.invents(name):
		p.Doubt(inventedPath(name))
	case content && p.Machine.abridges(name):
		p.Doubt(abridgedPath(name))
	}
}

// doubtShellPath is DoubtPath for what a shell looks at by itself.
func (p Process) doubtShellPath(ctx context.Context, name string, content bool) {
	if !isDelivery(ctx) {
		p.DoubtPath(name, content)
	}
}

// doubtOperands doubts the paths, programs and accounts that a command names, and the model lacks.
func (p Process) doubtOperands(args []string) {
	const (
		readers = `awk base64 cat cmp cut diff du egrep fgrep find gawk grep head ls mawk md5sum sed sha1sum sha256sum sha512sum sort tail tar uniq wc`
		lookers = `[ chattr chgrp chmod chown cp dd df getfacl gzip install ln lsattr mkdir mountpoint mv readlink realpath rm rmdir setfacl stat tee test touch unzip`
	)
	name := path.Base(args[0])
	if p.Machine.hasReply(name) {
		return
	}
	reads := simutil.OneOf(name, readers) && !findsWritablePrograms(args)
	for i, operand := range args[1:] {
		switch {
		case name == "which" && !strings.HasPrefix(operand, "-"):
			p.doubtProgram(operand, p.Getenv("PATH"))
		case simutil.OneOf(name, "chgrp chown getent gpasswd id su useradd usermod"), name == "sudo" && args[i] == "-u":
			p.doubtAccounts(operand)
		}
		operand = strings.TrimPrefix(operand, "if=")
		if simutil.OneOf(name, "awk egrep fgrep gawk grep mawk") && simutil.OneOf(operand, "/etc/passwd /etc/group") && p.Machine.hasBaseAccounts() {
			p.doubtSoughtAccounts(path.Base(operand), args[1:])
		} else if (simutil.OneOf(name, readers) || simutil.OneOf(name, lookers)) && p.namesPath(operand) {
			p.DoubtPath(operand, reads)
		}
	}
}

// findsWritablePrograms reports whether a command looks under /usr only for files that a group or everybody may
// write. A new host has none, so those that the model lacks make no difference.
func findsWritablePrograms(args []string) bool {
	return path.Base(args[0]) == "find" && writableSearch().MatchString(strings.Join(args[1:], " "))
}

var writableSearch = value.LazyRegexp(`^(-[LP] )?(/(usr|s?bin)(/[\w/]*)? )+(-type f -perm [-/]([go]+\+w|0*(2|20|22))|-perm [-/]([go]+\+w|0*(2|20|22)) -type f)$`)

// doubtSoughtAccounts doubts a search of a file of accounts only if it names one that a package may have added.
func (p Process) doubtSoughtAccounts(database string, args []string) {
	for word := range strings.FieldsFuncSeq(strings.Join(args, " "), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '_' }) {
		if doubt := p.Machine.lackingAccount(database, word); doubt != "" {
			p.Doubt(doubt)
		}
	}
}

// namesPath tells a path from an option or a pattern, as far as that can be done without parsing them.
func (p Process) namesPath(operand string) bool {
	return operand != "" && operand[0] != '-' && !strings.ContainsAny(operand, " \n{}$|^")
}

func (p Process) doubtAccounts(operand string) {
	for name := range strings.FieldsFuncSeq(operand, func(r rune) bool { return r == ':' || r == ',' }) {
		if doubt := p.Machine.lackingAccount("passwd", name); doubt != "" && p.Machine.Group(name) == nil {
			p.Doubt(doubt)
		}
	}
}

// doubtProgram doubts the answer to a question for a program, if it is not found. Delivery asks
// for setsid, and does without.
func (p Process) doubtProgram(name, search string) {
	if _, err := p.Find(name, search); err != nil && name != "setsid" && !p.Machine.isReallyAbsent(path.Base(name)) {
		p.Doubt(name + " is not modelled, and a real host may have it")
	}
}

// isReallyAbsent is true of a program that the machine would have had, if it had been described so.
func (m *Machine) isReallyAbsent(name string) bool {
	_, known := m.world.programs[name]
	return known || strings.HasPrefix(name, "python") || name == "platform-python"
}

func (m *Machine) hasReply(program string) bool {
	return slices.ContainsFunc(m.Spec.Replies, func(r Reply) bool {
		name, _, _ := strings.Cut(r.Command, " ")
		return path.Base(name) == program
	})
}

// doubtEffect doubts the uses of programs that keep what they are given, and neither check nor apply it.
func (p Process) doubtEffect(program string) {
	has := func(words string) bool {
		return slices.ContainsFunc(p.Args[1:], func(arg string) bool { return simutil.OneOf(arg, words) })
	}
	switch {
	case simutil.OneOf(program, "iptables ip6tables") && has("-A -I -P -R --append --insert --policy --replace"),
		program == "ufw" && has("allow default deny enable limit reject reload"):
		p.Doubt("the firewall's rules were neither fully checked nor applied")
	case program == "mount" && len(p.Args) > 1:
		p.Doubt("mount changed only the table of mounts")
	case program == "sysctl" && (has("-w --write -p --load --system") || strings.Contains(strings.Join(p.Args, " "), "=")):
		p.Doubt("the kernel did not check the values that sysctl set")
	case program == "apt-key":
		p.Doubt("apt-key is assumed to be there, though it needs gnupg and is gone from Debian 13")
	}
}

// doubtUnpackaged doubts a program that every machine has, and that a real host may lack until its
// package is installed.
func (p Process) doubtUnpackaged(program string) {
	var packages string // any of which brings it
	switch program {
	case "crontab":
		packages = "cron cronie"
	case "debconf-get-selections":
		packages = "debconf-utils"
	case "gpg":
		packages = "gnupg gnupg2 gpg"
	case "iptables", "ip6tables":
		packages = "iptables ufw"
	case "locale-gen":
		packages = "locales"
	case "pip":
		packages = "python3-pip python3-venv virtualenv"
	case "ufw", "unzip":
		packages = program
	case "virtualenv":
		packages = "python3-venv virtualenv"
	default:
		return
	}
	if names := strings.Fields(packages); !slices.ContainsFunc(names, p.Machine.Installed) {
		p.Doubt(program + " is assumed to be there, though the package " + names[0] + " is not installed")
	}
}
