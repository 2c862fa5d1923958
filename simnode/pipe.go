package simnode

import (
	"io"
	"sync"
)

// window is how much a pipe holds, as an SSH channel does, before its writer must wait.
const window = 2 << 20

// pipe is one stream of a command on a direct connection. It is safe for concurrent use, and
// has no buffer while it is empty.
type pipe struct {
	mu      sync.Mutex
	changed sync.Cond
	unread  []byte
	closed  bool
}

func newPipe() *pipe {
	p := &pipe{}
	p.changed.L = &p.mu
	return p
}

// Write gives io.EOF once the pipe is closed, as a channel does.
func (p *pipe) Write(data []byte) (written int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if p.closed {
			return written, io.EOF
		}
		n := min(len(data)-written, window-len(p.unread))
		p.unread = append(p.unread, data[written:written+n]...)
		written += n
		if n > 0 {
			p.changed.Broadcast()
		}
		if written == len(data) {
			return written, nil
		}
		p.changed.Wait()
	}
}

func (p *pipe) Read(buffer []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.unread) == 0 {
		if p.closed {
			return 0, io.EOF
		}
		p.changed.Wait()
	}
	n := copy(buffer, p.unread)
	p.unread = p.unread[n:]
	if len(p.unread) == 0 {
		p.unread = nil
	}
	p.changed.Broadcast()
	return n, nil
}

// Close ends writing. What has been written can still be read.
func (p *pipe) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.changed.Broadcast()
	return nil
}
