package machine

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"shevek/simnode/internal/vfs"
)

// Limits bound what the machines of a World may take of the real one.
type Limits struct {
	Files      int64 // bytes in all their file systems
	Memory     int64 // bytes beside those, for the commands that are running
	Goroutines int64
}

// DefaultLimits returns limits that no honest run comes near.
func DefaultLimits() Limits { return Limits{Files: 1 << 30, Memory: 1 << 30, Goroutines: 20_000} }

// What each machine adds to the limits, for its connections and idle sessions.
const (
	memoryEach     = 1 << 20
	goroutinesEach = 100
)

// World is what the machines of a fleet share: memory. Go cannot tell whose an allocation
// is, so when the process outgrows the limits every running command is killed. Files stay.
type World struct {
	limits   Limits
	store    *vfs.Store
	machines atomic.Int64

	alive    context.Context
	stop     context.CancelFunc
	watching sync.WaitGroup

	mu      sync.Mutex
	current context.Context
	kill    context.CancelCauseFunc
}

var errExhausted = errors.New("killed: the simulator's limit on memory or processes was reached")

// NewWorld returns a world, which the caller must Close.
func NewWorld(limits Limits) *World {
	w := &World{limits: limits, store: vfs.NewStore(limits.Files)}
	w.alive, w.stop = context.WithCancel(context.Background())
	w.current, w.kill = context.WithCancelCause(w.alive)
	memory, goroutines := memoryInUse(), int64(runtime.NumGoroutine())
	w.watching.Go(func() { w.watch(memory, goroutines) })
	return w
}

// Close kills every command.
func (w *World) Close() {
	w.stop()
	w.watching.Wait()
}

// life ends when the commands that are running now must.
func (w *World) life() context.Context {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current
}

// mortal returns a context that also ends with life.
func (w *World) mortal(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	life := w.life()
	forget := context.AfterFunc(life, func() { cancel(context.Cause(life)) })
	return ctx, func() {
		forget()
		cancel(nil)
	}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// watch enforces the limits on what the process takes beyond the given amounts.
func (w *World) watch(memory, goroutines int64) {
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-w.alive.Done():
			return
		case <-tick.C:
		}
		allowed := memory + w.limits.Memory + w.store.Used() + w.machines.Load()*memoryEach
		over := int64(runtime.NumGoroutine()) > goroutines+w.limits.Goroutines+w.machines.Load()*goroutinesEach
		if !over && memoryInUse() > allowed {
			over = stillOver(allowed)
		}
		if over {
			w.mu.Lock()
			w.kill(errExhausted)
			w.current, w.kill = context.WithCancelCause(w.alive)
			w.mu.Unlock()
		}
	}
}

// stillOver reports whether more than allowed is in use once garbage is left out.
func stillOver(allowed int64) bool {
	runtime.GC()
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64()+samples[1].Value.Uint64()) > allowed
}
