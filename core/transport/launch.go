package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

func marker(key string) string { return "SHEVEK-" + key }

// Launch is a script to run that announces itself. Whatever the login shell and
// sudo print before that is not its output, and it gets no input before that.
type Launch struct {
	// Script returns POSIX shell that prints a line starting with marker. It must
	// be one line, for the sake of login shells such as csh.
	Script  func(marker string) string
	Become  Become
	Pty     Pty
	Timeout time.Duration // for sudo to let the script start; 0 is no limit
	// Relay leads the script's input and output past sudo, so that it cannot log them. They
	// are then no terminal, whatever sudo has.
	Relay bool
}

// Start runs the script, and returns once it has printed its marker line. greeting
// is the rest of that line. A login that ends before it runs any command, as it does
// when a password has expired, gives an *UnreachableError.
func (l Launch) Start(ctx context.Context, conn Conn) (p *Process, greeting string, err error) {
	p, greeting, err = l.start(ctx, conn)
	refused, ok := errors.AsType[*RefusedError](err)
	if !ok || refused.needsTerminal {
		return p, greeting, err
	}
	if refused.User == "" {
		return nil, "", &UnreachableError{Reason: refused.Error()}
	}
	// The become program may never have run.
	plain, _, loginErr := Launch{Script: func(marker string) string { return "echo " + marker }}.Start(ctx, conn)
	if IsUnreachable(loginErr) {
		return nil, "", loginErr
	}
	if loginErr == nil {
		plain.Close()
	}
	return nil, "", err
}

func (l Launch) start(ctx context.Context, conn Conn) (p *Process, greeting string, err error) {
	if l.Pty == NoPty && l.Become.NeedsTerminal() {
		return nil, "", ErrNeedsTerminal
	}
	key := rand.Text()
	h := &handshake{marker: marker(key), prompt: prompt(key), become: l.Become, timeout: l.Timeout}
	if l.Become.mayLogStreams() {
		h.key = key
	}
	if l.Relay && l.Become.mayLogStreams() {
		return l.startRelayed(ctx, conn, h)
	}
	command, err := l.Become.wrap(l.Script(h.marker), key)
	if err != nil {
		return nil, "", err
	}
	return h.start(ctx, conn, command, l.Pty)
}

// startRelayed waits for sudo to let the script start, and then for the script itself.
func (l Launch) startRelayed(ctx context.Context, conn Conn, h *handshake) (*Process, string, error) {
	script := &handshake{marker: h.marker, prompt: h.prompt, become: h.become, timeout: h.timeout}
	signal := "relay-" + h.key
	sudo, err := l.Become.wrap(joinRelay(signal)+l.Script(script.marker), h.key)
	if err != nil {
		return nil, "", err
	}
	h.marker = signal
	p, _, err := h.start(ctx, conn, relayed(sudo, signal, l.Become.User), l.Pty)
	if err != nil {
		return nil, "", err
	}
	_, _ = io.WriteString(p.Stdin, signal+"\n") // if the relay has gone, its output says why
	greeting, err := script.follow(ctx, p)
	if err != nil {
		return nil, "", err
	}
	return p, greeting, nil
}

// start runs command, and returns once it has printed its marker line.
func (h *handshake) start(ctx context.Context, conn Conn, command string, pty Pty) (p *Process, greeting string, err error) {
	if p, err = conn.Start(ctx, command, pty); err != nil {
		return nil, "", err
	}
	if greeting, err = h.follow(ctx, p); err != nil {
		return nil, "", err
	}
	p.Intercepted = h.cutStreams()
	return p, greeting, nil
}

// follow reads p up to the end of its marker line, and closes it if none comes.
func (h *handshake) follow(ctx context.Context, p *Process) (greeting string, err error) {
	streams := [2]*lookahead{newLookahead(p.Stdout), newLookahead(p.Stderr)}
	ready, err := h.await(ctx, p, streams)
	if err != nil {
		p.Close()
		return "", err
	}
	var before [2][]byte
	if h.keepPreamble {
		before = h.seen
	}
	p.Stdout = streams[stdoutStream].resume(slices.Concat(before[stdoutStream], ready.rest))
	p.Stderr = streams[stderrStream].resume(before[stderrStream])
	return ready.greeting, nil
}

func (h *handshake) await(ctx context.Context, p *Process, streams [2]*lookahead) (step, error) {
	var timeout <-chan time.Time
	if h.timeout > 0 && h.become.User != "" {
		timeout = time.After(h.timeout)
	}
	for !streams[stdoutStream].ended || !streams[stderrStream].ended {
		var next step
		select {
		case read := <-streams[stdoutStream].next():
			next = h.feed(stdoutStream, streams[stdoutStream].take(read))
		case read := <-streams[stderrStream].next():
			next = h.feed(stderrStream, streams[stderrStream].take(read))
		case <-timeout:
			next.err = promptTimeout(fmt.Sprintf("Timeout (%.0fs) waiting for privilege escalation prompt: %s", h.timeout.Seconds(), h.said()))
		case <-ctx.Done():
			next.err = ctx.Err()
		}
		if next.sendPassword {
			_, _ = io.WriteString(p.Stdin, h.become.Password+"\n") // if sudo has gone, its output says why
		}
		if next.ready || next.err != nil {
			return next, next.err
		}
	}
	status, err := p.Wait()
	if err != nil {
		return step{}, err
	}
	return step{}, h.refusal(status)
}

// promptTimeout makes the host unreachable, as it does under Ansible.
type promptTimeout string

func (e promptTimeout) Error() string { return string(e) }
func (e promptTimeout) Unwrap() error { return &UnreachableError{Reason: string(e)} }

// lookahead lets a select wait on a reader, and then hands the reader back with
// nothing lost and no goroutine left between it and its user.
type lookahead struct {
	r       io.Reader
	reads   chan readResult
	pending bool // a goroutine is in Read
	ended   bool
	unread  []byte
	taken   int // reads grow with it, so that a flood is searched only a few times
}

type readResult struct {
	data []byte
	err  error
}

func newLookahead(r io.Reader) *lookahead { return &lookahead{r: r, reads: make(chan readResult, 1)} }

// next returns the channel on which the next read arrives, or nil after the end.
func (l *lookahead) next() <-chan readResult {
	if l.ended {
		return nil
	}
	if !l.pending {
		l.pending = true
		buffer := make([]byte, 512+min(l.taken, 64<<10))
		go func() {
			n, err := l.r.Read(buffer)
			l.reads <- readResult{buffer[:n], err}
		}()
	}
	return l.reads
}

func (l *lookahead) take(read readResult) []byte {
	l.pending = false
	l.ended = read.err != nil
	l.taken += len(read.data)
	return read.data
}

// resume returns a reader of unread and then of the rest of the stream.
func (l *lookahead) resume(unread []byte) io.Reader {
	l.unread = unread
	return l
}

func (l *lookahead) Read(p []byte) (int, error) {
	if len(l.unread) == 0 && l.pending {
		l.unread = l.take(<-l.reads)
	}
	if len(l.unread) == 0 {
		return l.r.Read(p)
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// WriteTo holds no large buffer while it waits, as it does on standard error for as long as a session lasts.
func (l *lookahead) WriteTo(w io.Writer) (int64, error) {
	first := make([]byte, 64)
	n, err := l.Read(first)
	if _, err := w.Write(first[:n]); err != nil {
		return 0, err
	}
	if errors.Is(err, io.EOF) {
		return int64(n), nil
	} else if err != nil {
		return int64(n), err
	}
	more, err := io.Copy(w, struct{ io.Reader }{l})
	return int64(n) + more, err
}
