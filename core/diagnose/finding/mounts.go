package finding

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// MountsFile is the kernel's table of mounts.
const MountsFile = "/proc/mounts"

// Mount is a line of MountsFile.
type Mount struct {
	Point, kind      string
	ReadOnly, NoExec bool
}

// ParseMounts leaves out those that another has covered at the same point.
func ParseMounts(table string) (mounts []Mount) {
	at := map[string]int{}
	for _, line := range value.SplitLines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		options := strings.Split(fields[3], ",")
		m := Mount{strings.ReplaceAll(fields[1], `\040`, " "), fields[2], slices.Contains(options, "ro"), slices.Contains(options, "noexec")}
		if i, covers := at[m.Point]; covers {
			mounts[i] = m
			continue
		}
		at[m.Point] = len(mounts)
		mounts = append(mounts, m)
	}
	return mounts
}

func isWithin(file, dir string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/")
}

// MountAt returns the mount that holds a path with no link in it.
func MountAt(mounts []Mount, real string) (top Mount) {
	for _, m := range mounts {
		if len(m.Point) >= len(top.Point) && isWithin(real, m.Point) {
			top = m
		}
	}
	return top
}

// HoldsUsersFiles is false for the kernel's own file systems, and for those that are read-only by design.
func (m Mount) HoldsUsersFiles() bool {
	for _, dir := range []string{"/proc", "/sys", "/dev", "/snap", "/run/credentials", "/run/secrets", "/run/.containerenv", "/usr/sbin/docker-init", "/sbin/docker-init", "/.shevek"} {
		if isWithin(m.Point, dir) && m.Point != "/dev/shm" {
			return false
		}
	}
	return !slices.Contains([]string{"squashfs", "iso9660", "udf", "erofs", "autofs", "nsfs", "proc", "sysfs", "rpc_pipefs", "ramfs"}, m.kind)
}

// IsRemote is true for a mount that would hang whoever asks about it while its server is down.
func (m Mount) IsRemote() bool {
	return slices.ContainsFunc([]string{"nfs", "cifs", "smb", "fuse.", "ceph", "lustre", "afs", "9p"}, func(kind string) bool { return strings.HasPrefix(m.kind, kind) })
}

func (m Mount) answer() string {
	switch {
	case m.ReadOnly:
		return ReadOnly + OnMount + m.Point
	case m.NoExec:
		return NoExec + OnMount + m.Point
	}
	return isWritable
}

// LacksRoom reports whether one of Ansible's payloads would not fit. A file system that counts no blocks has no limit.
func LacksRoom(s *system.Space) bool {
	const payloadRoom = 256 << 10
	return s != nil && s.Blocks > 0 && s.BlocksAvailable*s.FragmentSize < payloadRoom
}

// LacksInodes reports whether a folder and its files could not be made.
func LacksInodes(s *system.Space) bool { return s != nil && s.Inodes > 0 && s.InodesFree < 2 }

// roomAnswers says coarsely how many bytes and inodes are left on a mount.
func roomAnswers(space *system.Space, m Mount) (bytes, inodes string) {
	const little = 32 << 20
	bytes = HasRoom
	inodes = HasRoom
	if LacksRoom(space) {
		bytes = Full + OnMount + m.Point
	} else if space.Blocks > 0 && space.BlocksAvailable*space.FragmentSize < little {
		bytes = NearlyFull + OnMount + m.Point
	}
	if LacksInodes(space) {
		inodes = Full + OnMount + m.Point
	}
	return bytes, inodes
}
