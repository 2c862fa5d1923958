package machine

import (
	"cmp"
	"fmt"
	"time"
)

// holdDpkgLock has the kernel's table show the lock, for as long as the Spec says that it is held.
func (m *Machine) holdDpkgLock() error {
	const lock, table = "/var/lib/dpkg/lock-frontend", "/proc/locks"
	if m.Spec.DpkgLock <= 0 {
		return nil
	}
	if err := cmp.Or(m.WriteFile(lock, "", 0o640), m.WriteFile("/proc/612/comm", "unattended-upgr\n", 0o444)); err != nil {
		return err
	}
	info, err := m.Root.Stat(lock, false)
	if err != nil {
		return err
	}
	if m.Spec.DpkgLock < 24*time.Hour {
		time.AfterFunc(m.Spec.DpkgLock, func() { _ = m.WriteFile(table, "", 0o444) }) // if it cannot be written, it stays
	}
	return m.WriteFile(table, fmt.Sprintf("1: POSIX  ADVISORY  WRITE 612 fe:01:%d 0 EOF\n", info.Inode), 0o444)
}
