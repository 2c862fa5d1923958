package delivery

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"shevek/core/module"
	"shevek/core/transport"
)

// oneChannel is an SSH server that runs its first command here, and refuses all others.
type oneChannel struct {
	transport.Local
	taken atomic.Bool
}

func (c *oneChannel) Connect(context.Context, transport.Target) (transport.Conn, error) {
	return c, nil
}

func (c *oneChannel) Start(ctx context.Context, command string, pty transport.Pty) (*transport.Process, error) {
	if c.taken.Swap(true) {
		return nil, transport.ErrNoChannel
	}
	return c.Local.Start(ctx, command, pty)
}

// A task that is about to write waits for the early calls to end, so they must not wait for it.
func TestAnEarlyCallDoesNotWaitForATasksChannel(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	pool := NewPool(Options{SSH: &oneChannel{}, EarlyWhenNear: true})
	defer pool.Close()
	target := Target{Mode: Shell}
	n := pool.node(target.Place)
	s, err := n.acquire(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	defer n.release(s, nil)
	pool.noteServed(target, n, s)
	if !pool.CallEarly(target, module.Call{Name: "ping", Args: module.Fields()}, nil, false) {
		t.Fatal("no call was made early")
	}
	for _, c := range n.calls.byKey {
		select {
		case <-c.done:
		case <-time.After(time.Minute):
			t.Fatal("it is still waiting")
		}
	}
	if !n.isCramped.Load() {
		t.Error("it has asked for no channel")
	}
}
