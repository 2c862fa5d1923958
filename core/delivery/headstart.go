package delivery

import (
	"context"
	"net"

	"shevek/core/delivery/agent"
	"shevek/core/module/all"
	"shevek/core/system"
)

// headStart is a call that begins on a shell while that is being checked. It may only read until the
// check has passed, and if that fails, all that it has found is dropped. Its methods do nothing if it is nil.
type headStart struct {
	node   *node
	target Target
	req    agent.Request
	ctx    context.Context

	session *session // nil until it has started
	cancel  context.CancelFunc
	decided chan struct{}
	passed  bool

	done  chan struct{}
	reply agent.Reply
	err   error
}

// newHeadStart returns nil for a call that has nothing to read first, or that could not be made again.
func (n *node) newHeadStart(ctx context.Context, t Target, req agent.Request) *headStart {
	if !req.CanFence() || all.Modules().Of(req.Call).IsCommand {
		return nil
	}
	return &headStart{node: n, target: t, req: req, ctx: ctx}
}

// start is told of each session that is about to be checked, which may be nil.
func (h *headStart) start(s *session) {
	if h == nil || h.session != nil || s == nil {
		return
	}
	runner, isShell := s.runner.(shellRunner)
	if !isShell || !runner.shell.IsFar || !s.swept.Load() || s.DirUnreadable || s.lent.Load() > 0 {
		return
	}
	ctx, cancel := context.WithCancel(h.ctx)
	h.session = s
	h.cancel = cancel
	h.decided = make(chan struct{})
	h.done = make(chan struct{})
	req := h.req
	req.Call.Log = nil
	req.BeforeChange = func() {
		if h.mayGoOn() {
			h.node.clearWay(h.target)
		}
	}
	go func() {
		defer close(h.done)
		defer cancel()
		h.reply, h.err = runner.callThrough(ctx, req, func(sys system.System) system.System { return gate{sys, h.mayGoOn} })
	}()
}

func (h *headStart) mayGoOn() bool {
	<-h.decided
	return h.passed
}

// decide is told which session the call is to have, if any. It returns nil unless the call is under way there.
func (h *headStart) decide(s *session) *headStart {
	if h == nil || h.session == nil {
		return nil
	}
	h.passed = s == h.session
	if h.passed {
		if entry := h.req.Call.Log; entry != nil {
			s.runner.Log(entry)
		}
		close(h.decided)
		return h
	}
	h.session.stale.Store(true)
	h.cancel()
	close(h.decided)
	<-h.done
	return nil
}

func (h *headStart) wait() (agent.Reply, error) {
	<-h.done
	return h.reply, h.err
}

// gate is a System that holds back all that the fence of an early call would stop.
type gate struct {
	system.System
	opens func() bool // waits until that is known
}

func (g gate) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	if agent.RunsOthersCode(q) && !g.opens() {
		return system.Answer{}, system.ErrDisconnected
	}
	return g.System.Read(ctx, q)
}

func (g gate) Write(ctx context.Context, changes ...system.Change) error {
	if !g.opens() {
		return system.ErrDisconnected
	}
	return g.System.Write(ctx, changes...)
}

func (g gate) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	if !g.opens() {
		return system.Output{}, system.ErrDisconnected
	}
	return g.System.Run(ctx, cmd)
}

func (g gate) Terminal(ctx context.Context, cmd system.Command) (system.Terminal, error) {
	if !g.opens() {
		return nil, system.ErrDisconnected
	}
	return g.System.Terminal(ctx, cmd)
}

func (g gate) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if !g.opens() {
		return nil, system.ErrDisconnected
	}
	return g.System.Dial(ctx, network, address)
}

func (g gate) OnDisconnect(script string) (forget func()) {
	if !g.opens() {
		return func() {}
	}
	return g.System.OnDisconnect(script)
}

func (g gate) Note(prefix string) (forget func()) {
	if !g.opens() {
		return func() {}
	}
	return g.System.Note(prefix)
}
