package system

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/python/shlex"
)

//go:embed shell.sh
var shellFunctions string

//go:embed session.sh
var sessionFunctions string

// Shell is a node reached through a running POSIX shell. Calls take turns. A
// call that is cancelled midway ends the session: later calls get
// ErrDisconnected.
type Shell struct {
	// Streams gives the streams that a shell cannot. It may be set before the first call.
	Streams Streams
	// Kernel is the node's, as uname names it, for messages. It too may be set before the first call.
	Kernel string

	stdin  io.Writer
	stdout io.Reader

	turn    chan struct{} // holds a token during a call
	started bool
	records chan record
	sent    chan struct{} // closed when the last send has finished

	unread atomic.Int64 // how much more the node may say before the next request
	pieces atomic.Bool  // the request is a Run, whose long records may come in pieces

	slots  slots
	untold struct {
		sync.Mutex
		script string
	}
	unnoted atomic.Bool // a note has been given up since the latest request

	dead  chan struct{} // closed, after cause is set, when the stream is of no more use
	cause error
	die   sync.Once
}

// NewShell returns the node on which ShellWithCleaner, or a plain /bin/sh, reads its script
// from stdin and writes to stdout. Nothing is sent before the first call. The caller ends the
// session by closing both.
func NewShell(stdin io.Writer, stdout io.Reader) *Shell {
	return &Shell{
		Streams: NoStreams("this shell has no connection beside it"), stdin: stdin, stdout: stdout,
		turn: make(chan struct{}, 1), records: make(chan record, 64), dead: make(chan struct{}),
	}
}

// System implements Node.
func (s *Shell) System(c Context) System { return InDir(shellSystem{s, c.Env}, c.Dir) }

type shellSystem struct {
	*Shell
	env []string
}

func (s *Shell) fail(cause error) {
	s.die.Do(func() {
		s.cause = fmt.Errorf("%w: %v", ErrDisconnected, cause) //nolint:errorlint // a later call was not itself cancelled
		if errors.Is(cause, ErrFlood) {
			s.cause = cause
		}
		close(s.dead)
	})
}

// receive passes records on until the stream ends.
func (s *Shell) receive(mark string) {
	defer close(s.records)
	reader := recordReader{in: rationed{s.stdout, &s.unread}, mark: []byte(mark), pieces: &s.pieces}
	for {
		rec, err := reader.next()
		if err != nil {
			s.fail(err)
			return
		}
		select {
		case s.records <- rec:
		case <-s.dead:
			return
		}
	}
}

// preamble starts the session, and returns what must precede the first request.
func (s *Shell) preamble() string {
	if s.started {
		return ""
	}
	s.started = true
	// No prefix of the mark is also a suffix, so data cannot shift it.
	mark := "@" + rand.Text()[:20]
	go s.receive(mark)
	// What the login printed is no part of the first reply.
	return "_m=" + mark + "\n" + withoutComments(shellFunctions+sessionFunctions) + "_tell " + shlex.Quote(withoutComments(cleanerFunctions)) + "\n_r hello\n"
}

func withoutComments(source string) string {
	var script strings.Builder
	for line := range strings.Lines(source) {
		line = strings.TrimLeft(line, "\t\n")
		if line != "" && line[0] != '#' {
			script.WriteString(line)
		}
	}
	return script.String()
}

// exchange is one request in progress.
type exchange struct {
	*Shell
	ctx    context.Context
	prefix string
}

// begin starts a request that will be answered. The caller must call end.
func (s *Shell) begin(ctx context.Context) (*exchange, error) {
	x, err := s.takeTurn(ctx)
	if err == nil {
		s.unnoted.Store(false)
	}
	return x, err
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
		return &exchange{Shell: s, ctx: ctx, prefix: s.preamble() + s.takeUntold()}, nil
	}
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
		x.end()
	}
}

// Settle waits until the notes that calls have given up are gone from the node.
func (s *Shell) Settle(ctx context.Context) {
	if s.unnoted.Load() {
		_, _ = s.System(Context{}).Read(ctx, Query{}) // the cleaner of a session that is lost removes them
	}
}

func (x *exchange) end() { <-x.turn }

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

// next returns the next record, or an empty one if wake or timeout comes first.
func (x *exchange) next(wake <-chan struct{}, timeout <-chan time.Time) (record, error) {
	select {
	case rec, ok := <-x.records:
		if ok {
			return rec, nil
		}
	case <-x.dead:
		select { // a whole reply may have come before the stream ended
		case rec, ok := <-x.records:
			if ok {
				return rec, nil
			}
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
	return record{}, x.cause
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

// isolated wraps a script so that it cannot read the requests that follow, its
// messages come back, and none of it runs unless all of it arrived.
func isolated(script string) string { return "{\n" + script + "} </dev/null 2>&1\n" }

// pathWord quotes a path so that no utility takes it for an option. A NUL,
// which a shell would drop, makes it a path that names nothing.
func pathWord(path string) string {
	if strings.Contains(path, "\x00") {
		return "''"
	}
	if path != "" && path[0] != '/' {
		path = "./" + path
	}
	return shlex.Quote(path)
}

// patternWord is pathWord for a pattern.
func patternWord(pattern string) string {
	if pattern == "" || strings.Contains(pattern, "\x00") {
		return "''"
	}
	if pattern[0] != '/' {
		pattern = "./" + pattern
	}
	return shellPattern(pattern)
}
