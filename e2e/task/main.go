// Task is what `go tool task` runs. It hands over to go-task, which has a go.mod of its own
// in .ci/task, so that Shevek's does not list all that go-task requires.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

func main() {
	fmt.Fprintln(os.Stderr, "cannot start go-task:", execTask(os.Args[1:]))
	os.Exit(1)
}

// execTask returns only if it fails.
func execTask(args []string) error {
	goCommand, err := exec.LookPath("go")
	if err != nil {
		return err
	}
	mainModFile, err := exec.Command(goCommand, "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	root := filepath.Dir(strings.TrimSpace(string(mainModFile)))
	modFile := filepath.Join(root, ".ci", "task", "go.mod")
	return syscall.Exec(goCommand, append([]string{"go", "tool", "-modfile", modFile, "task"}, args...), os.Environ())
}
