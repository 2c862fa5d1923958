// Package e2e tests the built program: recorded comparisons with Ansible, and with
// the build tag "containers" the suites and benchmarks that need Docker.
package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"shevek/e2e/inprocess" // it imports the program, so a change to that runs these tests again
	"shevek/e2e/lab"
)

// binDir holds a static build of shevek, and links to it under Ansible's names.
var binDir string

func TestMain(m *testing.M) {
	inprocess.Intercept()
	dir, err := os.MkdirTemp("", "shevek-bin")
	if err == nil {
		binDir = dir
		err = buildProgram()
	}
	status := 0
	if err == nil {
		status, err = m.Run(), reportedRaces()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// ownLogSocket keeps modules from this machine's system log. They write to syslog.sock in the working folder, if it is there.
const ownLogSocket = "-X shevek/core/module.logSocket=syslog.sock"

func buildProgram() (err error) {
	build := exec.Command("go", "build", "-ldflags=-s -w "+ownLogSocket, "-o", program("shevek"), "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if underRace() {
		if build, err = raceBuild(); err != nil {
			return err
		}
	}
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	errs := []error{os.Chmod(binDir, 0o755)}
	for _, name := range []string{"ansible", "ansible-playbook", "ansible-inventory", "ansible-vault", "ansible-config", "ansible-doc", "ansible-galaxy", "ansible-pull", "ansible-console"} {
		errs = append(errs, os.Symlink("shevek", program(name)))
	}
	return errors.Join(errs...)
}

func program(name string) string { return filepath.Join(binDir, name) }

// searchPath is a PATH on which ansible is ours.
func searchPath() string { return binDir + ":" + lab.SystemPath }

// execute runs argv in dir with a fresh home and no other environment.
func execute(t testing.TB, dir string, argv ...string) lab.Output {
	t.Helper()
	return executeWithin(t, 5*time.Minute, dir, argv...)
}

func executeWithin(t testing.TB, limit time.Duration, dir string, argv ...string) lab.Output {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, 5*time.Second
	cmd.Env = []string{"PATH=" + searchPath(), "HOME=" + t.TempDir(), "LC_ALL=C.UTF-8"}
	detach(cmd)
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return lab.Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// detach takes the terminal away from cmd, so that a prompt reads standard input.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// must returns v, and fails the test on an error: must(f())(t).
func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
