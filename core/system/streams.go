package system

import (
	"context"
	"io"
	"net"
)

// Streams is the part of a System that gives streams. They last until they are
// closed, and other calls may be made meanwhile.
type Streams interface {
	// Dial connects from the node, which also resolves the name. The network is
	// "tcp" or "unix". An *Error with ENOTSUP means that no connection can be made
	// from this node, and says nothing of the address.
	Dial(ctx context.Context, network, address string) (net.Conn, error)

	// Terminal starts a command on a new terminal that does not echo. It may
	// change the node. Stdin, If and Unless are not used. A command that cannot
	// start gives an *Error, or says why on the terminal and ends.
	Terminal(ctx context.Context, cmd Command) (Terminal, error)
}

// Terminal is a running command's keyboard and screen. Reading ends when the
// command has closed the terminal.
type Terminal interface {
	io.ReadWriter
	// Wait returns the exit status, as in Output.Code.
	Wait() (int, error)
	// Close hangs up, which ends most commands.
	Close() error
}

// NoStreams is the Streams of a node that gives no streams, for this reason.
type NoStreams string

// Dial implements Streams.
func (u NoStreams) Dial(_ context.Context, _, address string) (net.Conn, error) {
	return nil, &Error{Op: "dial", Path: address, Errno: ENOTSUP, Detail: string(u)}
}

// Terminal implements Streams.
func (u NoStreams) Terminal(_ context.Context, cmd Command) (Terminal, error) {
	return nil, &Error{Op: "exec", Path: cmd.Argv[0], Errno: ENOTSUP, Detail: string(u)}
}
