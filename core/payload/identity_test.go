package payload

import (
	"archive/zip"
	"testing"
)

func TestAModuleIsKnownByItsCodeAndNotItsName(t *testing.T) {
	for _, c := range []struct {
		entry, origin string
		own           bool
	}{
		{"ansible/modules/uri.py", "ansible.builtin.uri", false},
		{"ansible/legacy/uri.py", "ansible.legacy.uri", true},
		{"ansible_collections/acme/web/plugins/modules/uri.py", "acme.web.uri", true},
		{"ansible_collections/acme/web/plugins/modules/net/uri.py", "acme.web.uri", true},
		{"ansible_collections/ansible/posix/plugins/modules/mount.py", "ansible.posix.mount", false},
	} {
		p := parse(t, ansiballZ(t, `"url": "x"`, &zip.FileHeader{Name: "ansible/modules/__init__.py"},
			&zip.FileHeader{Name: "ansible/module_utils/basic.py"}, &zip.FileHeader{Name: c.entry}))
		if p.Origin() != c.origin || p.HasOwnCode() != c.own {
			t.Errorf("%s: got %s, %v", c.entry, p.Origin(), p.HasOwnCode())
		}
	}
}
