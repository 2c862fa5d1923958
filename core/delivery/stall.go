package delivery

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"shevek/core/transport"
)

// beatInterval is how often an agent says that a call is still going on. So its silence
// means that it has stopped, however long a command is quiet.
const beatInterval = time.Second

// stalled is the error for a node that did nothing for limit.
func stalled(what string, limit time.Duration) error {
	return &transport.UnreachableError{Reason: fmt.Sprintf("%s for %.0f seconds. To wait longer, set stall_timeout under [shevek].", what, limit.Seconds())}
}

// progress notes the traffic on a process's streams.
type progress struct {
	moves atomic.Uint64
	away  atomic.Bool // the controller is not reading, so silence is not the node's
}

type progressReader struct {
	*progress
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
	*progress
	w io.Writer
}

// Write goes in pieces, so that a large one over a slow link is seen to move.
func (p progressWriter) Write(b []byte) (total int, err error) {
	const piece = headerSize + uploadPiece
	for total < len(b) && err == nil {
		var n int
		n, err = p.w.Write(b[total:min(total+piece, len(b))])
		total += n
		p.moves.Add(1)
	}
	return total, err
}

// watch returns a context that ends, with the error of stalled for its cause, once nothing
// has moved for limit. 0 is no limit. It counts looks and not the time between them, so a
// controller that was suspended blames no node.
func (p *progress) watch(ctx context.Context, what string, limit time.Duration) (context.Context, func()) {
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
				seen, quiet = now, 0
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
