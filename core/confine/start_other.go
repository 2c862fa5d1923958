//go:build !linux || !(amd64 || arm64)

package confine

import (
	"errors"
	"os/exec"
)

func start(*exec.Cmd, string) error {
	return errors.New("it is not run, because this system cannot keep it from changing things")
}
