package machine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
)

// shortOptions returns args with the long options that lead them made short.
func shortOptions(args []string, long map[string]string) []string {
	converted := slices.Clone(args)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		name, text, _ := strings.Cut(args[i], "=")
		if short, known := long[name]; known {
			converted[i] = short + text
		} else if !strings.HasPrefix(args[i], "-") && !strings.HasPrefix(converted[i-1], "-") {
			break
		}
	}
	return converted
}

func runSudo(ctx context.Context, p Process) int {
	p.args = shortOptions(p.args, map[string]string{
		"--non-interactive": "-n", "--stdin": "-S", "--set-home": "-H", "--login": "-i", "--shell": "-s", "--preserve-env": "-E",
		"--user": "-u", "--prompt": "-p", "--reset-timestamp": "-k",
	})
	return withOptions("EHSiknsp:u:", sudo)(ctx, p)
}

// sudo keeps the real one's order: it wants a terminal, then the password, and only then
// says that a user is not allowed. It remembers no password.
func sudo(ctx context.Context, p Process, o options) int {
	m := p.machine
	caller, target := m.user(strconv.Itoa(p.fs.UID)), m.user(strings.TrimPrefix(cmp.Or(o.value('u'), "root"), "#"))
	if target == nil || caller == nil {
		p.failf(1, "unknown user %s", o.value('u'))
		return p.failf(1, "error initializing audit plugin sudoers_audit")
	}
	child, args := p.as(target), o.operands
	if o.has('E') {
		child.env = system.MergeEnv(p.env, child.env)
	}
	child.env = append(child.env, "SUDO_USER="+caller.Name, fmt.Sprint("SUDO_UID=", caller.UID), fmt.Sprint("SUDO_GID=", caller.GID))
	for len(args) > 0 && strings.Index(args[0], "=") > 0 {
		child.env, args = system.MergeEnv(child.env, args[:1]), args[1:]
	}
	if o.has('i') || o.has('s') {
		args = child.throughShell(target, args, o.has('i'), p.getenv("SHELL"))
	} else if len(args) == 0 {
		return p.notModelled()
	}
	file, missing := child.find(args[0], rootPath)
	q := sudoRequest{caller: m.sudoNames(caller), target: m.sudoNames(target), host: m.hostname, command: append([]string{cmp.Or(file, args[0])}, args[1:]...), real: child.real}
	if !p.sudoAllows(caller, target, q, o) {
		return 1
	}
	if _, absent := child.fs.Stat(args[0], true); missing != nil && absent == nil && strings.Contains(args[0], "/") {
		return p.failf(1, "unable to execute %s: %v", args[0], missing)
	} else if missing != nil {
		return p.failf(1, "%s: command not found%s", args[0], p.missing(args[0]))
	}
	return child.start(ctx, file, args)
}

// throughShell returns the command that sudo -i or -s makes of args.
func (p *Process) throughShell(target *system.User, args []string, login bool, shell string) []string {
	if login {
		if shell = target.Shell; p.fs.Access(target.Home+"/.", 0) == nil {
			p.fs.Dir = target.Home
		}
	}
	if len(args) == 0 {
		return []string{shell}
	}
	var line []byte
	for _, arg := range args {
		for _, c := range []byte(arg) {
			if c < 0x80 && !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-$", rune(c)) {
				line = append(line, '\\')
			}
			line = append(line, c)
		}
		line = append(line, ' ')
	}
	return []string{shell, "-c", string(line)}
}

// sudoNames returns each name that stands for a user in sudoers.
func (m *Machine) sudoNames(user *system.User) []string {
	names := []string{user.Name, "#" + strconv.Itoa(user.UID)}
	for _, group := range m.groupsOf(user) {
		names = append(names, "%"+group.Name, "%#"+strconv.Itoa(group.GID))
	}
	return names
}

