package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"shevek/core/python/shlex"
)

// maxJumps stops a jump host that is configured to be reached through itself.
const maxJumps = 8

// jumpHosts holds the connections that ProxyJump has opened. One serves all the hosts behind it.
type jumpHosts struct {
	mu    sync.Mutex
	hosts map[jumpKey]*jumpHost
}

// jumpKey changes when the configuration leads a jump host's name elsewhere.
type jumpKey struct {
	target       Target
	server, user string
}

type jumpHost struct {
	mu       sync.Mutex // held while it connects
	conn     Conn
	silent   []Conn // replaced, but left open for the tasks that still wait on them
	failure  error  // of the last attempt, which those who waited for it share
	failedAt time.Time
}

func (j *jumpHosts) get(opts *options) *jumpHost {
	key := jumpKey{opts.target, opts.server(), opts.user}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.hosts == nil {
		j.hosts = map[jumpKey]*jumpHost{}
	}
	if j.hosts[key] == nil {
		j.hosts[key] = &jumpHost{}
	}
	return j.hosts[key]
}

func (j *jumpHosts) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, host := range j.hosts {
		if host.conn != nil {
			_ = host.conn.Close() // the run is over
		}
		for _, conn := range host.silent {
			_ = conn.Close()
		}
	}
}

// jumpTarget returns the last host of a ProxyJump list, behind those before it. As in
// OpenSSH, it takes nothing but -F from the options of the host that it leads to.
func jumpTarget(opts *options) (Target, error) {
	at := strings.LastIndexByte(opts.proxyJump, ',')
	hop, ok := parseDestination(opts.proxyJump[at+1:])
	if !ok {
		return Target{}, &UnreachableError{Reason: fmt.Sprintf("ProxyJump must be a list of [USER@]HOST[:PORT], not '%s'.", opts.proxyJump)}
	}
	if opts.target.jumps >= maxJumps {
		return Target{}, &UnreachableError{Reason: fmt.Sprintf("jumphost loop via %s: there are more than %d jump hosts on the way.", hop.Hostname(), maxJumps)}
	}
	t := Target{Host: hop.Hostname(), User: hop.User.Username(), HostKeyChecking: true, Timeout: opts.timeout, jumps: opts.target.jumps + 1}
	t.persistence = opts.persistence
	t.Port, _ = strconv.Atoi(hop.Port()) // 0 leaves it to the SSH options
	if at >= 0 {
		t.Args = "-J " + shlex.Quote(opts.proxyJump[:at])
	}
	if opts.configFile != "" {
		t.Args += " -F " + shlex.Quote(opts.configFile)
	}
	return t, nil
}

// resolveJump returns the options of the jump host that leads to a host, as they were when first asked for.
func (c *Client) resolveJump(ctx context.Context, opts *options) (*options, error) {
	if opts.jump != nil {
		return opts.jump, nil
	}
	t, err := jumpTarget(opts)
	if err != nil {
		return nil, err
	}
	if opts.jump, err = c.resolveAs(ctx, t, opts.ahead); err != nil {
		return nil, atJumpHost(t, err)
	}
	return opts.jump, nil
}

func (h *jumpHost) isOpen() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.conn != nil && h.conn.Alive()
}

func (h *jumpHost) connect(ctx context.Context, c *Client, t Target) (Conn, error) {
	asked := time.Now()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conn != nil {
		switch err := Verify(ctx, h.conn); {
		case !errors.Is(err, ErrLost):
			return h.conn, err
		case h.conn.Alive():
			h.silent = append(h.silent, h.conn)
		default:
			_ = h.conn.Close() // it is broken, but may hold a folder or a program
		}
		h.conn = nil
	}
	if asked.Before(h.failedAt) {
		return nil, h.failure
	}
	var err error
	h.conn, err = c.Connect(ctx, t)
	if IsUnreachable(err) && ctx.Err() == nil {
		err = atJumpHost(t, err)
		h.failure = err
		h.failedAt = time.Now()
	}
	return h.conn, err
}

