package system

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"shevek/core/python/shlex"
)

//go:embed shell.sh
var shellFunctions string

//go:embed session.sh
var sessionFunctions string

// Shell is a node reached through a running POSIX shell. It serves requests in turn, but
// a Read is sent without waiting for the answers to those before it. A request that is
// cancelled midway ends the session: later ones get ErrDisconnected.
type Shell struct {
	// Streams gives the streams that a shell cannot. It may be set before the first call.
	Streams Streams
	// Kernel is the node's, as uname names it, for messages. It too may be set before the first call.
	Kernel string
	// IsFar says that a round trip costs more than a few needless questions. It too may be set then.
	IsFar bool

	stdin  io.Writer
	stdout io.Reader

	turn    chan struct{} // holds a token while a request is sent, and until a Write or Run is over
	started bool
	latest  *reply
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
func (s *Shell) System(c Context) System {
	sys := shellSystem{Shell: s, env: c.Env}
	if s.IsFar && c.Likely != nil {
		sys.ahead = &readAhead{likely: *c.Likely}
	}
	return InDir(sys, c.Dir)
}

type shellSystem struct {
	*Shell
	env   []string
	ahead *readAhead // may be nil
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
