package delivery

import (
	"cmp"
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
	if n.installs[t.Become] || n.uploads[t.Become] != nil || n.place.Local || n.has(oneAtATime) || n.isUploadingAsRoot() {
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
		shared, err := n.upload(ctx, conn, t, shell)
		leave()
		close(over)
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.uploads, t.Become)
		n.signalFreed()
		switch {
		case conn != n.conn: // it has been closed, and its sessions with it
		case err == nil:
			n.switchToAgent(t.Become, shared)
		case ctx.Err() != nil:
			delete(n.installs, t.Become)
		case errors.Is(err, agent.ErrDynamic): // the user's to mend, and no fault of the host
			n.pool.Warn(fmt.Sprintf("Hosts get the slower shell delivery, because %v.", err))
		default:
			n.pool.Notice(t.Name, noticeWorkaround, fmt.Sprintf("staying with shell delivery, because the agent cannot run here: %v", err))
		}
	}(n.conn)
}

// isUploadingAsRoot reports whether a copy is on its way that may serve all users. n.mu must be held.
func (n *node) isUploadingAsRoot() bool {
	for become := range n.uploads {
		if cmp.Or(become.User, n.place.User()) == "root" {
			return true
		}
	}
	return false
}

// switchToAgent retires the shells of a user who now has the agent. If the copy is shared, it does
// so for all users, and gives up their uploads. n.mu must be held.
func (n *node) switchToAgent(user transport.Become, shared bool) {
	for _, s := range n.sessions {
		if (shared || s.become == user) && !s.IsAgent {
			s.stale.Store(true)
		}
	}
	if shared {
		for _, giveUp := range n.uploads {
			giveUp()
		}
	}
}

// install uploads the agent for t's user, and starts it in place of shell. n.mu must be held.
func (n *node) install(ctx context.Context, conn transport.Conn, t Target, shell *session) (*session, error) {
	n.dropIf(func(s *session) bool { return s == shell })
	closeAndWait(shell.process)
	if _, err := n.upload(ctx, conn, t, shell); err != nil {
		return nil, err
	}
	s, err := n.open(ctx, conn, t, nil)
	if err == nil && !s.IsAgent {
		return nil, errors.New("the uploaded file was not found safe to run")
	}
	return s, err
}

// upload puts the agent on the node, and reports whether all users can run that copy.
func (n *node) upload(ctx context.Context, conn transport.Conn, t Target, shell *session) (shared bool, err error) {
	build, err := n.pool.agents().Suiting(shell.Platform)
	if err != nil {
		return false, err
	}
	select {
	case n.pool.uploads <- struct{}{}:
		defer func() { <-n.pool.uploads }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	packed, err := build.Pack(shell.Platform)
	if err != nil {
		return false, err
	}
	offer, err := n.sendRest(ctx, conn, t, shell, packed)
	if errors.Is(err, errDamagedUpload) && offer.Has > 0 { // the script has removed the part
		n.pool.Notice(t.Name, noticeWorkaround, "an earlier run's part of the agent was damaged, so all of it is sent")
		offer, err = n.sendRest(ctx, conn, t, shell, packed)
	}
	return offer.Shared, err
}

// sendRest sends what the node lacks of packed.
func (n *node) sendRest(ctx context.Context, conn transport.Conn, t Target, shell *session, packed *agent.Packed) (agent.Offer, error) {
	process, greeting, err := n.launch(ctx, conn, t, agent.Bootstrap{Become: t.Become}.Install(packed))
	if err != nil {
		return agent.Offer{}, err
	}
	defer closeAndWait(process)
	n.startedBeside(shell)
	offer, err := packed.ParseOffer(greeting)
	if err != nil {
		return offer, err
	}
	rest := packed.Content[offer.Has:]
	n.pool.Notice(t.Name, noticeTrace, fmt.Sprintf("PUT %s (%d of %d bytes)", packed.Build.Name, len(rest), len(packed.Content)))
	return offer, n.feed(ctx, t, process, rest)
}

// feed gives content to the install script, and waits for its end.
func (n *node) feed(ctx context.Context, t Target, process *transport.Process, content []byte) error {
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

var errDamagedUpload = errors.New("the upload failed: what arrived has the wrong SHA-256 sum")

func awaitInstall(process *transport.Process) error {
	const limit = 4096
	said, _ := io.ReadAll(io.LimitReader(process.Stdout, limit))
	if len(said) < limit {
		if _, err := process.Wait(); err != nil { // which also lets the server make room for the agent's session
			return err
		}
	}
	switch text := strings.TrimSpace(string(said)); {
	case strings.HasSuffix(text, agent.InstallDone):
		return nil
	case strings.HasSuffix(text, agent.InstallDamaged):
		return errDamagedUpload
	default:
		return fmt.Errorf("the upload failed: %s", text)
	}
}
