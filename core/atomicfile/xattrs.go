package atomicfile

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// CopyXattrs gives a file the extended attributes of another, as far as that is allowed, and
// exactly its ACL, in place of one from the folder. It fails only for the ACL, without
// which the mode's bits for its mask would go to the group.
func CopyXattrs(from, to string) error {
	const acl = "system.posix_acl_access"
	const limit = 64 << 10 // Linux's, on the list and on each value
	if size, _ := unix.Getxattr(to, acl, nil); size > 0 {
		if err := unix.Removexattr(to, acl); err != nil {
			return err
		}
	}
	if size, _ := unix.Listxattr(from, nil); size <= 0 {
		return nil
	}
	buf := make([]byte, limit)
	size, _ := unix.Listxattr(from, buf)
	for name := range strings.SplitSeq(string(buf[:max(size, 0)]), "\x00") {
		size, err := unix.Getxattr(from, name, buf)
		if err == nil {
			err = unix.Setxattr(to, name, buf[:size], 0)
		}
		if err != nil && name == acl && !errors.Is(err, unix.ENOTSUP) {
			return err
		}
	}
	return nil
}
