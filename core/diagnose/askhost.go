package diagnose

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

// The subjects of aboutLogin.
const (
	loginName   = "name"
	loginGroups = "groups"
	loginError  = "error"
)

func (v *interviewer) takeSession(a *system.Answer) {
	v.self = a.Host.User
	if v.asLogin || v.target.Become.User == "" {
		v.login = v.self.Name
	} else if name, ok := python.LookupEnv(a.Process.Env, "SUDO_USER"); ok {
		v.login = name
	}
	if v.login != "" {
		v.answer(aboutLogin, loginName, v.login)
	}
	if !a.Host.Now.IsZero() {
		v.answer(aboutClock, "", clockAnswer(time.Until(a.Host.Now)))
	}
	if !v.lessPrivileged {
		v.answer(aboutUmask, "", fmt.Sprintf("%04o", a.Process.Umask))
		searched, _ := python.LookupEnv(a.Process.Env, "PATH")
		v.answer(aboutSearchPath, "", searched)
		v.answer(aboutProxy, "in the environment", proxyAnswer(strings.Join(a.Process.Env, "\n")))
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
	return cmp.Or(strings.Join(settings, ", "), isNone)
}

func (v *interviewer) askSettings() {
	v.next.text("/etc/os-release", func(text string) { v.answer(aboutRelease, "", distribution(text)) })
	v.next.text("/sys/fs/selinux/enforce", func(text string) {
		v.answer(aboutSELinux, "", cmp.Or(map[string]string{"0": "permissive", "1": "enforcing"}[text], "disabled"))
	})
	v.next.text("/proc/self/limits", v.takeLimits)
	if v.trust {
		v.askTrust()
	}
	if v.names == nil && !v.packaging {
		return
	}
	v.next.text("/etc/resolv.conf", func(text string) {
		v.answer(aboutResolver, "", cmp.Or(strings.Join(wordsAfter(text, "nameserver"), ", "), isNone))
	})
	v.next.text("/etc/hosts", func(text string) {
		for _, name := range v.names {
			v.answer(aboutName, name, hostsAnswer(text, name))
		}
	})
}

// askTrust asks which authorities the host trusts, beyond and with those of its distribution.
func (v *interviewer) askTrust() {
	for _, dir := range []string{"/usr/local/share/ca-certificates", "/etc/pki/ca-trust/source/anchors"} {
		v.next.path(system.PathQuery{Path: dir, List: true}, func(f *system.File) {
			v.answer(aboutTrust, "in "+dir, cmp.Or(strings.Join(f.Names, ", "), isNone))
		})
	}
	for _, bundle := range []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"} {
		v.next.path(system.PathQuery{Path: bundle, Sum: "sha256"}, func(f *system.File) {
			v.answer(aboutTrust, "in "+bundle, fmt.Sprintf("sha256 %.8s", cmp.Or(f.Sum, isNone)))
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
			if fields := strings.Fields(rest); found && len(fields) > 0 && !v.lessPrivileged {
				soft := fields[0]
				if n, err := strconv.Atoi(soft); name == "processes" && (err != nil || n >= ample) {
					soft = "ample"
				}
				v.answer(aboutLimit, "of "+name, soft)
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

const (
	homeLead  = "home "
	shellLead = ", shell "
	exists    = "exists"
)

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

func (v *interviewer) askAccounts() {
	users := slices.Clone(v.users)
	if v.login != "" {
		users = append(users, v.login)
	}
	for _, name := range users {
		v.next.user(name, func(u *system.User) {
			switch {
			case u == nil:
				v.answer(aboutUser, name, isMissing)
			case isNumber(name):
				v.answer(aboutUser, name, "is "+u.Name)
			default:
				v.answer(aboutUser, name, homeLead+u.Home+shellLead+u.Shell)
			}
		})
	}
	for _, name := range v.groups {
		v.next.group(name, func(g *system.Group) {
			switch {
			case g == nil:
				v.answer(aboutGroup, name, isMissing)
			case isNumber(name):
				v.answer(aboutGroup, name, "is "+g.Name)
			default:
				v.answer(aboutGroup, name, exists)
			}
		})
	}
	if v.self.UID != 0 && !v.lessPrivileged {
		v.run(func(out system.Output) {
			groups := strings.Fields(string(out.Stdout))
			slices.Sort(groups)
			v.answer(aboutLogin, loginGroups, strings.Join(groups, ", "))
		}, "id", "-Gn")
	}
}

// askSudo asks only where the task has used sudo itself, because the host logs it.
func (v *interviewer) askSudo() {
	if v.sudo && v.tools["sudo"] != "" && !v.lessPrivileged {
		v.next.command(listSudo(), func(out system.Output) { v.answer(aboutSudo, "", sudoAnswer(out)) })
	}
}

// listener is a TCP socket that takes connections.
type listener struct{ port, uid, inode string }

func (v *interviewer) askPorts() {
	v.next.text("/proc/net/tcp*", func(table string) {
		if table == "" {
			return
		}
		for _, port := range v.ports {
			v.answer(aboutPort, port, isFree)
		}
		listeners := v.listenersIn(table)
		for _, l := range listeners {
			v.answer(aboutPort, l.port, inUse)
			v.next.user(l.uid, func(u *system.User) {
				if u != nil {
					v.answer(aboutPort, l.port, inUse+" by user "+u.Name)
				}
			})
		}
		v.askListeners(listeners)
	})
}

const inUse = "in use"

// listenersIn leaves out the ports that the kernel hands out, unless the task names them.
func (v *interviewer) listenersIn(table string) (listeners []listener) {
	const listening, firstEphemeral, maxListeners = "0A", 32768, 100
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 10 || fields[3] != listening || !isNumber(fields[7]+fields[9]) || len(listeners) == maxListeners {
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
			} else if port := ports[line[strings.LastIndex(line, " ")+1:]]; port != "" && !named[port] && isNumber(pid) {
				named[port] = true
				v.askName(pid, func(name string) { v.answer(aboutPort, port, inUse+" by "+name) })
			}
		}
	}, "sh", "-c", script, "sh", strings.Join(inodes, "|"))
}

// askName gives use the name of a process, if it is still there.
func (v *interviewer) askName(pid string, use func(string)) {
	v.next.text(commFile(pid), func(name string) {
		if name != "" {
			use(name)
		}
	})
}
