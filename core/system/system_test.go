package system_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/system/systemtest"
)

// eachNode runs a test on the OS and on each shell that is installed.
func eachNode(t *testing.T, test func(t *testing.T, open func(*testing.T) system.Node)) {
	t.Parallel()
	t.Run("os", func(t *testing.T) {
		t.Parallel()
		test(t, func(*testing.T) system.Node { return system.NewOS() })
	})
	for _, argv := range [][]string{{"dash"}, {"bash", "--posix"}, {"busybox", "sh"}} {
		t.Run(argv[0], func(t *testing.T) {
			if _, err := exec.LookPath(argv[0]); err != nil || runtime.GOOS != "linux" {
				t.Skip("needs Linux with " + argv[0])
			}
			if t.Parallel(); argv[0] == "busybox" {
				argv = append([]string{"env", shlex.Quote("PATH=" + applets(t) + ":" + os.Getenv("PATH"))}, argv...)
			}
			test(t, func(t *testing.T) system.Node { return systemtest.LocalShell(t, "/bin/sh", "-c", withCleaner(argv)) })
		})
	}
}

// withCleaner is ShellWithCleaner with another shell in place of /bin/sh.
func withCleaner(argv []string) string {
	return strings.ReplaceAll(system.ShellWithCleaner, "/bin/sh", strings.Join(argv, " "))
}

// applets returns a folder that has BusyBox's utilities.
func applets(t *testing.T) string {
	dir := t.TempDir()
	if out, err := exec.Command("sh", "-c", `"$(command -v busybox)" --install -s "$0"`, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

func sh(script string) system.Command { return system.Command{Argv: []string{"/bin/sh", "-c", script}} }

func TestConformance(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		systemtest.Run(t, func(t *testing.T) (system.System, string) {
			return open(t).System(system.Context{}), systemtest.LocalScratch(t)
		})
	})
}

func TestContextBelongsToOneCall(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		node := open(t)
		env, _ := exec.LookPath("env")
		for _, added := range [][]string{{"MINE=1", "odd.name=2", "_p=3", "PATH=/nowhere"}, nil} {
			out, err := node.System(system.Context{Env: added}).Run(t.Context(), system.Command{Argv: []string{env}})
			for _, pair := range []string{"MINE=1\n", "odd.name=2\n", "_p=3\n"} {
				if err != nil || strings.Contains(string(out.Stdout), pair) != (added != nil) {
					t.Errorf("with %q, looking for %q: %v %s", added, pair, err, out.Stderr)
				}
			}
		}
	})
}

func TestOutputIsAPipe(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		out, err := open(t).System(system.Context{}).Run(t.Context(),
			sh(`echo a; echo b >/dev/stdout; echo c >&2; echo d >/dev/stderr; (sleep 0.05; echo late) &`))
		if got := string(out.Stdout) + "|" + string(out.Stderr); err != nil || got != "a\nb\nlate\n|c\nd\n" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestDaemonDoesNotHoldACommand(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		sys := open(t).System(system.Context{})
		out, err := sys.Run(t.Context(), sh(`sleep 600 & printf $!; printf err >&2`))
		pid, _ := strconv.Atoi(string(out.Stdout))
		if err != nil || pid < 2 || string(out.Stderr) != "err" || !out.OK() {
			t.Fatalf("got %+v, %v", out, err)
		}
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
			t.Errorf("the daemon did not outlive the command: %v", err)
		}
		if out, err := sys.Run(t.Context(), sh("echo next")); err != nil || string(out.Stdout)+string(out.Stderr) != "next\n" {
			t.Errorf("next command: %+v, %v", out, err)
		}
	})
}

func TestCancellingEndsTheCommand(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		dir := t.TempDir()
		await := func(name string) bool {
			for range 2000 {
				if _, err := os.Stat(dir + name); err == nil {
					return true
				}
				time.Sleep(5 * time.Millisecond)
			}
			return false
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() { await("/started"); cancel() }()
		cmd := sh(`trap ': >ended; exit' TERM; sleep 0.2; : >started; sleep 20 & wait`)
		cmd.Dir = dir
		if _, err := open(t).System(system.Context{}).Run(ctx, cmd); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if !await("/ended") {
			t.Error("the command got no signal")
		}
	})
}

func TestBrokenStream(t *testing.T) {
	sys := system.NewShell(io.Discard, strings.NewReader("half a reply")).System(system.Context{})
	_, readErr := sys.Read(t.Context(), system.Query{Host: true})
	_, runErr := sys.Run(t.Context(), sh("true"))
	for _, err := range []error{readErr, runErr, sys.Write(t.Context(), system.Mkdir{Path: "x"})} {
		if !errors.Is(err, system.ErrDisconnected) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCheckModeRefusesChanges(t *testing.T) {
	path := t.TempDir() + "/new"
	sys := system.CheckMode(system.NewOS().System(system.Context{}))
	_, runErr := sys.Run(t.Context(), system.Command{Argv: []string{"mkdir", path}})
	if err := sys.Write(t.Context(), system.Mkdir{Path: path}); !errors.Is(err, system.ErrCheckMode) || !errors.Is(runErr, system.ErrCheckMode) {
		t.Errorf("got %v and %v", err, runErr)
	}
	if a, err := sys.Read(t.Context(), system.Query{Paths: []system.PathQuery{{Path: path}}}); err != nil || a.Paths[0].Err == nil {
		t.Errorf("got %+v, %v", a, err)
	}
}

func BenchmarkCalls(b *testing.B) {
	for name, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(b, "/bin/sh")} {
		sys := node.System(system.Context{})
		b.Run(name+"/checksum", func(b *testing.B) {
			for b.Loop() {
				if _, err := sys.Read(b.Context(), system.Query{Paths: []system.PathQuery{{Path: "/etc/passwd", Sum: "sha1"}}}); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/run", func(b *testing.B) {
			for b.Loop() {
				if _, err := sys.Run(b.Context(), system.Command{Argv: []string{"true"}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestWorkingFolder(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		dir := systemtest.LocalScratch(t)
		sys := open(t).System(system.Context{Dir: dir})
		err := sys.Write(t.Context(), system.Create{Path: "a", Content: strings.NewReader("text")}, system.Mkdir{Path: "a"})
		if err == nil || err.Error() != "write a: File exists" {
			t.Errorf("Write: %v", err)
		}
		a, err := sys.Read(t.Context(), system.Query{
			Paths: []system.PathQuery{{Path: "a", Resolve: true}}, Globs: []string{"*"}, Commands: []system.Command{sh("cat a")}, Process: true,
		})
		if err != nil || a.Paths[0].Real != dir+"/a" || strings.Join(a.Globs[0], ",") != "a" || string(a.Commands[0].Stdout) != "text" || a.Process.Dir != dir {
			t.Errorf("Read: %+v, %v", a, err)
		}
	})
}

func TestCommandCanBeInterrupted(t *testing.T) {
	if exec.Command("env", "--default-signal", "true").Run() != nil || signal.Ignored(os.Interrupt) {
		t.Skip("needs GNU env, and SIGINT not to be ignored already")
	}
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		if strings.HasSuffix(t.Name(), "/busybox") {
			t.Skip("its env cannot restore a signal")
		}
		out, err := open(t).System(system.Context{}).Run(t.Context(), sh("kill -INT $$; echo survived"))
		if err != nil || out.OK() || len(out.Stdout)+len(out.Stderr) > 0 {
			t.Errorf("got %+v, %v", out, err)
		}
	})
}
