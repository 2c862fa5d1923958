package machine

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/simutil"
)

// checkSpec returns what the Spec asks for and cannot hold, because the distribution has no such
// thing or another setting would undo it. The machine has its programs, accounts and packages.
func (m *Machine) checkSpec() error {
	s := m.Spec
	errs := []error{m.checkAccounts(), m.checkServices()}
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	needs := func(setting, file, text string) {
		f, described := s.file(file)
		refuse(described && !strings.Contains(f.Content, text), "%s cannot hold, since files replaces %s; say it in that file", setting, file)
	}
	refuse(s.Systemd && s.Distribution.Family == Alpine, "systemd cannot be true for %s, which has none", s.Distribution.ID)
	refuse(s.DpkgLock > 0 && s.Distribution.Family != Debian, "the fault dpkg-lock cannot hold for %s, which has no dpkg; give it a pattern for the hosts that do", s.Distribution.ID)
	config, _ := s.file(sshdConfig)
	refuse(s.NoSFTP && strings.Contains(config.Content, "sftp"), "the fault no-sftp cannot hold, since files gives %s that subsystem", sshdConfig)
	if s.MaxSessions > 0 {
		needs("the fault max-sessions", sshdConfig, "MaxSessions "+strconv.Itoa(s.MaxSessions))
	}
	needs("sudoers or the fault requiretty", SudoersFile, strings.TrimSpace(s.Sudoers))
	for name := range s.UnixGroups {
		needs("the group "+name, "/etc/group", name+":")
	}
	for _, a := range s.Accounts {
		needs("the user "+a.Name, "/etc/passwd", a.Name+":")
		needs("the fault noisy-login", m.User(a.Name).Home+"/.bashrc", a.Bashrc)
	}
	for _, program := range s.Without {
		file := "/usr/bin/" + program
		refuse(m.Exists(file) || m.describes(file), "the fault no-%s cannot hold, since packages, files or replies brings that program", program)
	}
	return errors.Join(errs...)
}

func (s *Spec) file(name string) (File, bool) {
	if i := slices.IndexFunc(s.Files, func(f File) bool { return f.Path == name }); i >= 0 {
		return s.Files[i], true
	}
	return File{}, false
}

func (m *Machine) describes(file string) bool {
	_, described := m.Spec.file(file)
	return described
}

func (m *Machine) checkAccounts() error {
	for _, a := range m.Spec.Accounts {
		home := m.User(a.Name).Home
		inHome := func(f File) bool { return strings.HasPrefix(f.Path+"/", home+"/") }
		switch {
		case a.Shell != "" && !m.Exists(a.Shell) && !m.describes(a.Shell):
			return fmt.Errorf("the shell of the user %s, %s, is not on the node; use /bin/sh, /bin/bash or /usr/sbin/nologin, or add it under files", a.Name, a.Shell)
		case a.NoHome && slices.ContainsFunc(m.Spec.Files, inHome):
			return fmt.Errorf("the fault no-home cannot hold for %s, since files has something in %s", a.Name, home)
		case a.Bashrc != "" && (a.NoHome || path.Base(cmp.Or(a.Shell, "bash")) != "bash"):
			return fmt.Errorf("the fault noisy-login cannot hold for %s, since it needs bash and a home", a.Name)
		}
	}
	return nil
}

func (m *Machine) checkServices() error {
	names := []string{m.sshService()}
	for _, service := range m.Spec.Services {
		if simutil.OneOf(path.Ext(service.Name), UnitSuffixes) {
			return fmt.Errorf("services takes the name of a service with no suffix, and not %s", service.Name)
		}
		names = append(names, service.Name)
	}
	for _, f := range m.Spec.Files {
		if path.Ext(f.Path) == ".service" {
			names = append(names, strings.TrimSuffix(path.Base(f.Path), ".service"))
		}
	}
	for _, name := range m.Spec.Failing {
		if pkg, _ := m.Available(name); !pkg.Service && !slices.Contains(names, name) {
			return fmt.Errorf("the fault failing-service names %s, which is no service of this node; add it under services", name)
		}
	}
	return nil
}
