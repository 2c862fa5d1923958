// Package agent is the program that serves module calls on a node, and the controller's end of
// its stream. It also has the builds that can be sent, and the scripts that install and start one.
package agent

import (
	"context"
	"sync"
	"sync/atomic"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// Request is one module call as a session takes it.
type Request struct {
	Call module.Call
	Env  []string
	Dir  string     // "" for the session's own
	Job  *async.Job // nil for a call that is waited for
	// Wrapper and Source are files on the node that hold the call and its upload. The agent
	// reads them. A module that runs on the controller has both already.
	Wrapper, Source string

	Terminal TerminalRule

	Finish bool // its commands go on if the session is lost
	Sweep  bool // what dead sessions left is removed first

	// CancelCleanups asks for no call, but for system.Cleaner's method of that name.
	CancelCleanups bool

	// Fenced makes the call stop at its first write or command, and so safe to make before its turn.
	Fenced bool

	NeedsStreams bool // a shell has been tried, and had none to give

	Session *observe.Session // of whoever answers the request; may be nil

	BeforeChange func() // if set, the call's first write or command waits for it
	watched      bool   // the call has a Watch at the controller
	asks         bool   // the call has a beforeChange at the controller
}

// EscapesSystem reports whether what req does cannot be seen through its System.
func (req *Request) EscapesSystem() bool { return req.Job != nil || req.Call.External != nil }

// SweepOnce has req sweep if it is the first of its session that may change the node.
func (req *Request) SweepOnce(swept *atomic.Bool) { req.Sweep = !req.Call.Check && !swept.Swap(true) }

// observer returns nil if the call is not to be observed, or cannot be.
func (req *Request) observer(sys system.System) *observe.Observer {
	if req.Call.Observe == module.ObserveNothing || req.EscapesSystem() {
		return nil
	}
	return observe.New(sys, observe.Options{
		Private: req.Call.Observe == module.ObserveAll, Brief: all.Modules().Of(req.Call).GathersFacts, Env: req.Env, Session: req.Session,
		OnlyReads: func(cmd system.Command) bool { return onlyReads(cmd, req.Env) },
	})
}

// Reply is how a Request went.
type Reply struct {
	Result module.Result
	Quiet  bool // the call only read
	// Stopped says that a Fenced call wanted more than to read, so its Result means nothing.
	Stopped bool
}

// Answer runs a request. The agent and shell delivery differ only in node.
func Answer(ctx context.Context, node system.Node, req Request) (Reply, error) {
	sys := node.System(system.Context{Env: req.Env, Dir: req.Dir})
	if req.CancelCleanups {
		sys.CancelCleanups()
		_, err := sys.Read(ctx, system.Query{})
		return Reply{Result: module.Result{Data: &value.Map{}}}, err
	}
	if req.Sweep {
		_ = payload.Sweep(ctx, sys) // the call meets the same trouble, and reports it
	}
	if req.Call.Log != nil {
		node.Log(*req.Call.Log)
	}
	if req.Job != nil {
		result, err := startJob(ctx, sys, req)
		return Reply{Result: result}, err
	}
	if req.Fenced {
		return answerFenced(ctx, sys, req)
	}
	work := module.NewWorkDir(ctx, all.Modules(), sys, req.Call) // below the watchers, to whom it is no change
	defer work.Remove()
	sys = work.System
	if req.Finish {
		sys = system.Finishing(sys)
	}
	sys = terminalGiver{sys, req.Terminal}
	observer := req.observer(sys)
	if observer != nil {
		sys = observer
	}
	watcher := &changeWatcher{System: sys, env: req.Env, prepare: func() {}}
	if req.BeforeChange != nil {
		watcher.prepare = sync.OnceFunc(req.BeforeChange)
	}
	result, err := all.Modules().Run(ctx, watcher, req.Call)
	if observer != nil && (!result.HidSecrets || req.Call.Observe == module.ObserveAll) {
		result.Observed = observer.Finish()
	}
	return Reply{Result: result, Quiet: !watcher.changed.Load() && !req.EscapesSystem() && !all.Modules().Of(req.Call).Waits}, err
}
