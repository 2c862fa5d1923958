package transport

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// keeper is the process that holds connections between commands. It lends each to one command at a
// time, so that no run meets another's sessions or ssh-agent.
type keeper struct {
	mu      sync.Mutex
	byName  map[string][]*heldConn // those that it has been told to keep
	tunnels map[string]*tunnel     // by token, until a login takes them
	room    int                    // for connections
	held    int                    // connections, and logins in progress
	links   int
	served  bool // a link has opened since the last look
}

// heldConn is a connection to a host. The keeper's lock guards the fields after the gap.
type heldConn struct {
	ssh.Conn
	ping  func() error
	ended chan struct{}

	terms     keepTerms // with no Name, it is not kept
	borrower  *lease
	cleared   <-chan struct{} // closed when the channels of the last borrower have
	riders    int             // connections for which it is the jump host
	unwanted  bool            // it is lent no more
	idleSince time.Time       // by the wall clock, which goes on while the machine is suspended
	pingedAt  time.Time
}

// listenerFile is the file on which the keeper's starter gives it its socket.
const listenerFile = 3

// Keep is the keeper's program, which a Client starts when it needs one. It serves the socket at
// path until ctx ends, or no connection is left.
func Keep(ctx context.Context, path string) error {
	file := os.NewFile(listenerFile, path)
	listener, err := net.FileListener(file)
	if err != nil {
		return fmt.Errorf("only Shevek can start this command: %w", err)
	}
	_ = file.Close()
	closeInherited()
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	// Each packet is garbage, so a heap this small would be collected all through a transfer. The
	// ballast is never touched, and takes no memory itself.
	ballast := make([]byte, 12<<20)
	defer runtime.KeepAlive(ballast)
	const spare, filesOfEach = 32, 4 // a link, and a ProxyCommand's two pipes and its handle
	newKeeper((int(min(limit.Cur, math.MaxInt32))-spare)/filesOfEach).serve(ctx, listener.(*net.UnixListener), path)
	return nil
}

// closeInherited closes the files that the caller of the first command left open, such as a lock or
// a pipe that somebody waits on. This process opens none without close-on-exec.
func closeInherited() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > listenerFile && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

func newKeeper(room int) *keeper {
	return &keeper{byName: map[string][]*heldConn{}, tunnels: map[string]*tunnel{}, room: room, served: true}
}

func (k *keeper) serve(ctx context.Context, listener *net.UnixListener, path string) {
	defer listener.Close()
	own, _ := os.Lstat(path)
	isReachable := func() bool {
		current, err := os.Lstat(path)
		return err == nil && os.SameFile(own, current)
	}
	go k.accept(ctx, listener)
	for pause(ctx, time.Second) {
		if k.tidy(isReachable()) {
			break
		}
	}
	if isReachable() {
		_ = os.Remove(path)
	}
	k.mu.Lock()
	all := k.all()
	k.mu.Unlock()
	for _, h := range all {
		_ = h.Close()
		<-h.ended
	}
}

func (k *keeper) accept(ctx context.Context, listener *net.UnixListener) {
	for {
		socket, err := listener.AcceptUnix()
		if err == nil {
			k.countLink(1)
			go func() {
				defer k.countLink(-1)
				k.serveLink(socket)
			}()
		} else if errors.Is(err, net.ErrClosed) || !pause(ctx, 50*time.Millisecond) { // it may be out of files
			return
		}
	}
}

func (k *keeper) countLink(change int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.links += change
	k.served = true
}

func (k *keeper) all() (all []*heldConn) {
	for _, named := range k.byName {
		all = append(all, named...)
	}
	return all
}

// tidy ends the connections that have been idle too long or that no command can find any more, and
// reports whether the keeper has nothing left to do.
func (k *keeper) tidy(reachable bool) (done bool) {
	k.mu.Lock()
	now := time.Now().Round(0)
	for _, h := range k.all() {
		h.unwanted = h.unwanted || !reachable || h.hasExpired(now)
		h.endIfUnwanted()
		if interval := h.terms.AliveInterval; h.borrower == nil && interval > 0 && now.Sub(h.pingedAt) >= interval {
			h.pingedAt = now
			go h.keepAlive()
		}
	}
	left := k.served && k.links == 0
	done = !k.served && k.links+k.held == 0
	k.served = false
	k.mu.Unlock()
	if left {
		// What commands sent may be secret. Under clobberfree it is overwritten as it is freed,
		// which for a sync.Pool takes two collections.
		debug.FreeOSMemory()
		debug.FreeOSMemory()
	}
	return done
}

