package delivery

import (
	"context"
	"fmt"
	"strings"

	"shevek/core/delivery/agent"
	"shevek/core/system"
)

// AgentStatus returns what a node has of the agent for t's user. Its files include those of the user
// who logs in. It changes nothing.
func (p *Pool) AgentStatus(ctx context.Context, t Target) (agent.Status, error) {
	if t.Place.Local {
		return agent.Status{State: agent.StateLocal}, nil
	}
	status, err := p.askOfAgents(ctx, t, agent.Bootstrap.List)
	if err == nil && t.Become.User != "" {
		var login agent.Status
		login, err = p.askOfAgents(ctx, t.AsLogin(), agent.Bootstrap.List)
		status.Add(login.Files...)
	}
	return status, err
}

// InstallAgent uploads the agent for t's user, in place of any copy that is there, and sees that it starts.
func (p *Pool) InstallAgent(ctx context.Context, t Target) error {
	t.Mode = Agent
	n := p.node(t.Place)
	n.brokenAgents.Store(t.Become, true)
	s, err := n.acquire(ctx, t)
	if err == nil {
		n.release(s, nil)
	}
	return unreachable(err)
}

// RemoveAgents removes every copy and part of the agent that t's user, or the user who logs in, may remove.
func (p *Pool) RemoveAgents(ctx context.Context, t Target) error {
	_, err := p.askOfAgents(ctx, t, agent.Bootstrap.Remove)
	if err == nil && t.Become.User != "" {
		_, err = p.askOfAgents(ctx, t.AsLogin(), agent.Bootstrap.Remove)
	}
	return err
}

// askOfAgents runs a script in a shell of t's user, and reads what it lists.
func (p *Pool) askOfAgents(ctx context.Context, t Target, script func(agent.Bootstrap) string) (agent.Status, error) {
	t.Mode = Shell
	n := p.node(t.Place)
	s, err := n.acquire(ctx, t)
	if err != nil {
		return agent.Status{}, unreachable(err)
	}
	boot := agent.Bootstrap{Become: t.Become, Builds: p.agents().All}
	out, err := s.runner.(shellRunner).shell.System(system.Context{}).Run(ctx, system.Command{Argv: []string{"/bin/sh", "-c", script(boot)}, Dir: "/"})
	n.release(s, err)
	if err != nil {
		return agent.Status{}, unreachable(err)
	} else if !out.OK() {
		return agent.Status{}, fmt.Errorf("The host's shell has failed with status %d: %s", out.Code, strings.TrimSpace(string(out.Stderr)))
	}
	return p.agents().ParseStatus(string(out.Stdout), s.Platform)
}
