package inside

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"shevek/core/delivery/agent"
	"shevek/core/system"
	"shevek/core/value"
)

// setUp carries out the plan. The limits of mounts come after all that they would hinder.
func (s *server) setUp() error {
	s.user = s.imageUser()
	s.foreign = mountPoints()
	if s.plan.Agent {
		_ = giveAgent() // while systemd starts; without it, delivery finds a way as on any host
	}
	for _, step := range []func() error{
		s.awaitSystemd, s.addPackages, s.addAccounts, s.addFiles, s.addMounts, s.spoilServices, s.setServices, s.removePrograms, s.lockDpkg, s.limitMounts,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// giveAgent puts the agent where an earlier run as root would have. Program will not do in its
// place, since a mount has the owner that the file has outside.
func giveAgent() error {
	build, err := agent.ReadAgent(Program)
	if err != nil {
		return err
	}
	partial := build.Path + ".new"
	return cmp.Or(os.MkdirAll(filepath.Dir(build.Path), agent.SharedMode), writeProgram(partial, build.Content), os.Rename(partial, build.Path))
}

// writeProgram lets no child of ours inherit the open file, which could then not be run.
func writeProgram(name string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(name, content, agent.SharedMode)
}

func (s *server) addPackages() error {
	if len(s.plan.Packages) == 0 {
		return nil
	}
	err := s.module("package", "name", s.plan.Packages, "state", "present")
	if err != nil && s.findProgram("apt-get") != "" { // most images have no lists
		err = s.module("apt", "name", s.plan.Packages, "update_cache", true, "update_cache_retries", 1)
	}
	if err != nil {
		return value.Problemf(nil, "Cannot install the packages %s: %w", strings.Join(s.plan.Packages, ", "), err).
			WithRemedy("Use an image that has them, or a network from which its repositories can be reached.")
	}
	return nil
}

func (s *server) addFiles() error {
	for _, f := range s.plan.Files {
		if err := s.addFile(f); err != nil {
			return fmt.Errorf("Cannot make %s: %w", f.Path, err)
		}
	}
	return nil
}

func (s *server) addFile(f File) error {
	owner := s.findUser(cmp.Or(f.Owner, "0"))
	if owner == nil {
		return fmt.Errorf("there is no user %s", f.Owner)
	}
	gid := owner.GID
	if f.Group != "" {
		group := s.findGroup(f.Group)
		if group == nil {
			return fmt.Errorf("there is no group %s", f.Group)
		}
		gid = group.GID
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil {
		return err
	}
	old, err := os.Lstat(f.Path)
	if err == nil && (f.Kind == system.KindLink || f.Kind == system.KindFile && old.Mode()&fs.ModeSymlink != 0) {
		if err := os.Remove(f.Path); err != nil {
			return err
		}
	}
	switch f.Kind {
	case system.KindLink:
		return cmp.Or(os.Symlink(string(f.Content), f.Path), os.Lchown(f.Path, owner.UID, gid))
	case system.KindDir:
		err = os.MkdirAll(f.Path, 0o755)
	default:
		err = os.WriteFile(f.Path, f.Content, 0o600)
	}
	return cmp.Or(err, os.Chown(f.Path, owner.UID, gid), syscall.Chmod(f.Path, uint32(f.Perm)))
}

// remove refuses a path that has to do with one of the engine's mounts, where the user's own files may be.
func (s *server) remove(name string) error {
	dir, err := filepath.EvalSymlinks(filepath.Dir(name))
	if err != nil {
		return nil // it is missing already
	}
	name = filepath.Join(dir, filepath.Base(name))
	for _, point := range s.foreign {
		if within(name, point) || within(point, name) {
			return fmt.Errorf("A fault would remove %s, but %s is mounted from outside the container.", name, point)
		}
	}
	return os.RemoveAll(name)
}

func (s *server) removePrograms() error {
	var errs []error
	for _, pattern := range s.plan.Without {
		for _, dir := range []string{"/usr/local/bin", "/usr/bin", "/bin", "/usr/libexec"} {
			files, _ := filepath.Glob(dir + "/" + pattern) // the patterns are ours
			for _, file := range files {
				errs = append(errs, s.remove(file))
			}
		}
	}
	return errors.Join(errs...)
}

// lockDpkg returns once another process has the lock.
func (s *server) lockDpkg() error {
	const lock = "/var/lib/dpkg/lock-frontend"
	if s.plan.DpkgLock <= 0 {
		return nil
	}
	if !exists(filepath.Dir(lock)) {
		return errors.New("The fault dpkg-lock needs an image that has dpkg.")
	}
	argv := Command(hold, lock, s.plan.DpkgLock.String())
	holder := exec.Command(argv[0], argv[1:]...)
	output, err := holder.StdoutPipe()
	if err != nil {
		return err
	}
	holder.Stderr = holder.Stdout
	if err := holder.Start(); err != nil {
		return err
	}
	said, err := io.ReadAll(output)
	go func() { _ = holder.Wait() }()
	if len(said) > 0 {
		return fmt.Errorf("Cannot hold the lock of dpkg: %s", said)
	}
	return err
}
