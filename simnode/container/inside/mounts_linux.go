package inside

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"shevek/core/value"
	"shevek/simnode/internal/vfs"
)

// mount is a folder that has been made a mount of its own.
type mount struct{ vfs.Mount }

// counts is true for one that is a tmpfs, so that it can run out of room.
func (m mount) counts() bool { return m.FreeBlocks != Unlimited || m.FreeInodes != Unlimited }

// mountPoints returns all but the root.
func mountPoints() (points []string) {
	table, _ := os.ReadFile("/proc/self/mounts") // every container has it
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[1] != "/" {
			points = append(points, unescape.Replace(fields[1]))
		}
	}
	return points
}

// addMounts makes each folder a mount with the files that it has, and as yet no limits.
func (s *server) addMounts() error {
	for _, planned := range s.plan.Mounts {
		m := mount{planned}
		err := os.MkdirAll(m.Path, 0o755)
		if err == nil {
			m.Path, err = filepath.EvalSymlinks(m.Path)
		}
		switch {
		case err != nil, m.Path == "/":
		case m.counts():
			err = s.moveToMemory(m.Path)
		default:
			err = unix.Mount(m.Path, m.Path, "", unix.MS_BIND|unix.MS_REC, "")
		}
		if errors.Is(err, unix.EPERM) && !s.plan.Boots {
			return value.Problemf(nil, "Cannot mount %s: a node with a command of its own has no right to.", planned.Path).
				WithRemedy("Leave out the command, or add --cap-add=SYS_ADMIN to run_args.")
		} else if err != nil {
			return fmt.Errorf("Cannot mount %s: %w", planned.Path, err)
		}
		s.mounts = append(s.mounts, m)
	}
	return nil
}

// moveToMemory covers a folder with a tmpfs that has a copy of it. Beside the copy, out of sight,
// is a file of one block, because to tmpfs a size of 0 means no limit.
func (s *server) moveToMemory(dir string) error {
	stage, err := os.MkdirTemp("/dev", "mount")
	if err != nil {
		return err
	}
	defer os.Remove(stage)
	if err := unix.Mount("tmpfs", stage, "tmpfs", 0, ""); err != nil {
		return err
	}
	defer func() { _ = unix.Unmount(stage, unix.MNT_DETACH) }()
	if _, err := s.run("", "cp", "-a", dir, stage+"/files"); err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(stage+"/block", []byte{0}, 0o600), unix.Mount(stage+"/files", dir, "", unix.MS_BIND, ""))
}

func (s *server) limitMounts() error {
	for _, m := range s.mounts {
		if err := m.limit(); err != nil {
			return fmt.Errorf("Cannot limit the mount %s: %w", m.Path, err)
		}
	}
	return nil
}

// liftLimits gives every mount room, and lets it be written, until limitMounts.
func (s *server) liftLimits() error {
	const plenty = 1 << 18
	var errs []error
	for _, m := range s.mounts {
		if m.counts() {
			m.FreeBlocks = plenty
			m.FreeInodes = plenty
		}
		m.ReadOnly = false
		errs = append(errs, m.limit())
	}
	return errors.Join(errs...)
}

func (m mount) limit() error {
	var now unix.Statfs_t
	if err := unix.Statfs(m.Path, &now); err != nil {
		return err
	}
	var options []string
	if m.FreeBlocks != Unlimited {
		options = append(options, fmt.Sprintf("size=%d", int64(now.Blocks-now.Bfree)*int64(now.Bsize)+m.FreeBlocks*vfs.BlockSize)) //nolint:unconvert // its type differs by platform
	}
	if m.FreeInodes != Unlimited {
		options = append(options, fmt.Sprintf("nr_inodes=%d", int64(now.Files-now.Ffree)+m.FreeInodes))
	}
	if m.counts() {
		if err := unix.Mount("", m.Path, "", unix.MS_REMOUNT, strings.Join(options, ",")); err != nil {
			return err
		}
	}
	flags := uintptr(unix.MS_REMOUNT|unix.MS_BIND) | uintptr(now.Flags)&(unix.MS_NOSUID|unix.MS_NODEV)
	if m.NoExec {
		flags |= unix.MS_NOEXEC
	}
	if m.ReadOnly {
		flags |= unix.MS_RDONLY
	}
	return unix.Mount("", m.Path, "", flags, "")
}