func (p Process) sudoAllows(caller, target *system.User, q sudoRequest, o options) bool {
	policy := p.machine.sudoers()
	if d, set := policy.setting("requiretty", q); set && d.on && p.tty == nil {
		p.failf(1, "sorry, you must have a tty to run sudo")
		return false
	}
	v := policy.judge(q)
	if v.needsPassword && caller.UID != 0 && caller.UID != target.UID && !p.authenticate(caller.Name, o) {
		return false
	}
	if !v.listed {
		fmt.Fprintf(p.Stderr, "%s is not in the sudoers file.\n", caller.Name)
	} else if !v.allowed {
		fmt.Fprintf(p.Stderr, "Sorry, user %s is not allowed to execute '%s' as %s on %s.\n", caller.Name, strings.Join(q.command, " "), target.Name, q.host)
	}
	return v.allowed
}

func (p Process) authenticate(name string, o options) bool {
	const tries = 3
	if !o.has('n') && !o.has('S') && p.tty == nil {
		p.failf(1, "a terminal is required to read the password; either use the -S option to read from standard input or configure an askpass helper")
	}
	if o.has('n') || !o.has('S') && p.tty == nil {
		p.failf(1, "a password is required")
		return false
	}
	if !o.has('S') {
		p.Stdin, p.Stderr = p.tty.keyboard, p.tty
	}
	account, _ := p.machine.Account(name)
	for try := range tries {
		if try > 0 {
			fmt.Fprintln(p.Stderr, "Sorry, try again.")
		}
		typed, ok := p.askPassword(cmp.Or(o.value('p'), "[sudo] password for "+name+": "))
		if !ok {
			fmt.Fprintln(p.Stderr)
			p.failf(1, "no password was provided")
			return false
		}
		if account.Accepts(typed) || account.AnyPassword && typed != "" {
			return true
		}
	}
	p.failf(1, "%d incorrect password attempts", tries)
	return false
}

// askPassword leaves what follows the line for the command.
func (p Process) askPassword(prompt string) (string, bool) {
	const maxLength = 4096
	if p.readsTerminal() {
		mode := p.tty.getMode()
		p.tty.setMode(mode &^ Echo)
		defer p.tty.setMode(mode)
		if mode&Echo != 0 {
			defer fmt.Fprintln(p.Stderr)
		}
	}
	fmt.Fprint(p.Stderr, prompt)
	var line []byte
	for b := make([]byte, 1); ; line = append(line, b[0]) {
		if _, err := io.ReadFull(p.Stdin, b); err != nil || b[0] == '\n' || len(line) > maxLength {
			return string(line), err == nil
		}
	}
}

// runSu takes its options on either side of the user's name.
func runSu(ctx context.Context, p Process) int {
	name, shell, login := "root", "", false
	var command []string
	for args := p.args[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "-" || arg == "-l" || arg == "--login":
			login = true
		case arg == "-c" && len(args) > 1:
			command, args = args[:2], args[1:]
		case arg == "-s" && len(args) > 1:
			shell, args = args[1], args[1:]
		case strings.HasPrefix(arg, "-"):
			return p.notModelled()
		default:
			name = arg
		}
	}
	target := p.machine.user(name)
	if target == nil {
		return p.failf(1, "user %s does not exist or the user entry does not contain all the required fields", name)
	}
	if account, _ := p.machine.Account(name); p.fs.UID != 0 {
		if typed, _ := p.askPassword("Password: "); !account.Accepts(typed) {
			return p.failf(1, "Authentication failure")
		}
	}
	child := p.as(target)
	if !login {
		child.env = system.MergeEnv(p.env, child.env)
	} else if child.fs.Access(target.Home+"/.", 0) == nil {
		child.fs.Dir = target.Home
	}
	return child.exec(ctx, append([]string{cmp.Or(shell, target.Shell)}, command...)...)
}

// runVisudo models the check: visudo -c [-f FILE].
func runVisudo(_ context.Context, p Process, o options) int {
	if !o.has('c') {
		return p.notModelled()
	}
	file := cmp.Or(o.value('f'), strings.Join(o.operands, ""), sudoersFile)
	data, err := p.fs.ReadFile(file)
	if err != nil {
		return p.failf(1, "unable to open %s: %v", file, err)
	} else if err := CheckSudoers(string(data)); err != nil {
		return p.failf(1, "%s: %v", path.Clean(file), err)
	}
	if !o.has('q') {
		p.printf("%s: parsed OK\n", file)
	}
	return 0
}
