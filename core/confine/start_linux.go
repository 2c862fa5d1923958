//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// start restricts one thread and forks from it, since a child inherits what its thread may do.
func start(cmd *exec.Cmd, scratch string) error {
	done := make(chan error)
	var run func()
	run = func() {
		runtime.LockOSThread() // and not unlocked, so that the thread ends with the goroutine
		if unix.Gettid() == unix.Getpid() {
			// The first thread never ends, so it is kept busy while another is found.
			defer runtime.UnlockOSThread()
			finished := make(chan struct{})
			go func() {
				defer close(finished)
				run()
			}()
			<-finished
			return
		}
		if err := restrictThread(scratch); err != nil {
			done <- fmt.Errorf("it is not run, because this kernel cannot keep it from changing things (%w)", err)
			return
		}
		done <- cmd.Start()
	}
	go run()
	return <-done
}

func restrictThread(scratch string) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// Netlink stays open to read addresses and routes. Only root has this capability to lose.
	_ = unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_NET_ADMIN, 0, 0, 0)
	if err := forbidWrites(scratch); err != nil {
		return fmt.Errorf("Landlock: %w", err)
	}
	if err := forbidCalls(); err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	return nil
}

// forbidWrites leaves the thread the scratch folder, and the devices that keep nothing.
func forbidWrites(scratch string) error {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return errno
	}
	var fileWrites uint64 = unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	rules := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SYM}
	if version >= 2 {
		rules.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version >= 3 {
		fileWrites |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= 6 {
		rules.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	rules.Handled_access_fs |= fileWrites
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&rules)), unsafe.Sizeof(rules), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	// Python's locks are files in /dev/shm.
	for path, access := range map[string]uint64{scratch: rules.Handled_access_fs, "/dev/shm": rules.Handled_access_fs, "/dev/null": fileWrites, "/dev/tty": fileWrites} {
		if err := allow(ruleset, path, access); err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allow(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// forbiddenCalls change what Landlock does not watch. Even a local socket may lead to Docker or systemd.
func forbiddenCalls() []uint32 {
	return slices.Concat(olderCalls(), []uint32{
		unix.SYS_CONNECT, unix.SYS_LISTEN, unix.SYS_IO_URING_SETUP,
		unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT, unix.SYS_TRUNCATE,
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
		unix.SYS_REBOOT, unix.SYS_SETHOSTNAME, unix.SYS_SETDOMAINNAME, unix.SYS_SETTIMEOFDAY, unix.SYS_CLOCK_SETTIME,
		unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE,
	})
}

func forbidCalls() error {
	const (
		load       = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		skipUnless = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		// The offsets in the kernel's seccomp_data.
		callNumber       = 0
		callArchitecture = 4
		firstArgument    = 16
	)
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	filter := []unix.SockFilter{
		{Code: load, K: callArchitecture}, {Code: skipUnless, K: architecture, Jt: 1}, refuse,
		{Code: load, K: callNumber},
	}
	for _, call := range forbiddenCalls() {
		filter = append(filter, unix.SockFilter{Code: skipUnless, K: call, Jf: 1}, refuse)
	}
	filter = append(filter, []unix.SockFilter{
		{Code: skipUnless, K: unix.SYS_SOCKET, Jf: 3}, {Code: load, K: firstArgument}, {Code: skipUnless, K: unix.AF_NETLINK, Jt: 1}, refuse,
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}...)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
