// Package stall gives up on a host whose streams have stopped moving.
package stall

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"shevek/core/transport"
)

// stalled is the error for a node that did nothing for limit.
func stalled(what string, limit time.Duration) error {
	return &transport.UnreachableError{Reason: fmt.Sprintf("%s for %.0f seconds. To wait longer, set stall_timeout under [shevek].", what, limit.Seconds())}
}

// Progress notes the traffic on a process's streams.
type Progress struct {
	moves atomic.Uint64
	away  atomic.Bool // the controller is not reading, so silence is not the node's
}

type progressReader struct {
	*Progress
	r io.Reader
}

func (p progressReader) Read(b []byte) (int, error) {
	p.away.Store(false)
	n, err := p.r.Read(b)
	p.away.Store(true)
	p.moves.Add(1)
	return n, err
}

type progressWriter struct {
	*Progress
	w io.Writer
}

// Write goes in pieces, so that a large one over a slow link is seen to move.
func (p progressWriter) Write(b []byte) (total int, err error) {
	const piece = 257 << 10 // so that a frame of an upload goes whole
	for total < len(b) && err == nil {
		var n int
		n, err = p.w.Write(b[total:min(total+piece, len(b))])
		total += n
		p.moves.Add(1)
	}
	return total, err
}

// Watch returns a context that ends, with the error of stalled for its cause, once nothing
// has moved for limit. 0 is no limit. It counts looks and not the time between them, so a
// controller that was suspended blames no node.
func (p *Progress) Watch(ctx context.Context, what string, limit time.Duration) (context.Context, func()) {
	if limit <= 0 {
		return ctx, func() {}
	}
	const looks = 5
	ctx, cancel := context.WithCancelCause(ctx)
	first := time.AfterFunc(limit/looks, func() {
		for seen, quiet := p.moves.Load(), 0; quiet < looks; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(limit / looks):
			}
			if now := p.moves.Load(); now != seen || p.away.Load() {
				seen = now
				quiet = 0
			} else {
				quiet++
			}
		}
		cancel(stalled(what, limit))
	})
	return ctx, func() {
		first.Stop()
		cancel(nil)
	}
}

// Reader returns r with its traffic noted.
func (p *Progress) Reader(r io.Reader) io.Reader { return progressReader{p, r} }

// Writer returns w with its traffic noted.
func (p *Progress) Writer(w io.Writer) io.Writer { return progressWriter{p, w} }
