package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/delivery/stall"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/transport"
)

// session is one long-lived process on a node: the agent, or a shell.
type session struct {
	agent.Greeting
	process *transport.Process
	runner  runner
	become  transport.Become
	started time.Time
	conn    transport.Conn
	users   atomic.Int32 // calls in progress; it rises only under the node's lock
	stale   atomic.Bool  // takes no more calls
	ended   atomic.Bool
	swept   atomic.Bool  // it has no need to look for what dead sessions left
	lent    atomic.Int32 // see pendingScripts
	// refusedStream says that the shell's call in progress could not dial, or have a terminal.
	refusedStream atomic.Bool

	login loginVersion // from before it started

	// These are guarded by the node's lock.
	checked    checkpoint
	takesEarly bool // the first of the calls in progress is made before its turn
}

func (s *session) isIdle() bool { return s.users.Load() == 0 && s.lent.Load() == 0 }

func (s *session) isSpent() bool { return s.stale.Load() || s.ended.Load() }

// call has the session answer req.
func (s *session) call(ctx context.Context, req agent.Request) (agent.Reply, error) {
	req.Call.DirUnreadable = s.DirUnreadable && req.Dir == ""
	return s.runner.Call(ctx, req)
}

type runner interface {
	Call(context.Context, agent.Request) (agent.Reply, error)
	// Log writes to the node's system log, and does not wait for that.
	Log(*system.LogEntry)
}

func (s *session) describe() string {
	text := string(Shell)
	if s.IsAgent {
		text = string(Agent)
	}
	if s.become.User != "" {
		text += " as " + s.become.User
	}
	return text
}

// closeAndWait closes a process and gives the server time to count it as gone.
func closeAndWait(process *transport.Process) {
	process.Close()
	gone := make(chan struct{})
	go func() {
		_, _ = process.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(5 * time.Second):
	}
}

func (n *node) bootstrap(t Target) agent.Bootstrap {
	boot := agent.Bootstrap{Become: t.Become}
	if _, broken := n.brokenAgents.Load(t.Become); t.Mode != Shell && !broken {
		boot.Builds = n.pool.agents().All
		if n.place.Local {
			boot.Program = n.pool.Program
		}
	}
	return boot
}

// open starts the agent if the node has it and t allows it, and otherwise a shell. If that would
// inherit just what kept did, it returns kept, which may be nil. n.mu must be held.
func (n *node) open(ctx context.Context, conn transport.Conn, t Target, kept *session) (*session, error) {
	now := n.checkpoint()
	login := n.loginVersion()
	boot := n.bootstrap(t)
	if kept != nil && !n.has(oneAtATime) {
		boot.Inherited = kept.Inherited
	}
	process, line, err := n.launchInRoom(ctx, conn, t, boot.Session)
	if err != nil {
		return nil, err
	}
	if boot.Inherited != "" && line == agent.Unchanged {
		process.Close()
		if kept.isSpent() {
			return n.open(ctx, conn, t, nil)
		}
		kept.checked = now
		return kept, nil
	}
	if kept != nil {
		kept.stale.Store(true)
		n.dropSpent()
	}
	s, err := n.attach(ctx, conn, t, process, line)
	if errors.Is(err, errBrokenAgent) {
		if len(boot.Builds) == 0 && boot.Program == "" { // the host has started an agent that it was not asked for
			return nil, fmt.Errorf("%w: %w", system.ErrDisconnected, err)
		}
		return n.open(ctx, conn, t, nil)
	}
	if err != nil {
		return nil, err
	}
	s.checked = now
	s.login = login
	n.sessions = append(n.sessions, s)
	leave := n.occupy(t, func() { n.evict(s) })
	go func() {
		_, _ = process.Wait()
		s.ended.Store(true)
		leave()
	}()
	return s, nil
}

