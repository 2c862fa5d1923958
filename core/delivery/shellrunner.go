package delivery

import (
	"context"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/system/observe"
)

// shellRunner runs modules on the controller.
type shellRunner struct {
	shell   *system.Shell
	session *observe.Session
}

func (r shellRunner) Call(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if req.Fenced {
		var stop func()
		ctx, stop = withGrace(ctx)
		defer stop()
	}
	return r.callThrough(ctx, req, func(sys system.System) system.System { return sys })
}

// callThrough is Call with wrap between the module and the shell.
func (r shellRunner) callThrough(ctx context.Context, req agent.Request, wrap func(system.System) system.System) (agent.Reply, error) {
	defer r.shell.Flush() // the entry for the log, if the module has asked nothing
	req.Session = r.session
	return agent.Answer(ctx, shellNode{r.shell, all.Modules().Likely(req.Call), wrap}, req)
}

func (r shellRunner) Log(entry *system.LogEntry) {
	r.shell.Log(*entry)
	r.shell.Flush()
}

// withGrace returns a context that ends a second after ctx. A call that is cancelled midway
// ends its shell, and one that only reads is most likely about to finish.
func withGrace(ctx context.Context) (_ context.Context, stop func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, cancel) })
	return later, func() {
		stopWatching()
		cancel()
	}
}

// shellNode is a shell as one call uses it.
type shellNode struct {
	*system.Shell
	likely *system.Query
	wrap   func(system.System) system.System
}

func (n shellNode) System(c system.Context) system.System {
	c.Likely = n.likely
	return n.wrap(n.Shell.System(c))
}
