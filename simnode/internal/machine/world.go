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
func DefaultLimits() Limits { return Limits{Files: 1 << 30, Memory: 1 << 30, Goroutines: 5_000} }

// What a machine adds to the limits, and one that has clients again.
const (
	memoryEach, memoryInUseEach         = 100 << 10, 1 << 20
	goroutinesEach, goroutinesInUseEach = 1, 100
)

// World is what the machines of a fleet share: memory. Go cannot tell whose an allocation
// is, so when the process outgrows the limits every running command is killed. Files stay.
type World struct {
	limits   Limits
	programs Toolbox
	store    *vfs.Store
	machines atomic.Int64
	inUse    atomic.Int64 // the machines that have clients
	commands atomic.Int64
	pause    sync.RWMutex
	onDoubt  atomic.Pointer[func(host, text string)]

	memory, goroutines int64 // that the process had before

	alive    context.Context
	stop     context.CancelFunc
	watching sync.WaitGroup

	mu      sync.Mutex
	current context.Context
	kill    context.CancelCauseFunc
}

var errExhausted = errors.New("killed: the simulator's limit on memory or processes was reached")

// NewWorld returns a world whose machines have programs. The caller must Close it.
func NewWorld(limits Limits, programs Toolbox) *World {
	w := &World{limits: limits, programs: programs, store: vfs.NewStore(limits.Files)}
	w.alive, w.stop = context.WithCancel(context.Background())
	w.current, w.kill = context.WithCancelCause(w.alive)
	w.memory = memoryInUse(wholeHeap)
	w.goroutines = int64(runtime.NumGoroutine())
	w.watching.Go(w.watch)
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

// Connected counts a client's connection, until the returned function is called.
func (m *Machine) Connected() (disconnected func()) {
	if m.clients.Add(1) == 1 {
		m.world.inUse.Add(1)
	}
	return func() {
		if m.clients.Add(-1) == 0 {
			m.world.inUse.Add(-1)
		}
	}
}

// OnExhaustion calls free when commands are next killed, unless stop is called first.
func (w *World) OnExhaustion(free func()) (stop func() bool) {
	return context.AfterFunc(w.life(), free)
}

// mortal returns a context that also ends with the process's life.
func (p Process) mortal(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(p.Life, cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}

// killAll ends every command that is running.
func (w *World) killAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kill(errExhausted)
	w.current, w.kill = context.WithCancelCause(w.alive)
}

// The heap with its garbage, and without it as of the last collection.
const (
	wholeHeap = "/memory/classes/heap/objects:bytes"
	liveHeap  = "/gc/heap/live:bytes"
)

// memoryInUse counts the heap by the named metric, and the stacks.
func memoryInUse(heap string) int64 {
	samples := []metrics.Sample{{Name: heap}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// enforce kills every command if a limit is passed. Shells wait while it collects garbage.
func (w *World) enforce() {
	w.pause.Lock()
	defer w.pause.Unlock()
	allowed := w.memory + w.limits.Memory + w.store.Used() + w.machines.Load()*memoryEach + w.inUse.Load()*memoryInUseEach
	if int64(runtime.NumGoroutine()) > w.goroutines+w.limits.Goroutines+w.machines.Load()*goroutinesEach+w.inUse.Load()*goroutinesInUseEach {
		w.killAll()
	} else if memoryInUse(wholeHeap) > allowed+allowed/4 { // the margin keeps collections apart
		runtime.GC()
		if memoryInUse(liveHeap) > allowed {
			w.killAll()
		}
	}
}

// admit comes before each command of a shell, because a fork bomb leaves watch no time to run.
func (w *World) admit() {
	const commandsPerCheck = 128
	if w.commands.Add(1)%commandsPerCheck == 0 {
		w.enforce()
	}
	w.pause.RLock()
	defer w.pause.RUnlock()
}

// watch is for what takes memory without starting commands.
func (w *World) watch() {
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-w.alive.Done():
			return
		case <-tick.C:
			w.enforce()
		}
	}
}
