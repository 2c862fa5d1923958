// Package transport starts commands on a node, over SSH, in a container or on this
// machine, and raises them to another user with sudo, su or doas.
package transport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
)

// Conn is an open connection to one node. It is safe for concurrent use.
type Conn interface {
	// Start hands a command line to the login shell. With pty, the command gets a
	// terminal, and all its output comes on Stdout.
	Start(ctx context.Context, command string, pty Pty) (*Process, error)
	// Subsystem starts an SSH subsystem, such as "sftp". It gives ErrNoSubsystem if the
	// server, or this kind of connection, has none of that name.
	Subsystem(ctx context.Context, name string) (*Process, error)
	// Dial connects from the node to a "tcp" or "unix" address, as the user who
	// logged in. It gives ErrNoForwarding if the server does not allow that.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	// Alive is false once the connection is known to be broken.
	Alive() bool
	// Close ends the connection and every process's streams. It does not wait for
	// the node.
	Close() error
}

// Pty says what kind of terminal a command gets.
type Pty uint8

// The kinds of terminal.
const (
	NoPty     Pty = iota
	CookedPty     // as ssh -tt gives: newlines come back as CR LF
	RawPty        // passes every byte unchanged
)

// Process is a started command. Its output must be read, or it stalls.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader
	// Wait returns the exit status, or ErrLost. It may be called more than once.
	Wait func() (int, error)
	// Close gives the command end of input and releases it. It does not wait.
	Close func()
	// Terminate sends SIGTERM to the command and all that it started. It does not wait.
	Terminate func()
	// Flush returns once all that was written to Stdin has reached the node. It is nil
	// where no network lies between.
	Flush func() error
	// Intercepted says that sudo has given a Launch's script other streams than its own,
	// as it does when it logs them.
	Intercepted bool
}

// ErrNoChannel means that the node will run no more commands at once on this
// connection. Closing a process makes room.
var ErrNoChannel = errors.New("the SSH server refused another session")

// ErrNoSubsystem means that the node does not offer the subsystem that was asked for.
var ErrNoSubsystem = errors.New("subsystem request failed")

// ErrNoForwarding means that the node makes no connections for its clients.
var ErrNoForwarding = errors.New("the SSH server does not allow forwarding")

// ErrLost means that the connection broke before a command's end was known.
var ErrLost = errors.New("the connection to the node was lost")

// UnreachableError is a failure to connect or to log in.
type UnreachableError struct {
	Reason string
	Via    string // the kind of connection; "" is ssh
}

func (e *UnreachableError) Error() string {
	return "Failed to connect to the host via " + cmp.Or(e.Via, "ssh") + ": " + e.Reason
}

// IsUnreachable reports whether err is an *UnreachableError.
func IsUnreachable(err error) bool {
	_, ok := errors.AsType[*UnreachableError](err)
	return ok
}

// ErrWindows is the error for a host that runs Windows.
var ErrWindows = errors.New("Windows hosts are not supported")
