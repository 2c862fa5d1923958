package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// earlyCalls keeps an agent's fenced calls out of the way of its others. While a call writes or runs
// a command, no fenced one has a file open or a process running.
type earlyCalls struct {
	slots chan struct{}

	mu       sync.Mutex
	changing int           // calls that have begun to write or run
	calm     chan struct{} // closed once there is none
	running  map[*earlyCall]bool
}

type earlyCall struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func newEarlyCalls() *earlyCalls {
	const atOnce = 4
	return &earlyCalls{slots: make(chan struct{}, atOnce), running: map[*earlyCall]bool{}}
}

// around has answer run req.
func (e *earlyCalls) around(ctx context.Context, req Request, answer func(context.Context, Request) (Reply, error)) (Reply, error) {
	if req.Fenced {
		return e.early(ctx, req, answer)
	}
	var began atomic.Bool
	defer func() {
		if began.Load() {
			e.endChange()
		}
	}()
	begin := func() {
		if !began.Swap(true) {
			e.beginChange()
		}
	}
	if req.EscapesSystem() {
		begin()
	}
	asked := req.BeforeChange
	req.BeforeChange = func() {
		if asked != nil {
			asked()
		}
		begin()
	}
	return answer(ctx, req)
}

func (e *earlyCalls) early(ctx context.Context, req Request, answer func(context.Context, Request) (Reply, error)) (Reply, error) {
	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := &earlyCall{cancel: cancel, done: make(chan struct{})}
	for calm := e.enter(call); calm != nil; calm = e.enter(call) {
		select {
		case <-calm:
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.running, call)
		close(call.done)
	}()
	reply, err := answer(ctx, req)
	if ctx.Err() != nil { // a query that was ended may look like an answer
		return Reply{}, ctx.Err()
	}
	return reply, err
}

// enter lists a call as running, or else returns what it must wait for.
func (e *earlyCalls) enter(call *earlyCall) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.changing > 0 {
		return e.calm
	}
	e.running[call] = true
	return nil
}

// beginChange lets the fenced calls that are running finish, since a command may turn out to be quiet,
// and ends those that are slow.
func (e *earlyCalls) beginChange() {
	const patience = 200 * time.Millisecond
	e.mu.Lock()
	if e.changing == 0 {
		e.calm = make(chan struct{})
	}
	e.changing++
	running := slices.Collect(maps.Keys(e.running))
	e.mu.Unlock()
	if len(running) == 0 {
		return
	}
	slow := time.AfterFunc(patience, func() {
		for _, call := range running {
			call.cancel()
		}
	})
	defer slow.Stop()
	stuck, stop := context.WithTimeout(context.Background(), patience+CancelWait)
	defer stop()
	for _, call := range running {
		select {
		case <-call.done:
		case <-stuck.Done():
		}
	}
}

func (e *earlyCalls) endChange() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changing--
	if e.changing == 0 {
		close(e.calm)
	}
}
