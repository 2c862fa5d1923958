package files_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

func TestBadUploadLeavesTheOldFile(t *testing.T) {
	for name, content := range map[string]io.Reader{"cut short": strings.NewReader("ne"), "broken": iotest.ErrReader(io.ErrUnexpectedEOF)} {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/f", []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
		up := moduletest.Upload("new")
		up.Open = func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
		res, err := all.Modules().Run(t.Context(), system.NewOS().System(system.Context{Dir: dir}), module.Call{Name: "copy", Args: moduletest.Args(t, "dest: f"), Upload: up})
		kept, _ := os.ReadFile(dir + "/f")
		left, _ := os.ReadDir(dir)
		if err != nil || !res.Failed || string(kept) != "old" || len(left) != 1 {
			t.Errorf("%s: %+v, %v, %q, %v", name, res, err, kept, left)
		}
	}
}

// The shell is killed, which is also how a dropped connection looks to the controller.
func TestKillDuringAWriteLeavesTheOldFile(t *testing.T) {
	dir, shell := t.TempDir(), exec.Command("/bin/sh")
	stdin, err1 := shell.StdinPipe()
	stdout, err2 := shell.StdoutPipe()
	moduletest.Must(t, err1, err2, os.WriteFile(dir+"/f", []byte("old"), 0o644), shell.Start())
	half := strings.Repeat("new\n", 1<<18)
	up := moduletest.Upload(half + half)
	kill := readFunc(func([]byte) (int, error) {
		for moduletest.Names(dir) == "f" { // until the write has begun
			time.Sleep(time.Millisecond)
		}
		_, _ = shell.Process.Kill(), shell.Wait()
		return 0, io.EOF
	})
	up.Open = func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader(half), kill, strings.NewReader(half))), nil
	}
	_, err := all.Modules().Run(t.Context(), system.NewShell(stdin, stdout).System(system.Context{Dir: dir}), module.Call{Name: "copy", Args: moduletest.Args(t, "dest: f"), Upload: up})
	if kept, _ := os.ReadFile(dir + "/f"); !errors.Is(err, system.ErrDisconnected) || string(kept) != "old" {
		t.Errorf("%v, and %d bytes in the file", err, len(kept))
	}
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// Were the content gathered first, nothing would be on the disk before its end.
func TestLargeFileStreams(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		content := strings.Repeat("0123456789abcde\n", 1<<17)
		var early int64
		look := readFunc(func([]byte) (int, error) {
			if info, err := os.Stat(dir + "/" + moduletest.Names(dir)); err == nil {
				early = info.Size()
			}
			return 0, io.EOF
		})
		up := moduletest.Upload(content + "end")
		up.Open = func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(content), look, strings.NewReader("end"))), nil
		}
		if res := run("copy", "dest: f", up); res.Failed || early < int64(len(content))/2 {
			t.Errorf("%d bytes were written early: %s", early, value.Repr(res.Data))
		}
	})
}

func TestTreeIsInstalledOnlyWhenWhole(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		files := []string{"-a", "b c", "new\nline", "q'\"", "\xff"}
		moduletest.Must(t, os.WriteFile(dir+"/-a", []byte("old"), 0o644))
		for _, sent := range []string{"xxx", "xxxyx"} {
			res := run("copy", "dest: .", moduletest.TreeOf(sent, files...))
			if kept, _ := os.ReadFile(dir + "/-a"); !res.Failed || string(kept) != "old" || moduletest.Names(dir) != "-a" {
				t.Errorf("%s: %s, and left %q in %q", sent, value.Repr(res.Data), kept, moduletest.Names(dir))
			}
		}
		if res := run("copy", "dest: .", moduletest.TreeOf("xxxxx", files...)); !res.Changed || moduletest.Names(dir) != strings.Join(files, " ") {
			t.Errorf("%s, and left %q", value.Repr(res.Data), moduletest.Names(dir))
		}
	})
}

func TestTreeIsSyncedOnceBeforeItsRenames(t *testing.T) {
	var files []string
	for i := range 100 {
		files = append(files, fmt.Sprint(i))
	}
	sys := &moduletest.Spy{System: system.NewOS().System(system.Context{Dir: t.TempDir()})}
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "copy", Args: moduletest.Args(t, "dest: ."), Upload: moduletest.TreeOf(strings.Repeat("x", len(files)), files...)})
	var steps []string
	for _, change := range sys.Changes {
		if create, ok := change.(system.Create); ok && !create.Unsynced {
			t.Fatalf("%s is synced alone", create.Path)
		}
		steps = append(steps, fmt.Sprintf("%T", change))
	}
	if got := strings.Join(slices.Compact(steps), " "); err != nil || !res.Changed || got != "system.Create system.Sync system.Rename" {
		t.Errorf("%v, %s, after %s", err, value.Repr(res.Data), got)
	}
}

// unlistable refuses to list the folders named closed, as it would for a user who is not root.
type unlistable struct{ system.System }

func (u unlistable) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	a, err := u.System.Read(ctx, q)
	for i, p := range q.Paths {
		if err == nil && p.List && strings.HasSuffix(p.Path, "/closed") {
			a.Paths[i].Names, a.Paths[i].ReadErr = nil, &system.Error{Op: "read", Path: p.Path, Errno: system.EACCES}
		}
	}
	return a, err
}

func TestUnlistableFolderIsNotCopiedAsEmpty(t *testing.T) {
	dir := t.TempDir()
	moduletest.Must(t, os.MkdirAll(dir+"/src/closed", 0o755), os.WriteFile(dir+"/src/closed/file", nil, 0o644))
	call := module.Call{Name: "copy", Args: moduletest.Args(t, "{src: src/, dest: dest, remote_src: true}")}
	res, err := all.Modules().Run(t.Context(), unlistable{system.NewOS().System(system.Context{Dir: dir})}, call)
	if err != nil || !res.Failed || moduletest.Names(dir) != "src" {
		t.Errorf("got %v, %s, and the folder has %s", err, value.Repr(res.Data), moduletest.Names(dir))
	}
}
