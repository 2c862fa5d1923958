package all_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// spy notes what a module does to a System. It runs no command.
type spy struct {
	system.System
	changes  []system.Change
	commands []system.Command
}

func (s *spy) Write(ctx context.Context, changes ...system.Change) error {
	s.changes = append(s.changes, changes...)
	return s.System.Write(ctx, changes...)
}

func (s *spy) Run(_ context.Context, cmd system.Command) (system.Output, error) {
	s.commands = append(s.commands, cmd)
	return system.Output{}, nil
}

func TestPasswordHashIsOnNoCommandLine(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"useradd", "usermod", "luseradd", "lgroupmod", "chpasswd"} {
		must(t, os.WriteFile(bin+"/"+name, []byte("#!/bin/sh\n"), 0o755))
	}
	run := func(options string) (*spy, module.Result) {
		sys := &spy{System: system.NewOS().System(system.Context{Env: []string{"PATH=" + bin}})}
		res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "user", Args: args(t, "{create_home: false, "+options+"}")})
		must(t, err)
		return sys, res
	}
	for options, want := range map[string]string{
		"name: no-such-user":                "no-such-user:$y$a$secret\n",
		"name: no-such-user, local: true":   "no-such-user:$y$a$secret\n",
		"name: daemon, password_lock: true": "daemon:!$y$a$secret\n",
	} {
		sys, res := run("password: $y$a$secret, " + options)
		if res.Failed || !slices.ContainsFunc(sys.commands, func(c system.Command) bool { return string(c.Stdin) == want }) ||
			slices.ContainsFunc(sys.commands, func(c system.Command) bool { return strings.Contains(fmt.Sprint(c.Argv, c.Env), "secret") }) {
			t.Errorf("%s: %s after %+v", options, value.Repr(res.Data), sys.commands)
		}
	}
	if sys, res := run(`name: no-such-user, password: "x\nroot:y"`); !res.Failed || sys.commands != nil {
		t.Errorf("a second line for chpasswd: %s after %+v", value.Repr(res.Data), sys.commands)
	}
}

