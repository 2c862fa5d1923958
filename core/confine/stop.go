package confine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// EndWithChildren makes the end of cmd's context kill what cmd has started, too. Such a command
// has no process group of its own, because it may ask for a passphrase at the terminal.
func EndWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(syscall.SIGSTOP); err != nil {
			return err
		}
		killChildren(cmd.Process.Pid)
		return cmd.Process.Kill()
	}
}

// killChildren needs the parent stopped, so that it starts no more and reaps none. It finds
// them only where there is a /proc.
func killChildren(parent int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			child, err := strconv.Atoi(word)
			if err == nil && syscall.Kill(child, syscall.SIGSTOP) == nil {
				killChildren(child)
				_ = syscall.Kill(child, syscall.SIGKILL) // it has just taken a signal
			}
		}
	}
}
