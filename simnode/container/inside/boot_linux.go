package inside

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// boot becomes systemd if the image has it, and otherwise idles.
func boot(confined bool) error {
	systemd := findSystemd()
	var args []string
	if systemd != "" {
		var err error
		if args, err = mountForSystemd(); err != nil {
			return err
		}
	}
	if confined {
		if err := withholdAdmin(); err != nil {
			return err
		}
	}
	if systemd != "" {
		return unix.Exec(systemd, append([]string{systemd}, args...), systemdEnvironment())
	}
	signal.Ignore(unix.SIGCHLD) // the kernel then reaps the orphans
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, unix.SIGTERM, unix.SIGINT)
	<-stop
	return nil
}

func findSystemd() string {
	for _, file := range []string{"/usr/lib/systemd/systemd", "/lib/systemd/systemd"} {
		if exists(file) {
			return file
		}
	}
	return ""
}

// systemdEnvironment tells an old systemd that it is in a container. A newer one finds that out, and is not
// told, because Ansible's virtualization_type would then be "container" where roles look for "docker".
func systemdEnvironment() []string {
	const findsOut = 248
	if systemdVersion() < findsOut && os.Getenv("container") == "" {
		return append(os.Environ(), "container=docker")
	}
	return os.Environ()
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// mountForSystemd mounts what systemd would, if it had the right to. It returns systemd's arguments.
func mountForSystemd() (args []string, err error) {
	for _, dir := range []struct{ name, options string }{{"/run", "mode=755"}, {"/run/lock", "mode=1777"}} {
		if isMountPoint(dir.name) {
			continue
		}
		if err := cmp.Or(os.MkdirAll(dir.name, 0o755), unix.Mount("tmpfs", dir.name, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, dir.options)); err != nil {
			return nil, fmt.Errorf("Cannot mount %s for systemd: %w", dir.name, err)
		}
	}
	// With it, systemd would try to hide the image's /tmp. The folder is not /run/systemd/system,
	// whose presence says that systemd is up.
	const units = "/run/systemd/system.control"
	if err := cmp.Or(os.MkdirAll(units, 0o755), os.Symlink("/dev/null", units+"/tmp.mount")); err != nil {
		return nil, err
	}
	if systemdVersion() > 0 && mountCgroup2() == nil {
		return nil, nil
	}
	if err := mountCgroup1(); err != nil {
		return nil, fmt.Errorf("Cannot give systemd a control group of its own: %w", err)
	}
	return []string{"systemd.unified_cgroup_hierarchy=0", "SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1"}, nil
}

func isMountPoint(dir string) bool {
	var own, above unix.Stat_t
	return unix.Stat(dir, &own) == nil && unix.Stat(dir+"/..", &above) == nil && own.Dev != above.Dev
}

// systemdVersion reads the name of its shared library. It is 0 for one that is too old to have that, as
// in CentOS 7, and so too old for version 2 of control groups.
func systemdVersion() (version int) {
	for _, dir := range []string{"/usr/lib*", "/usr/lib/*", "/lib"} {
		found, _ := filepath.Glob(dir + "/systemd/libsystemd-shared-*") // the pattern is sound
		for _, file := range found {
			_, _ = fmt.Sscanf(filepath.Base(file), "libsystemd-shared-%d", &version) // another may be the one
		}
	}
	return version
}

const (
	cgroups     = "/sys/fs/cgroup"
	cgroupFlags = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
)

var errRootGroup = errors.New("the container is in the machine's root group")

// mountCgroup2 mounts the container's own group. The machine's root group alone has no type.
func mountCgroup2() error {
	if err := coverCgroups(); err != nil {
		return err
	}
	if err := unix.Mount("cgroup2", cgroups, "cgroup2", cgroupFlags, ""); err != nil {
		return err
	}
	if !exists(cgroups + "/cgroup.type") {
		return cmp.Or(unix.Unmount(cgroups, 0), errRootGroup)
	}
	return nil
}

// mountCgroup1 mounts the container's own group of systemd's hierarchy. The machine's root
// group alone has a release agent.
func mountCgroup1() error {
	const dir = cgroups + "/systemd"
	if err := cmp.Or(coverCgroups(), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	if err := unix.Mount("cgroup", dir, "cgroup", cgroupFlags, "none,name=systemd"); err != nil {
		return err
	}
	if exists(dir + "/release_agent") {
		return cmp.Or(unix.Unmount(dir, 0), errRootGroup)
	}
	return nil
}

// coverCgroups puts an empty folder in place of the engine's read-only mounts.
func coverCgroups() error {
	_ = unix.Unmount(cgroups, unix.MNT_DETACH) // a user namespace may not, and they are then only hidden
	return unix.Mount("tmpfs", cgroups, "tmpfs", cgroupFlags, "mode=755")
}

// withholdAdmin keeps CAP_SYS_ADMIN from every program that this process starts or becomes. With it,
// one could mount the kernel's settings for writing.
func withholdAdmin() error {
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	sets := new([2]unix.CapUserData)
	if err := unix.Capget(header, &sets[0]); err != nil {
		return err
	}
	sets[0].Inheritable &^= 1 << unix.CAP_SYS_ADMIN
	_, _, errno := syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_CAPBSET_DROP, unix.CAP_SYS_ADMIN, 0)
	if errno == 0 {
		_, _, errno = syscall.AllThreadsSyscall(unix.SYS_CAPSET, uintptr(unsafe.Pointer(header)), uintptr(unsafe.Pointer(sets)), 0)
	}
	runtime.KeepAlive(sets)
	if errno != 0 {
		return fmt.Errorf("Cannot give up CAP_SYS_ADMIN: %w", errno)
	}
	return nil
}
