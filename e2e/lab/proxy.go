package lab

import (
	"net"
	"net/netip"
	"sync"
	"time"
)

// Proxy passes TCP connections on loopback to a target, as if over a longer link.
type Proxy struct {
	listener net.Listener
	target   netip.AddrPort
	oneWay   time.Duration
	relays   sync.WaitGroup

	mu    sync.Mutex
	conns []net.Conn
}

// StartProxy adds roundTrip to every exchange with target, and to connecting.
func StartProxy(target netip.AddrPort, roundTrip time.Duration) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, target: target, oneWay: roundTrip / 2}
	p.relays.Go(p.accept)
	return p, nil
}

// Addr is where the proxy listens.
func (p *Proxy) Addr() netip.AddrPort { return netip.MustParseAddrPort(p.listener.Addr().String()) }

// Accepted returns how many connections have been made through the proxy.
func (p *Proxy) Accepted() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.conns) / 2
}

// Cut breaks every connection that is open. New ones still work.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
}

// Close stops the proxy and waits for its work to end.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Cut()
	p.relays.Wait()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", p.target.String())
		if err != nil {
			_ = client.Close()
			continue
		}
		p.mu.Lock()
		p.conns = append(p.conns, client, server)
		p.mu.Unlock()
		// TCP's handshake takes a round trip before the client can send, and the
		// server hears of it half a trip after that.
		now := time.Now()
		p.relays.Go(func() { p.relay(client, server, now.Add(2*p.oneWay)) })
		p.relays.Go(func() { p.relay(server, client, now.Add(3*p.oneWay)) })
	}
}

// relay delivers each read oneWay after it was made, and reads nothing before start.
// Reads overlap, so the delay does not limit throughput.
func (p *Proxy) relay(from, to net.Conn, start time.Time) {
	type packet struct {
		data []byte
		due  time.Time
	}
	queue := make(chan packet, 4096)
	go func() {
		defer close(queue)
		time.Sleep(time.Until(start))
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			queue <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(p.oneWay)}
		}
	}()
	for next := range queue {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.data) // the other direction's read sees a failure
	}
	_ = to.Close()
}
