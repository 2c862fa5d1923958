package delivery

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"shevek/core/system"
	"shevek/core/transport"
)

// session is one long-lived process on a node: the agent, or a shell.
type session struct {
	process *transport.Process
	runner  runner
	become  transport.Become
	stamp   string   // when it started
	node    platform // known to a shell session only
	ended   atomic.Bool
	swept   atomic.Bool  // it has no need to look for what dead sessions left
	lent    atomic.Int32 // see loans
	// refusedStream says that the shell's call in progress could not dial, or have a terminal.
	refusedStream atomic.Bool

	// Guarded by the node's lock.
	users int  // calls in progress
	stale bool // takes no more calls
}

type runner interface {
	call(context.Context, request) (reply, error)
}

// shellRunner runs modules on the controller.
type shellRunner struct{ shell *system.Shell }

func (r shellRunner) call(ctx context.Context, req request) (reply, error) {
	defer r.shell.Flush() // the entry for the log, if the module has asked nothing
	return answer(ctx, r.shell, shellStamp, req)
}

func (s *session) isAgent() bool {
	_, ok := s.runner.(*agentClient)
	return ok
}

func (s *session) describe() string {
	text := string(Shell)
	if s.isAgent() {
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

func (n *node) bootstrap(t Target) bootstrap {
	boot := bootstrap{become: t.Become}
	if t.Mode != Shell {
		boot.agents = n.pool.agents().builds
		if n.place.Local {
			boot.program = n.pool.Program
		}
	}
	return boot
}

// open starts the agent if the node has it and t allows it, and otherwise a shell.
func (n *node) open(ctx context.Context, conn transport.Conn, t Target) (*session, error) {
	process, greeting, err := n.launch(ctx, conn, t, n.bootstrap(t).session)
	if err != nil {
		return nil, err
	}
	return n.attach(conn, t, process, greeting), nil
}

// attach makes a session of a process that has given its greeting.
func (n *node) attach(conn transport.Conn, t Target, process *transport.Process, greeting string) *session {
	s := &session{process: process, become: t.Become}
	closeProcess := process.Close
	process.Close = func() {
		s.disown()
		closeProcess()
	}
	greeting, stamp, _ := strings.Cut(greeting, stampLead)
	s.stamp = strings.TrimSpace(stamp)
	if words := strings.Fields(greeting); len(words) > 0 && words[0] == string(Agent) {
		s.runner = newAgentClient(process.Stdin, process.Stdout, n.pool.StallTimeout, func() {
			s.ended.Store(true)
			go closeProcess() // which waits, if the whole connection has stalled
		})
	} else {
		shell := system.NewShell(process.Stdin, process.Stdout)
		shell.Reach = n.reach(conn, t, s)
		s.runner = shellRunner{shell}
		s.node = parsePlatform(words)
		shell.Kernel = s.node.kernel
		s.swept.Store(!slices.Contains(words, hasNotes))
	}
	go func() { _, _ = io.Copy(io.Discard, process.Stderr) }()
	go func() {
		_, _ = process.Wait()
		s.ended.Store(true)
	}()
	return s
}

// launch runs a script as t's user. It asks for a terminal only once sudo has
// refused to work without one.
func (n *node) launch(ctx context.Context, conn transport.Conn, t Target, script func(marker string) string) (_ *transport.Process, _ string, err error) {
	ctx, stop := new(progress).watch(ctx, "The login shell has started no command", n.pool.StallTimeout)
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
