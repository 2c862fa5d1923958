package delivery

import (
	"container/list"
	"context"
	"math"
	"sync"
	"syscall"
	"time"
)

// openFiles keeps the connections of a pool within the process's limit on open files, by
// closing idle ones. A node's lock comes before its own.
type openFiles struct {
	mu      sync.Mutex
	free    int       // negative if a connection took more than was set aside for it
	holders list.List // of *node, the most recently used first
}

// share is a node's part of the open files. Their lock guards it.
type share struct {
	files int
	entry *list.Element
}

// filesToConnect is set aside for a connection until it is known what it takes. Starting
// a ProxyCommand needs the most.
const filesToConnect = 10

// filesForConnections leaves the rest to tasks, which read templates and start programs.
func filesForConnections(forks int) int {
	var limit syscall.Rlimit // Go has raised it as far as it may
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	all := int(min(limit.Cur, math.MaxInt32))
	return all - min(64+8*forks, all/2)
}

// reserve makes room for a connection of n. It waits while all the others are in use.
func (o *openFiles) reserve(ctx context.Context, n *node) error {
	for !o.reserveSpare(n) {
		if idle := o.lockIdle(); idle != nil {
			idle.closeLocked()
			idle.mu.Unlock()
			continue
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// reserveSpare is reserve if there is room as it is.
func (o *openFiles) reserveSpare(n *node) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.free < filesToConnect && o.holders.Len() > 0 {
		return false
	}
	o.setLocked(n, filesToConnect)
	return true
}

// set says how many files n has open.
func (o *openFiles) set(n *node, files int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.setLocked(n, files)
}

func (o *openFiles) setLocked(n *node, files int) {
	if n.share.entry != nil {
		o.holders.Remove(n.share.entry)
	}
	o.free += n.share.files - files
	n.share = share{files: files}
	if files > 0 {
		n.share.entry = o.holders.PushFront(n)
	}
}

func (o *openFiles) used(n *node) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if n.share.entry != nil {
		o.holders.MoveToFront(n.share.entry)
	}
}

// lockIdle returns the node to close with its lock held, or nil. Each task goes through the
// hosts in the same order, so those that have been idle longest are needed soonest. The very
// latest may be between two calls of one task, and are the last resort.
func (o *openFiles) lockIdle() *node {
	const latest = 64
	o.mu.Lock()
	defer o.mu.Unlock()
	start := o.holders.Front()
	for range min(latest, o.holders.Len()/2) {
		start = start.Next()
	}
	for e, left := start, o.holders.Len(); left > 0; left-- {
		if n := e.Value.(*node); n.mu.TryLock() {
			if n.isIdle() {
				return n
			}
			n.mu.Unlock()
		}
		e = e.Next()
		if e == nil {
			e = o.holders.Front()
		}
	}
	return nil
}

// latest returns up to count of the nodes that were used last.
func (o *openFiles) latest(count int) (nodes []*node) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for e := o.holders.Front(); e != nil && len(nodes) < count; e = e.Next() {
		nodes = append(nodes, e.Value.(*node))
	}
	return nodes
}