// attach makes a session of a process that has given its greeting.
func (n *node) attach(ctx context.Context, conn transport.Conn, t Target, process *transport.Process, line string) (*session, error) {
	s := &session{Greeting: agent.ParseGreeting(line), process: process, become: t.Become, started: time.Now(), conn: conn}
	n.machineID.Store(&s.Machine)
	go func() { _, _ = io.Copy(io.Discard, process.Stderr) }()
	closeProcess := process.Close
	if s.IsAgent {
		if err := n.awaitAgent(ctx, t, process); err != nil {
			closeProcess()
			return nil, err
		}
		s.runner = agent.NewClient(process.Stdin, process.Stdout, n.pool.StallTimeout, func() {
			s.ended.Store(true)
			go closeProcess() // which waits, if the whole connection has stalled
		})
	} else {
		shell := system.NewShell(process.Stdin, process.Stdout)
		shell.Streams = n.streams(conn, t, s)
		shell.IsFar = n.isFar(conn)
		shell.Kernel = s.Platform.Kernel
		s.runner = shellRunner{shell, &observe.Session{}}
		s.swept.Store(!s.HasNotes)
	}
	process.Close = func() {
		s.cancelCleanups()
		s.ended.Store(true)
		closeProcess()
	}
	return s, nil
}

var errBrokenAgent = errors.New("the agent on the host is damaged, or may not run")

// awaitAgent gives errBrokenAgent if the file that the script has executed does not answer. Later
// scripts then pass that file over, until it has been replaced.
func (n *node) awaitAgent(ctx context.Context, t Target, process *transport.Process) error {
	ctx, stop := new(stall.Progress).Watch(ctx, "The agent has not started", n.pool.StallTimeout)
	defer stop()
	outcome := make(chan error, 1)
	go func() {
		said := make([]byte, len(agent.Ready)+1)
		_, err := io.ReadFull(process.Stdout, said)
		if string(said) == agent.Ready+"\n" {
			outcome <- nil
			return
		}
		if err != nil {
			_, err = process.Wait()
		}
		outcome <- cmp.Or(err, errBrokenAgent)
	}()
	select {
	case err := <-outcome:
		if errors.Is(err, errBrokenAgent) {
			n.brokenAgents.Store(t.Become, true)
			n.pool.Notice(t.Name, noticeWorkaround, err.Error()+", so it is passed over")
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// launch runs a script as t's user. It asks for a terminal only once sudo has
// refused to work without one.
func (n *node) launch(ctx context.Context, conn transport.Conn, t Target, script func(marker string) string) (_ *transport.Process, _ string, err error) {
	ctx, stop := new(stall.Progress).Watch(ctx, "The login shell has started no command", n.pool.StallTimeout)
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		stop()
	}()
	how := transport.Launch{Script: script, Become: t.Become, Timeout: t.BecomeTimeout}
	if t.Become.User == "" || !n.needsPty.Load() {
		process, greeting, err := n.startUnlogged(ctx, conn, t, how)
		if !errors.Is(err, transport.ErrNeedsTerminal) || !n.place.HasTerminal() {
			return process, greeting, err
		}
		if !t.Become.NeedsTerminal() && !n.needsPty.Swap(true) {
			n.pool.Notice(t.Name, noticeWorkaround, "sudo needs a terminal here (requiretty), so it is given one")
		}
	}
	how.Pty = transport.RawPty
	how.Script = func(marker string) string { return "stty raw -echo 2>/dev/null; " + script(marker) }
	return n.startUnlogged(ctx, conn, t, how)
}

// startUnlogged starts a script whose streams sudo cannot log. Once sudo has been seen to
// stand in their way, which is before anything is sent, they are led past it.
func (n *node) startUnlogged(ctx context.Context, conn transport.Conn, t Target, how transport.Launch) (*transport.Process, string, error) {
	how.Relay = n.needsRelay.Load()
	process, greeting, err := how.Start(ctx, conn)
	if err != nil || how.Relay || !process.Intercepted {
		return process, greeting, err
	}
	if !n.needsRelay.Swap(true) {
		n.pool.Notice(t.Name, noticeWorkaround, "sudo may log its input and output here, so the session goes through named pipes")
	}
	closeAndWait(process)
	how.Relay = true
	return how.Start(ctx, conn)
}
