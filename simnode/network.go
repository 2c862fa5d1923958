package simnode

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/netip"
	"os"
	"slices"
	"syscall"
	"time"

	"shevek/core/value"
)

// Dial opens a connection to the node's SSH server, in memory.
func (h *Host) Dial() (net.Conn, error) {
	if h.link.refused {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	}
	client, far := net.Pipe()
	return simulatedConn{client}, h.server.spawn(func() { h.serve(far, false, true) })
}

// simulatedConn has the kind of address that a check of host keys expects.
type simulatedConn struct{ net.Conn }

func (simulatedConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 22} }

// Listen gives each of Hosts a port, and sets its Addr.
func (s *Server) Listen(o ListenOptions) error {
	addr := cmp.Or(o.Addr, netip.AddrFrom4([4]byte{127, 0, 0, 1})).Unmap()
	if int(o.FirstPort)+len(s.Hosts)-1 > math.MaxUint16 {
		return value.Problemf(nil, "There are not %d ports from %d on.", len(s.Hosts), o.FirstPort)
	}
	for i, h := range s.Hosts {
		at := netip.AddrPortFrom(addr, o.FirstPort)
		if o.FirstPort != 0 {
			at = netip.AddrPortFrom(addr, o.FirstPort+uint16(i))
		}
		if err := h.listen(at, o.NoAuth); err != nil {
			return value.Because(err, nil, "Cannot start the simulated host "+h.Name)
		}
	}
	return nil
}

func (h *Host) listen(at netip.AddrPort, noAuth bool) error {
	if h.link.refused {
		return h.holdPort(at)
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(at))
	if err != nil {
		return err
	}
	h.Addr = netip.AddrPortFrom(at.Addr(), uint16(listener.Addr().(*net.TCPAddr).Port))
	context.AfterFunc(h.server.alive, func() { _ = listener.Close() })
	return h.server.spawn(func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil { // out of descriptors, for now
				time.Sleep(100 * time.Millisecond)
			} else if h.server.spawn(func() { h.serve(conn, noAuth, false) }) != nil {
				_ = conn.Close()
			}
		}
	})
}

// holdPort binds a port and does not listen, so that it refuses and nobody else gets it.
func (h *Host) holdPort(at netip.AddrPort) error {
	family := syscall.AF_INET6
	address := syscall.Sockaddr(&syscall.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())})
	if at.Addr().Is4() {
		family = syscall.AF_INET
		address = &syscall.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	socket, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(socket)
	context.AfterFunc(h.server.alive, func() { _ = syscall.Close(socket) })
	if err := syscall.Bind(socket, address); err != nil {
		return err
	}
	switch address, err = syscall.Getsockname(socket); bound := address.(type) {
	case *syscall.SockaddrInet4:
		h.Addr = netip.AddrPortFrom(at.Addr(), uint16(bound.Port))
	case *syscall.SockaddrInet6:
		h.Addr = netip.AddrPortFrom(at.Addr(), uint16(bound.Port))
	}
	return err
}

// serve is the node's end of a connection. One that is unbuffered needs a buffer,
// because both ends of SSH speak first.
func (h *Host) serve(conn net.Conn, noAuth, unbuffered bool) {
	if h.machine != nil {
		defer h.machine.Connected()()
	}
	outer := conn
	defer outer.Close()
	defer context.AfterFunc(h.server.alive, func() { _ = outer.Close() })()
	if h.link.hangs {
		_, _ = io.Copy(io.Discard, conn)
		return
	}
	if h.link.latency > 0 {
		near, far := net.Pipe()
		sent := make(chan struct{})
		go carry(near, outer, h.link.latency/2)
		go func() {
			defer close(sent)
			carry(outer, near, h.link.latency/2)
		}()
		defer func() { <-sent }()
		conn = far
	} else if unbuffered {
		buffered := newOutbox(outer)
		defer buffered.flush()
		conn = buffered
	}
	h.sshServer(noAuth).HandleConn(conn)
}

// carry copies one direction of a connection with a delay, and then closes its end.
func carry(to, from net.Conn, delay time.Duration) {
	const packetSize, inFlight = 8 << 10, 256
	defer to.Close()
	defer from.Close()
	type packet struct {
		data []byte
		due  time.Time
	}
	wire := make(chan packet, inFlight)
	go func() {
		defer close(wire)
		for buffer := make([]byte, packetSize); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			wire <- packet{slices.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for p := range wire {
		time.Sleep(time.Until(p.due))
		if _, err := to.Write(p.data); err != nil {
			_ = from.Close() // and what is on the wire drains
		}
	}
}
