package finding

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"shevek/core/python"
	"shevek/core/system"
	"shevek/core/value"
)

// The subjects of AboutLogin.
const (
	LoginName   = "name"
	loginGroups = "groups"
	LoginError  = "error"
)

func (v *interviewer) takeSession(a *system.Answer) {
	v.self = a.Host.User
	if !v.Become {
		v.Login = v.self.Name
	} else if name, ok := python.LookupEnv(a.Process.Env, "SUDO_USER"); ok {
		v.Login = name
	}
	if v.Login != "" {
		v.answer(AboutLogin, LoginName, v.Login)
	}
	if !a.Host.Now.IsZero() {
		v.answer(AboutClock, "", clockAnswer(time.Until(a.Host.Now)))
	}
	if !v.LessPrivileged {
		v.answer(AboutUmask, "", fmt.Sprintf("%04o", a.Process.Umask))
		searched, _ := python.LookupEnv(a.Process.Env, "PATH")
		v.answer(AboutSearchPath, "", searched)
		v.answer(AboutProxy, "in the environment", proxyAnswer(strings.Join(a.Process.Env, "\n")))
	}
}

func clockAnswer(ahead time.Duration) string {
	const tolerance, day = 5 * time.Minute, 24 * time.Hour
	way := "ahead"
	if ahead < 0 {
		way = "behind"
	}
	switch off := ahead.Abs(); {
	case off < tolerance:
		return isRight
	case off < time.Hour:
		return "minutes " + way
	case off < day:
		return "hours " + way
	default:
		return fmt.Sprintf("%d days %s", off.Round(day)/day, way)
	}
}

var proxySetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^[ \t]*(?:export )?((?:(?:https?|ftp|all|no)_)?proxy[ \t]*=|(?:Acquire::\w+::)?Proxy(?:::\S+)?[ \t]+)(.*)$`)
})

// proxyAnswer returns the settings in a text that name a proxy, without any user and password.
func proxyAnswer(text string) string {
	var settings []string
	for _, match := range proxySetting().FindAllStringSubmatch(text, maxSubjects) {
		address := strings.Trim(match[2], `"'; `)
		if at := strings.LastIndex(address, "@"); at >= 0 {
			address = address[at+1:]
		}
		settings = append(settings, match[1]+address)
	}
	slices.Sort(settings)
	return cmp.Or(strings.Join(settings, ", "), None)
}

func (v *interviewer) askSettings() {
	v.next.Text("/etc/os-release", func(text string) { v.answer(AboutRelease, "", Distribution(text)) })
	v.next.Text("/sys/fs/selinux/enforce", func(text string) {
		v.answer(AboutSELinux, "", cmp.Or(map[string]string{"0": "permissive", "1": "enforcing"}[text], "disabled"))
	})
	v.next.Text("/proc/self/limits", v.takeLimits)
	if v.trust {
		v.askTrust()
	}
	if v.names == nil && !v.packaging {
		return
	}
	v.next.Text("/etc/resolv.conf", func(text string) {
		v.answer(AboutResolver, "", cmp.Or(strings.Join(wordsAfter(text, "nameserver"), ", "), None))
	})
	v.next.Text("/etc/hosts", func(text string) {
		for _, name := range v.names {
			v.answer(AboutName, name, hostsAnswer(text, name))
		}
	})
}

// askTrust asks which authorities the host trusts, beyond and with those of its distribution.
func (v *interviewer) askTrust() {
	for _, dir := range []string{"/usr/local/share/ca-certificates", "/etc/pki/ca-trust/source/anchors"} {
		v.next.Path(system.PathQuery{Path: dir, List: true}, func(f *system.File) {
			v.answer(AboutTrust, "in "+dir, cmp.Or(strings.Join(f.Names, ", "), None))
		})
	}
	for _, bundle := range []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"} {
		v.next.Path(system.PathQuery{Path: bundle, Sum: "sha256"}, func(f *system.File) {
			v.answer(AboutTrust, "in "+bundle, fmt.Sprintf("sha256 %.8s", cmp.Or(f.Sum, None)))
		})
	}
}

// wordsAfter returns the second word of each line that starts with first.
func wordsAfter(text, first string) (words []string) {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == first {
			words = append(words, fields[1])
		}
	}
	return words
}

func hostsAnswer(hosts, name string) string {
	for line := range strings.Lines(hosts) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(fields[1:], name) {
			return fields[0] + " by /etc/hosts"
		}
	}
	return "not in /etc/hosts"
}

func (v *interviewer) takeLimits(table string) {
	const ample = 4096 // the limit of processes follows the memory
	for line := range strings.Lines(table) {
		for _, name := range []string{"open files", "processes", "file size", "address space"} {
			rest, found := strings.CutPrefix(line, "Max "+name)
			if fields := strings.Fields(rest); found && len(fields) > 0 && !v.LessPrivileged {
				soft := fields[0]
				if n, err := strconv.Atoi(soft); name == "processes" && (err != nil || n >= ample) {
					soft = "ample"
				}
				v.answer(AboutLimit, "of "+name, soft)
			}
		}
	}
}

func pythonAnswer(out system.Output) string {
	if version, found := strings.CutPrefix(strings.TrimSpace(string(out.Stdout)), "Python "); found {
		return MinorVersion(version)
	}
	return "does not start"
}

