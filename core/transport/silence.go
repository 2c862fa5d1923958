package transport

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// afterWaiting calls expire once a host has had limit to answer, unless stop is called first.
// 0 is no limit. The time that the controller spends behind its own work is not the host's,
// so limit is counted in steps, and after each the count queues behind whatever is ready to run.
func afterWaiting(limit time.Duration, expire func()) (stop func()) {
	if limit <= 0 {
		return func() {}
	}
	const steps = 50
	stopped := make(chan struct{})
	var over atomic.Bool
	first := time.AfterFunc(limit/steps, func() {
		for range steps - 1 {
			runtime.Gosched()
			select {
			case <-time.After(limit / steps):
			case <-stopped:
				return
			}
		}
		if !over.Swap(true) {
			expire()
		}
	})
	return func() {
		if !over.Swap(true) {
			first.Stop()
			close(stopped)
		}
	}
}

// bound applies the time limit for connecting, if there is one. When that passes, the
// context's cause is context.DeadlineExceeded.
func (o *options) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := afterWaiting(o.timeout, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
