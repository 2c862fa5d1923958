package diagnose

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

const mountsFile = "/proc/mounts"

// mount is a line of mountsFile.
type mount struct {
	point, kind      string
	readOnly, noExec bool
}

// parseMounts leaves out those that another has covered at the same point.
func parseMounts(table string) (mounts []mount) {
	at := map[string]int{}
	for _, line := range value.SplitLines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		options := strings.Split(fields[3], ",")
		m := mount{strings.ReplaceAll(fields[1], `\040`, " "), fields[2], slices.Contains(options, "ro"), slices.Contains(options, "noexec")}
		if i, covers := at[m.point]; covers {
			mounts[i] = m
			continue
		}
		at[m.point] = len(mounts)
		mounts = append(mounts, m)
	}
	return mounts
}

func isWithin(file, dir string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/")
}

// mountAt returns the mount that holds a path with no link in it.
func mountAt(mounts []mount, real string) (top mount) {
	for _, m := range mounts {
		if len(m.point) >= len(top.point) && isWithin(real, m.point) {
			top = m
		}
	}
	return top
}

// holdsUsersFiles is false for the kernel's own file systems, and for those that are read-only by design.
func (m mount) holdsUsersFiles() bool {
	for _, dir := range []string{"/proc", "/sys", "/dev", "/snap", "/run/credentials", "/run/secrets", "/run/.containerenv", "/usr/sbin/docker-init", "/sbin/docker-init"} {
		if isWithin(m.point, dir) && m.point != "/dev/shm" {
			return false
		}
	}
	return !slices.Contains([]string{"squashfs", "iso9660", "udf", "erofs", "autofs", "nsfs", "proc", "sysfs", "rpc_pipefs", "ramfs"}, m.kind)
}

// isRemote is true for a mount that would hang whoever asks about it while its server is down.
func (m mount) isRemote() bool {
	return slices.ContainsFunc([]string{"nfs", "cifs", "smb", "fuse.", "ceph", "lustre", "afs", "9p"}, func(kind string) bool { return strings.HasPrefix(m.kind, kind) })
}

func (m mount) answer() string {
	switch {
	case m.readOnly:
		return isReadOnly + onMount + m.point
	case m.noExec:
		return isNoExec + onMount + m.point
	}
	return isWritable
}

// roomAnswers says coarsely how many bytes and inodes are left on a mount.
func roomAnswers(space *system.Space, m mount) (bytes, inodes string) {
	const little = 32 << 20
	f := Folder{Space: space}
	bytes = hasRoom
	inodes = hasRoom
	if f.Full() {
		bytes = isFull + onMount + m.point
	} else if space.Blocks > 0 && f.Free() < little {
		bytes = nearlyFull + onMount + m.point
	}
	if f.NoInodes() {
		inodes = isFull + onMount + m.point
	}
	return bytes, inodes
}
