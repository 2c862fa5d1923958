package agent

import (
	"context"
	"net"
	"sync/atomic"

	"shevek/core/system"
)

// changeWatcher is a System that notes whether a call was quiet.
type changeWatcher struct {
	system.System
	env     []string // the call's
	prepare func()   // is called before each write or command
	changed atomic.Bool
}

func (w *changeWatcher) Write(ctx context.Context, changes ...system.Change) error {
	if len(changes) > 0 {
		w.prepare()
		w.changed.Store(true)
	}
	return w.System.Write(ctx, changes...)
}

func (w *changeWatcher) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	w.prepare()
	out, err := w.System.Run(ctx, cmd)
	if out.Skipped == system.NotSkipped && !onlyReads(cmd, w.env) {
		w.changed.Store(true)
	}
	return out, err
}

func (w *changeWatcher) Terminal(ctx context.Context, cmd system.Command) (system.Terminal, error) {
	w.prepare()
	w.changed.Store(true)
	return w.System.Terminal(ctx, cmd)
}

// Dial counts, because a server may do anything on request.
func (w *changeWatcher) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.changed.Store(true)
	return w.System.Dial(ctx, network, address)
}
