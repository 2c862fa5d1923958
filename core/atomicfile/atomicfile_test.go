package atomicfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, path, text string) *File {
	t.Helper()
	f, err := Create(path, Options{})
	check(t, err)
	_, err = io.WriteString(f, text)
	check(t, err)
	return f
}

// holds checks the names and the content of all the files in the working folder.
func holds(t *testing.T, want string) {
	t.Helper()
	entries, _ := os.ReadDir(".")
	var got []string
	for _, entry := range entries {
		data, _ := os.ReadFile(entry.Name())
		got = append(got, entry.Name()+"="+string(data))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the folder holds %q, not %q", got, want)
	}
}

func TestOtherNames(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("a", []byte("first"), 0o644))
	check(t, os.Link("a", "b"))
	check(t, os.Symlink("a", "c"))
	for _, text := range []string{"much longer", "cut"} {
		check(t, Write("c", []byte(text), Options{AllNames: true}))
		holds(t, "a="+text+" b="+text+" c="+text)
	}
	check(t, Write("c", []byte("own"), Options{}))
	holds(t, "a=own b=cut c=own")
}

func TestDenyNarrowsOldAndNewFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"old", "linked"} {
		check(t, os.WriteFile(name, nil, 0o644))
	}
	check(t, os.Link("linked", "twin"))
	for _, name := range []string{"old", "linked", "new"} {
		check(t, Write(name, nil, Options{Deny: Private, AllNames: true}))
		if info, _ := os.Stat(name); info.Mode() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestAFailedCommitPutsFilesBack(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("old", []byte("kept"), 0o644))
	files := []*File{start(t, "new", "1"), start(t, "old", "2"), start(t, "taken", "3")}
	check(t, os.Mkdir("taken", 0o700))
	if err := Commit(files...); err == nil || !strings.Contains(err.Error(), "taken") {
		t.Errorf("got %v", err)
	}
	for _, f := range files {
		f.Close()
	}
	holds(t, "old=kept taken=")
}

func TestTheNextWriterRemovesOnlyWhatWasAbandoned(t *testing.T) {
	t.Chdir(t.TempDir())
	start(t, "a", "killed").temp.Close()
	slow := start(t, "a", "slow")
	check(t, Write("a", []byte("quick"), Options{}))
	check(t, Commit(slow))
	slow.Close()
	holds(t, "a=slow")
}

func TestAPipeIsOnlyWrittenTo(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(t, syscall.Mkfifo(pipe, 0o600))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	defer reader.Close()
	check(t, Write(pipe, []byte("text"), Options{}))
	if got, _ := io.ReadAll(reader); string(got) != "text" || !isStream(pipe) {
		t.Errorf("the pipe gave %q", got)
	}
}

func TestTheACLIsExactlyTheOldOne(t *testing.T) {
	t.Chdir(t.TempDir())
	acl := func(user uint32) []byte {
		data := binary.LittleEndian.AppendUint32(nil, 2)
		for _, tag := range []uint32{0x01, 0x02, 0x04, 0x10, 0x20} { // owner, user, group, mask, others
			data = binary.LittleEndian.AppendUint32(data, tag|4<<16)
			data = binary.LittleEndian.AppendUint32(data, user)
		}
		return data
	}
	aclOf := func(name string) []byte {
		buf := make([]byte, 256)
		size, _ := unix.Getxattr(name, "system.posix_acl_access", buf)
		return buf[:max(size, 0)]
	}
	for _, name := range []string{"none", "own"} {
		check(t, os.WriteFile(name, nil, 0o640))
	}
	if unix.Setxattr("own", "system.posix_acl_access", acl(7), 0) != nil {
		t.Skip("this file system has no ACLs")
	}
	check(t, unix.Setxattr(".", "system.posix_acl_default", acl(8), 0))
	for _, name := range []string{"none", "own"} {
		before := aclOf(name)
		check(t, Write(name, []byte("new"), Options{}))
		if after := aclOf(name); !bytes.Equal(before, after) {
			t.Errorf("the ACL of %s was %x, and is %x", name, before, after)
		}
	}
}
