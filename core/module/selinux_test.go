package module

import "testing"

func TestSomeFileSystemsHaveOneContext(t *testing.T) {
	const mounts = "/dev/a / xfs rw 0 0\nh:/x /my\\040share nfs4 rw 0 0\n/dev/b /my\\040share/disk ext4 rw 0 0\n"
	for path, want := range map[string]bool{"/etc/f": false, "/my share": true, "/my share/f": true, "/my shares/f": false, "/my share/disk/f": false} {
		if hasOneContext(path, mounts) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
