package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/delivery/stall"
	"shevek/core/transport"
)

// installInBackground uploads the agent while tasks go on in shell. Then it retires
// the shells, so that the next call starts the agent. n.mu must be held.
func (n *node) installInBackground(t Target, shell *session) {
	if n.installs[t.Become] || n.uploads[t.Become] != nil || n.place.Local || n.has(oneAtATime) {
		return
	}
	ctx, giveUp := context.WithCancel(n.pool.background)
	n.installs[t.Become] = true
	n.uploads[t.Become] = giveUp
	over := make(chan struct{})
	leave := n.occupy(t, func() {
		giveUp()
		<-over
	})
	go func(conn transport.Conn) {
		defer giveUp()
		err := n.upload(ctx, conn, t, shell)
		leave()
		close(over)
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.uploads, t.Become)
		n.signalFreed()
		switch {
		case conn != n.conn: // it has been closed, and its sessions with it
		case err == nil:
			for _, s := range n.sessions {
				if s.become == t.Become && !s.IsAgent {
					s.stale.Store(true)
				}
			}
		case ctx.Err() != nil:
			delete(n.installs, t.Become)
		case errors.Is(err, agent.ErrDynamic): // the user's to mend, and no fault of the host
			n.pool.Warn(fmt.Sprintf("Hosts get the slower shell delivery, because %v.", err))
		default:
			n.pool.Notice(t.Name, noticeWorkaround, fmt.Sprintf("staying with shell delivery, because the agent cannot run here: %v", err))
		}
	}(n.conn)
}

// install uploads the agent for t's user, and starts it in place of shell. n.mu must be held.
func (n *node) install(ctx context.Context, conn transport.Conn, t Target, shell *session) (*session, error) {
	n.dropIf(func(s *session) bool { return s == shell })
	closeAndWait(shell.process)
	if err := n.upload(ctx, conn, t, shell); err != nil {
		return nil, err
	}
	s, err := n.open(ctx, conn, t, nil)
	if err == nil && !s.IsAgent {
		return nil, errors.New("the uploaded file was not found safe to run")
	}
	return s, err
}

func (n *node) upload(ctx context.Context, conn transport.Conn, t Target, shell *session) error {
	build, err := n.pool.agents().Suiting(shell.Platform)
	if err != nil {
		return err
	}
	gzipped := shell.Platform.HasGzip
	select {
	case n.pool.uploads <- struct{}{}:
		defer func() { <-n.pool.uploads }()
	case <-ctx.Done():
		return ctx.Err()
	}
	read := build.Plain
	if gzipped {
		read = build.Gzipped
	}
	content, err := read()
	if err != nil {
		return err
	}
	process, greeting, err := n.launch(ctx, conn, t, agent.Bootstrap{Become: t.Become}.Install(build, len(content), gzipped))
	if err != nil {
		return err
	}
	defer closeAndWait(process)
	n.startedBeside(shell)
	if greeting != agent.InstallReady {
		return errors.New("neither the home folder nor /var/tmp can hold a program")
	}
	n.pool.Notice(t.Name, noticeTrace, fmt.Sprintf("PUT %s (%d bytes)", build.Name, len(content)))
	var sent stall.Progress
	ctx, stop := sent.Watch(ctx, "The host has taken nothing of the agent", n.pool.StallTimeout)
	defer stop()
	input := sent.Writer(process.Stdin)
	if t.Mode == Auto && process.Flush != nil { // calls go on meanwhile
		input = pacedWriter{input, process.Flush, time.Now, time.Sleep}
	}
	go func() { _, _ = input.Write(content) }() // the script says what went wrong
	go func() { _, _ = io.Copy(io.Discard, process.Stderr) }()
	outcome := make(chan error, 1)
	go func() { outcome <- awaitInstall(process) }()
	select {
	case err := <-outcome:
		if err == nil {
			n.brokenAgents.Delete(t.Become)
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func awaitInstall(process *transport.Process) error {
	const limit = 4096
	said, _ := io.ReadAll(io.LimitReader(process.Stdout, limit))
	if len(said) < limit {
		if _, err := process.Wait(); err != nil { // which also lets the server make room for the agent's session
			return err
		}
	}
	if text := strings.TrimSpace(string(said)); !strings.HasSuffix(text, agent.InstallDone) {
		return fmt.Errorf("the upload failed: %s", text)
	}
	return nil
}
