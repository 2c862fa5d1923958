package system

import (
	"context"
	"io"
	"sync"
	"time"
)

// exchange is one request in progress.
type exchange struct {
	*Shell
	ctx      context.Context
	prefix   string
	passTurn func() // after which nothing more may be sent

	before *reply // which comes first on the stream; nil once it has
	own    *reply
}

// reply is a place in the order of a shell's answers.
type reply struct {
	taken chan struct{} // closed when its reader has finished
	whole bool          // all of its records were taken
}

// takeTurn waits until no other request is being sent.
func (s *Shell) takeTurn(ctx context.Context) (*exchange, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-s.dead:
		<-s.turn
		return nil, s.cause
	default:
		s.unread.Store(MaxReply)
		return &exchange{Shell: s, ctx: ctx, prefix: s.preamble() + s.takeUntold(), passTurn: sync.OnceFunc(func() { <-s.turn })}, nil
	}
}

// begin starts a request that will be answered. The caller must call end.
func (s *Shell) begin(ctx context.Context) (*exchange, error) {
	x, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	s.unnoted.Store(false)
	x.before = s.latest
	x.own = &reply{taken: make(chan struct{})}
	s.latest = x.own
	return x, nil
}

func (x *exchange) end() {
	close(x.own.taken)
	x.passTurn()
}

// Flush sends what was to go ahead of the next request, and waits for no answer.
func (s *Shell) Flush() {
	s.untold.Lock()
	idle := s.untold.script == ""
	s.untold.Unlock()
	if idle {
		return
	}
	if x, err := s.takeTurn(context.Background()); err == nil {
		x.send("")
		x.passTurn()
	}
}

// Settle waits until the notes that calls have given up are gone from the node.
func (s *Shell) Settle(ctx context.Context) {
	if s.unnoted.Load() {
		_, _ = s.System(Context{}).Read(ctx, Query{}) // the cleaner of a session that is lost removes them
	}
}

// send writes script after whatever was sent before. It does not wait, because
// the shell may not read on until its replies are taken.
func (x *exchange) send(script string) {
	script = x.prefix + script
	x.prefix = ""
	previous := x.sent
	sent := make(chan struct{})
	x.sent = sent
	go func() {
		defer close(sent)
		if previous != nil {
			<-previous
		}
		if _, err := io.WriteString(x.stdin, script); err != nil {
			x.fail(err)
		}
	}()
}

// awaitEarlier returns once the next record is this request's own.
func (x *exchange) awaitEarlier() error {
	if x.before == nil {
		return nil
	}
	select {
	case <-x.before.taken:
	case <-x.ctx.Done():
		x.fail(x.ctx.Err())
		return x.ctx.Err()
	}
	if !x.before.whole {
		x.fail(io.ErrUnexpectedEOF)
		return x.cause
	}
	x.before = nil
	x.unread.Store(MaxReply)
	return nil
}

// next returns the next record, or an empty one if wake or timeout comes first.
func (x *exchange) next(wake <-chan struct{}, timeout <-chan time.Time) (record, error) {
	if err := x.awaitEarlier(); err != nil {
		return record{}, err
	}
	var rec record
	var ok bool
	select {
	case rec, ok = <-x.records:
	case <-x.dead:
		select { // a whole reply may have come before the stream ended
		case rec, ok = <-x.records:
		default:
		}
	case <-x.ctx.Done():
		x.fail(x.ctx.Err())
		return record{}, x.ctx.Err()
	case <-wake:
		return record{}, nil
	case <-timeout:
		return record{}, nil
	}
	if !ok {
		return record{}, x.cause
	}
	x.own.whole = rec.tag == "end"
	return rec, nil
}

// collect passes on each record up to the one that ends the reply.
func (x *exchange) collect(handle func(record)) error {
	for {
		rec, err := x.next(nil, nil)
		if err != nil || rec.tag == "end" {
			return err
		}
		handle(rec)
	}
}
