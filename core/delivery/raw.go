package delivery

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/transport"
)

// RawCommand is a command line for the raw action.
type RawCommand struct {
	Line       string
	Executable string // the shell that reads Line; "" for the login shell
	Terminal   bool
	Stdin      []byte         // only without a Terminal
	Watch      system.Watcher // if set, sees the output as it comes
}

// RawOutput is how a RawCommand went. With a terminal, all output is in Stdout.
type RawOutput struct {
	Status         int
	Stdout, Stderr string
}

// answeredRefusal returns a refusal of become that counts as the call's result. On the controller
// it is an error, as under Ansible.
func answeredRefusal(t Target, err error) (*transport.RefusedError, bool) {
	refused, ok := errors.AsType[*transport.RefusedError](err)
	return refused, ok && !t.Place.Local
}

// Raw runs a command on a channel of its own, with nothing but a shell on the node. If become refuses,
// the output and the status are those of its program.
func (p *Pool) Raw(ctx context.Context, t Target, cmd RawCommand) (RawOutput, error) {
	p.Notice(t.Name, noticeTrace, "EXEC raw")
	defer p.pendingScripts.ended(cmd.Line)
	process, done, err := p.node(t.Place).borrow(ctx, t, func(conn transport.Conn) (*transport.Process, error) { return cmd.start(ctx, conn, t) })
	if refused, ok := answeredRefusal(t, err); ok {
		return outputOf(refused), nil
	}
	if err != nil {
		return RawOutput{}, unreachable(err)
	}
	defer done()
	go func() {
		_, _ = process.Stdin.Write(cmd.Stdin) // if the command stops reading, its status says why
		endInput(process, cmd.Terminal && t.Place.IsSSH())
	}()
	out, err := collect(ctx, process, cmd.Watch)
	return out, unreachable(err)
}

// endInput leaves a terminal open, since Dropbear would hang it up.
func endInput(process *transport.Process, terminal bool) {
	if !terminal {
		_ = process.Stdin.Close()
	}
}

func outputOf(refused *transport.RefusedError) RawOutput {
	return RawOutput{Status: refused.Status, Stdout: refused.Stdout, Stderr: refused.Stderr}
}

func (o RawOutput) output() system.Output {
	return system.Output{Code: o.Status, Stdout: []byte(o.Stdout), Stderr: []byte(o.Stderr)}
}

// collect waits for a process, and ends it if ctx does.
func collect(ctx context.Context, process *transport.Process, watch system.Watcher) (RawOutput, error) {
	var out RawOutput
	var err error
	over := make(chan struct{})
	go func() {
		defer close(over)
		stdout := system.Capture{Watch: watch, Stream: system.Stdout}
		stderr := system.Capture{Watch: watch, Stream: system.Stderr}
		var reads sync.WaitGroup
		reads.Go(func() { _, _ = io.Copy(&stderr, process.Stderr) })
		_, _ = io.Copy(&stdout, process.Stdout) // Wait reports a broken stream
		reads.Wait()
		status, lost := process.Wait()
		printed, outErr := stdout.Bytes()
		complaints, errErr := stderr.Bytes()
		out = RawOutput{Status: status, Stdout: string(printed), Stderr: string(complaints)}
		err = cmp.Or(lost, outErr, errErr)
	}()
	select {
	case <-over:
		return out, cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
	}
	go func() {
		process.Terminate()
		process.Close()
	}()
	select { // a node that has stalled is not waited for
	case <-over:
	case <-time.After(agent.CancelWait):
	}
	return RawOutput{}, context.Cause(ctx)
}

func (cmd RawCommand) start(ctx context.Context, conn transport.Conn, t Target) (*transport.Process, error) {
	line := cmd.Line
	pty := transport.NoPty
	if cmd.Executable != "" {
		line = cmd.Executable + " -c " + shlex.Quote(line)
	}
	if t.Dir != "" {
		line = "cd " + shlex.Quote(t.Dir) + "; " + line
	}
	if cmd.Terminal {
		pty = transport.CookedPty
	}
	if t.Become.User == "" {
		return conn.Start(ctx, line, pty)
	}
	process, err := transport.Exec{Command: line, Become: t.Become, Pty: pty, Timeout: t.BecomeTimeout}.Start(ctx, conn)
	return process, unreachable(err) // the command may have started, so it is not tried again
}

// borrow starts a process that is no session, once there is a channel for it. done closes
// it. What it does is not seen, so it counts as a change.
func (n *node) borrow(ctx context.Context, t Target, start func(transport.Conn) (*transport.Process, error)) (process *transport.Process, done func(), err error) {
	t.asked = time.Now()
	n.clearWay(t)
	n.mu.Lock()
	defer n.mu.Unlock()
	err = n.withChannel(ctx, t, func(conn transport.Conn) (err error) {
		if err = n.ensureRoom(ctx, conn, t); err == nil {
			process, err = start(conn)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	n.raws++
	return process, func() {
		process.Close()
		n.noteChange(t)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.raws--
		n.signalFreed()
	}, nil
}
