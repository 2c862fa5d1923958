package system

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

func space(path string) *Space {
	var st unix.Statfs_t
	if unix.Statfs(path, &st) != nil {
		return nil
	}
	return &Space{
		BlockSize: int64(st.Iosize), FragmentSize: int64(st.Bsize),
		Blocks: int64(st.Blocks), BlocksAvailable: int64(st.Bavail),
		Inodes: int64(st.Files), InodesFree: int64(st.Ffree),
	}
}

// What utimensat takes as nanoseconds for "now" and for "leave it".
const (
	utimeNow  = -1
	utimeOmit = -2
)

func hangUpWithUs(*syscall.SysProcAttr) {}

func syncFileSystem(int) error { return unix.Sync() }

func startWriteback(int, int64, int64) {}

// WidenPipe does nothing: macOS sizes its pipes by itself.
func WidenPipe(syscall.Conn) {}

// The requests that get and set a terminal's modes.
const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

// unlockTerminal returns the path of the other end of an open /dev/ptmx.
func unlockTerminal(fd int) (string, error) {
	for _, request := range []uint{unix.TIOCPTYGRANT, unix.TIOCPTYUNLK} {
		if err := unix.IoctlSetInt(fd, request, 0); err != nil {
			return "", err
		}
	}
	var st unix.Stat_t
	err := unix.Fstat(fd, &st)
	return fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(st.Rdev))), err
}

func readNetwork() *Network { return nil }
