package delivery

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/python/shlex"
	"shevek/core/transport"
)

// start runs one of Ansible's command lines on a channel of its own, which done gives back.
func (c *payloadCall) start(ctx context.Context, how transport.Exec) (process *transport.Process, conn transport.Conn, done func(), err error) {
	t := c.target
	how.Shell = t.Staging.Shell
	how.Timeout = t.BecomeTimeout
	how.Trace = func(line string) {
		lead := "SSH: EXEC "
		if !t.Place.IsSSH() {
			lead = "EXEC "
		} else if how.Pty != transport.NoPty {
			lead += "-tt "
		}
		if c.hidesCommand {
			line = "(hidden, since the environment is secret)"
		}
		c.pool.Notice(t.Name, noticeTrace, lead+line)
	}
	process, done, err = c.borrow(ctx, t, func(opened transport.Conn) (*transport.Process, error) {
		conn = opened
		process, err := how.Start(ctx, conn)
		if how.Become.User != "" { // the command was sent, and may have started, so it is not tried again
			err = unreachable(err)
		}
		return process, err
	})
	return process, conn, done, err
}

// step runs a short command as the login user.
func (c *payloadCall) step(ctx context.Context, command string) (RawOutput, error) {
	return c.feed(ctx, transport.Exec{Command: command}, strings.NewReader(""))
}

// feed runs a command with input, and waits for it.
func (c *payloadCall) feed(ctx context.Context, how transport.Exec, input io.Reader) (RawOutput, error) {
	process, _, done, err := c.start(ctx, how)
	if err != nil {
		return RawOutput{}, err
	}
	defer done()
	sent := make(chan error, 1)
	go func() {
		source := &notedReader{Reader: input}
		_, _ = io.Copy(process.Stdin, source) // if the command stops reading, its status says why
		endInput(process, how.Pty != transport.NoPty)
		sent <- source.err
	}()
	out, err := collect(ctx, process, nil)
	process.Close()
	return out, errors.Join(err, <-sent)
}

// notedReader keeps its failure apart from that of the writer that it is copied to.
type notedReader struct {
	io.Reader
	err error
}

func (r *notedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != io.EOF {
		r.err = err
	}
	return n, err
}

// execute starts the wrapper, or a shell that reads the same script from its input. That
// becomes a session, which serves the one call.
func (c *payloadCall) execute(ctx context.Context, req agent.Request) (module.Result, error) {
	t := c.target
	marker := "SHEVEK-" + rand.Text()
	how := transport.Exec{Command: "/bin/sh", Become: t.Become}
	if req.Wrapper != "" {
		how.Command += " " + shlex.Quote(req.Wrapper) + " " + marker
		if t.Staging.Terminal && t.Place.HasTerminal() {
			how.Pty = transport.RawPty
		}
	}
	if c.python != "" {
		how.Command = c.python + " -V >/dev/null && " + how.Command
	}
	process, conn, done, err := c.start(ctx, how)
	if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
		err = &runFailure{RawOutput: outputOf(refused)}
	}
	if err != nil {
		return module.Result{}, err
	}
	defer done()
	if req.Wrapper == "" {
		_, _ = io.WriteString(process.Stdin, c.bootstrap(t).Session(marker)+"\n") // if the shell has gone, its output says why
	}
	greeting, err := c.awaitGreeting(ctx, process, marker)
	if err != nil {
		return module.Result{}, err
	}
	s, err := c.attach(ctx, conn, t, process, greeting)
	if err != nil {
		return module.Result{}, err
	}
	if err := c.launchJobsFrom(s, t, req); err != nil {
		return module.Result{}, err
	}
	c.pool.Notice(t.Name, noticeTrace, fmt.Sprintf("CALL %s (%s, %s)", req.Call.Name, t.Mode, s.describe()))
	req.Terminal = c.terminalRule(t, req)
	req.SweepOnce(&c.swept)
	reply, err := s.call(ctx, req)
	c.pool.pendingScripts.note(s, reply.Result)
	return reply.Result, err
}

// maxNoise bounds what is kept of the text that a node prints before a marker.
const maxNoise = 1 << 20

// awaitGreeting returns the rest of the marker's line, and leaves the output after it.
func (c *payloadCall) awaitGreeting(ctx context.Context, process *transport.Process, marker string) (string, error) {
	defer context.AfterFunc(ctx, process.Close)()
	stderr := make(chan []byte, 1)
	from := process.Stderr
	go func() {
		said, _ := io.ReadAll(io.LimitReader(from, maxNoise))
		stderr <- said
		_, _ = io.Copy(io.Discard, from)
	}()
	stdout := bufio.NewReaderSize(process.Stdout, 64<<10)
	process.Stdout = stdout
	process.Stderr = strings.NewReader("")
	var noise strings.Builder
	for noise.Len() < maxNoise {
		line, err := stdout.ReadSlice('\n')
		if _, greeting, found := strings.Cut(string(line), marker+" "); found && err == nil {
			return strings.TrimSpace(greeting), nil
		}
		noise.Write(line)
		if err == nil || errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		status, err := process.Wait()
		if err = errors.Join(ctx.Err(), err); err != nil {
			return "", err
		}
		return "", &runFailure{python: c.python, RawOutput: RawOutput{Status: status, Stdout: noise.String(), Stderr: string(<-stderr)}}
	}
	return "", errors.New("The login shell printed more than 1 MB before the payload started.")
}

// runFailure is a command that ended before its payload had started.
type runFailure struct {
	RawOutput
	python string
}

func (f *runFailure) Error() string { return strings.TrimSpace(f.Stdout + f.Stderr) }
