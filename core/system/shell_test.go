package system_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"shevek/core/system"
	"shevek/core/system/systemtest"
)

// heldShell is a real shell that is given nothing until release is called. sent has a value for each request.
func heldShell(t *testing.T) (shell *system.Shell, sent <-chan struct{}, release func()) {
	requests, stdin := io.Pipe()
	cmd := exec.CommandContext(t.Context(), "/bin/sh")
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
	})
	lines := make(chan string, 10_000)
	seen := make(chan struct{}, 100)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(requests); scanner.Scan(); {
			lines <- scanner.Text()
			if scanner.Text() == "_r end" {
				seen <- struct{}{}
			}
		}
	}()
	return system.NewShell(stdin, output), seen, func() {
		go func() {
			for line := range lines {
				fmt.Fprintln(input, line)
			}
		}()
	}
}

func TestReadsAreSentTogether(t *testing.T) {
	shell, sent, release := heldShell(t)
	dir := t.TempDir()
	var readers sync.WaitGroup
	for i := range 20 {
		file := fmt.Sprint(dir, "/", i)
		content := strings.Repeat(file, i*i*100)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		readers.Go(func() {
			a, err := shell.System(system.Context{}).Read(t.Context(), system.Query{Paths: []system.PathQuery{{Path: file, Content: true}}})
			if err != nil || string(a.Paths[0].Data) != content {
				t.Errorf("%s: %v, or another's content", file, err)
			}
		})
		<-sent
	}
	release()
	if out, err := shell.System(system.Context{}).Run(t.Context(), sh("echo ran")); err != nil || string(out.Stdout) != "ran\n" {
		t.Errorf("the command behind them: %+v, %v", out, err)
	}
	readers.Wait()
}

func TestNoReadGetsTheAnswerToOneThatWasCancelled(t *testing.T) {
	shell, sent, release := heldShell(t)
	read := func(ctx context.Context, path string) <-chan error {
		outcome := make(chan error, 1)
		go func() {
			_, err := shell.System(system.Context{}).Read(ctx, system.Query{Paths: []system.PathQuery{{Path: path}}})
			outcome <- err
		}()
		<-sent
		return outcome
	}
	ctx, cancel := context.WithCancel(t.Context())
	first := read(ctx, "/")
	second := read(t.Context(), "/missing")
	cancel()
	if err := <-first; !errors.Is(err, context.Canceled) {
		t.Errorf("the first: %v", err)
	}
	release()
	if err := <-second; !errors.Is(err, system.ErrDisconnected) {
		t.Errorf("the second: %v", err)
	}
}

func farSystem(shell *system.Shell) system.System {
	shell.IsFar = true
	return shell.System(system.Context{Likely: &system.Query{Users: []string{"root"}, Groups: []string{"no-such-group"}}})
}

func TestConformanceWhenReadingAhead(t *testing.T) {
	t.Parallel()
	systemtest.Run(t, func(t *testing.T) (system.System, string) {
		return farSystem(systemtest.LocalShell(t, "/bin/sh")), systemtest.LocalScratch(t)
	})
}

func TestWhatWasReadAheadDoesNotHideAChange(t *testing.T) {
	for name, change := range map[string]func(sys system.System, path string) error{
		"a command": func(sys system.System, path string) error {
			_, err := sys.Run(t.Context(), system.Command{Argv: []string{"touch", path}})
			return err
		},
		"a write": func(sys system.System, path string) error {
			return sys.Write(t.Context(), system.Create{Path: path}, system.Create{Path: path + ".other"})
		},
		"a server": func(sys system.System, path string) error {
			_, _ = sys.Dial(t.Context(), "unix", path)
			return os.Mkdir(path, 0o700)
		},
		"a wait": func(_ system.System, path string) error {
			time.Sleep(100 * time.Millisecond)
			return os.Mkdir(path, 0o700)
		},
	} {
		sys := farSystem(systemtest.LocalShell(t, "/bin/sh"))
		q := system.Query{Paths: []system.PathQuery{{Path: t.TempDir() + "/new"}}}
		before, firstErr := sys.Read(t.Context(), q)
		changeErr := change(sys, q.Paths[0].Path)
		after, err := sys.Read(t.Context(), q)
		if err = errors.Join(firstErr, changeErr, err); err != nil || before.Paths[0].Err == nil || after.Paths[0].Err != nil {
			t.Errorf("after %s: %v, %+v", name, err, after.Paths)
		}
	}
}