// The words of the answers about accounts.
const (
	HomeLead  = "home "
	ShellLead = ", shell "
	Exists    = "exists"
)

// IsNumber reports whether text has only digits.
func IsNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

func (v *interviewer) askAccounts() {
	users := slices.Clone(v.users)
	if v.Login != "" {
		users = append(users, v.Login)
	}
	uids := map[string]int{}
	for _, name := range users {
		v.next.user(name, func(u *system.User) {
			if u != nil {
				uids[name] = u.UID
			}
			switch {
			case u == nil:
				v.answer(AboutUser, name, Missing)
			case IsNumber(name):
				v.answer(AboutUser, name, "is "+u.Name)
			default:
				v.answer(AboutUser, name, HomeLead+u.Home+ShellLead+u.Shell)
			}
		})
	}
	if slices.ContainsFunc(v.users, func(name string) bool { return name != "root" }) {
		v.askProcesses(uids)
	}
	for _, name := range v.groups {
		v.next.group(name, func(g *system.Group) {
			switch {
			case g == nil:
				v.answer(AboutGroup, name, Missing)
			case IsNumber(name):
				v.answer(AboutGroup, name, "is "+g.Name)
			default:
				v.answer(AboutGroup, name, Exists)
			}
		})
	}
	if v.self.UID != 0 && !v.LessPrivileged {
		v.run(func(out system.Output) {
			groups := strings.Fields(string(out.Stdout))
			slices.Sort(groups)
			v.answer(AboutLogin, loginGroups, strings.Join(groups, ", "))
		}, "id", "-Gn")
	}
}

// askSudo asks only where the task has used sudo itself, because the host logs it.
func (v *interviewer) askSudo() {
	if v.sudo && v.tools["sudo"] != "" && !v.LessPrivileged {
		v.next.Command(ListSudo(), func(out system.Output) { v.answer(AboutSudo, "", sudoAnswer(out)) })
	}
}

// listener is a TCP socket that takes connections.
type listener struct{ port, uid, inode string }

func (v *interviewer) askPorts() {
	v.next.Text("/proc/net/tcp*", func(table string) {
		if table == "" {
			return
		}
		for _, port := range v.ports {
			v.answer(AboutPort, port, Free)
		}
		listeners := v.listenersIn(table)
		for _, l := range listeners {
			v.answer(AboutPort, l.port, InUse)
			v.next.user(l.uid, func(u *system.User) {
				if u != nil {
					v.answer(AboutPort, l.port, InUse+" by user "+u.Name)
				}
			})
		}
		v.askListeners(listeners)
	})
}

// InUse starts the answer for a port on which something listens.
const InUse = "in use"

// listenersIn leaves out the ports that the kernel hands out, unless the task names them.
func (v *interviewer) listenersIn(table string) (listeners []listener) {
	const listening, firstEphemeral, maxListeners = "0A", 32768, 100
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 10 || fields[3] != listening || !IsNumber(fields[7]+fields[9]) || len(listeners) == maxListeners {
			continue
		}
		_, hex, _ := strings.Cut(fields[1], ":")
		number, err := strconv.ParseUint(hex, 16, 16)
		if port := fmt.Sprint(number); err == nil && (number < firstEphemeral || slices.Contains(v.ports, port)) {
			listeners = append(listeners, listener{port, fields[7], fields[9]})
		}
	}
	return listeners
}

// askListeners finds the programs that hold the sockets, as far as the session may see them.
func (v *interviewer) askListeners(listeners []listener) {
	const script = `ls -l /proc/[0-9]*/fd 2>/dev/null | grep -E "^/proc/|socket:\[($1)\]"`
	ports := map[string]string{}
	var inodes []string
	for _, l := range listeners {
		ports["socket:["+l.inode+"]"] = l.port
		inodes = append(inodes, l.inode)
	}
	if inodes == nil {
		return
	}
	v.run(func(out system.Output) {
		pid := ""
		named := map[string]bool{}
		for _, line := range value.SplitLines(string(out.Stdout)) {
			if rest, isHeading := strings.CutPrefix(line, "/proc/"); isHeading {
				pid = strings.TrimSuffix(rest, "/fd:")
			} else if port := ports[line[strings.LastIndex(line, " ")+1:]]; port != "" && !named[port] && IsNumber(pid) {
				named[port] = true
				v.askName(pid, func(name string) { v.answer(AboutPort, port, InUse+" by "+name) })
			}
		}
	}, "sh", "-c", script, "sh", strings.Join(inodes, "|"))
}

// askName gives use the name of a process, if it is still there.
func (v *interviewer) askName(pid string, use func(string)) {
	v.next.Text(commFile(pid), func(name string) {
		if name != "" {
			use(name)
		}
	})
}

// Distribution returns ID-VERSION_ID from the text of os-release.
func Distribution(osRelease string) string {
	fields := map[string]string{}
	for _, line := range value.SplitLines(osRelease) {
		name, text, _ := strings.Cut(line, "=")
		fields[name] = value.Unquote(text)
	}
	return strings.TrimSuffix(cmp.Or(fields["ID"], "unknown")+"-"+fields["VERSION_ID"], "-")
}

// MinorVersion cuts a version after its second number.
func MinorVersion(version string) string {
	parts := strings.Split(version, ".")
	return strings.Join(parts[:min(2, len(parts))], ".")
}
