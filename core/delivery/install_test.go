package delivery

import (
	"context"
	"debug/elf"
	"errors"
	"runtime"
	"testing"

	"shevek/core/delivery/agent"
	"shevek/core/transport"
)

// thisMachine is an SSH server whose commands run here.
type thisMachine struct{}

func (thisMachine) Connect(context.Context, transport.Target) (transport.Conn, error) {
	return transport.Local{}, nil
}

func TestCancelledUploadIsNotHeldAgainstTheHost(t *testing.T) {
	machine, known := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH]
	if runtime.GOOS != "linux" || !known {
		t.Skip("no agent suits this machine")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	build := &agent.Build{Name: "agent-of-no-build", Machine: machine, Pack: func(agent.Platform) (*agent.Packed, error) {
		cancel()
		return nil, ctx.Err()
	}}
	pool := NewPool(Options{SSH: thisMachine{}})
	defer pool.Close()
	pool.agents = func() agent.Builds { return agent.Builds{All: []*agent.Build{build}} }
	n := pool.node(Place{})
	if _, err := n.acquireFor(ctx, Target{Mode: Auto}, agent.Request{NeedsStreams: true}); !errors.Is(err, context.Canceled) || n.lacksAgent.Load() {
		t.Errorf("got %v; the host is held to lack the agent: %v", err, n.lacksAgent.Load())
	}
}
