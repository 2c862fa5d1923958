package system

import (
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

//nolint:unconvert // the types of the fields differ between processors
func space(path string) *Space {
	var st unix.Statfs_t
	if unix.Statfs(path, &st) != nil {
		return nil
	}
	return &Space{
		BlockSize: int64(st.Bsize), FragmentSize: int64(st.Frsize),
		Blocks: int64(st.Blocks), BlocksAvailable: int64(st.Bavail),
		Inodes: int64(st.Files), InodesFree: int64(st.Ffree),
	}
}

// What utimensat takes as nanoseconds for "now" and for "leave it".
const (
	utimeNow  = unix.UTIME_NOW
	utimeOmit = unix.UTIME_OMIT
)

// hangUpWithUs has a child get SIGHUP when this process dies. No goroutine of ours ends
// while locked to its thread, which would count as that.
func hangUpWithUs(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGHUP }

func syncFileSystem(fd int) error { return unix.Syncfs(fd) }

// startWriteback has the disk begin on what has been written, and does not wait.
func startWriteback(fd int, offset, length int64) {
	_ = unix.SyncFileRange(fd, offset, length, unix.SYNC_FILE_RANGE_WRITE) // the final sync reports any fault
}

// The requests that get and set a terminal's modes.
const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
)

// unlockTerminal returns the path of the other end of an open /dev/ptmx.
func unlockTerminal(fd int) (string, error) {
	if err := unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0); err != nil {
		return "", err
	}
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	return "/dev/pts/" + strconv.Itoa(int(number)), err
}

// WidenPipe lets a writer run a megabyte ahead of the pipe's reader, so that the two
// do not take turns over a large stream. It leaves any other kind of file as it is.
func WidenPipe(pipe syscall.Conn) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
