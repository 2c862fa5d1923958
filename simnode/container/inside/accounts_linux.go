package inside

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"shevek/core/value"
	"shevek/simnode/internal/machine"
)

const sudoersFile = "/etc/sudoers"

// entries returns the fields of each line of /etc/passwd or /etc/group.
func entries(database string) (all [][]string) {
	data, _ := os.ReadFile("/etc/" + database) // an image need have neither
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= 4 {
			all = append(all, fields)
		}
	}
	return all
}

// groupsWith returns the lines of /etc/group that list a user.
func groupsWith(user string) [][]string {
	return slices.DeleteFunc(entries("group"), func(group []string) bool { return !slices.Contains(strings.Split(group[3], ","), user) })
}

func (s *server) addAccounts() error {
	s.images = map[string]bool{}
	for _, user := range entries("passwd") {
		s.images[user[0]] = true
	}
	if err := s.checkSudo(); err != nil {
		return err
	}
	for _, account := range s.plan.Accounts {
		if err := s.addAccount(account); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.plan.UnixGroups)) {
		if err := s.addGroup(name, s.plan.UnixGroups[name]); err != nil {
			return fmt.Errorf("Cannot make the group %s: %w", name, err)
		}
	}
	if s.plan.Sudoers == "" {
		return nil
	}
	if err := addToSudoers(strings.TrimSuffix(s.plan.Sudoers, "\n") + "\n"); err != nil || s.findProgram("visudo") == "" {
		return err
	}
	_, err := s.run("", "visudo", "-c", "-f", sudoersFile)
	return err
}

// checkSudo fails if the plan says something of sudo, and the image has none.
func (s *server) checkSudo() error {
	guest := cmp.Or(s.plan.Guest, &machine.Account{})
	wanted := s.plan.Sudoers != "" || guest.SudoPassword || guest.AnyPassword ||
		slices.ContainsFunc(s.plan.Accounts, func(a machine.Account) bool { return a.Sudo || a.AnyPassword })
	if wanted && !exists(sudoersFile) {
		return value.Problemf(nil, "The node's users, sudoers or faults need sudo, which the image lacks.").WithRemedy("Add sudo to its packages, or use another image.")
	}
	return nil
}

// admit says why a user cannot log in. If the plan has a guest, it first makes them one.
func (s *server) admit(name string) error {
	user := s.findUser(name)
	switch {
	case s.plan.Plain:
		_, err := s.identify(name)
		return err
	case s.admitted[name]:
		return nil
	case s.plan.Guest == nil:
		return fmt.Errorf("%s is not among the node's users", name)
	case !regexp.MustCompile(`^[A-Za-z_][\w.-]*$`).MatchString(name):
		return fmt.Errorf("%q cannot be the name of a user", name)
	case user != nil && !s.images[name]: // a task has made this one
		return nil
	}
	guest := *s.plan.Guest
	guest.Name = name
	return s.unseen(func() error {
		return errors.Join(s.liftLimits(), s.addAccount(guest), s.limitMounts())
	})
}

func (s *server) addAccount(a machine.Account) error {
	for _, step := range []func(machine.Account) error{s.addUser, s.setPassword, s.setSudo, s.spoilHome} {
		if err := step(a); err != nil {
			return value.Because(err, nil, "Cannot set up the user "+a.Name)
		}
	}
	s.admitted[a.Name] = true
	return nil
}

// addUser leaves an account of the image the home and the shell that the fleet does not give.
func (s *server) addUser(a machine.Account) error {
	args := []any{"name", a.Name}
	known := s.findUser(a.Name) != nil
	if !known && a.Shell == "" && exists("/bin/bash") {
		a.Shell = "/bin/bash"
	}
	if a.Shell != "" || !known {
		args = append(args, "shell", cmp.Or(a.Shell, "/bin/sh"))
	}
	if a.Home != "" {
		args = append(args, "home", a.Home)
	}
	if known && a.Home == "" && a.Shell == "" {
		return nil
	}
	return s.module("user", args...)
}

