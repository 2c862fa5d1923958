package delivery

import (
	"context"
	"errors"
	"io"
	"time"

	"shevek/core/system"
	"shevek/core/transport"
)

// RawCommand is a command line for the raw action.
type RawCommand struct {
	Line       string
	Executable string // the shell that reads Line; "" for the login shell
	Terminal   bool
	Watch      system.Watcher // if set, sees the output as it comes
}

// RawOutput is how a RawCommand went. With a terminal, all output is in Stdout.
type RawOutput struct {
	Status         int
	Stdout, Stderr string
}

// Raw runs a command on a channel of its own, with nothing but a shell on the node.
func (p *Pool) Raw(ctx context.Context, t Target, cmd RawCommand) (RawOutput, error) {
	n := p.node(t.Place)
	process, err := n.startRaw(ctx, t, cmd)
	if err != nil {
		return RawOutput{}, unreachable(err)
	}
	defer n.endRaw(process)
	defer context.AfterFunc(ctx, func() {
		process.Terminate()
		process.Close()
	})()
	_ = process.Stdin.Close()
	stderr := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(cmd.Watch.Reader(system.Stderr, process.Stderr)) // Wait reports a broken stream
		stderr <- data
	}()
	stdout, _ := io.ReadAll(cmd.Watch.Reader(system.Stdout, process.Stdout))
	out := RawOutput{Stdout: string(stdout), Stderr: string(<-stderr)}
	if ctx.Err() != nil {
		return out, ctx.Err()
	}
	out.Status, err = process.Wait()
	return out, unreachable(err)
}

func (n *node) startRaw(ctx context.Context, t Target, cmd RawCommand) (process *transport.Process, err error) {
	line, pty := cmd.Line, transport.NoPty
	if cmd.Executable != "" {
		line = cmd.Executable + " -c " + system.Quote(line)
	}
	if cmd.Terminal {
		pty = transport.CookedPty
	}
	t.asked = time.Now()
	n.mu.Lock()
	defer n.mu.Unlock()
	err = n.withChannel(ctx, t, func(conn transport.Conn) (err error) {
		n.pool.Notice(t.Name, noticeTrace, "EXEC raw")
		if t.Become.User == "" {
			process, err = conn.Start(ctx, line, pty)
			return err
		}
		script := func(marker string) string { return "echo " + marker + "; " + line }
		process, _, err = transport.Launch{Script: script, Become: t.Become, Pty: pty, Timeout: t.BecomeTimeout}.Start(ctx, conn)
		if errors.Is(err, transport.ErrLost) { // the command may have started, so it is not tried again
			return unreachable(err)
		}
		return err
	})
	if err == nil {
		n.others++
		n.raws++
	}
	return process, err
}

// endRaw also retires the idle become sessions: the command may have changed groups
// or limits, and raw asks the node nothing more.
func (n *node) endRaw(process *transport.Process) {
	process.Close()
	n.mu.Lock()
	defer n.mu.Unlock()
	n.others--
	n.raws--
	for _, s := range n.sessions {
		s.stale = s.stale || s.become.User != ""
	}
	n.signalFreed()
}
