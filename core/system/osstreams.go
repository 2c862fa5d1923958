package system

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"shevek/core/nss"
)

func (osSystem) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return nss.Dial(ctx, net.Dialer{}, network, address)
}

func (s osSystem) Terminal(ctx context.Context, c Command) (Terminal, error) {
	cmd, failure := s.prepare(ctx, c)
	if failure != nil {
		return nil, failure
	}
	ours, theirs, err := OpenTerminal()
	if err != nil {
		return nil, localError("exec", "/dev/ptmx", err)
	}
	defer theirs.Close()
	cmd.Stdin = theirs
	cmd.Stdout = theirs
	cmd.Stderr = theirs
	cmd.SysProcAttr.Setctty = true
	if err := cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, localError("exec", c.Argv[0], err)
	}
	wait := sync.OnceValue(func() int {
		_ = cmd.Wait() // the status says how it went
		return exitCode(cmd)
	})
	go wait() // reaps the command even if nobody asks
	return osTerminal{ours, wait}, nil
}

func exitCode(cmd *exec.Cmd) int {
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// OpenTerminal returns the two ends of a new terminal of 24 lines by 80, which does not echo.
func OpenTerminal() (ours, theirs *os.File, err error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	ours = os.NewFile(uintptr(fd), "/dev/ptmx")
	name, err := unlockTerminal(fd)
	if err == nil {
		theirs, err = os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		_ = ours.Close()
		return nil, nil, err
	}
	// A terminal that refuses these still works.
	fd = int(theirs.Fd())
	_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80})
	_ = TurnEchoOff(fd) // it still serves as a terminal
	return ours, theirs, nil
}

// TurnEchoOff keeps a terminal from showing what is typed at it.
func TurnEchoOff(fd int) error {
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	modes.Lflag &^= unix.ECHO
	return unix.IoctlSetTermios(fd, setTermios, modes)
}

type osTerminal struct {
	*os.File
	wait func() int
}

func (t osTerminal) Wait() (int, error) { return t.wait(), nil }

func (t osTerminal) Read(p []byte) (int, error) {
	n, err := t.File.Read(p)
	if errors.Is(err, unix.EIO) { // how Linux says that the other end is closed
		err = io.EOF
	}
	return n, err
}