func TestOddNamesAndValuesStayData(t *testing.T) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		for _, odd := range []string{"a b", `'"`, "new\nline", "-rf", "`touch x`;$(touch x)", `*\`, "caf\xe9"} {
			line := strings.ReplaceAll(odd, "\n", "")
			path := func(rest string) string { return binary(odd + rest) }
			for _, task := range []struct {
				name, options string
				up            *module.Upload
			}{
				{"file", "state: directory, mode: '0700', path: " + path(""), nil},
				{"copy", "dest: " + path("/"+odd), upload("first\n")},
				{"lineinfile", "path: " + path("/"+odd) + ", line: " + binary(line), nil},
				{"file", "state: link, path: " + path("/link") + ", src: " + path(""), nil},
				{"copy", "remote_src: true, src: " + path("/link") + ", dest: " + path("/twin"), nil},
			} {
				if res := run(task.name, task.options, task.up); res.Failed || !res.Changed {
					t.Errorf("%s with %q: %s", task.name, odd, value.Repr(res.Data))
				}
			}
			if got, _ := os.ReadFile(dir + "/" + odd + "/twin"); string(got) != "first\n"+line+"\n" || names(dir) != odd {
				t.Errorf("%q: wrote %q, in %q", odd, got, names(dir))
			}
			if run("file", "state: absent, path: "+path(""), nil); names(dir) != "" {
				t.Fatalf("%q: left %q", odd, names(dir))
			}
		}
	})
}

// binary writes any bytes in YAML.
func binary(text string) string { return "!!binary " + base64.StdEncoding.EncodeToString([]byte(text)) }

// The shell is killed, which is also how a dropped connection looks to the controller.
func TestKillDuringAWriteLeavesTheOldFile(t *testing.T) {
	dir, shell := t.TempDir(), exec.Command("/bin/sh")
	stdin, err1 := shell.StdinPipe()
	stdout, err2 := shell.StdoutPipe()
	must(t, err1, err2, os.WriteFile(dir+"/f", []byte("old"), 0o644), shell.Start())
	half := strings.Repeat("new\n", 1<<18)
	up := upload(half + half)
	kill := readFunc(func([]byte) (int, error) {
		for names(dir) == "f" { // until the write has begun
			time.Sleep(time.Millisecond)
		}
		_, _ = shell.Process.Kill(), shell.Wait()
		return 0, io.EOF
	})
	up.Open = func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader(half), kill, strings.NewReader(half))), nil
	}
	_, err := all.Modules().Run(t.Context(), system.NewShell(stdin, stdout).System(system.Context{Dir: dir}), module.Call{Name: "copy", Args: args(t, "dest: f"), Upload: up})
	if kept, _ := os.ReadFile(dir + "/f"); !errors.Is(err, system.ErrDisconnected) || string(kept) != "old" {
		t.Errorf("%v, and %d bytes in the file", err, len(kept))
	}
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// Were the content gathered first, nothing would be on the disk before its end.
func TestLargeFileStreams(t *testing.T) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		content := strings.Repeat("0123456789abcde\n", 1<<17)
		var early int64
		look := readFunc(func([]byte) (int, error) {
			if info, err := os.Stat(dir + "/" + names(dir)); err == nil {
				early = info.Size()
			}
			return 0, io.EOF
		})
		up := upload(content + "end")
		up.Open = func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(content), look, strings.NewReader("end"))), nil
		}
		if res := run("copy", "dest: f", up); res.Failed || early < int64(len(content))/2 {
			t.Errorf("%d bytes were written early: %s", early, value.Repr(res.Data))
		}
	})
}

func TestTreeIsSyncedOnceBeforeItsRenames(t *testing.T) {
	var files []string
	for i := range 100 {
		files = append(files, fmt.Sprint(i))
	}
	sys := &spy{System: system.NewOS().System(system.Context{Dir: t.TempDir()})}
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "copy", Args: args(t, "dest: ."), Upload: treeOf(strings.Repeat("x", len(files)), files...)})
	var steps []string
	for _, change := range sys.changes {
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
	must(t, os.MkdirAll(dir+"/src/closed", 0o755), os.WriteFile(dir+"/src/closed/file", nil, 0o644))
	call := module.Call{Name: "copy", Args: args(t, "{src: src/, dest: dest, remote_src: true}")}
	res, err := all.Modules().Run(t.Context(), unlistable{system.NewOS().System(system.Context{Dir: dir})}, call)
	if err != nil || !res.Failed || names(dir) != "src" {
		t.Errorf("got %v, %s, and the folder has %s", err, value.Repr(res.Data), names(dir))
	}
}

// withProgram returns this machine with a stand-in for a program, and the folder that it works in.
func withProgram(t *testing.T, name, script string) (system.System, string) {
	dir, node := t.TempDir(), system.NewOS()
	t.Cleanup(node.Close)
	must(t, os.WriteFile(dir+"/"+name, []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	return node.System(system.Context{Dir: dir, Env: []string{"PATH=" + dir + ":/usr/bin:/bin"}}), dir
}

func TestForcedDiversionSparesAFolder(t *testing.T) {
	sys, dir := withProgram(t, "dpkg-divert", `[ "$1" = --listpackage ] || { echo rename involves overwriting >&2; exit 2; }`)
	must(t, os.MkdirAll(dir+"/folder/kept", 0o755))
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "dpkg_divert", Args: args(t, "{path: file, divert: folder, rename: true, force: true}")})
	if err != nil || !res.Failed || names(dir+"/folder") != "kept" {
		t.Errorf("got %v, %s, and the folder has %q", err, value.Repr(res.Data), names(dir+"/folder"))
	}
}

func TestPasswordOfARepositoryIsHidden(t *testing.T) {
	sys, _ := withProgram(t, "git", `echo "cannot $*" >&2; exit 128`)
	for _, password := range []string{"hunter2", "hunter2%40x", "hunter2%", "hunter2^x"} {
		res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "git", Args: args(t, "{dest: d, repo: 'https://me:"+password+"@git.invalid/r'}")})
		if shown := value.Repr(res.Data) + value.Repr(res.Invocation); err != nil || !strings.Contains(shown, "cannot") || strings.Contains(shown, "hunter2") {
			t.Errorf("%s: got %v, %s", password, err, shown)
		}
	}
}

func TestRemovingAKeyPairSparesAFolder(t *testing.T) {
	sys, dir := withProgram(t, "ssh-keygen", "exit 1")
	must(t, os.MkdirAll(dir+"/key.pub/kept", 0o755), os.WriteFile(dir+"/key", nil, 0o600))
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "openssh_keypair", Args: args(t, "{path: key, state: absent}")})
	if err != nil || !res.Failed || names(dir+"/key.pub") != "kept" {
		t.Errorf("got %v, %s, and the folder has %q", err, value.Repr(res.Data), names(dir+"/key.pub"))
	}
}
