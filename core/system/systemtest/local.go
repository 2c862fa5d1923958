package systemtest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"shevek/core/system"
)

// LocalShell starts a shell on this machine for the length of a test. argv may run ShellWithCleaner.
func LocalShell(t testing.TB, argv ...string) *system.Shell {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stdin.Close()
		stdout.Close()
		_ = cmd.Wait() // a test may have ended the shell on purpose
	})
	return system.NewShell(stdin, stdout)
}

// LocalScratch returns an empty folder on this machine, as Open must.
func LocalScratch(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
