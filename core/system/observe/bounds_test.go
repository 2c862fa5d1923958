package observe

import (
	"testing"

	"shevek/core/system"
)

func TestMountPoints(t *testing.T) {
	b := boundsOf([][]system.Text{{{Path: mountsFile, Data: `1 0 0:30 / / rw - overlay overlay rw
2 1 8:1 / /srv rw shared:1 - ext4 /dev/sda1 rw
3 2 8:1 /other /srv/a\040b rw shared:1 - ext4 /dev/sda1 rw
`}}})
	for _, c := range []struct {
		path              string
		otherDevice, want bool
	}{{"/srv/a b", false, true}, {"/srv/a", false, false}, {"/srv/mounted-since", true, true}, {"/etc/in-a-lower-layer", true, false}} {
		if got := b.isMounted(c.path, c.otherDevice); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if !boundsOf(nil).isMounted("/etc/hosts", true) {
		t.Error("with no table, the device must tell")
	}
}
