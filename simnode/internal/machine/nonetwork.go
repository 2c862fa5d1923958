package machine

import (
	"context"
	"net"
)

// Dial refuses, since a node has no network, and has the run's summary say so.
func (s virtualSystem) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	s.machine.noteUnmodelled("a network connection")
	return s.Unreachable.Dial(ctx, network, address)
}
