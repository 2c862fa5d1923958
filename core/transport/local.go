package transport

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"shevek/core/nss"
)

// Local runs commands on this machine. It never gives them a terminal of their own.
type Local struct {
	Dir string // working directory
}

// Alive implements Conn.
func (Local) Alive() bool { return true }

// Close implements Conn.
func (Local) Close() error { return nil }

// Subsystem implements Conn.
func (Local) Subsystem(context.Context, string) (*Process, error) { return nil, ErrNoSubsystem }

// Dial implements Conn.
func (Local) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return nss.Dial(ctx, net.Dialer{}, network, address)
}

// Start implements Conn.
func (l Local) Start(_ context.Context, command string, _ Pty) (*Process, error) {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Dir = l.Dir
	return spawn(cmd)
}

// spawn starts a program on this machine, in a process group of its own.
func spawn(cmd *exec.Cmd) (*Process, error) {
	// Pipes of our own, because exec.Cmd closes its pipes when the command ends,
	// and output that was not yet read would be lost.
	var theirs, ours [3]*os.File
	defer closeAll(theirs[:])
	for fd := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ours[:])
			return nil, err
		}
		ours[fd] = r
		theirs[fd] = w
		if fd == 0 {
			ours[fd] = w
			theirs[fd] = r
		}
	}
	cmd.Stdin = theirs[0]
	cmd.Stdout = theirs[1]
	cmd.Stderr = theirs[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		closeAll(ours[:])
		return nil, err
	}
	wait := sync.OnceValues(func() (int, error) {
		var exit *exec.ExitError
		if err := cmd.Wait(); !errors.As(err, &exit) {
			return 0, err
		}
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return -int(status.Signal()), nil
		}
		return exit.ExitCode(), nil
	})
	go func() { _, _ = wait() }() // reaps the command even if nobody asks
	return &Process{
		Stdin: ours[0], Stdout: ours[1], Stderr: ours[2], Wait: wait, Close: func() { closeAll(ours[:]) },
		Terminate: func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }, // it may have ended
	}, nil
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close() // nil and closed files are harmless
	}
}
