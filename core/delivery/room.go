package delivery

import (
	"context"
	"slices"
	"time"

	"shevek/core/transport"
)

// Some servers, such as Packer's proxy, take any number of commands and run one at a time.
// They show only in a command that does not start while a session is open.

// capacity is how many commands a node's server runs at once.
type capacity int32

const (
	capacityUnknown capacity = iota
	oneAtATime
	manyAtOnce
)

func (n *node) has(c capacity) bool { return capacity(n.capacity.Load()) == c }

// queuePatience is how long a command may take to start before it is taken to be waiting its turn.
const queuePatience = 2 * time.Second

// withRoom calls start, which waits for a command to begin. Where that may be waiting for our
// own processes, they are closed as they become idle. n.mu must be held.
func (n *node) withRoom(start func()) {
	defer n.askNeighboursForRoom()()
	if n.has(manyAtOnce) || len(n.sessions)+len(n.uploads) == 0 {
		start()
		return
	}
	wait := queuePatience
	if n.has(oneAtATime) {
		n.makeRoom()
		wait = 0
	}
	started := make(chan struct{})
	go func() {
		defer close(started)
		start()
	}()
	for {
		select {
		case <-started:
			return
		case <-time.After(wait):
			n.capacity.CompareAndSwap(int32(capacityUnknown), int32(oneAtATime))
			n.makeRoom()
			wait = 20 * time.Millisecond
		}
	}
}

// makeRoom closes the idle sessions, and gives up the uploads. n.mu must be held.
func (n *node) makeRoom() {
	for _, giveUp := range n.uploads {
		giveUp()
	}
	n.sessions = slices.DeleteFunc(n.sessions, func(s *session) bool {
		if s.users.Load() > 0 {
			return false
		}
		closeAndWait(s.process)
		return true
	})
}

// startedBeside is told that a command has started, and of the sessions that were open before it.
func (n *node) startedBeside(sessions ...*session) {
	if slices.ContainsFunc(sessions, func(s *session) bool { return !s.ended.Load() }) {
		n.capacity.Store(int32(manyAtOnce))
	}
}

// ensureRoom is withRoom for a command that does not say when it starts. n.mu must be held.
func (n *node) ensureRoom(ctx context.Context, conn transport.Conn, t Target) error {
	if n.has(capacityUnknown) && len(n.sessions) > 0 {
		process, _, err := n.launchInRoom(ctx, conn, t.AsLogin(), func(marker string) string { return "echo " + marker })
		if err != nil {
			return err
		}
		closeAndWait(process)
	}
	if n.has(oneAtATime) {
		n.makeRoom()
	}
	return nil
}

// launchInRoom is launch for a caller who holds n.mu.
func (n *node) launchInRoom(ctx context.Context, conn transport.Conn, t Target, script func(marker string) string) (process *transport.Process, greeting string, err error) {
	n.withRoom(func() { process, greeting, err = n.launch(ctx, conn, t, script) })
	if err == nil {
		n.startedBeside(n.sessions...)
	}
	return process, greeting, err
}

// Another name may lead to the same server, which shows only in a command that does not start.
// The session in its way is then among the latest to have been used.
const (
	neighbourPatience = 4 * time.Second
	neighbours        = 16
)

// askNeighboursForRoom closes their idle sessions from time to time, until stop is called.
func (n *node) askNeighboursForRoom() (stop func()) {
	if n.has(manyAtOnce) {
		return func() {}
	}
	stopped := make(chan struct{})
	first := time.AfterFunc(neighbourPatience, func() {
		for {
			for _, other := range n.pool.files.latest(neighbours) {
				if !other.has(manyAtOnce) && other.mu.TryLock() {
					other.makeRoom()
					other.mu.Unlock()
				}
			}
			select {
			case <-stopped:
				return
			case <-time.After(time.Second):
			}
		}
	})
	return func() {
		first.Stop()
		close(stopped)
	}
}