func (c *Client) dialThroughJump(ctx context.Context, opts *options) (net.Conn, error) {
	jumpOpts, err := c.resolveJump(ctx, opts)
	if err != nil {
		return nil, err
	}
	t := jumpOpts.target
	host := c.jumps.get(jumpOpts)
	for retried := false; ; retried = true {
		jump, err := host.connect(ctx, c, t)
		if err != nil {
			return nil, err
		}
		stream, err := forward(ctx, jump, opts)
		if err == nil {
			return stream, nil
		}
		if retried || !errors.Is(Verify(ctx, jump), ErrLost) {
			return nil, &UnreachableError{Reason: dialFailure(opts, err) + " (through " + t.Host + ")"}
		}
	}
}

func forward(ctx context.Context, jump Conn, opts *options) (net.Conn, error) {
	ctx, cancel := opts.bound(ctx)
	defer cancel()
	var stream net.Conn
	var err error
	if kept, ok := jump.(*keptConn); ok && opts.keeps() {
		stream, err = kept.openTunnel(ctx, opts)
	} else if stream, err = jump.Dial(ctx, "tcp", opts.address()); err == nil {
		stream = &tunnel{Reader: stream, Writer: stream, close: stream.Close}
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return stream, nil
}

// atJumpHost says that a failure to connect was the jump host's.
func atJumpHost(t Target, err error) error {
	if down, ok := errors.AsType[*UnreachableError](err); ok {
		return &UnreachableError{Reason: "jump host " + t.Host + ": " + down.Reason}
	}
	return err
}

// dialThroughCommand runs a ProxyCommand, whose input and output are the connection.
func (c *Client) dialThroughCommand(opts *options) (net.Conn, error) {
	cmd := exec.Command(cmp.Or(c.getenv("SHELL"), "/bin/sh"), "-c", "exec "+opts.proxyCommand)
	cmd.Env = c.Env
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	stderr, programsEnd, errErr := os.Pipe() // of our own, so that it can be closed while the program runs
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	cmd.Stderr = programsEnd
	err := cmd.Start()
	_ = programsEnd.Close()
	if err != nil {
		_ = stderr.Close()
		return nil, err
	}
	said := &firstWords{}
	heard := finished(func() { _, _ = io.Copy(said, stderr) })
	wait := sync.OnceFunc(func() {
		_ = cmd.Wait()             // what it said tells more than its status
		within(time.Second, heard) // a child of its own may hold the pipe
		_ = stderr.Close()
		<-heard
	})
	return &tunnel{
		Reader: stdout, Writer: stdin, program: cmd.Process,
		letGo: func() (reap func()) {
			_ = errors.Join(stdin.Close(), stdout.Close()) // the keeper has its own
			return sync.OnceFunc(func() {
				_ = stderr.Close()
				abandon(cmd.Process)
			})
		},
		close: func() error {
			_ = cmd.Process.Signal(syscall.SIGHUP) // it may have ended
			go wait()
			return errors.Join(stdin.Close(), stdout.Close())
		},
		complaint: func() string {
			defer time.AfterFunc(time.Second, func() { _ = cmd.Process.Kill() }).Stop()
			wait()
			return strings.TrimSpace(string(*said))
		},
	}, nil
}

// abandon leaves a program running with no open file of ours, and reaps it if it ends before we do.
func abandon(program *os.Process) {
	pid := program.Pid
	_ = program.Release()
	go func() { _, _ = syscall.Wait4(pid, nil, 0, nil) }()
}

// firstWords keeps the start of what is written to it.
type firstWords []byte

func (w *firstWords) Write(p []byte) (int, error) {
	*w = append(*w, p[:min(len(p), 2048-len(*w))]...)
	return len(p), nil
}

// tunnel makes a net.Conn of streams that have no deadlines.
type tunnel struct {
	io.Reader
	io.Writer
	close func() error

	// Only a ProxyCommand has these.
	program   *os.Process
	complaint func() string        // once it has been closed
	letGo     func() (reap func()) // closes the streams, and leaves the program running
}

func (t *tunnel) Close() error                   { return t.close() }
func (*tunnel) SetDeadline(time.Time) error      { return os.ErrNoDeadline }
func (*tunnel) SetReadDeadline(time.Time) error  { return os.ErrNoDeadline }
func (*tunnel) SetWriteDeadline(time.Time) error { return os.ErrNoDeadline }
func (*tunnel) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*tunnel) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
