package delivery

import (
	"context"
	"testing"
	"time"

	"shevek/core/transport"
)

type downHost struct{ attempts int }

func (h *downHost) Connect(context.Context, transport.Target) (transport.Conn, error) {
	h.attempts++
	return nil, &transport.UnreachableError{Reason: "timed out"}
}

func TestWaitingCallsShareAFailureToConnect(t *testing.T) {
	host := &downHost{}
	n := NewPool(Options{SSH: host}).node(Place{})
	waiting := Target{asked: time.Now().Add(-time.Second)}
	for _, target := range []Target{waiting, waiting, {asked: time.Now().Add(time.Hour)}} {
		if _, err := n.connect(t.Context(), target); err == nil {
			t.Fatal("it connected")
		}
	}
	if host.attempts != 2 {
		t.Errorf("%d attempts, want one for the calls that waited and one for the later call", host.attempts)
	}
}
