package system_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/system"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// losableSession is a System, and the ways to lose it.
type losableSession struct {
	system.System
	ctx        context.Context
	lose, wait func()
}

// eachLoss runs a test for each way in which a session in a new folder can be lost.
func eachLoss(t *testing.T, test func(t *testing.T, s losableSession, dir string)) {
	t.Parallel()
	t.Run("os", func(t *testing.T) {
		node, dir := system.NewOS(), t.TempDir()
		ctx, cancel := context.WithCancelCause(t.Context())
		test(t, losableSession{node.System(system.Context{Dir: dir}), ctx, func() { cancel(system.ErrDisconnected) }, node.Close}, dir)
	})
	for _, argv := range [][]string{{"dash"}, {"bash", "--posix"}, {"busybox", "sh"}} {
		for loss, last := range map[string]string{"killed": "kill -KILL $$", "disconnected": ""} {
			t.Run(argv[0]+"/"+loss, func(t *testing.T) {
				if _, err := exec.LookPath(argv[0]); err != nil || runtime.GOOS != "linux" {
					t.Skip("needs Linux with " + argv[0])
				}
				cmd, dir := exec.Command("/bin/sh", "-c", withCleaner(argv)), t.TempDir()
				stdin, _ := cmd.StdinPipe()
				stdout, _ := cmd.StdoutPipe()
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				lose := func() {
					if last == "" {
						_, _ = stdin.Close(), stdout.Close()
					}
					_, _ = io.WriteString(stdin, last+"\n")
				}
				sys := system.NewShell(stdin, stdout).System(system.Context{Dir: dir})
				test(t, losableSession{sys, t.Context(), lose, func() { _ = cmd.Wait() }}, dir)
			})
		}
	}
}

func TestCleanerRunsWhatWasNotForgotten(t *testing.T) {
	eachLoss(t, func(t *testing.T, s losableSession, dir string) {
		const odd = "it's\n$odd"
		forget := s.OnDisconnect(": >forgotten")
		s.OnDisconnect(": >" + shlex.Quote(odd))
		forget()
		s.OnDisconnect(": >reused")
		if a, err := s.Read(s.ctx, system.Query{Globs: []string{"*"}}); err != nil || len(a.Globs[0]) > 0 {
			t.Fatalf("before the loss: %v, %v", a.Globs, err)
		}
		s.lose()
		s.wait()
		if left, _ := os.ReadDir(dir); len(left) != 2 || !exists(dir+"/"+odd) || !exists(dir+"/reused") {
			t.Errorf("the cleaner made %v", left)
		}
	})
}

func TestCancelledCleanupsDoNotRun(t *testing.T) {
	eachLoss(t, func(t *testing.T, s losableSession, dir string) {
		s.OnDisconnect(": >ran")
		s.CancelCleanups()
		if _, err := s.Read(s.ctx, system.Query{}); err != nil {
			t.Fatal(err)
		}
		s.lose()
		if s.wait(); exists(dir + "/ran") {
			t.Error("the script ran")
		}
	})
}

func TestLossHangsUpOnACommandUnlessItMustFinish(t *testing.T) {
	// As the agent does: where SIGHUP is ignored, as under nohup, commands would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	for name, finish := range map[string]bool{"hung-up": false, "finished": true} {
		t.Run(name, func(t *testing.T) {
			eachLoss(t, func(t *testing.T, s losableSession, dir string) {
				cmd := sh(`trap ': >hung-up; exit' HUP; : >started; until [ -e go ]; do sleep 0.05; done 2>/dev/null; ` +
					`for i in 1 2 3; do sleep 0.1; echo said; echo said >&2; done; : >finished`)
				cmd.Finish = finish
				ended := make(chan struct{})
				go func() {
					defer close(ended)
					_, _ = s.Run(s.ctx, cmd) // the files say how it went
				}()
				eventually(t, "the start", func() bool { return exists(dir + "/started") })
				if s.lose(); finish {
					_ = os.WriteFile(dir+"/go", nil, 0o600)
				}
				eventually(t, name, func() bool { return exists(dir + "/" + name) })
				<-ended
				s.wait()
			})
		})
	}
}

func TestFloodFailsOnceTheCommandHasFinished(t *testing.T) {
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		scripts := []string{fmt.Sprintf("head -c %d /dev/zero >&2", system.MaxReply+1<<20)}
		if strings.HasSuffix(t.Name(), "/os") || strings.HasSuffix(t.Name(), "/dash") { // a shell takes seconds over it
			scripts = append(scripts, fmt.Sprintf("head -c %d /dev/zero", system.MaxOutput+1<<20))
		}
		for _, script := range scripts {
			dir := t.TempDir()
			sys := open(t).System(system.Context{Dir: dir})
			if _, err := sys.Run(t.Context(), sh(script+" && : >finished")); !errors.Is(err, system.ErrFlood) || !exists(dir+"/finished") {
				t.Errorf("%s: got %v, and finished is %v", script, err, exists(dir+"/finished"))
			}
			if out, err := sys.Run(t.Context(), sh("head -c 1000000 /dev/zero >&2")); err != nil || len(out.Stderr) != 1000000 {
				t.Errorf("after %s: got %d bytes, %v", script, len(out.Stderr), err)
			}
		}
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessReplyIsAFlood(t *testing.T) {
	_, err := system.NewShell(io.Discard, endless{}).System(system.Context{}).Read(t.Context(), system.Query{Host: true})
	if !errors.Is(err, system.ErrFlood) {
		t.Errorf("got %v", err)
	}
}
