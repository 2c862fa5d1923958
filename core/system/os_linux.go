package system

import "golang.org/x/sys/unix"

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