func (h *heldConn) keepAlive() {
	const count = 3 // OpenSSH's usual ServerAliveCountMax
	defer afterWaiting(count*h.terms.AliveInterval, func() { _ = h.Close() })()
	_ = h.ping()
}

func (h *heldConn) isIdle() bool { return h.borrower == nil && h.riders == 0 }

func (h *heldConn) hasExpired(now time.Time) bool {
	return h.isIdle() && h.terms.Lifetime > 0 && now.Sub(h.idleSince) >= h.terms.Lifetime
}

// endIfUnwanted does not wait, since closing a tunnel may block.
func (h *heldConn) endIfUnwanted() {
	if h.isIdle() && (h.unwanted || h.terms.Name == "") {
		go h.Close() //nolint:errcheck // it may have broken
	}
}

// reserve makes room for a connection, which vacate gives back.
func (k *keeper) reserve() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.held >= k.room {
		return errors.New("the limit on open files allows no more")
	}
	k.held++
	return nil
}

func (k *keeper) vacate() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.held--
}

// hold takes a new connection, for which room has been reserved. release is called when it has ended.
func (k *keeper) hold(peer sshPeer, borrower *lease, ping func(ssh.Conn) error, release func()) *heldConn {
	h := &heldConn{Conn: peer.Conn, ping: func() error { return ping(peer.Conn) }, ended: make(chan struct{}), borrower: borrower}
	go ssh.DiscardRequests(peer.requests)
	go func() {
		for request := range peer.channels {
			k.mu.Lock()
			borrower := h.borrower
			k.mu.Unlock()
			if borrower == nil {
				_ = request.Reject(ssh.Prohibited, "no command is using this connection")
			} else {
				go borrower.passFromHost(request)
			}
		}
		k.forget(h)
		release()
		close(h.ended)
		k.vacate()
	}()
	return h
}

func (k *keeper) forget(h *heldConn) {
	k.mu.Lock()
	defer k.mu.Unlock()
	h.unwanted = true
	name := h.terms.Name
	k.byName[name] = slices.DeleteFunc(k.byName[name], func(other *heldConn) bool { return other == h })
	if len(k.byName[name]) == 0 {
		delete(k.byName, name)
	}
}

// keep lists a connection under the terms that its first borrower gives.
func (k *keeper) keep(h *heldConn, terms keepTerms) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !h.unwanted {
		h.terms = terms
		k.byName[terms.Name] = append(k.byName[terms.Name], h)
	}
}

// lend returns a connection that is now l's, or nil.
func (k *keeper) lend(id keptID, l *lease) *heldConn {
	for {
		h, leaving := k.tryLend(id, l)
		if h != nil || leaving == nil {
			return h
		}
		<-leaving.returned
	}
}

// tryLend may instead find a borrower that has gone, and whose connection is about to be free.
func (k *keeper) tryLend(id keptID, l *lease) (_ *heldConn, leaving *lease) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, h := range k.byName[id.Name] {
		switch {
		case h.terms.keptID != id || h.unwanted || h.hasExpired(time.Now()):
		case h.borrower == nil:
			h.borrower = l
			l.earlier = h.cleared
			return h, nil
		case hasHungUp(h.borrower.socket):
			leaving = h.borrower
		}
	}
	return nil, leaving
}

// takeBack frees a connection whose borrower has gone. If the host does not close that one's
// channels, something of it still runs there, and only ending the connection is left to try.
func (k *keeper) takeBack(h *heldConn, cleared <-chan struct{}, returned chan<- struct{}) {
	const closeLimit = 10 * time.Second
	k.change(h, func() {
		h.borrower = nil
		h.cleared = cleared
		h.idleSince = time.Now().Round(0)
		h.pingedAt = h.idleSince
		h.unwanted = h.unwanted || h.terms.Name == ""
		h.riders++ // so that what the borrower sent last still arrives
	})
	close(returned)
	isClear := within(closeLimit, cleared)
	k.change(h, func() {
		h.riders--
		h.unwanted = h.unwanted || !isClear
	})
}

// change applies f to h under the lock, and then ends h if nothing needs it.
func (k *keeper) change(h *heldConn, f func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	f()
	h.endIfUnwanted()
}

// end lends the connections of a name no more. Each ends as soon as nothing uses it.
func (k *keeper) end(name string) (nothing, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, h := range k.byName[name] {
		h.unwanted = true
		h.endIfUnwanted()
	}
	return nil, nil
}
