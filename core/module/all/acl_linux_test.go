package all_test

import (
	"bytes"
	byteorder "encoding/binary"
	"errors"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"shevek/core/module"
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
	must(t, err)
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
			inEachScene(t, "mkdir d src; echo old >d/f; echo tree >src/f; echo other >other; chmod 740 d/f src/f", func(s scene) {
				setup(s.T, s.dir+"/d/f")
				grant(s.T, s.dir+"/d", defaultACL, 1234)
				want := aclOf(s.dir + "/d/f")
				for _, task := range []struct {
					name, options string
					up            *module.Upload
				}{
					{"lineinfile", "path: d/f, line: new, backup: true", nil},
					{"copy", "dest: d/f", upload("text")},
					{"copy", "dest: d/", treeOf("xx", "f", "g")},
					{"copy", "src: src/, dest: d, remote_src: true", nil},
					{"get_url", "dest: d/f, url: 'file://" + s.dir + "/other'", nil},
					{"known_hosts", "path: d/f, name: h, key: h ssh-rsa AAAA", nil},
				} {
					res := s.run(task.name, task.options, task.up)
					if got := aclOf(s.dir + "/d/f"); !res.Changed || !bytes.Equal(got, want) {
						s.Errorf("%s {%s}: the ACL is %x, want %x: %s", task.name, task.options, got, want, value.Repr(res.Data))
					}
				}
				if got := aclOf(s.dir + "/" + s.sh("ls d/*~")); !bytes.Equal(got, want) {
					s.Errorf("the backup's ACL is %x, want %x", got, want)
				}
				if len(aclOf(s.dir+"/d/g")) == 0 {
					s.Error("a new file did not inherit the default ACL")
				}
			})
		})
	}
}

func TestPrivateFileIsClosedToADefaultACL(t *testing.T) {
	inEachScene(t, "mkdir d", func(s scene) {
		grant(s.T, s.dir+"/d", defaultACL, 1234)
		s.changes("tempfile", "path: d, prefix: a")
		s.changes("tempfile", "path: d, prefix: b, state: directory")
		s.prints("stat -c %a d/*", "600 700")
	})
}

func TestShellWithoutACLProgramsRefusesToOpenAFile(t *testing.T) {
	programs := t.TempDir()
	for _, name := range []string{"stat", "cat", "chmod", "chown", "mv", "rm"} {
		path, err := exec.LookPath(name)
		must(t, err, os.Symlink(path, programs+"/"+name))
	}
	s := sceneOn(t, systemtest.LocalShell(t, "env", "PATH="+programs, "/bin/sh"))
	s.sh("echo old >f")
	s.changes("lineinfile", "path: f, line: plain")
	grant(t, s.dir, defaultACL, 1234)
	s.refuses("lineinfile", "path: f, line: opened", "has a default ACL")
	s.prints("ls -A; cat f", "f old plain")
}
