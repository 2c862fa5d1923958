package simrun

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"shevek/core/delivery"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/container"
)

// realHost is a container, and the SSH server in front of it.
type realHost struct {
	*container.Node
	front *simnode.Host
}

// boot starts the simulated nodes and the containers.
func (n *Nodes) boot(ctx context.Context, fleet simnode.Fleet) (err error) {
	n.server, err = simnode.BootWith(fleet, func(nodes []simnode.Described) ([]simnode.Backend, error) {
		return n.containers.Start(ctx, fleet.Agent, nodes)
	})
	if err != nil {
		return err
	}
	n.real = map[string]*realHost{}
	for _, node := range n.containers.Nodes() {
		n.real[node.Host()] = &realHost{Node: node}
	}
	for _, host := range n.server.Hosts {
		if real := n.real[host.Name]; real != nil {
			real.front = host
		}
	}
	return nil
}

// host returns the SSH server of a node of either kind, or nil.
func (n *Nodes) host(name string) *simnode.Host {
	if real := n.real[name]; real != nil {
		return real.front
	}
	return n.server.Host(name)
}

// prepare completes a target that has been sent to a container. login is who the inventory names, or "".
func (s *simulation) prepare(t *delivery.Target, real *realHost, login string) {
	if real.IsPlain() {
		t.Place = delivery.Place{Container: transport.Container{Program: real.Engine(), Name: real.Host(), User: login, Opener: execOpener{s, real}}}
	}
}

// execOpener reaches a container as the engine's exec would, through the one exec that is running.
type execOpener struct {
	s    *simulation
	real *realHost
}

// Open implements transport.Opener.
func (o execOpener) Open(ctx context.Context, user string) (transport.Conn, error) {
	user = cmp.Or(user, o.real.User())
	if err := o.real.CheckLogin(user); err != nil {
		return nil, &transport.UnreachableError{Via: o.real.Engine(), Reason: err.Error()}
	}
	conn, err := o.s.Connect(ctx, transport.Target{Host: o.real.Host(), User: user, KeyFile: o.s.keyFile(), HostKeyChecking: true})
	if err != nil {
		return nil, err
	}
	return withoutTerminal{conn}, nil
}

type withoutTerminal struct{ transport.Conn }

func (c withoutTerminal) Start(ctx context.Context, command string, _ transport.Pty) (*transport.Process, error) {
	return c.Conn.Start(ctx, cmp.Or(command, ":"), transport.NoPty)
}

// FollowChanges must come before Changes. A container has to be read through for it.
func (n *Nodes) FollowChanges(ctx context.Context) error {
	var marks errgroup.Group
	for _, node := range n.containers.Nodes() {
		marks.Go(func() error { return node.MarkUnchanged(ctx) })
	}
	return marks.Wait()
}

// Changes returns what has changed on one of the fleet's nodes. With mark, later ones are counted from now.
func (n *Nodes) Changes(name string, mark bool) (simnode.Changes, error) {
	if real := n.real[name]; real != nil {
		changes, err := real.Changes(mark)
		if err != nil {
			return changes, value.Because(err, nil, "Cannot tell what has changed on "+name)
		}
		return changes, nil
	}
	host := n.server.Host(name)
	changes := host.Changes()
	if mark {
		host.MarkUnchanged()
	}
	return changes, nil
}
