package observe_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/system"
	"shevek/core/system/observe"
)

// openDir returns a folder that everybody may enter.
func openDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "observe")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

func put(t *testing.T, path, content string, perm, folderPerm os.FileMode) {
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), perm), os.Chmod(path, perm), os.Chmod(filepath.Dir(path), folderPerm),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func observer(t *testing.T, private bool) *observe.Observer {
	node := system.NewOS()
	t.Cleanup(node.Close)
	return observe.New(node.System(system.Context{}), observe.Options{Private: private, OnlyReads: func(system.Command) bool { return false }})
}

func TestPrivateContentIsKeptAsASum(t *testing.T) {
	dir := openDir(t)
	put(t, dir+"/open/a", "shown-read", 0o644, 0o755)
	put(t, dir+"/open/b", "private-mode", 0o640, 0o755)
	put(t, dir+"/shut/x", "", 0o644, 0o750)
	put(t, dir+"/shut/deep/c", "private-folder", 0o644, 0o755)
	put(t, dir+"/open/key", "-----BEGIN PRIVATE KEY-----\nnever-key", 0o644, 0o755)
	put(t, dir+"/open/accounts", "root:never-hash:19000:0:99999:7:::\n", 0o644, 0o755)
	put(t, dir+"/open/large", strings.Repeat("never-large", 7000), 0o644, 0o755)
	if err := os.Symlink("../shut/deep/c", dir+"/open/link"); err != nil {
		t.Fatal(err)
	}
	for _, private := range []bool{false, true} {
		o := observer(t, private)
		for _, name := range []string{"open/link", "open/a", "open/b", "shut/deep/c", "open/key", "open/accounts", "open/large"} {
			a, err := o.Read(t.Context(), system.Query{Paths: []system.PathQuery{{Path: dir + "/" + name, Sum: "sha1"}}})
			if err != nil || len(a.Paths) != 1 || a.Paths[0].Data != nil || a.Paths[0].Readable || a.Paths[0].Sum == "" {
				t.Fatalf("the module got %+v, %v", a.Paths, err)
			}
		}
		for content, perm := range map[string]system.Perm{"shown-written": 0o644, "private-written": 0o600} {
			temp := dir + "/open/.shevek-" + rand.Text()[:20]
			err := o.Write(t.Context(), system.Create{Path: temp, Content: strings.NewReader(content), Private: true},
				system.Chmod{Path: temp, Perm: perm}, system.Rename{From: temp, Path: fmt.Sprint(dir, "/open/", perm)})
			if err != nil {
				t.Fatal(err)
			}
		}
		if _, err := o.Run(t.Context(), system.Command{Argv: []string{"true"}, Stdin: []byte("private-input")}); err != nil {
			t.Fatal(err)
		}
		log := o.Finish()
		want := 0
		if private {
			want = 5
		}
		if strings.Count(log, "shown-") != 2 || strings.Count(log, "private-") != want || strings.Contains(log, "never-") {
			t.Errorf("with Private %v, the log is %s", private, log)
		}
	}
}

func TestLogsOfTheSameWorkAreEqual(t *testing.T) {
	dir := openDir(t)
	var logs [2]string
	for i := range logs {
		put(t, dir+"/a", "\xff\x00", 0o644, 0o755)
		o := observer(t, false)
		temp := dir + "/.shevek-" + rand.Text()[:20] + ".conf"
		if _, err := o.Read(t.Context(), system.Query{Paths: []system.PathQuery{{Path: dir + "/a", Content: true}}}); err != nil {
			t.Fatal(err)
		}
		if o.Write(t.Context(), system.Create{Path: temp}, system.Remove{Path: temp}, system.Mkdir{Path: dir}, system.Remove{Path: dir}) == nil {
			t.Fatal("a folder was made twice")
		}
		logs[i] = o.Finish()
	}
	log, err := observe.Parse(logs[0])
	if err != nil || logs[0] != logs[1] || len(log.Steps) != 5 {
		t.Fatalf("%v\n%s\n%s", err, logs[0], logs[1])
	}
	folder, file, create, mkdir := log.Steps[0].File, log.Steps[1].File, log.Steps[2].Change, log.Steps[4].Change
	if !folder.Extra || folder.Access != "rwx" || folder.Room == nil || string(file.Content.Bytes()) != "\xff\x00" ||
		!observe.IsTemporary(create.Path) || mkdir.Err.Errno != system.EEXIST || log.Self.UID != os.Geteuid() {
		t.Error(logs[0])
	}
}
