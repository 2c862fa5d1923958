package lab

import (
	"net"
	"net/netip"
	"sync"
	"time"
)

// Link is a longer or thinner way to some nodes. Its proxies share its bandwidth.
type Link struct {
	RoundTrip time.Duration // added to every exchange, and to connecting
	Mbit      int           // each way, in a second; 0 is no limit

	up, down lane
}

// lane is one direction of a link.
type lane struct {
	mu   sync.Mutex
	free time.Time
}

// take waits its turn to hold the lane for busy, and returns when it will be through.
func (l *lane) take(busy time.Duration) time.Time {
	l.mu.Lock()
	start := l.free
	if now := time.Now(); now.After(start) {
		start = now
	}
	l.free = start.Add(busy)
	l.mu.Unlock()
	time.Sleep(time.Until(start))
	return start.Add(busy)
}

// Proxy passes TCP connections on loopback to a target, as if over a longer link.
type Proxy struct {
	listener net.Listener
	target   netip.AddrPort
	link     *Link
	relays   sync.WaitGroup

	mu     sync.Mutex
	conns  []net.Conn
	silent int // how many of them carry nothing any more
}

// StartProxy adds roundTrip to every exchange with target, and to connecting.
func StartProxy(target netip.AddrPort, roundTrip time.Duration) (*Proxy, error) {
	return (&Link{RoundTrip: roundTrip}).StartProxy(target)
}

// StartProxy leads to target over the link.
func (l *Link) StartProxy(target netip.AddrPort) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, target: target, link: l}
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

// Silence has every connection that is open carry nothing more, and stay open. New ones still work.
func (p *Proxy) Silence() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.silent = len(p.conns)
}

// proxied is one of a proxy's connections.
type proxied struct {
	net.Conn
	proxy *Proxy
	index int
}

func (c proxied) Write(data []byte) (int, error) {
	c.proxy.mu.Lock()
	isSilent := c.index < c.proxy.silent
	c.proxy.mu.Unlock()
	if isSilent {
		return len(data), nil
	}
	return c.Conn.Write(data)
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
		client = proxied{client, p, len(p.conns)}
		server = proxied{server, p, len(p.conns)}
		p.conns = append(p.conns, client, server)
		p.mu.Unlock()
		// TCP's handshake takes a round trip before the client can send, and the
		// server hears of it half a trip after that.
		now := time.Now()
		l := p.link
		p.relays.Go(func() { l.relay(&l.up, client, server, now.Add(l.RoundTrip)) })
		p.relays.Go(func() { l.relay(&l.down, server, client, now.Add(l.RoundTrip*3/2)) })
	}
}

// relay delivers each read half a round trip after the lane has carried it, and reads
// nothing before start. Reads overlap, so the delay does not limit throughput.
func (l *Link) relay(way *lane, from, to net.Conn, start time.Time) {
	type packet struct {
		data []byte
		due  time.Time
	}
	queue := make(chan packet, 4096)
	go func() {
		defer close(queue)
		time.Sleep(time.Until(start))
		buffer := make([]byte, 64<<10)
		if l.Mbit > 0 {
			buffer = buffer[:4<<10] // so that connections take turns often, as their packets would
		}
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			sent := time.Now()
			if l.Mbit > 0 {
				sent = way.take(time.Duration(n*8) * time.Microsecond / time.Duration(l.Mbit))
			}
			queue <- packet{append([]byte(nil), buffer[:n]...), sent.Add(l.RoundTrip / 2)}
		}
	}()
	for next := range queue {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.data) // the other direction's read sees a failure
	}
	_ = to.Close()
}