func (s *server) setPassword(a machine.Account) error {
	const rules = "/etc/pam.d/sudo"
	if strings.Contains(a.Password, "\n") {
		return errors.New("A password must be one line.")
	}
	if a.Password != "" {
		_, err := s.run(a.Name+":"+a.Password+"\n", "chpasswd")
		return err
	}
	if !a.AnyPassword {
		return nil
	}
	old, err := os.ReadFile(rules)
	if err != nil {
		return value.Problemf(nil, "The image's sudo does not use PAM, so it cannot take any password.").WithRemedy("Give the user a password.")
	}
	takeAny := "auth [success=ignore default=1] pam_succeed_if.so quiet user = " + a.Name + "\nauth sufficient pam_exec.so quiet expose_authtok /bin/true\n"
	return os.WriteFile(rules, append([]byte(takeAny), old...), 0o644)
}

// setSudo gives an account the rights that the fleet describes, in place of those that the image gave it.
func (s *server) setSudo(a machine.Account) error {
	if !exists(sudoersFile) || a.Name == "root" {
		return nil
	}
	files, _ := filepath.Glob(sudoersFile + ".d/*") // the pattern is sound
	own := regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(a.Name) + `[ \t](.*\\\n)*.*\n?`)
	for _, file := range append(files, sudoersFile) {
		if !s.images[a.Name] {
			break
		}
		if err := edit(file, func(text string) string { return own.ReplaceAllString(text, "") }); err != nil {
			return err
		}
	}
	for _, group := range groupsWith(a.Name) {
		if slices.Contains([]string{"sudo", "wheel", "admin"}, group[0]) && !slices.Contains(s.plan.UnixGroups[group[0]], a.Name) {
			members := slices.DeleteFunc(strings.Split(group[3], ","), func(member string) bool { return member == a.Name })
			without := strings.Join(group[:3], ":") + ":" + strings.Join(members, ",")
			if err := edit("/etc/group", func(text string) string { return strings.Replace(text, strings.Join(group, ":"), without, 1) }); err != nil {
				return err
			}
		}
	}
	switch {
	case !a.Sudo:
		return nil
	case a.SudoPassword:
		return addToSudoers(a.Name + " ALL=(ALL:ALL) ALL\n")
	}
	return addToSudoers(a.Name + " ALL=(ALL:ALL) NOPASSWD: ALL\n")
}

// addToSudoers puts lines before the folder is included, so that a task's file there can overrule them.
func addToSudoers(lines string) error {
	return edit(sudoersFile, func(text string) string {
		text = strings.TrimSuffix(text, "\n") + "\n"
		at := len(text)
		if found := regexp.MustCompile(`(?m)^[#@]includedir\s`).FindStringIndex(text); found != nil {
			at = found[0]
		}
		return text[:at] + lines + text[at:]
	})
}

// edit changes a file in place. One that is missing counts as empty.
func edit(file string, change func(string) string) error {
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	text := change(string(old))
	if text == string(old) {
		return nil
	}
	return os.WriteFile(file, []byte(text), 0o644)
}

func (s *server) spoilHome(a machine.Account) error {
	user := s.findUser(a.Name)
	switch {
	case user == nil:
		return errors.New("The account was not made.")
	case a.NoHome && user.UID != 0 && user.UID < machine.FirstUID && !strings.HasPrefix(user.Home, "/home/"), a.NoHome && filepath.Clean(user.Home) == "/":
		return nil // a service's home may be /bin or /var/lib
	case a.NoHome:
		return s.remove(user.Home)
	case a.Bashrc == "" || !exists(user.Home):
		return nil
	case !exists("/bin/bash"):
		return errors.New("The fault noisy-login needs an image that has bash.")
	}
	file := user.Home + "/.bashrc" // whose own lines end early for a command
	return cmp.Or(edit(file, func(text string) string { return a.Bashrc + text }), os.Chown(file, user.UID, user.GID))
}

func (s *server) addGroup(name string, members []string) error {
	if err := s.module("group", "name", name); err != nil {
		return err
	}
	for _, member := range members {
		if s.findUser(member) == nil {
			return fmt.Errorf("there is no user %s", member)
		}
		if err := s.module("user", "name", member, "groups", []string{name}, "append", true, "create_home", false); err != nil {
			return err
		}
	}
	return nil
}
