package login

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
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

func runSudo(ctx context.Context, p machine.Process) int {
	p.Args = shortOptions(p.Args, map[string]string{
		"--non-interactive": "-n", "--stdin": "-S", "--set-home": "-H", "--login": "-i", "--shell": "-s", "--preserve-env": "-E",
		"--user": "-u", "--prompt": "-p", "--reset-timestamp": "-k", "--version": "-V", "--list": "-l",
	})
	return progutil.WithOptions("EHSViklnsp:u:", sudo)(ctx, p)
}

// sudo keeps the real one's order: it wants a terminal, then the password, and only then
// says that a user is not allowed. It remembers no password.
func sudo(ctx context.Context, p machine.Process, o progutil.Options) int {
	m := p.Machine
	if o.Has('V') {
		return p.Print(fmt.Sprintf("Sudo version %s\nSudoers policy plugin version %[1]s\n", versions(p).Sudo))
	}
	caller := m.User(strconv.Itoa(p.FS.UID))
	target := m.User(strings.TrimPrefix(cmp.Or(o.Value('u'), "root"), "#"))
	if target == nil || caller == nil {
		p.Failf(1, "unknown user %s", o.Value('u'))
		return p.Failf(1, "error initializing audit plugin sudoers_audit")
	}
	if o.Has('l') {
		return listRules(p, caller, o)
	}
	child := p.As(target)
	args := o.Operands
	if o.Has('E') {
		child.Env = system.MergeEnv(p.Env, child.Env)
	}
	child.Env = append(child.Env, "SUDO_USER="+caller.Name, fmt.Sprint("SUDO_UID=", caller.UID), fmt.Sprint("SUDO_GID=", caller.GID))
	for len(args) > 0 && strings.Index(args[0], "=") > 0 {
		child.Env = system.MergeEnv(child.Env, args[:1])
		args = args[1:]
	}
	if o.Has('i') || o.Has('s') {
		args = throughShell(&child, target, args, o.Has('i'), p.Getenv("SHELL"))
	} else if len(args) == 0 {
		return p.NotModelled()
	}
	file, missing := child.Find(args[0], machine.RootPath)
	q := machine.SudoRequest{Caller: sudoNames(m, caller), Target: sudoNames(m, target), Host: m.Hostname, Command: append([]string{cmp.Or(file, args[0])}, args[1:]...), Real: child.Real}
	if !sudoAllows(p, caller, target, q, o) {
		return 1
	}
	if _, absent := child.FS.Stat(args[0], true); missing != nil && absent == nil && strings.Contains(args[0], "/") {
		return p.Failf(1, "unable to execute %s: %v", args[0], missing)
	} else if missing != nil {
		return p.Failf(1, "%s: command not found%s", args[0], p.Missing(args[0]))
	}
	return child.Start(ctx, file, args)
}

func listRules(p machine.Process, caller *system.User, o progutil.Options) int {
	if len(o.Operands) > 0 {
		return p.NotModelled()
	}
	m := p.Machine
	policy := m.Sudoers()
	q := machine.SudoRequest{Caller: sudoNames(m, caller), Host: m.Hostname, Command: []string{"list"}, Real: p.Real}
	if d, set := policy.Setting("requiretty", q); set && d.On && p.TTY == nil {
		return p.Failf(1, "sorry, you must have a tty to run sudo")
	}
	rules, needsPassword := policy.List(q)
	if needsPassword && caller.UID != 0 && !authenticate(p, caller.Name, o) {
		return 1
	}
	if rules == nil {
		return p.Complain(1, "Sorry, user %s may not run sudo on %s.", caller.Name, m.Hostname)
	}
	return p.Print(fmt.Sprintf("User %s may run the following commands on %s:\n    %s\n", caller.Name, m.Hostname, strings.Join(rules, "\n    ")))
}

// throughShell returns the command that sudo -i or -s makes of args.
func throughShell(p *machine.Process, target *system.User, args []string, login bool, shell string) []string {
	if login {
		shell = target.Shell
		doubtProfile(*p)
		if p.FS.Access(target.Home+"/.", 0) == nil {
			p.FS.Dir = target.Home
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
func sudoNames(m *machine.Machine, user *system.User) []string {
	names := []string{user.Name, "#" + strconv.Itoa(user.UID)}
	for _, group := range m.GroupsOf(user) {
		names = append(names, "%"+group.Name, "%#"+strconv.Itoa(group.GID))
	}
	return names
}

func sudoAllows(p machine.Process, caller, target *system.User, q machine.SudoRequest, o progutil.Options) bool {
	policy := p.Machine.Sudoers()
	if d, set := policy.Setting("requiretty", q); set && d.On && p.TTY == nil {
		p.Failf(1, "sorry, you must have a tty to run sudo")
		return false
	}
	v := policy.Judge(q)
	for name := range strings.FieldsSeq("exempt_group noexec runas_default runcwd runchroot umask" + simutil.Pick(v.NeedsPassword, " rootpw runaspw targetpw", "")) {
		if d, set := policy.Setting(name, q); set && d.On {
			p.Doubt("sudo did not apply the setting " + name)
		}
	}
	if v.NeedsPassword && caller.UID != 0 && caller.UID != target.UID && !authenticate(p, caller.Name, o) {
		return false
	}
	if !v.Listed {
		fmt.Fprintf(p.Stderr, "%s is not in the sudoers file.\n", caller.Name)
	} else if !v.Allowed {
		fmt.Fprintf(p.Stderr, "Sorry, user %s is not allowed to execute '%s' as %s on %s.\n", caller.Name, strings.Join(q.Command, " "), target.Name, q.Host)
	}
	return v.Allowed
}

func authenticate(p machine.Process, name string, o progutil.Options) bool {
	const tries = 3
	if !o.Has('n') && !o.Has('S') && p.TTY == nil {
		p.Failf(1, "a terminal is required to read the password; either use the -S option to read from standard input or configure an askpass helper")
	}
	if o.Has('n') || !o.Has('S') && p.TTY == nil {
		p.Failf(1, "a password is required")
		return false
	}
	if !o.Has('S') {
		p.Stdin = p.TTY.Keyboard
		p.Stderr = p.TTY
	}
	account, _ := p.Machine.Account(name)
	for try := range tries {
		if try > 0 {
			fmt.Fprintln(p.Stderr, "Sorry, try again.")
		}
		typed, ok := askPassword(p, cmp.Or(o.Value('p'), "[sudo] password for "+name+": "))
		if !ok {
			fmt.Fprintln(p.Stderr)
			p.Failf(1, "no password was provided")
			return false
		}
		if account.Accepts(typed) || account.AnyPassword && typed != "" {
			return true
		}
	}
	p.Failf(1, "%d incorrect password attempts", tries)
	return false
}

// askPassword leaves what follows the line for the command.
func askPassword(p machine.Process, prompt string) (string, bool) {
	const maxLength = 4096
	if p.ReadsTerminal() {
		mode := p.TTY.Mode()
		p.TTY.SetMode(mode &^ machine.Echo)
		defer p.TTY.SetMode(mode)
		if mode&machine.Echo != 0 {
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
