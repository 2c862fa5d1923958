package host_test

import (
	"testing"

	"shevek/core/module/internal/moduletest"
)

func TestMountEntryIsRemovedInAnyForm(t *testing.T) {
	moduletest.InEachScene(t, "printf 'a /m x defaults\\nb /m x defaults 0 0 # note\\nc /n x defaults\\n' >f", func(s moduletest.Scene) {
		s.Changes("mount", "fstab: f, path: /m, state: absent_from_fstab")
		s.Prints("cat f", "c /n x defaults")
	})
}
