package module_test

import (
	"bytes"
	byteorder "encoding/binary"
	"errors"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"shevek/core/module"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system/systemtest"
	"shevek/core/value"
)

const accessACL, defaultACL = "system.posix_acl_access", "system.posix_acl_default"

// grant gives a path an ACL that lets one user read it, and its group nothing.
func grant(t *testing.T, path, kind string, uid uint32) {
	const owner, user, group, mask, other = 1, 2, 4, 16, 32
	data := byteorder.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][2]uint32{{owner | 7<<16}, {user | 4<<16, uid}, {group}, {mask | 4<<16}, {other}} {
		data = byteorder.LittleEndian.AppendUint32(data, entry[0])
		data = byteorder.LittleEndian.AppendUint32(data, entry[1])
	}
	err := unix.Setxattr(path, kind, data, 0)
	if errors.Is(err, unix.ENOTSUP) {
		t.Skip("the temporary folder has no ACLs")
	}
	moduletest.Must(t, err)
}

func aclOf(path string) []byte {
	data := make([]byte, 1024)
	size, _ := unix.Getxattr(path, accessACL, data)
	return data[:max(size, 0)]
}

func TestReplacedFileKeepsExactlyItsACL(t *testing.T) {
	for name, setup := range map[string]func(*testing.T, string){
		"none":    func(*testing.T, string) {},
		"its own": func(t *testing.T, path string) { grant(t, path, accessACL, 4321) },
	} {
		t.Run(name, func(t *testing.T) {
			moduletest.InEachScene(t, "mkdir d src; echo old >d/f; echo tree >src/f; echo other >other; chmod 740 d/f src/f", func(s moduletest.Scene) {
				setup(s.T, s.Dir+"/d/f")
				grant(s.T, s.Dir+"/d", defaultACL, 1234)
				want := aclOf(s.Dir + "/d/f")
				for _, task := range []struct {
					name, options string
					up            *module.Upload
				}{
					{"lineinfile", "path: d/f, line: new, backup: true", nil},
					{"copy", "dest: d/f", moduletest.Upload("text")},
					{"copy", "dest: d/", moduletest.TreeOf("xx", "f", "g")},
					{"copy", "src: src/, dest: d, remote_src: true", nil},
					{"get_url", "dest: d/f, url: 'file://" + s.Dir + "/other'", nil},
					{"known_hosts", "path: d/f, name: h, key: h ssh-rsa AAAA", nil},
				} {
					res := s.Run(task.name, task.options, task.up)
					if got := aclOf(s.Dir + "/d/f"); !res.Changed || !bytes.Equal(got, want) {
						s.Errorf("%s {%s}: the ACL is %x, want %x: %s", task.name, task.options, got, want, value.Repr(res.Data))
					}
				}
				if got := aclOf(s.Dir + "/" + s.Sh("ls d/*~")); !bytes.Equal(got, want) {
					s.Errorf("the backup's ACL is %x, want %x", got, want)
				}
				if len(aclOf(s.Dir+"/d/g")) == 0 {
					s.Error("a new file did not inherit the default ACL")
				}
			})
		})
	}
}

func TestPrivateFileIsClosedToADefaultACL(t *testing.T) {
	moduletest.InEachScene(t, "mkdir d", func(s moduletest.Scene) {
		grant(s.T, s.Dir+"/d", defaultACL, 1234)
		s.Changes("tempfile", "path: d, prefix: a")
		s.Changes("tempfile", "path: d, prefix: b, state: directory")
		s.Prints("stat -c %a d/*", "600 700")
	})
}

func TestShellWithoutACLProgramsRefusesToOpenAFile(t *testing.T) {
	programs := t.TempDir()
	for _, name := range []string{"stat", "cat", "head", "chmod", "chown", "mv", "rm"} {
		path, err := exec.LookPath(name)
		moduletest.Must(t, err, os.Symlink(path, programs+"/"+name))
	}
	s := moduletest.SceneOn(t, systemtest.LocalShell(t, "env", "PATH="+programs, "/bin/sh"))
	s.Sh("echo old >f")
	s.Changes("lineinfile", "path: f, line: plain")
	grant(t, s.Dir, defaultACL, 1234)
	s.Refuses("lineinfile", "path: f, line: opened", "has a default ACL")
	s.Prints("ls -A; cat f", "f old plain")
}
